//! Decoded values against what `dxa -dumprdat` prints.
//!
//! The dump spells a shared record out only the first time. So each of its `Key: value` lines is
//! compared once, in order of first appearance within its table.

use std::collections::HashSet;

use dxil_base::ShaderKind;
use dxil_rdat::*;
use dxil_test_support::{files, read};

/// Lines with spelling taken out, and without repeats.
#[derive(Default)]
struct Lines(Vec<String>, HashSet<String>);

impl Lines {
    fn push(&mut self, line: &str) {
        let mut line = line.replace(['_', ' '], "").replace("\\01", "\u{1}").to_lowercase();
        for (theirs, ours) in [
            ("class:cbuffer", "class:cbv"),
            ("kind:rtacc", "kind:acc"),
            ("kind:raytracing", "kind:"),
            ("type:proceduralprimitive", "type:procedural"),
            ("type:triangles", "type:triangle"),
            ("mode:linearn", "mode:n"),
            ("mode:linearc", "mode:c"),
            ("mode:linears", "mode:s"),
        ] {
            line = line.replace(theirs, ours);
        }
        if self.1.insert(line.clone()) {
            self.0.push(line);
        }
    }
}

macro_rules! lines {
    ($out:expr; $($format:literal $(, $value:expr)*;)*) => {{ $($out.push(&format!($format $(, $value)*));)* }};
}

/// Turns a list of flags into their count, which needs no table of their names.
fn count_flags(value: &str) -> usize {
    if value.starts_with('(') { value.split('|').count() } else { 0 }
}

fn dumped(dump: &str, table: &str) -> Vec<String> {
    let heading = format!(" {table}[");
    let body = dump.lines().skip_while(|line| !line.contains(&heading)).skip(1);
    let mut out = Lines::default();
    for line in body.take_while(|line| line.starts_with("    ")) {
        let Some((key, value)) = line.trim().split_once(": ") else { continue };
        match value.split_once("> = {") {
            Some((_, list)) if value.contains(":array[") => {
                lines!(out; "{key}: {}", list.trim_end_matches('}');)
            }
            _ if value.starts_with('<') || key == "AttribKind" => {}
            _ if key.starts_with('[') => lines!(out; "Item: {value}";),
            _ if matches!(key, "Flags" | "ShaderFlags" | "FeatureInfo1" | "FeatureInfo2") => {
                lines!(out; "{key}: {}", count_flags(value););
            }
            _ => out.push(line),
        }
    }
    out.0
}

fn list(numbers: &[u32]) -> String {
    format!("{numbers:?}").replace(['[', ']'], "")
}

fn resource(out: &mut Lines, it: &Resource) {
    lines!(out;
        "Class: {}", it.class; "Kind: {}", it.kind; "ID: {}", it.id; "Space: {}", it.space;
        "LowerBound: {}", it.lower_bound; "UpperBound: {}", it.upper_bound;
        "Name: \"{}\"", it.name; "Flags: {}", it.flags.bits().count_ones();
    );
}

fn function(out: &mut Lines, it: &Function, resources: &[Resource]) {
    lines!(out; "Name: \"{}\"", it.name; "UnmangledName: \"{}\"", it.plain_name;);
    it.resources.iter().for_each(|&row| resource(out, &resources[row as usize]));
    it.dependencies.iter().for_each(|name| lines!(out; "Item: \"{name}\"";));
    let stages = ShaderKind::KNOWN.iter().filter(|kind| it.stage_mask >> kind.raw() & 1 != 0);
    let stages: Vec<_> = stages.map(ShaderKind::to_string).collect();
    let model = it.min_shader_model;
    lines!(out;
        "ShaderKind: {}", it.kind;
        "PayloadSizeInBytes: {}", it.payload_bytes; "AttributeSizeInBytes: {}", it.attribute_bytes;
        "FeatureInfo1: {}", (it.features as u32).count_ones();
        "FeatureInfo2: {}", (it.features >> 32).count_ones();
        "ShaderStageFlag: {}", if stages.is_empty() { "0".into() } else { format!("({})", stages.join("|")) };
        "MinShaderTarget: {:#x}", it.min_target_kind.raw() << 16 | model.major() << 4 | model.minor();
    );
}

fn long_function(out: &mut Lines, it: &Function) {
    lines!(out;
        "MinimumExpectedWaveLaneCount: {}", it.min_wave_size;
        "MaximumExpectedWaveLaneCount: {}", it.max_wave_size;
        "ShaderFlags: {}", it.flags.bits().count_ones();
    );
    it.node.iter().for_each(|it| node(out, it));
    it.stage.iter().for_each(|it| stage(out, it));
}

fn node_id(out: &mut Lines, id: &NodeId) {
    lines!(out; "Name: \"{}\"", id.name; "Index: {}", id.index;);
}

