//! The rules for the properties of each kind of entry point.

use dxil_base::{
    InputPrimitive, NodeLaunchType, PrimitiveTopology, SemanticKind, ShaderKind,
    TessellatorDomain as Domain, TessellatorOutput, TessellatorPartitioning,
};
use dxil_metadata::{GeometryState, NodeIoFlags, SignatureElement, WaveSize};

use crate::context::{Context, Entry, describe_stage, is_mesh_stage};
use crate::findings::fail;

const MOST_CONTROL_POINTS: u32 = 32;

pub(crate) fn check(cx: &Context<'_>, entry: &Entry<'_>) {
    check_wave_size(cx, entry);
    if entry.kind == ShaderKind::COMPUTE || entry.is_node() {
        check_thread_group(cx, entry, [1024, 1024, 64], 1024);
    } else if is_mesh_stage(entry.kind) {
        check_thread_group(cx, entry, [128; 3], 128);
    }
    if entry.is_node() {
        check_node(cx, entry);
    }
    match entry.kind {
        ShaderKind::HULL => check_hull(cx, entry),
        ShaderKind::DOMAIN => check_domain(cx, entry),
        ShaderKind::GEOMETRY => check_geometry(cx, entry),
        ShaderKind::MESH => check_mesh(cx, entry),
        kind if kind.is_ray_tracing() => check_ray_sizes(cx, entry),
        _ => {}
    }
    if entry.kind != ShaderKind::HULL && cx.module.is_declaration(entry.function) {
        fail!(
            cx,
            entry.function,
            MetaEntryFunction,
            "the entry point {} has no body",
            cx.name(entry.function)
        );
    }
}

fn check_wave_size(cx: &Context<'_>, entry: &Entry<'_>) {
    let Some(WaveSize { min, max, preferred }) = entry.properties.wave_sizes() else { return };
    let at = entry.function;
    if min == 0 {
        if (max, preferred) != (0, 0) {
            fail!(
                cx,
                at,
                SmWaveSizeAllZeroWhenUndefined,
                "the wave size has maximum {max} and preference {preferred}, but no minimum"
            );
        }
        return;
    }
    let is_valid = |role: &str, size: u32| {
        let is_valid = size.is_power_of_two() && (4..=128).contains(&size);
        if !is_valid {
            fail!(
                cx,
                at,
                SmWaveSizeValue,
                "the {role} wave size {size} is not a power of two from 4 to 128"
            );
        }
        is_valid
    };
    is_valid("least", min);
    if max == 0 {
        if preferred != 0 {
            fail!(
                cx,
                at,
                SmWaveSizeMaxAndPreferredZeroWhenNoRange,
                "wave size {preferred} is preferred, but there is no range to choose from"
            );
        }
    } else if is_valid("greatest", max) && max != min {
        if max < min {
            fail!(
                cx,
                at,
                SmWaveSizeMaxGreaterThanMin,
                "the greatest wave size {max} is below the least, {min}"
            );
        } else if preferred != 0
            && is_valid("preferred", preferred)
            && !(min..=max).contains(&preferred)
        {
            fail!(
                cx,
                at,
                SmWaveSizePreferredInRange,
                "the preferred wave size {preferred} is not from {min} to {max}"
            );
        }
    }
    if entry.kind != ShaderKind::COMPUTE && !entry.is_node() {
        fail!(
            cx,
            at,
            SmWaveSizeOnComputeOrNode,
            "{} cannot have a wave size",
            describe_stage(entry.kind)
        );
    }
}

fn check_thread_group(cx: &Context<'_>, entry: &Entry<'_>, largest: [u32; 3], most: u128) {
    let threads = entry.threads();
    for ((axis, size), largest) in ['x', 'y', 'z'].into_iter().zip(threads).zip(largest) {
        if !(1..=largest).contains(&size) {
            fail!(
                cx,
                entry.function,
                SmThreadGroupChannelRange,
                "the thread group is {size} in {axis}, which is not from 1 to {largest}"
            );
        }
    }
    let total: u128 = threads.into_iter().map(u128::from).product();
    if total > most {
        fail!(
            cx,
            entry.function,
            SmMaxTheadGroup,
            "the group has {total} threads, but at most {most} are allowed"
        );
    }
}

