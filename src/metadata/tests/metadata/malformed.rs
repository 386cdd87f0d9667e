//! What is refused, what is tolerated, and what survives an edit.

use dxil_base::{ShaderKind, ShaderModel};
use dxil_ir::{Metadata, Module, TypeId};
use dxil_metadata::*;
use proptest::prelude::*;

use crate::nodes::*;
use crate::{config, fixture};

#[test]
fn an_error_names_its_kind_node_and_tag() {
    for (properties, kind, tag, message) in [
        (tuple![4, tuple![1, 1, 1], 19], ErrorKind::OddTagList, Some(19), "[tag 19]: the list's"),
        (tuple![4, 8], ErrorKind::Shape, Some(4), "[tag 4]: expected a tuple, found an integer"),
        (tuple![4, tuple![1, 1]], ErrorKind::OperandCount, Some(4), "[tag 4]: expected 3 operands"),
        (tuple![13, Node::Null], ErrorKind::Shape, Some(13), "[tag 13]: expected an integer"),
        (tuple!["4", 1], ErrorKind::Shape, None, ".tag: expected an integer, found a string"),
        (
            tuple![21, tuple![tuple![1, 6], tuple![0, tuple![7, 0]]]],
            ErrorKind::Shape,
            Some(0),
            "[tag 21][1][tag 0].name: expected a string",
        ),
    ] {
        let error = DxilMetadata::decode(&shader_with(properties)).unwrap_err();
        assert_eq!((error.kind(), error.tag()), (kind, tag), "{error}");
        assert!(error.node().is_some(), "{error}");
        let start = format!("metadata dx.entryPoints[0].properties{message}");
        assert!(error.to_string().starts_with(&start), "{error}");
    }
}

#[test]
fn required_nodes_must_be_present_and_known() {
    for name in ["dx.version", "dx.shaderModel", "dx.entryPoints"] {
        let mut module = shader_with(Node::Null);
        module.retain_named_metadata(|other| other != name.as_bytes());
        let error = DxilMetadata::decode(&module).unwrap_err();
        assert_eq!((error.kind(), error.path()), (ErrorKind::Missing, name));
    }
    let mut module = shader_with(Node::Null);
    set_named(&mut module, "dx.shaderModel", &[tuple!["xs", 6, 0]]);
    assert_eq!(DxilMetadata::decode(&module).unwrap_err().kind(), ErrorKind::Value);
}

#[test]
fn what_dxc_tolerates_is_listed_and_written_back() {
    for (properties, kind, tag, harmless) in [
        (tuple![99, "new", 4, tuple![1, 1, 1]], ErrorKind::UnknownTag, 99, false),
        (tuple![11, tuple![16], 11, tuple![32]], ErrorKind::DuplicateTag, 11, true),
        (tuple![11, tuple![16, 32]], ErrorKind::OperandCount, 11, true),
        (tuple![23, tuple![16, 32, 0, 0]], ErrorKind::OperandCount, 23, true),
        (tuple![23, tuple![16]], ErrorKind::OperandCount, 23, true),
        (tuple![24, 1024], ErrorKind::UnknownTag, 24, false),
        (tuple![20, tuple![tuple![7, Node::Null, 1, 9]]], ErrorKind::UnknownTag, 7, false),
    ] {
        let mut module = shader_with(properties.clone());
        let mut metadata = DxilMetadata::decode(&module).unwrap();
        let [fault] = metadata.irregularities() else { panic!("{metadata:?}") };
        assert_eq!((fault.kind(), fault.tag(), fault.is_harmless()), (kind, Some(tag), harmless));
        metadata.entry_points[0].name = "edited".into();
        metadata.encode(&mut module).unwrap();
        assert_eq!(properties_of(&module), properties);
    }
}

#[test]
fn an_edit_keeps_unknown_tags_and_the_order() {
    let mut module = shader_with(tuple![
        23,
        tuple![8, 16, 0, 7],
        99,
        "new",
        14,
        false,
        19,
        3,
        4,
        tuple![1, 1, 1]
    ]);
    let mut metadata = DxilMetadata::decode(&module).unwrap();
    let properties = &mut metadata.entry_points[0].properties;
    assert_eq!(properties.layout.unknown().map(|(tag, _)| tag).collect::<Vec<_>>(), [99]);
    properties.wave_size_range.as_mut().unwrap().max = 64;
    properties.node.max_recursion_depth = 0;
    properties.num_threads = Some([2, 3, 4]);
    properties.flags = 1 << 40;
    metadata.encode(&mut module).unwrap();
    let flags = Node::Int(64, 1 << 40);
    let expected = tuple![23, tuple![8, 64, 0], 99, "new", 14, false, 4, tuple![2, 3, 4], 0, flags];
    assert_eq!(properties_of(&module), expected);
}

