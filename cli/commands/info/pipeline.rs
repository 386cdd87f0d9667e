//! PSV0 as text.

use std::io::{Result, Write};

use dxil::psv::{MaskTable, PipelineState, Stage};

use super::text::*;

pub(super) fn write(out: &mut dyn Write, state: &PipelineState) -> Result<()> {
    let info = &state.info;
    heading(out, format_args!("Pipeline state (PSV0 version {})", state.version))?;
    field(out, "stage", or_empty(info.stage.kind()))?;
    field(out, "entry point", &state.entry_name)?;
    stage(out, &info.stage)?;
    field(out, "threads", or_empty((info.threads != [0; 3]).then(|| grid(info.threads))))?;
    field(out, "groupshared bytes", nonzero(info.group_shared_bytes))?;
    if info.min_wave_size != 0 {
        field(out, "wave size", format_args!("{} to {}", info.min_wave_size, info.max_wave_size))?;
    }
    field(out, "uses view id", yes(info.uses_view_id))?;

    let resources = state.resources.iter().map(|resource| {
        let registers = registers(resource.ty.class(), resource.lower_bound, resource.upper_bound);
        let kind = or_empty(Some(resource.kind).filter(|kind| kind.raw() != 0));
        cells![registers, resource.space, resource.ty, kind, flag_list(resource.flags.iter_names())]
    });
    section(out, "Bindings", ["registers", "space", "type", "kind", "flags"], resources)?;
    elements(out, state)?;
    section(out, "Dependencies", ["from", "affects"], dependencies(state).into_iter())
}

fn yes(condition: bool) -> &'static str {
    if condition { "yes" } else { "" }
}

fn stage(out: &mut dyn Write, stage: &Stage) -> Result<()> {
    match *stage {
        Stage::Pixel { writes_depth, per_sample, .. } => {
            field(out, "writes depth", yes(writes_depth))?;
            field(out, "runs per sample", yes(per_sample))
        }
        Stage::Vertex { writes_position, .. } => {
            field(out, "writes position", yes(writes_position))
        }
        Stage::Geometry { input, topology, stream_mask, writes_position, max_vertices, .. } => {
            field(out, "input primitive", input)?;
            field(out, "output topology", topology)?;
            field(out, "streams", list((0..32).filter(|stream| stream_mask >> stream & 1 != 0)))?;
            field(out, "max vertices", nonzero(max_vertices))?;
            field(out, "writes position", yes(writes_position))
        }
        Stage::Hull { input_control_points, output_control_points, domain, output, .. } => {
            field(out, "input control points", input_control_points)?;
            field(out, "output control points", output_control_points)?;
            field(out, "domain", domain)?;
            field(out, "output primitive", output)
        }
        Stage::Domain { input_control_points, writes_position, domain, .. } => {
            field(out, "input control points", input_control_points)?;
            field(out, "domain", domain)?;
            field(out, "writes position", yes(writes_position))
        }
        Stage::Mesh {
            group_shared_bytes,
            payload_bytes,
            max_vertices,
            max_primitives,
            topology,
            ..
        } => {
            field(out, "output topology", topology)?;
            field(out, "max vertices", max_vertices)?;
            field(out, "max primitives", max_primitives)?;
            field(out, "payload bytes", payload_bytes)?;
            field(out, "groupshared in use", nonzero(group_shared_bytes))
        }
        Stage::Amplification { payload_bytes, .. } => field(out, "payload bytes", payload_bytes),
        _ => Ok(()),
    }
}

fn elements(out: &mut dyn Write, state: &PipelineState) -> Result<()> {
    let signatures =
        [("in", &state.inputs), ("out", &state.outputs), (third(state), &state.patch_or_primitive)];
    let rows = signatures.into_iter().flat_map(|(signature, elements)| {
        elements.iter().map(move |element| {
            let name = Some(element.name.clone()).filter(|name| !name.is_empty());
            let columns = (1u32 << element.columns.min(4)) - 1;
            cells![
                signature,
                name.unwrap_or_else(|| element.semantic.to_string()),
                list(&element.indices),
                or_empty(element.allocated.then_some(element.start_row)),
                components((columns << element.start_column.min(4)) as u8),
                or_empty(Some(element.interpolation).filter(|mode| mode.raw() != 0)),
                components(element.dynamic_mask),
                nonzero(element.stream),
            ]
        })
    });
    let columns =
        ["", "semantic", "indices", "row", "columns", "interpolation", "indexed", "stream"];
    section(out, "Signature elements", columns, rows)
}

fn third(state: &PipelineState) -> &'static str {
    if matches!(state.info.stage, Stage::Mesh { .. }) { "primitive" } else { "patch" }
}

/// For each scalar that affects an output, the registers and components that it affects.
fn dependencies(state: &PipelineState) -> Vec<[String; 2]> {
    let output = |stream| if stream == 0 { "out".into() } else { format!("stream{stream}.out") };
    let mut rows = Vec::new();
    for masks in state.dependencies.iter() {
        let (from, to) = match masks.table {
            MaskTable::ViewIdToOutput(stream) => (None, output(stream)),
            MaskTable::ViewIdToPatchOrPrimitive => (None, third(state).into()),
            MaskTable::InputToOutput(stream) => (Some("in"), output(stream)),
            MaskTable::InputToPatch => (Some("in"), "patch".into()),
            MaskTable::PatchToOutput => (Some("patch"), output(0)),
            _ => continue,
        };
        let (_, words) = masks.table.shape(&state.info);
        for (scalar, mask) in masks.words.chunks(words.max(1)).enumerate() {
            let nibbles = mask.iter().flat_map(|word| (0..8).map(move |n| word >> (4 * n) & 0xf));
            let affected = nibbles.enumerate().filter(|(_, nibble)| *nibble != 0);
            let affected =
                list(affected.map(|(row, n)| format!("{to}{row}.{}", components(n as u8))));
            let source = |from| format!("{from}{}.{}", scalar / 4, components(1 << (scalar % 4)));
            if !affected.is_empty() {
                rows.push([from.map_or("view id".into(), source), affected]);
            }
        }
    }
    rows
}