fn check_node(cx: &Context<'_>, entry: &Entry<'_>) {
    let (at, launch, inputs) = (entry.function, entry.launch(), &entry.properties.node.inputs);
    if entry.kind == ShaderKind::COMPUTE {
        fail!(cx, at, MetaComputeWithNode, "a compute shader has the node launch type {launch}");
    }
    if inputs.len() > 1 {
        fail!(
            cx,
            at,
            DeclMultipleNodeInputs,
            "the node has {} inputs, but at most one is allowed",
            inputs.len()
        );
    }
    let expected = match launch {
        NodeLaunchType::BROADCASTING => {
            Some((NodeIoFlags::DISPATCH_RECORD, "DispatchNodeInputRecord"))
        }
        NodeLaunchType::COALESCING => Some((NodeIoFlags::GROUP_RECORD, "GroupNodeInputRecords")),
        NodeLaunchType::THREAD => Some((NodeIoFlags::THREAD_RECORD, "ThreadNodeInputRecord")),
        _ => None,
    };
    for input in
        inputs.iter().filter(|input| !input.flags.contains(NodeIoFlags::EMPTY | NodeIoFlags::INPUT))
    {
        let found = input.flags.hlsl_name().unwrap_or("an unknown kind of record");
        match expected {
            Some((granularity, _)) if input.flags.granularity() == granularity => {}
            Some((_, name)) => fail!(
                cx,
                at,
                DeclNodeLaunchInputType,
                "a {launch} launch takes {name} or RW{name}, not {found}"
            ),
            None => fail!(
                cx,
                at,
                DeclNodeLaunchInputType,
                "the node takes {found}, but has the launch type {launch}"
            ),
        }
    }
}

fn check_hull(cx: &Context<'_>, entry: &Entry<'_>) {
    let (at, hull) = (entry.function, entry.properties.hull.unwrap_or_default());
    let (inputs, outputs) = (hull.input_control_points, hull.output_control_points);
    if hull.patch_constant_function.is_none() {
        fail!(cx, at, MetaEntryFunction, "the hull shader has no patch constant function");
    }
    if inputs == 0 && !entry.signatures.input.is_empty() {
        fail!(
            cx,
            at,
            SmZeroHSInputControlPointWithInput,
            "the hull shader takes no control points, but has an input signature"
        );
    }
    if inputs > MOST_CONTROL_POINTS {
        fail!(
            cx,
            at,
            SmHSInputControlPointCountRange,
            "{inputs} input control points are more than {MOST_CONTROL_POINTS}"
        );
    }
    if !(1..=MOST_CONTROL_POINTS).contains(&outputs) {
        fail!(
            cx,
            at,
            SmOutputControlPointCountRange,
            "{outputs} output control points are not from 1 to {MOST_CONTROL_POINTS}"
        );
    }
    if hull.partitioning == TessellatorPartitioning::UNDEFINED {
        fail!(cx, at, MetaTessellatorPartition, "the partitioning is undefined");
    }
    if hull.max_tess_factor < 1.0 || hull.max_tess_factor > 64.0 {
        fail!(
            cx,
            at,
            MetaMaxTessFactor,
            "the tessellation factor limit {} is not from 1 to 64",
            hull.max_tess_factor
        );
    }
    match (hull.domain, hull.output_primitive) {
        // DXC only refuses the values just outside the known ones.
        (_, primitive) if matches!(primitive.raw(), 0 | 5) => {
            fail!(cx, at, MetaTessellatorOutputPrimitive, "the output primitive is {primitive}");
        }
        (
            Domain::ISOLINE,
            primitive @ (TessellatorOutput::TRIANGLE_CW | TessellatorOutput::TRIANGLE_CCW),
        ) => {
            fail!(
                cx,
                at,
                SmIsoLineOutputPrimitiveMismatch,
                "the isoline domain cannot output {primitive}"
            );
        }
        (domain @ (Domain::TRI | Domain::QUAD), TessellatorOutput::LINE) => {
            fail!(cx, at, SmTriOutputPrimitiveMismatch, "the {domain} domain cannot output lines");
        }
        _ => {}
    }
    check_tessellation_factors(cx, entry, hull.domain);

    if cx.module.is_declaration(at) {
        if inputs < outputs {
            fail!(
                cx,
                at,
                SmHullPassThruControlPointCountMatch,
                "a hull shader without a body cannot turn {inputs} control points into {outputs}"
            );
        }
        let total = scalars(&entry.signatures.output).saturating_mul(outputs.into());
        if total > 3968 {
            fail!(
                cx,
                at,
                SmOutputControlPointsTotalScalars,
                "the output control points take {total} scalars, but at most 3968 fit"
            );
        }
    }
}