#[test]
fn damaged_annotations_are_reported_and_left_in_place() {
    let mut module = shader_with(Node::Null);
    set_named(&mut module, "dx.typeAnnotations", &[tuple![1, "main", tuple![]]]);
    let mut metadata = DxilMetadata::decode(&module).unwrap();
    assert_eq!(metadata.unreadable().next().unwrap().path(), "dx.typeAnnotations[0][0]");
    assert!(!metadata.irregularities()[0].is_harmless());
    metadata.entry_points[0].name = "edited".into();
    metadata.encode(&mut module).unwrap();
    assert_eq!(module.named_nodes("dx.typeAnnotations").unwrap().len(), 1);
}

#[test]
fn a_cycle_of_bit_fields_ends() {
    let mut module = shader_with(Node::Null);
    let field = tuple![11, Node::Null].add(&mut module).unwrap();
    let list = Node::Tuple(vec![Node::Other(field); 100]).add(&mut module);
    module.set_md_operand(field, 1, list).unwrap();
    let ty = module.add_struct("S");
    module.set_struct_body(ty, &[TypeId::I32], false).unwrap();
    let undef = module.undef(ty).unwrap();
    let undef = Node::Other(module.add_metadata(Metadata::Value(undef)).unwrap());
    set_named(
        &mut module,
        "dx.typeAnnotations",
        &[tuple![0, undef, tuple![4, Node::Other(field)]]],
    );
    let metadata = DxilMetadata::decode(&module).unwrap();
    assert_eq!(metadata.unreadable().next().unwrap().kind(), ErrorKind::Limit);
}

#[test]
fn shared_nodes_cannot_multiply_without_bound() {
    let mut module = shader_with(Node::Null);
    let mut repeat = |node: Node| {
        let node = Node::Other(node.add(&mut module).unwrap());
        Node::Other(Node::Tuple(vec![node; 2000]).add(&mut module).unwrap())
    };
    let indices = repeat(0.into());
    let elements = repeat(tuple![0, "A", 9, 0, indices, 0, 1, 1, 0, 0, Node::Null]);
    let signatures = tuple![elements, Node::Null, Node::Null];
    let entry = tuple![Node::Null, "", signatures, Node::Null, Node::Null];
    set_named(&mut module, "dx.shaderModel", &[tuple!["lib", 6, 8]]);
    set_named(&mut module, "dx.entryPoints", &vec![entry; 2000]);
    assert_eq!(DxilMetadata::decode(&module).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_failed_encoding_changes_no_named_node() {
    let mut module = fixture("cs_buffers.default.dxil", "DXIL");
    let (mut metadata, before) = (DxilMetadata::decode(&module).unwrap(), module.clone());
    metadata.resources.srvs.clear();
    let mut other = Module::new();
    let ty = other.function_type(TypeId::VOID, &[]).unwrap();
    let foreign = (0..500).map(|_| other.add_function("", ty).unwrap()).last();
    metadata.entry_points[0].function = foreign;
    let error = metadata.encode(&mut module).unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Module, "dx.entryPoints"));
    assert!(module.named_metadata().eq(before.named_metadata()));

    let empty = DxilMetadata::new(ShaderKind::PIXEL, ShaderModel::new(6, 0));
    assert_eq!(empty.encode(&mut module).unwrap_err().kind(), ErrorKind::OperandCount);
}

proptest! {
    #![proptest_config(config(10))]

    /// Any operand may become any other node, which also makes cycles.
    #[test]
    fn rewired_metadata_is_refused_or_survives_an_edit(
        name in prop::sample::select(&[
            "node_graph.default.dxil", "lib_graphics_stages.sm68.dxil", "vs_cbuffer_layout.rowmajor.dxil",
            "rt_payload_access.default.dxil", "gs_streams.viewid.dxil",
        ][..]),
        changes in prop::collection::vec(any::<[prop::sample::Index; 3]>(), 40),
    ) {
        let original = fixture(name, "STAT");
        let all: Vec<_> = original.all_metadata().collect();
        let tuples: Vec<_> = all.iter().filter(|&&id| !original.md_operands(id).is_empty()).collect();
        for [tuple, position, operand] in changes {
            let (mut module, &&tuple) = (original.clone(), tuple.get(&tuples));
            let position = position.index(module.md_operands(tuple).len());
            module.set_md_operand(tuple, position, all.get(operand.index(all.len() + 20)).copied()).unwrap();
            match DxilMetadata::decode(&module) {
                Err(error) => prop_assert!(error.path().starts_with("dx."), "{error}"),
                Ok(mut metadata) => {
                    metadata.entry_points[0].name = "edited".into();
                    metadata.encode(&mut module).unwrap();
                    let again = DxilMetadata::decode(&module).unwrap();
                    prop_assert_eq!(again.entry_points, metadata.entry_points);
                    prop_assert_eq!(again.resources, metadata.resources);
                    prop_assert_eq!(again.struct_annotations, metadata.struct_annotations);
                }
            }
        }
    }
}
