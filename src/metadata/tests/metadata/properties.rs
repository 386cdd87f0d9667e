//! Random values for every tag, through bitcode and back.

use dxil_base::*;
use dxil_ir::{FunctionId, Module, TypeId, Value};
use dxil_metadata::*;
use proptest::prelude::*;
use proptest::sample::subsequence;

use crate::config;
use crate::nodes::*;

/// Turns random words into values, half of them absent.
struct Dice(std::iter::Cycle<std::vec::IntoIter<u32>>);

impl Dice {
    fn word(&mut self) -> u32 {
        self.0.next().unwrap()
    }

    fn flag(&mut self) -> bool {
        self.word() & 1 == 1
    }

    fn byte(&mut self) -> u32 {
        self.word() & 0xff
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.flag().then(|| make(self))
    }

    fn number(&mut self) -> u32 {
        self.maybe(Self::word).unwrap_or(0)
    }

    fn several<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.word() % 4).map(|_| make(self)).collect()
    }

    fn triple(&mut self) -> [u32; 3] {
        [self.word(), self.word(), self.word()]
    }

    fn bytes(&mut self) -> Vec<u8> {
        (0..=self.word() % 30).map(|_| self.word() as u8).collect()
    }

    fn text(&mut self) -> Text {
        self.maybe(Self::bytes).unwrap_or_default().into()
    }

    fn node_id(&mut self) -> NodeId {
        NodeId::new(self.text(), self.word())
    }

    fn node_io(&mut self) -> NodeIo {
        let record = self.maybe(|dice| {
            let mut record = NodeRecord::new(dice.number(), dice.number());
            record.dispatch_grid =
                dice.maybe(Self::triple).map(|[offset, ty, components]| DispatchGridField {
                    offset,
                    component_type: ComponentType::from_raw(ty),
                    components,
                });
            record
        });
        let mut io = NodeIo::input(NodeIoFlags::from_bits_retain(self.word()), record);
        io.max_records = self.maybe(Self::number);
        io.array_size = self.number();
        io.max_records_shared_with = self.maybe(Self::number);
        io.allow_sparse_nodes = self.flag();
        io.target = self.maybe(Self::node_id);
        io
    }

    fn node(&mut self, node: &mut NodeProperties) {
        node.launch = self.maybe(Self::number).map(NodeLaunchType::from_raw);
        node.is_program_entry = self.flag();
        node.id = self.maybe(Self::node_id);
        node.local_root_table_index = self.maybe(Self::word).map(u32::cast_signed);
        node.shares_input_of = self.maybe(Self::node_id);
        node.dispatch_grid = self.maybe(Self::triple);
        node.max_dispatch_grid = self.maybe(Self::triple);
        node.max_recursion_depth = self.number();
        node.inputs = self.several(Self::node_io);
        node.outputs = self.several(Self::node_io);
    }

    fn entry(&mut self, function: FunctionId) -> EntryPoint {
        let mut entry = EntryPoint::new(function, self.text());
        for kind in SignatureKind::ALL {
            entry.signatures[kind] = self.several(Self::element);
        }
        let properties = &mut entry.properties;
        self.node(&mut properties.node);
        properties.flags = u64::from(self.number()) << 32 | u64::from(self.number());
        properties.kind = self.maybe(Self::number).map(ShaderKind::from_raw);
        properties.num_threads = self.maybe(Self::triple);
        properties.wave_size = self.maybe(Self::number);
        properties.wave_size_range =
            self.maybe(Self::triple).map(|[min, max, preferred]| WaveSize { min, max, preferred });
        properties.ray_payload_size = self.maybe(Self::number);
        properties.ray_attribute_size = self.maybe(Self::number);
        properties.group_shared_limit = self.maybe(Self::number);
        properties.auto_binding_space = self.maybe(Self::number);
        properties.root_signature = self.maybe(Self::bytes);
        properties.geometry = self.maybe(|dice| GeometryState {
            input_primitive: InputPrimitive::from_raw(dice.word()),
            max_vertex_count: dice.word(),
            stream_mask: dice.word(),
            topology: PrimitiveTopology::from_raw(dice.word()),
            instance_count: dice.word(),
        });
        properties.domain = self.maybe(|dice| DomainState {
            domain: TessellatorDomain::from_raw(dice.word()),
            input_control_points: dice.word(),
        });
        properties.hull = self.maybe(|dice| HullState {
            patch_constant_function: Some(function),
            input_control_points: dice.word(),
            output_control_points: dice.word(),
            domain: TessellatorDomain::from_raw(dice.word()),
            partitioning: TessellatorPartitioning::from_raw(dice.word()),
            output_primitive: TessellatorOutput::from_raw(dice.word()),
            max_tess_factor: dice.word() as f32 / 7.0,
        });
        properties.mesh = self.maybe(|dice| MeshState {
            num_threads: dice.triple(),
            max_vertex_count: dice.word(),
            max_primitive_count: dice.word(),
            topology: MeshTopology::from_raw(dice.word()),
            payload_size: dice.word(),
        });
        properties.amplification = self.maybe(|dice| AmplificationState {
            num_threads: dice.triple(),
            payload_size: dice.word(),
        });
        entry
    }

    fn element(&mut self) -> SignatureElement {
        let mut element =
            SignatureElement::new("", ComponentType::from_raw(self.byte()), self.word() as u8);
        element.name = self.text();
        element.semantic = SemanticKind::from_raw(self.byte());
        element.interpolation = InterpolationMode::from_raw(self.byte());
        element.indices = self.several(Self::word);
        (element.id, element.rows) = (self.word(), self.word());
        (element.start_row, element.start_column) = (self.word() as i32, self.word() as i8);
        element.stream = self.number();
        element.dynamic_index_mask = self.number();
        element.usage_mask = self.number();
        element
    }

    fn resource(&mut self, class: ResourceClass, symbol: Value) -> Resource {
        let mut resource = Resource::new(class, ResourceKind::from_raw(self.word()), symbol);
        (resource.id, resource.name) = (self.word(), self.text());
        [resource.space, resource.lower_bound, resource.range_size] = self.triple();
        if matches!(class, ResourceClass::SRV | ResourceClass::UAV) {
            resource.element_type = self.maybe(Self::number).map(ComponentType::from_raw);
            resource.stride = self.maybe(Self::number);
        }
        match class {
            ResourceClass::SRV => resource.sample_count = self.word(),
            ResourceClass::UAV => {
                resource.globally_coherent = self.flag();
                resource.has_counter = self.flag();
                resource.rasterizer_ordered = self.flag();
                resource.feedback = self.maybe(Self::number).map(SamplerFeedback::from_raw);
                resource.atomic_64_use = self.flag();
                resource.reorder_coherent = self.flag();
            }
            ResourceClass::CBV => {
                resource.size = self.word();
                resource.kind =
                    if self.flag() { ResourceKind::TBUFFER } else { ResourceKind::CBUFFER };
            }
            _ => {
                resource.sampler_kind = SamplerKind::from_raw(self.word());
                resource.kind = ResourceKind::SAMPLER;
            }
        }
        resource
    }

    fn field(&mut self, nested: bool) -> FieldAnnotation {
        let mut field = FieldAnnotation::default();
        (field.name, field.semantic) = (self.maybe(Self::text), self.maybe(Self::text));
        (field.precise, field.used) = (self.flag(), self.flag());
        field.matrix = self.maybe(Self::triple).map(|[rows, columns, order]| MatrixAnnotation {
            rows,
            columns,
            orientation: MatrixOrientation::from_raw(order),
        });
        field.offset = self.maybe(Self::number);
        field.interpolation = self.maybe(Self::number).map(InterpolationMode::from_raw);
        field.component_type = self.maybe(Self::number).map(ComponentType::from_raw);
        field.resource =
            self.maybe(|dice| ResourceProperties::from_raw([dice.number(), dice.number()]));
        (field.bit_width, field.vector_size) = (self.number(), self.number());
        if !nested {
            field.bit_fields = self.several(|dice| dice.field(true));
        }
        field
    }

    fn parameter(&mut self) -> ParameterAnnotation {
        ParameterAnnotation {
            qualifier: ParameterQualifier::from_raw(self.word()),
            field: self.field(false),
            semantic_indices: self.several(Self::word),
        }
    }

    fn subobject(&mut self) -> Subobject {
        use SubobjectValue::*;
        let value = match self.word() % 6 {
            0 => StateObjectConfig { flags: self.word() },
            1 => RootSignature { local: self.flag(), bytes: self.bytes(), text: self.text() },
            2 => Association { subobject: self.text(), exports: self.several(Self::text) },
            3 => ShaderConfig { max_payload_size: self.word(), max_attribute_size: self.word() },
            4 => {
                PipelineConfig { max_recursion_depth: self.word(), flags: self.maybe(Self::number) }
            }
            _ => HitGroup {
                ty: HitGroupType::from_raw(self.word()),
                intersection: self.text(),
                any_hit: self.text(),
                closest_hit: self.text(),
            },
        };
        Subobject { name: self.text(), value }
    }

    fn sources(&mut self, sources: &mut Sources) {
        sources.files = self.several(|dice| SourceFile { name: dice.text(), text: dice.text() });
        sources.defines = self.maybe(|dice| dice.several(Self::text));
        sources.main_file = self.maybe(Self::text);
        sources.arguments = self.maybe(|dice| dice.several(Self::text));
        sources.legacy_names = self.flag() && !sources.files.is_empty();
        sources.binding_table = self.several(|dice| {
            let [class, register, space] = dice.triple();
            BindingTableEntry {
                name: dice.text(),
                class: ResourceClass::from_raw(class),
                register,
                space,
            }
        });
    }

    fn library(&mut self, module: &mut Module) -> DxilMetadata {
        let ty = module.add_struct("struct.Pair");
        module.set_struct_body(ty, &[TypeId::I32, TypeId::FLOAT], false).unwrap();
        let function_type = module.function_type(TypeId::VOID, &[TypeId::I32]).unwrap();
        let function = module.add_function("main", function_type).unwrap();
        let symbol = module.add_global("resource", ty, 0).unwrap().into();

        let mut metadata = DxilMetadata::new(ShaderKind::LIBRARY, ShaderModel::new(6, 10));
        metadata.version = Version::new(self.word(), self.word());
        metadata.validator_version = ValidatorVersion::new(self.word(), self.word());
        metadata.entry_points.extend(self.several(|dice| dice.entry(function)));
        for &class in ResourceClass::KNOWN {
            let list = metadata.resources.of_class_mut(class).unwrap();
            *list = self.several(|dice| dice.resource(class, symbol));
        }
        metadata.struct_annotations = self.several(|dice| {
            let fields = vec![dice.field(false), dice.field(false)];
            let mut annotation = StructAnnotation::new(ty, dice.word(), fields);
            annotation.template_arguments = dice.several(|dice| match dice.maybe(Self::word) {
                Some(number) => TemplateArgument::Integer(-i64::from(number) << 8),
                None => TemplateArgument::Type(ty),
            });
            annotation
        });
        metadata.function_annotations = self.several(|dice| {
            let mut annotation = FunctionAnnotation::new(function);
            (annotation.result, annotation.parameters) = (dice.parameter(), vec![dice.parameter()]);
            annotation
        });
        metadata.payload_annotations = self.several(|dice| {
            let access = [dice.number(), dice.number()].map(PayloadAccess::from_bits_truncate);
            PayloadAnnotation { ty, fields: access.map(PayloadField::from).into() }
        });
        metadata.target_types = self.several(|dice| {
            let ([rows, columns, usage], scope) = (dice.triple(), dice.word());
            TargetType {
                ty,
                component_type: ComponentType::from_raw(dice.word()),
                rows,
                columns,
                usage,
                scope,
            }
        });
        metadata.view_id_state = self.several(Self::number);
        metadata.subobjects = self.several(Self::subobject);
        metadata.root_signature = self.maybe(Self::bytes);
        metadata.counters = self.several(|dice| (dice.text(), dice.word()));
        metadata.intermediate_options = self.maybe(Self::number);
        self.sources(&mut metadata.sources);
        metadata
    }
}