fn check_domain(cx: &Context<'_>, entry: &Entry<'_>) {
    let state = entry.properties.domain.unwrap_or_default();
    if state.input_control_points > MOST_CONTROL_POINTS {
        fail!(
            cx,
            entry.function,
            SmDSInputControlPointCountRange,
            "{} input control points are more than {MOST_CONTROL_POINTS}",
            state.input_control_points
        );
    }
    check_tessellation_factors(cx, entry, state.domain);
}

fn check_tessellation_factors(cx: &Context<'_>, entry: &Entry<'_>, domain: Domain) {
    let at = entry.function;
    let (edges, inside) = match domain {
        Domain::ISOLINE => (2, 0),
        Domain::TRI => (3, 1),
        Domain::QUAD => (4, 2),
        _ => {
            return fail!(
                cx,
                at,
                SmValidDomain,
                "the domain is {domain}, not isoline, tri or quad"
            );
        }
    };
    let constants = &entry.signatures.patch_constant_or_primitive;
    for &SignatureElement { semantic, rows, columns, .. } in constants {
        if semantic == SemanticKind::TESS_FACTOR && (rows != edges || columns > 1) {
            fail!(
                cx,
                at,
                SmTessFactorSizeMatchDomain,
                "SV_TessFactor is {rows} by {columns}, but the {domain} domain needs {edges} by 1"
            );
        } else if semantic == SemanticKind::INSIDE_TESS_FACTOR && (rows != inside || columns > 1) {
            fail!(
                cx,
                at,
                SmInsideTessFactorSizeMatchDomain,
                "SV_InsideTessFactor is {rows} by {columns}, but the {domain} domain needs \
                 {inside} by 1"
            );
        }
    }
    for (semantic, count) in
        [(SemanticKind::TESS_FACTOR, edges), (SemanticKind::INSIDE_TESS_FACTOR, inside)]
    {
        if entry.kind == ShaderKind::HULL
            && count > 0
            && !constants.iter().any(|element| element.semantic == semantic)
        {
            fail!(
                cx,
                at,
                SmTessFactorForDomain,
                "the {domain} domain needs {}",
                semantic.hlsl_name().unwrap_or_default()
            );
        }
    }
}

/// A bit for each stream that a geometry shader can emit to.
pub(crate) fn active_streams(state: GeometryState) -> u32 {
    if state.topology == PrimitiveTopology::UNDEFINED { 0 } else { state.stream_mask & 0b1111 }
}

pub(crate) fn vertices_of(primitive: InputPrimitive) -> u32 {
    match primitive {
        InputPrimitive::POINT => 1,
        InputPrimitive::LINE => 2,
        InputPrimitive::TRIANGLE => 3,
        InputPrimitive::LINE_WITH_ADJACENCY => 4,
        InputPrimitive::TRIANGLE_WITH_ADJACENCY => 6,
        _ => primitive.patch_control_points().unwrap_or(0),
    }
}

fn check_geometry(cx: &Context<'_>, entry: &Entry<'_>) {
    use PrimitiveTopology as T;
    let (at, state) = (entry.function, entry.properties.geometry.unwrap_or_default());
    let GeometryState { input_primitive, max_vertex_count, topology, instance_count, .. } = state;
    if max_vertex_count > 1024 {
        fail!(
            cx,
            at,
            SmGSOutputVertexCountRange,
            "{max_vertex_count} output vertices are more than 1024"
        );
    }
    if !(1..=32).contains(&instance_count) {
        fail!(cx, at, SmGSInstanceCountRange, "{instance_count} instances are not from 1 to 32");
    }
    if !matches!(topology, T::POINT_LIST | T::LINE_STRIP | T::TRIANGLE_STRIP) {
        fail!(
            cx,
            at,
            SmGSValidOutputPrimitiveTopology,
            "the output topology is {topology}, not point_list, line_strip or triangle_strip"
        );
    } else if active_streams(state) == 0 {
        fail!(cx, at, SmGSValidOutputPrimitiveTopology, "no output stream is in use");
    }
    if input_primitive != InputPrimitive::UNDEFINED && vertices_of(input_primitive) == 0 {
        fail!(cx, at, SmGSValidInputPrimitive, "the input primitive {input_primitive} is unknown");
    }
    let each = scalars(&entry.signatures.output);
    if each.saturating_mul(max_vertex_count.into()) > 1024 {
        fail!(
            cx,
            at,
            SmGSTotalOutputVertexDataRange,
            "{max_vertex_count} vertices of {each} scalars are more than 1024 scalars"
        );
    }
}