fn node(out: &mut Lines, node: &Node) {
    lines!(out; "LaunchType: {}", node.launch; "GroupSharedBytesUsed: {}", node.group_shared_bytes;);
    for attribute in &node.attributes {
        match attribute {
            NodeAttribute::Id(id) | NodeAttribute::SharesInputOf(id) => node_id(out, id),
            NodeAttribute::Threads(sizes) => lines!(out; "NumThreads: {}", list(sizes);),
            NodeAttribute::DispatchGrid(sizes) => lines!(out; "DispatchGrid: {}", list(sizes);),
            NodeAttribute::MaxDispatchGrid(sizes) => {
                lines!(out; "MaxDispatchGrid: {}", list(sizes);)
            }
            NodeAttribute::LocalRootIndex(n) => lines!(out; "LocalRootArgumentsTableIndex: {n}";),
            NodeAttribute::MaxRecursionDepth(n) => lines!(out; "MaxRecursionDepth: {n}";),
            other => panic!("{other:?}"),
        }
    }
    for io in node.outputs.iter().chain(&node.inputs) {
        lines!(out; "IOFlagsAndKind: {}", io.flags;);
        io.attributes.iter().for_each(|attribute| io_attribute(out, attribute));
    }
}

fn io_attribute(out: &mut Lines, attribute: &IoAttribute) {
    match attribute {
        IoAttribute::Target(id) => node_id(out, id),
        IoAttribute::ArraySize(n) => lines!(out; "OutputArraySize: {n}";),
        IoAttribute::MaxRecords(n) => lines!(out; "MaxRecords: {n}";),
        IoAttribute::MaxRecordsSharedWith(n) => lines!(out; "MaxRecordsSharedWith: {n}";),
        IoAttribute::AllowSparse(allow) => lines!(out; "AllowSparseNodes: {}", u8::from(*allow);),
        IoAttribute::RecordBytes(n) => lines!(out; "RecordSizeInBytes: {n}";),
        IoAttribute::RecordAlignment(n) => lines!(out; "RecordAlignmentInBytes: {n}";),
        IoAttribute::DispatchGrid { offset, components, component_type } => lines!(out;
            "ByteOffset: {offset}";
            "ComponentNumAndType: {}", component_type.raw() << 2 | u32::from(*components);
        ),
        other => panic!("{other:?}"),
    }
}

fn stage(out: &mut Lines, stage: &StageInfo) {
    for it in stage.inputs.iter().chain(&stage.outputs).chain(&stage.patch_or_primitive) {
        lines!(out;
            "SemanticName: \"{}\"", it.name; "SemanticIndices: {}", list(&it.indices);
            "SemanticKind: {}", it.semantic; "ComponentType: {}", it.component_type;
            "InterpolationMode: {}", it.interpolation; "StartRow: {}", it.start_row;
            "ColsAndStream: {}", (it.columns - 1) | it.start_column << 2 | it.stream << 4;
            "UsageAndDynIndexMasks: {}", it.usage_mask | it.dynamic_mask << 4;
        );
    }
    if stage.threads != [0; 3] {
        lines!(out; "NumThreads: {}", list(&stage.threads); "GroupSharedBytesUsed: {}", stage.group_shared_bytes;);
    }
}

fn subobject(out: &mut Lines, it: &Subobject) {
    lines!(out; "Kind: {}", it.data.kind(); "Name: \"{}\"", it.name;);
    match &it.data {
        SubobjectData::StateObjectConfig { flags } => lines!(out; "Flags: {}", flags.count_ones();),
        SubobjectData::Association { subobject, exports } => {
            lines!(out; "Subobject: \"{subobject}\"";);
            exports.iter().for_each(|name| lines!(out; "Item: \"{name}\"";));
        }
        SubobjectData::ShaderConfig { max_payload_bytes, max_attribute_bytes } => lines!(out;
            "MaxPayloadSizeInBytes: {max_payload_bytes}";
            "MaxAttributeSizeInBytes: {max_attribute_bytes}";
        ),
        SubobjectData::PipelineConfig { max_recursion_depth } => {
            lines!(out; "MaxTraceRecursionDepth: {max_recursion_depth}";);
        }
        SubobjectData::PipelineConfig1 { max_recursion_depth, flags } => {
            lines!(out; "MaxTraceRecursionDepth: {max_recursion_depth}"; "Flags: {}", flags.count_ones(););
        }
        SubobjectData::HitGroup { geometry, any_hit, closest_hit, intersection } => lines!(out;
            "Type: {geometry}"; "AnyHit: \"{any_hit}\""; "ClosestHit: \"{closest_hit}\"";
            "Intersection: \"{intersection}\"";
        ),
        _ => {}
    }
}

#[test]
fn values_are_those_that_dxc_dumps() {
    let dumps = files(&["dxc"], ".rdat.txt");
    assert!(!dumps.is_empty());
    for path in dumps {
        let part = crate::payload(&read(path.with_extension("").with_extension("dxil"))).unwrap();
        let data = Rdat::parse(&part).unwrap().decode().unwrap();
        let [mut resources, mut functions, mut subobjects] = <[Lines; 3]>::default();
        data.resources.iter().for_each(|it| resource(&mut resources, it));
        for it in &data.functions {
            function(&mut functions, it, &data.resources);
            if !data.short_functions {
                long_function(&mut functions, it);
            }
        }
        data.subobjects.iter().for_each(|it| subobject(&mut subobjects, it));

        let dump = String::from_utf8(read(&path)).unwrap();
        for (ours, table) in [
            (resources, "ResourceTable"),
            (functions, "FunctionTable"),
            (subobjects, "SubobjectTable"),
        ] {
            let expected = dumped(&dump, table);
            for (ours, expected) in ours.0.iter().zip(&expected) {
                assert_eq!(ours, expected, "{table} of {}", path.display());
            }
            assert_eq!(ours.0.len(), expected.len(), "{table} of {}", path.display());
        }
    }
}
