//! Decoded values against what `dxa -dumppsv` prints.

use dxil_base::ResourceKind;
use dxil_psv::{Element, MaskTable, PipelineState, Psv, Resource, SignatureKind, Stage};
use dxil_test_support::{files, read};

/// Leaves only what spelling does not affect.
fn plain(line: &str) -> String {
    let kept =
        line.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().replace('_', "");
    kept.replace("rtacceleration", "acceleration").replace("withadjacency", "adj")
}

macro_rules! lines {
    ($out:expr; $($format:literal $(, $value:expr)*;)*) => {{ $($out.push(format!($format $(, $value)*));)* }};
}

fn stage(out: &mut Vec<String>, state: &PipelineState) {
    let Some(kind) = state.info.stage.kind() else { return };
    lines!(out; "{kind} Shader";);
    match state.info.stage {
        Stage::Pixel { writes_depth, per_sample } => lines!(out;
            "DepthOutput={}", u8::from(writes_depth);
            "SampleFrequency={}", u8::from(per_sample);
        ),
        Stage::Vertex { writes_position } => {
            lines!(out; "OutputPositionPresent={}", u8::from(writes_position););
        }
        Stage::Geometry { input, topology, stream_mask, writes_position, .. } => lines!(out;
            "InputPrimitive={}", input.patch_control_points().map_or(input.to_string(), |n| format!("patch{n}"));
            "OutputTopology={}", topology.name().unwrap().split('_').next().unwrap();
            "OutputStreamMask={stream_mask}";
            "OutputPositionPresent={}", u8::from(writes_position);
        ),
        Stage::Hull { input_control_points, output_control_points, domain, output } => lines!(out;
            "InputControlPointCount={input_control_points}";
            "OutputControlPointCount={output_control_points}";
            "Domain={domain}";
            "OutputPrimitive={output}";
        ),
        Stage::Domain { input_control_points, writes_position, .. } => lines!(out;
            "InputControlPointCount={input_control_points}";
            "OutputPositionPresent={}", u8::from(writes_position);
        ),
        Stage::Mesh { topology, .. } => lines!(out; "MeshOutputTopology={topology}";),
        _ => {}
    }
    if let [x @ (1..), y, z] = state.info.threads {
        lines!(out; "NumThreads=({x},{y},{z})";);
    }
}

fn info(out: &mut Vec<String>, state: &PipelineState) {
    let info = &state.info;
    match (info.min_wave_size, info.max_wave_size) {
        (min, max) if min == max => lines!(out; "WaveSize={min}";),
        (min, max) => lines!(out;
            "MinimumExpectedWaveLaneCount: {min}";
            "MaximumExpectedWaveLaneCount: {max}";
        ),
    }
    if state.version >= 1 {
        lines!(out;
            "UsesViewID: {}", info.uses_view_id;
            "SigInputElements: {}", state.inputs.len();
            "SigOutputElements: {}", state.outputs.len();
            "SigPatchConstOrPrimElements: {}", state.patch_or_primitive.len();
            "SigInputVectors: {}", info.input_vectors;
        );
        for (stream, vectors) in info.output_vectors.iter().enumerate() {
            lines!(out; "SigOutputVectors[{stream}]: {vectors}";);
        }
    }
    if state.version >= 3 {
        lines!(out; "EntryFunctionName: {}", state.entry_name;);
    }
    lines!(out; "ResourceCount : {}", state.resources.len(););
}

fn resource(out: &mut Vec<String>, resource: &Resource) {
    lines!(out;
        "Space: {}", resource.space;
        "LowerBound: {}", resource.lower_bound;
        "UpperBound: {}", resource.upper_bound;
        "ResType: {}", resource.ty;
    );
    if resource.kind != ResourceKind::INVALID {
        lines!(out;
            "ResKind: {}", resource.kind;
            "ResFlags: {}", if resource.flags.is_empty() { "None" } else { "UsedByAtomic64" };
        );
    }
}

fn element(out: &mut Vec<String>, element: &Element) {
    let place = |place: u8| if element.allocated { i32::from(place) } else { -1 };
    lines!(out;
        "SemanticName: {}", element.name;
        "SemanticIndex: {}", spaced(element.indices.iter().copied());
        "IsAllocated: {}", u8::from(element.allocated);
        "StartRow: {}", place(element.start_row);
        "StartCol: {}", place(element.start_column);
        "Rows: {}", element.indices.len();
        "Cols: {}", element.columns;
        "SemanticKind: {}", element.semantic;
        "InterpolationMode: {}", element.interpolation.raw();
        "OutputStream: {}", element.stream;
        "ComponentType: {}", element.component_type;
        "DynamicIndexMask: {}", element.dynamic_mask;
    );
}

fn masks(out: &mut Vec<String>, state: &PipelineState) {
    for masks in state.dependencies.iter() {
        for (row, mask) in masks.words.chunks(masks.table.shape(&state.info).1).enumerate() {
            let bits = 0..mask.len() as u32 * 32;
            let set = spaced(bits.filter(|bit| mask[*bit as usize / 32] >> (bit % 32) & 1 != 0));
            let (from, to) = match masks.table {
                MaskTable::ViewIdToOutput(stream) => {
                    ("ViewID".into(), format!("Outputs[{stream}]"))
                }
                MaskTable::ViewIdToPatchOrPrimitive => ("ViewID".into(), "PCOutputs".into()),
                MaskTable::InputToOutput(stream) => {
                    (format!("Inputs[{row}]"), format!("Outputs[{stream}]"))
                }
                MaskTable::InputToPatch => {
                    (format!("Inputs[{row}]"), "PatchConstantOutputs".into())
                }
                _ => (format!("PatchConstantInputs[{row}]"), "Outputs".into()),
            };
            if !set.is_empty() {
                lines!(out; "{from} influencing {to} : {set}";);
            }
        }
    }
}

fn spaced(numbers: impl Iterator<Item = u32>) -> String {
    numbers.map(|number| format!("{number} ")).collect()
}

/// Headings and empty masks carry no value.
fn has_value(line: &&str) -> bool {
    let is_empty_mask = line.ends_with("None") && !line.contains("ResFlags");
    !(line.ends_with(':') || is_empty_mask || line.trim().is_empty())
}

#[test]
fn values_are_those_that_dxc_dumps() {
    let dumps = files(&["dxc"], ".psv.txt");
    assert!(!dumps.is_empty());
    for path in dumps {
        let part = crate::payload(&read(path.with_extension("").with_extension("dxil"))).unwrap();
        let state = Psv::parse(&part).unwrap().decode().unwrap();
        let mut ours = Vec::new();
        stage(&mut ours, &state);
        info(&mut ours, &state);
        state.resources.iter().for_each(|it| resource(&mut ours, it));
        let elements = SignatureKind::ALL.into_iter().flat_map(|kind| state.signature(kind));
        elements.for_each(|it| element(&mut ours, it));
        masks(&mut ours, &state);

        let dump = String::from_utf8(read(&path)).unwrap();
        let expected: Vec<_> = dump.lines().filter(has_value).map(plain).collect();
        for (ours, expected) in ours.iter().zip(&expected) {
            assert_eq!(&plain(ours), expected, "{}", path.display());
        }
        assert_eq!(ours.len(), expected.len(), "{}", path.display());
    }
}