fn check_mesh(cx: &Context<'_>, entry: &Entry<'_>) {
    const MOST_ROWS: u64 = 32;
    const MOST_OUTPUT_BYTES: u64 = 32 << 10;
    const MOST_BYTES: u64 = 47 << 10;

    let (at, mesh) = (entry.function, entry.properties.mesh.unwrap_or_default());
    if mesh.max_vertex_count > 256 {
        fail!(
            cx,
            at,
            SmMeshShaderMaxVertexCount,
            "{} vertices are more than 256",
            mesh.max_vertex_count
        );
    }
    if mesh.max_primitive_count > 256 {
        fail!(
            cx,
            at,
            SmMeshShaderMaxPrimitiveCount,
            "{} primitives are more than 256",
            mesh.max_primitive_count
        );
    }

    let (vertex, primitive) =
        (&entry.signatures.output, &entry.signatures.patch_constant_or_primitive);
    let end_row =
        |element: &SignatureElement| u64::from(element.rows.wrapping_add_signed(element.start_row));
    let [vertex_rows, primitive_rows] =
        [vertex, primitive].map(|elements| elements.iter().map(end_row).max().unwrap_or(0));
    if vertex_rows > MOST_ROWS {
        fail!(
            cx,
            at,
            SmMeshVSigRowCount,
            "a vertex takes {vertex_rows} rows, but at most {MOST_ROWS} fit"
        );
    }
    if primitive_rows > MOST_ROWS {
        fail!(
            cx,
            at,
            SmMeshPSigRowCount,
            "a primitive takes {primitive_rows} rows, but at most {MOST_ROWS} fit"
        );
    }
    if vertex_rows + primitive_rows > MOST_ROWS {
        fail!(
            cx,
            at,
            SmMeshTotalSigRowCount,
            "a vertex takes {vertex_rows} rows and a primitive {primitive_rows}, but at most \
             {MOST_ROWS} fit together"
        );
    }

    // Room is made for 32 vertices or primitives at a time, with four bytes for each scalar.
    let bytes_of = |elements, count: u32| {
        scalars(elements).saturating_mul(4 * u64::from(count).next_multiple_of(32))
    };
    let output = bytes_of(vertex, mesh.max_vertex_count)
        .saturating_add(bytes_of(primitive, mesh.max_primitive_count));
    if output > MOST_OUTPUT_BYTES {
        fail!(
            cx,
            at,
            SmMeshShaderOutputSize,
            "the outputs take {output} bytes, but at most {MOST_OUTPUT_BYTES} fit"
        );
    }
    if output.saturating_add(mesh.payload_size.into()) > MOST_BYTES {
        fail!(
            cx,
            at,
            SmMeshShaderInOutSize,
            "the outputs take {output} bytes and the payload {}, but at most {MOST_BYTES} fit \
             together",
            mesh.payload_size
        );
    }
}

fn check_ray_sizes(cx: &Context<'_>, entry: &Entry<'_>) {
    let (payload, attributes) =
        (entry.properties.ray_payload_size, entry.properties.ray_attribute_size);
    let declared: &[_] = match entry.kind {
        ShaderKind::ANY_HIT | ShaderKind::CLOSEST_HIT => {
            &[("payload", payload), ("attribute struct", attributes)]
        }
        ShaderKind::MISS => &[("payload", payload)],
        ShaderKind::CALLABLE => &[("parameter", payload)],
        _ => &[],
    };
    for (&(role, declared), &ty) in declared.iter().zip(cx.module.signature(entry.function).1) {
        let (declared, measured) = (declared.unwrap_or(0), cx.size_behind(ty));
        if measured > declared.into() {
            fail!(
                cx,
                entry.function,
                SmRayShaderPayloadSize,
                "the {role} takes {measured} bytes, but {declared} are declared"
            );
        }
    }
}

fn scalars(elements: &[SignatureElement]) -> u64 {
    elements.iter().fold(0, |sum, element| {
        sum.saturating_add(u64::from(element.rows) * u64::from(element.columns))
    })
}
