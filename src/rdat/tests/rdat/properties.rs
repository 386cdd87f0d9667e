use dxil_base::*;
use dxil_rdat::*;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Few enough that equal ones are common.
const NAME: &str = "[a-cé]{0,2}";
const RESOURCES: usize = 3;

prop_compose! {
    fn resource()(name in NAME, words in any::<[u32; 7]>()) -> Resource {
        let mut it = Resource::default();
        [it.id, it.space, it.lower_bound, it.upper_bound, ..] = words;
        (it.class, it.kind) = (ResourceClass::from_raw(words[4]), ResourceKind::from_raw(words[5]));
        (it.name, it.flags) = (name, ResourceFlags::from_bits_retain(words[6]));
        it
    }
}

prop_compose! {
    fn node_attribute()(choice in 0..8, name in NAME, sizes in [0..3u32, 0..3, 0..3]) -> NodeAttribute {
        let id = NodeId { name, index: sizes[0] };
        match choice {
            0 => NodeAttribute::Id(id),
            1 => NodeAttribute::SharesInputOf(id),
            2 => NodeAttribute::Threads(sizes),
            3 => NodeAttribute::DispatchGrid(sizes),
            4 => NodeAttribute::MaxDispatchGrid(sizes),
            5 => NodeAttribute::LocalRootIndex(sizes[0]),
            6 => NodeAttribute::MaxRecursionDepth(sizes[0]),
            _ => NodeAttribute::Unknown(50, sizes[0]),
        }
    }
}

prop_compose! {
    fn io_attribute()(choice in 0..9, name in NAME, n in 0..4u8) -> IoAttribute {
        let component_type = ComponentType::U16;
        match choice {
            0 => IoAttribute::Target(NodeId { name, index: n.into() }),
            1 => IoAttribute::ArraySize(n.into()),
            2 => IoAttribute::MaxRecords(n.into()),
            3 => IoAttribute::MaxRecordsSharedWith(n.into()),
            4 => IoAttribute::AllowSparse(n > 1),
            5 => IoAttribute::RecordBytes(n.into()),
            6 => IoAttribute::DispatchGrid { offset: 0xfffc, components: n, component_type },
            7 => IoAttribute::RecordAlignment(n.into()),
            _ => IoAttribute::Unknown(50, n.into()),
        }
    }
}

prop_compose! {
    fn node_io()(flags: u32, attributes in vec(io_attribute(), 0..4)) -> NodeIo {
        let mut it = NodeIo::default();
        (it.flags, it.attributes) = (flags, attributes);
        it
    }
}

prop_compose! {
    fn node()(word: u32, attributes in vec(node_attribute(), 0..4), io in [vec(node_io(), 0..3), vec(node_io(), 0..3)]) -> Node {
        let mut it = Node::default();
        (it.launch, it.group_shared_bytes, it.attributes) = (NodeLaunchType::from_raw(word), !word, attributes);
        [it.inputs, it.outputs] = io;
        it
    }
}

prop_compose! {
    fn element()(name in NAME, indices in vec(0..3u32, 0..3), bytes in any::<[u8; 6]>()) -> Element {
        let mut it = Element::default();
        (it.name, it.indices, it.start_row) = (name, indices, bytes[0]);
        it.semantic = SemanticKind::from_raw(bytes[1].into());
        it.component_type = ComponentType::from_raw(bytes[2].into());
        it.interpolation = InterpolationMode::from_raw(bytes[3].into());
        (it.usage_mask, it.dynamic_mask) = (bytes[4] & 15, bytes[4] >> 4);
        (it.columns, it.start_column, it.stream) = (bytes[5] % 4 + 1, bytes[5] >> 2 & 3, bytes[5] >> 6);
        it
    }
}

fn stage(kind: ShaderKind, elements: Vec<Element>, [a, b, c, d]: [u8; 4]) -> Option<StageInfo> {
    let mut it = StageInfo::default();
    match kind {
        ShaderKind::PIXEL => it.inputs = elements,
        ShaderKind::VERTEX => (it.outputs, it.masks[0]) = (elements, vec![a]),
        ShaderKind::HULL => {
            (it.patch_or_primitive, it.masks[3]) = (elements, vec![a, b]);
            (it.input_control_points, it.output_control_points) = (a, b);
            it.domain = TessellatorDomain::from_raw(c.into());
            it.tessellator_output = TessellatorOutput::from_raw(d.into());
        }
        ShaderKind::DOMAIN => {
            (it.patch_or_primitive, it.input_control_points) = (elements, a);
            it.domain = TessellatorDomain::from_raw(b.into());
        }
        ShaderKind::GEOMETRY => {
            (it.outputs, it.max_vertices, it.stream_mask) = (elements, a.into(), b);
            it.input_primitive = InputPrimitive::from_raw(c.into());
            it.topology = PrimitiveTopology::from_raw(d.into());
        }
        ShaderKind::COMPUTE => {
            (it.threads, it.group_shared_bytes) = ([a, b, c].map(u32::from), d.into())
        }
        ShaderKind::MESH => {
            (it.patch_or_primitive, it.max_vertices, it.max_primitives) =
                (elements, a.into(), b.into());
            (it.payload_bytes, it.mesh_topology) = (c.into(), MeshTopology::from_raw(d.into()));
        }
        ShaderKind::AMPLIFICATION => {
            (it.group_shared_bytes, it.payload_bytes) = (a.into(), b.into())
        }
        _ => return None,
    }
    Some(it)
}

