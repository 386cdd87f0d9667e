//! What RDAT says of a work graph node or a pipeline stage.

use dxil_base::{ComponentType, ShaderKind};
use dxil_container::Features;
use dxil_metadata::{EntryPoint, EntryProperties, NodeIoFlags, SignatureElement};
use dxil_rdat::{
    Element, Function, FunctionFlags, IoAttribute, Node, NodeAttribute, NodeId, NodeIo, StageInfo,
};

use super::pipeline_state::{runs_per_sample, writes_depth, writes_position};
use super::signature::component_type;
use super::text;

pub(super) fn node(properties: &EntryProperties, shared_bytes: u32) -> Node {
    let source = &properties.node;
    let named = |id: &Option<dxil_metadata::NodeId>| {
        id.as_ref().filter(|id| !id.name.is_empty()).map(node_id)
    };
    let sizes = |sizes: Option<[u32; 3]>| sizes.filter(|&sizes| sizes != [0; 3]);
    let root_index = source.local_root_table_index.and_then(|index| index.try_into().ok());
    let attributes = [
        named(&source.id).map(NodeAttribute::Id),
        sizes(properties.num_threads).map(NodeAttribute::Threads),
        root_index.map(NodeAttribute::LocalRootIndex),
        named(&source.shares_input_of).map(NodeAttribute::SharesInputOf),
        sizes(source.dispatch_grid).map(NodeAttribute::DispatchGrid),
        nonzero(source.max_recursion_depth).map(NodeAttribute::MaxRecursionDepth),
        sizes(source.max_dispatch_grid).map(NodeAttribute::MaxDispatchGrid),
    ];
    let mut node = Node::default();
    node.launch = source.launch.unwrap_or_default();
    node.group_shared_bytes = shared_bytes;
    node.attributes = attributes.into_iter().flatten().collect();
    node.inputs = source.inputs.iter().map(node_io).collect();
    node.outputs = source.outputs.iter().map(node_io).collect();
    node
}

fn nonzero(number: u32) -> Option<u32> {
    (number != 0).then_some(number)
}

fn node_id(id: &dxil_metadata::NodeId) -> NodeId {
    NodeId { name: text(&id.name), index: id.index }
}

fn node_io(source: &dxil_metadata::NodeIo) -> NodeIo {
    let mut io = NodeIo::default();
    io.flags = source.flags.bits();
    let limit = source.max_records.and_then(nonzero).map(IoAttribute::MaxRecords);
    if source.flags.contains(NodeIoFlags::OUTPUT) && source.flags.granularity().is_empty() {
        let target = source.target.as_ref().map(node_id).unwrap_or_default();
        let shared = source.max_records_shared_with.filter(|&output| output.cast_signed() >= 0);
        io.attributes
            .extend([IoAttribute::Target(target), IoAttribute::ArraySize(source.array_size)]);
        io.attributes.extend(limit.or(shared.map(IoAttribute::MaxRecordsSharedWith)));
        io.attributes.extend(source.allow_sparse_nodes.then_some(IoAttribute::AllowSparse(true)));
    } else if source.flags.contains(NodeIoFlags::INPUT) {
        io.attributes.extend(limit);
    }
    if let Some(record) = source.record.as_ref().filter(|record| record.size != 0) {
        let grid =
            record.dispatch_grid.filter(|grid| grid.component_type != ComponentType::INVALID);
        io.attributes.push(IoAttribute::RecordBytes(record.size));
        io.attributes.extend(grid.map(|grid| IoAttribute::DispatchGrid {
            offset: grid.offset as u16,
            components: grid.components as u8 & 3,
            component_type: grid.component_type,
        }));
        io.attributes.extend(nonzero(record.alignment).map(IoAttribute::RecordAlignment));
    }
    io
}

pub(super) fn describe_stage(function: &mut Function, entry: &EntryPoint, shared_bytes: u32) {
    use ShaderKind as Kind;
    let (kind, flags) = (function.kind, &mut function.flags);
    let places = matches!(kind, Kind::VERTEX | Kind::GEOMETRY | Kind::DOMAIN | Kind::MESH);
    flags.set(FunctionFlags::USES_VIEW_ID, function.features & Features::VIEW_ID.bits() != 0);
    flags.set(FunctionFlags::WRITES_POSITION, places && writes_position(entry));
    flags.set(FunctionFlags::WRITES_DEPTH, kind == Kind::PIXEL && writes_depth(entry));
    flags.set(FunctionFlags::PER_SAMPLE, kind == Kind::PIXEL && runs_per_sample(entry));
    function.stage = stage(kind, entry, shared_bytes);
}

fn stage(kind: ShaderKind, entry: &EntryPoint, shared_bytes: u32) -> Option<StageInfo> {
    let (signatures, properties) = (&entry.signatures, &entry.properties);
    let mut info = StageInfo::default();
    info.inputs = signatures.input.iter().map(element).collect();
    info.outputs = signatures.output.iter().map(element).collect();
    info.patch_or_primitive = signatures.patch_constant_or_primitive.iter().map(element).collect();
    if let Some(threads) = properties.thread_group_size() {
        (info.threads, info.group_shared_bytes) = (threads, shared_bytes);
    }
    match kind {
        ShaderKind::VERTEX | ShaderKind::PIXEL | ShaderKind::COMPUTE => {}
        ShaderKind::HULL => {
            let state = properties.hull.unwrap_or_default();
            info.input_control_points = state.input_control_points as u8;
            info.output_control_points = state.output_control_points as u8;
            (info.domain, info.tessellator_output) = (state.domain, state.output_primitive);
        }
        ShaderKind::DOMAIN => {
            let state = properties.domain.unwrap_or_default();
            (info.input_control_points, info.domain) =
                (state.input_control_points as u8, state.domain);
        }
        ShaderKind::GEOMETRY => {
            let state = properties.geometry.unwrap_or_default();
            info.input_primitive = state.input_primitive;
            // The topology is that of stream 0, which has none if only other streams are used.
            if state.stream_mask == 0 || state.stream_mask & 1 != 0 {
                info.topology = state.topology;
            }
            info.max_vertices = state.max_vertex_count as u16 & 0xff;
            info.stream_mask =
                info.outputs.iter().fold(0, |mask, element| mask | 1 << element.stream);
        }
        ShaderKind::MESH => {
            let state = properties.mesh.unwrap_or_default();
            (info.payload_bytes, info.mesh_topology) = (state.payload_size, state.topology);
            info.max_vertices = state.max_vertex_count as u16;
            info.max_primitives = state.max_primitive_count as u16;
        }
        ShaderKind::AMPLIFICATION => {
            info.payload_bytes = properties.amplification.unwrap_or_default().payload_size;
        }
        _ => return None,
    }
    Some(info)
}

fn element(source: &SignatureElement) -> Element {
    let mut element = Element::default();
    element.name = text(source.semantic_name());
    element.indices.clone_from(&source.indices);
    (element.semantic, element.component_type) = (source.semantic, component_type(source));
    element.interpolation = source.interpolation;
    element.start_row = if source.is_allocated() { source.start_row as u8 } else { u8::MAX };
    element.start_column = source.start_column as u8 & 3;
    element.columns = (source.columns.wrapping_sub(1) & 3) + 1;
    element.stream = source.stream as u8 & 3;
    element.usage_mask = source.usage_mask as u8 & 0xf;
    element.dynamic_mask = source.dynamic_index_mask as u8 & 0xf;
    element
}
