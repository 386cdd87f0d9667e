//! The typed constants, against those that DXC passes to its operations.

use std::collections::HashSet;

use dxil_base::{ComponentType, ResourceClass, ResourceKind};
use dxil_ir::{Module, Value};
use dxil_metadata::*;
use dxil_test_support::{files, modules, read};

use crate::fixture;

/// The arguments of each call of a function.
fn calls<'a>(module: &'a Module, name: &'a str) -> impl Iterator<Item = &'a [Value]> {
    let insts = module.functions().iter().flat_map(|&function| module.function_insts(function));
    let calls = insts.filter_map(|inst| module.as_call(inst));
    calls.filter(move |call| module.name(call.0) == name.as_bytes()).map(|call| call.1)
}

#[test]
fn declared_resources_give_the_constants_that_dxc_uses() {
    let mut checked = 0;
    for path in files(&["dxc"], ".dxil") {
        let bytes = read(&path);
        let Some(&(_, bitcode)) = modules(&bytes).iter().find(|part| part.0 == "DXIL") else {
            continue;
        };
        let module = dxil_bitcode::read(bitcode).unwrap();
        let resources = DxilMetadata::decode(&module).unwrap().resources;
        for args in calls(&module, "dx.op.annotateHandle") {
            let Some((creator, inner)) = args[1].as_inst().and_then(|inst| module.as_call(inst))
            else {
                continue;
            };
            if module.name(creator) != b"dx.op.createHandleFromBinding" {
                continue;
            }
            let binding = ResourceBinding::decode(&module, inner[1]).unwrap();
            let resource =
                resources.iter().find(|&one| ResourceBinding::of_resource(one) == binding);
            let resource = resource.unwrap_or_else(|| panic!("{}: {binding:?}", path.display()));
            let stored = ResourceProperties::decode(&module, args[2]).unwrap();
            let mut declared = resource.clone();
            declared.has_counter &= stored.has_counter();
            if declared.class == ResourceClass::UAV {
                declared.sample_count = stored.sample_count().unwrap_or(0);
            }
            let derived = ResourceProperties::of_resource(&module, &declared);
            // The declaration does not record the alignment, and a texture buffer's size is lost.
            if resource.kind != ResourceKind::TBUFFER {
                let derived = derived.with_alignment_log2(stored.alignment_log2());
                assert_eq!(derived, stored, "{}: {resource:?}", path.display());
                checked += 1;
            }
        }
    }
    assert!(checked > 0);
}

#[test]
fn properties_unpack() {
    let texture = ResourceProperties::from_raw([0x1_7003, 0x08_04_09]);
    assert_eq!(texture.kind(), ResourceKind::TEXTURE_2D_MS);
    assert_eq!(texture.class(), Some(ResourceClass::UAV));
    assert!(texture.is_rasterizer_ordered() && texture.is_globally_coherent());
    assert!(texture.is_reorder_coherent() && !texture.has_counter());
    assert_eq!(texture.component_type(), Some(ComponentType::F32));
    assert_eq!((texture.component_count(), texture.sample_count()), (Some(4), Some(8)));
    assert_eq!((texture.stride(), texture.size(), texture.feedback()), (None, None, None));

    let sampler = ResourceProperties::from_raw([0x800e, 0]);
    assert!(sampler.is_comparison_sampler() && !sampler.has_counter());
}

#[test]
fn constants_encode_to_what_they_were_decoded_from() {
    let original = fixture("node_graph.default.dxil", "DXIL");
    let (mut module, mut kinds) = (original.clone(), HashSet::new());
    for args in calls(&original, "dx.op.annotateNodeHandle") {
        let info = NodeInfo::decode(&original, args[2]).unwrap();
        assert_eq!(info.encode(&mut module).unwrap(), args[2]);
        kinds.insert((info.flags.hlsl_name().unwrap(), info.record_size));
    }
    for args in calls(&original, "dx.op.annotateNodeRecordHandle") {
        let info = NodeRecordInfo::decode(&original, args[2]).unwrap();
        assert_eq!(info.encode(&mut module).unwrap(), args[2]);
        kinds.insert((info.flags.hlsl_name().unwrap(), info.record_size));
    }
    assert!(kinds.contains(&("NodeOutputArray", 16)) && kinds.contains(&("EmptyNodeOutput", 0)));
    assert!(kinds.contains(&("DispatchNodeInputRecord", 12)));

    let mut empty = Module::new();
    for binding in [
        ResourceBinding::default(),
        ResourceBinding {
            lower_bound: 3,
            upper_bound: u32::MAX,
            space: 7,
            class: ResourceClass::UAV,
        },
    ] {
        let value = binding.encode(&mut empty).unwrap();
        assert_eq!(ResourceBinding::decode(&empty, value), Some(binding));
        assert_eq!(ResourceProperties::decode(&empty, value), None);
    }
}