prop_compose! {
    fn function()(
        name in NAME,
        kind in prop_oneof![0..18u32, Just(15)],
        resources in vec(0..RESOURCES as u32, 0..3),
        dependencies in vec(NAME, 0..3),
        (words, bytes, features) in any::<([u32; 3], [u8; 4], u64)>(),
        node in node(),
        elements in vec(element(), 0..3),
    ) -> Function {
        let mut it = Function::new(&name, ShaderKind::from_raw(kind));
        (it.resources, it.dependencies, it.features) = (resources, dependencies, features);
        [it.payload_bytes, it.attribute_bytes, it.stage_mask] = words;
        [it.min_wave_size, it.max_wave_size, ..] = bytes;
        it.min_shader_model = ShaderModel::new(6, words[0] % 16);
        it.flags = FunctionFlags::from_bits_retain(features as u16);
        it.node = (it.kind == ShaderKind::NODE).then_some(node);
        it.stage = stage(it.kind, elements, bytes);
        it
    }
}

prop_compose! {
    fn subobject()(choice in 0..9, names in [NAME, NAME, NAME, NAME], words in any::<[u32; 4]>(), bytes in vec(any::<u8>(), 0..7)) -> Subobject {
        let ([name, any_hit, closest_hit, intersection], [a, b, ..]) = (names, words);
        let data = match choice {
            0 => SubobjectData::StateObjectConfig { flags: a },
            1 => SubobjectData::GlobalRootSignature { bytes },
            2 => SubobjectData::LocalRootSignature { bytes },
            3 => SubobjectData::Association { subobject: any_hit, exports: vec![closest_hit, intersection] },
            4 => SubobjectData::ShaderConfig { max_payload_bytes: a, max_attribute_bytes: b },
            5 => SubobjectData::PipelineConfig { max_recursion_depth: a },
            6 => SubobjectData::PipelineConfig1 { max_recursion_depth: a, flags: b },
            7 => SubobjectData::HitGroup { geometry: HitGroupType::from_raw(a), any_hit, closest_hit, intersection },
            _ => SubobjectData::Unknown { kind: SubobjectKind::from_raw(50), words },
        };
        Subobject { name, data }
    }
}

prop_compose! {
    fn data()(resources in vec(resource(), RESOURCES), functions in vec(function(), 0..4), subobjects in vec(subobject(), 0..4)) -> RuntimeData {
        let mut it = RuntimeData::new(ValidatorVersion::NONE);
        (it.resources, it.functions, it.subobjects) = (resources, functions, subobjects);
        it
    }
}

fn contents(data: RuntimeData) -> (Vec<Resource>, Vec<Function>, Vec<Subobject>) {
    (data.resources, data.functions, data.subobjects)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..<_>::default() })]

    #[test]
    fn values_survive_writing(data in data()) {
        prop_assert_eq!(contents(Rdat::parse(&data.to_bytes()?)?.decode()?), contents(data));
    }

    #[test]
    fn whatever_decodes_is_written_back_and_can_be_edited(data in data(), edits in vec((any::<usize>(), 0..20u8), 1..3)) {
        let mut bytes = data.to_bytes()?;
        for (place, value) in edits {
            let place = place % bytes.len();
            bytes[place] = value;
        }
        if let Ok(mut decoded) = Rdat::parse(&bytes).and_then(|rdat| rdat.decode()) {
            prop_assert_eq!(&decoded.to_bytes()?, &bytes);
            decoded.functions.push(Function::new("added", ShaderKind::MISS));
            // A damaged table that nothing refers to cannot be extended.
            if let Ok(edited) = decoded.to_bytes() {
                prop_assert_eq!(contents(Rdat::parse(&edited)?.decode()?), contents(decoded));
            }
        }
    }
}
