use std::collections::BTreeMap;
use std::path::PathBuf;

use dxil_base::ShaderModel;
use dxil_container::FourCc;
use dxil_metadata::Text;
use dxil_shader::{DxilModule, Shader, derive, strip_debug_info, strip_reflection};

use crate::support::{Tally, bitcode, shaders};

/// Each container that has ILDB, with that module.
fn debug_builds() -> impl Iterator<Item = (PathBuf, Vec<u8>, DxilModule)> {
    shaders("dxc").filter_map(|(path, bytes)| {
        let module = dxil_bitcode::read(bitcode(&bytes, FourCc::ILDB)?).unwrap();
        Some((path, bytes, DxilModule::new(module).unwrap()))
    })
}

#[test]
fn stripping_the_debug_module_gives_the_dxil_part() {
    let mut tally = Tally::default();
    for (path, bytes, DxilModule { mut module, metadata }) in debug_builds() {
        assert!(strip_debug_info(&mut module).unwrap());
        let mut arguments = metadata.sources.arguments.iter().flatten();
        let kept = arguments.any(|argument| argument.ends_with(b"Qkeep_reflect_in_dxil"));
        if !kept && metadata.shader_model != ShaderModel::OFFLINE {
            strip_reflection(&mut module).unwrap();
        }
        let same = dxil_bitcode::write(&module).unwrap() == bitcode(&bytes, FourCc::DXIL).unwrap();
        tally.check(&path, same, || "the bitcode differs".into());
    }
    tally.finish();
}

type Member = (Option<Text>, Option<u32>, bool);

/// The name, offset and use of each struct's members.
fn members(stat: &DxilModule) -> BTreeMap<&[u8], Vec<Member>> {
    let structs = stat.metadata.struct_annotations.iter().map(|it| {
        let fields = it.fields.iter().map(|field| (field.name.clone(), field.offset, field.used));
        (stat.module.struct_name(it.ty).unwrap(), fields.collect())
    });
    structs.collect()
}

/// From shader model 6.8 the module has all that STAT has. Before, DXC leaves some annotations out
/// of it, of which the marks of use must come back.
#[test]
fn the_debug_module_gives_dxcs_stat() {
    let (mut tally, mut identical) = (Tally::default(), 0);
    for (path, bytes, debug) in debug_builds() {
        let Some(expected) = bitcode(&bytes, FourCc::STAT) else { continue };
        let module = derive::reflection_module(&debug.module, &debug.metadata).unwrap();
        let same_bytes = dxil_bitcode::write(&module).unwrap() == expected;
        identical += usize::from(same_bytes);

        let ours = DxilModule::new(module).unwrap();
        let theirs = DxilModule::new(dxil_bitcode::read(expected).unwrap()).unwrap();
        let signatures = |it: &DxilModule| it.metadata.entry_points[0].signatures.clone();
        let same_facts = members(&ours) == members(&theirs)
            && signatures(&ours) == signatures(&theirs)
            && ours.metadata.counters == theirs.metadata.counters;
        let holds = same_bytes || same_facts && !debug.metadata.shader_model.at_least(6, 8);
        tally.check(&path, holds, || format!("shader model {}", debug.metadata.shader_model));
    }
    println!("{identical} identical");
    tally.finish();
}

#[test]
fn counters_are_those_in_dxcs_stat() {
    let mut tally = Tally::default();
    for (path, bytes) in shaders("dxc") {
        let shader = Shader::open(&bytes).unwrap();
        let Some(reflection) = shader.reflection().unwrap() else { continue };
        let (ours, expected) = (derive::counters(shader.module()), reflection.metadata.counters);
        tally.check(&path, ours == expected, || format!("{ours:?} for {expected:?}"));
    }
    tally.finish();
}