/// Known tags in their stored form, and some that are unknown.
fn some_tags() -> Vec<[Node; 2]> {
    let record = tuple![2, 4, 9, true, 0, 16, 1, tuple![0, 5, 3]];
    vec![
        [0.into(), Node::Int(64, 1 << 33)],
        [4.into(), tuple![8, 8, 1]],
        [4.into(), tuple![1, 2, 3]],
        [8.into(), 15.into()],
        [13.into(), 1.into()],
        [14.into(), false.into()],
        [15.into(), tuple!["Blur", 2]],
        [16.into(), u32::MAX.into()],
        [19.into(), 0.into()],
        [20.into(), tuple![tuple![2, record, 1, 0x61]]],
        [23.into(), tuple![16, 64, 32]],
        [25.into(), Node::Null],
        [40.into(), tuple!["any", tuple![]]],
        [u32::MAX.into(), "last".into()],
    ]
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn every_value_survives(words in prop::collection::vec(any::<u32>(), 997)) {
        let mut module = Module::new();
        let metadata = Dice(words.into_iter().cycle()).library(&mut module);
        metadata.encode(&mut module).unwrap();
        prop_assert_eq!(&DxilMetadata::decode(&module).unwrap(), &metadata);

        // Handles change on the way through bitcode, so the second time it is the bytes that must hold.
        let bitcode = dxil_bitcode::write(&module).unwrap();
        let mut module = dxil_bitcode::read(&bitcode).unwrap();
        let metadata = DxilMetadata::decode(&module).unwrap();
        module.retain_named_metadata(|_| false);
        metadata.encode(&mut module).unwrap();
        prop_assert!(dxil_bitcode::write(&module).unwrap() == bitcode);
    }

    #[test]
    fn tags_keep_any_order(pairs in subsequence(some_tags(), 1..=14).prop_shuffle()) {
        let properties = Node::Tuple(pairs.concat());
        let mut module = shader_with(properties.clone());
        let metadata = DxilMetadata::decode(&module).unwrap();
        module.retain_named_metadata(|_| false);
        metadata.encode(&mut module).unwrap();
        prop_assert_eq!(properties_of(&module), properties);
    }
}
