//! Modules that no compiler writes.

use dxil_base::*;
use dxil_container::{Container, FourCc, Program};
use dxil_ir::{Module, TypeId};
use dxil_metadata::*;
use dxil_shader::reflect::{Reflection, d3d12_text};
use dxil_test_support::fixture;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

/// A constant buffer of `depth` nested structs, each of which holds the next `width` times.
fn nested(depth: usize, width: usize) -> Module {
    let (mut module, mut ty) = (Module::new(), TypeId::FLOAT);
    let mut metadata = DxilMetadata::new(ShaderKind::PIXEL, ShaderModel::new(6, 0));
    metadata.entry_points.push(EntryPoint::default());
    for level in 0..depth {
        let outer = module.add_struct(format!("struct.Level{level}"));
        module.set_struct_body(outer, &vec![ty; width], false).unwrap();
        let fields = vec![FieldAnnotation::default(); width];
        metadata.struct_annotations.push(StructAnnotation::new(outer, 16, fields));
        ty = outer;
    }
    let symbol = module.add_global("buffer", ty, 0).unwrap().into();
    metadata.resources.cbvs.push(Resource::new(ResourceClass::CBV, ResourceKind::CBUFFER, symbol));
    metadata.encode(&mut module).unwrap();
    module
}

/// A fixture with another module as its STAT part.
fn with_stat(name: &str, module: &Module) -> Vec<u8> {
    let (bytes, bitcode) = (fixture(name), dxil_bitcode::write(module).unwrap());
    let container = Container::parse(&bytes).unwrap();
    let program = Program::new(container.program().unwrap().header, &bitcode);
    let mut builder = container.to_builder();
    builder.set(FourCc::STAT, program.to_bytes().unwrap());
    builder.to_bytes().unwrap()
}

#[test]
fn deep_structs_fit_a_small_stack_or_are_refused() {
    let inputs = [49, 1000].map(|depth| with_stat("ps_empty.default.dxil", &nested(depth, 1)));
    let print = move || inputs.map(|bytes| d3d12_text(&Container::parse(&bytes)?, Limits::DEFAULT));
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(print);
    let [deep, deeper] = thread.unwrap().join().unwrap();
    assert!(deep.unwrap().contains("Name: Level0"));
    assert!(deeper.unwrap_err().to_string().contains("nest more than 48 deep"));
}

#[test]
fn structs_that_double_at_each_level_are_refused() {
    let error = Reflection::of_module(&nested(40, 2)).unwrap_err();
    assert!(error.to_string().contains("too many to list"), "{error}");
}

#[test]
fn damaged_annotations_do_not_pass_for_stripped_ones() {
    let mut module = nested(2, 1);
    let list = module.named_nodes("dx.typeAnnotations").unwrap()[0];
    module.set_md_operand(list, 2, None).unwrap();
    let error = Reflection::of_module(&module).unwrap_err();
    assert!(error.to_string().contains("dx.typeAnnotations[0][0]"), "{error}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn extreme_numbers_give_a_result_or_an_error(
        name in prop::sample::select(&[
            "vs_cbuffer_layout.rowmajor.dxil", "node_graph.default.dxil", "hs_tri.default.dxil",
            "cs_buffers.default.dxil", "gs_streams.default.dxil",
        ][..]),
        changes in prop::collection::vec(
            (any::<Index>(), prop::sample::select(&[0, 1, 0x7fff_ffff, u32::MAX - 1, u32::MAX][..])),
            16,
        ),
    ) {
        let original = dxil_shader::Shader::open(&fixture(name)).unwrap().reflection().unwrap().unwrap().module;
        let slots = original.all_metadata().flat_map(|node| {
            original.md_operands(node).iter().enumerate().map(move |(at, &operand)| (node, at, operand))
        });
        let is_number = |id| matches!(original.metadata(id), dxil_ir::Metadata::Value(value) if original.as_int(value).is_some());
        let slots: Vec<_> = slots.filter(|slot| slot.2.is_some_and(is_number)).collect();
        for changes in changes.chunks(2) {
            let mut module = original.clone();
            for (slot, number) in changes {
                let (&(node, position, _), number) = (slot.get(&slots), module.i32(*number));
                let number = module.add_metadata(dxil_ir::Metadata::Value(number)).unwrap();
                module.set_md_operand(node, position, Some(number)).unwrap();
            }
            let bytes = with_stat(name, &module);
            match d3d12_text(&Container::parse(&bytes).unwrap(), Limits::DEFAULT) {
                Ok(text) => prop_assert!(text.contains("Shader Version")),
                Err(error) => prop_assert!(error.to_string().contains(" part: "), "{error}"),
            }
        }
    }
}
