//! Work graph nodes and their inputs and outputs.

use alloc::vec::Vec;
use core::fmt;

use dxil_base::{ComponentType, NodeLaunchType};

use crate::codec::{record, tag_list};
use crate::{TagLayout, Text};

/// The entry properties of a work graph node. All have their default value in other shaders.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeProperties {
    /// Tag 13: how records become threads.
    pub launch: Option<NodeLaunchType>,
    /// Tag 14: whether the host can send it records.
    pub is_program_entry: bool,
    /// Tag 15: the name that outputs find it by.
    pub id: Option<NodeId>,
    /// Tag 16: its row in the local root arguments table. DXC writes −1 for none.
    pub local_root_table_index: Option<i32>,
    /// Tag 17: the node whose input it also receives.
    pub shares_input_of: Option<NodeId>,
    /// Tag 18: a fixed dispatch grid.
    pub dispatch_grid: Option<[u32; 3]>,
    /// Tag 22: the largest grid that a record may ask for.
    pub max_dispatch_grid: Option<[u32; 3]>,
    /// Tag 19: how often it may launch itself.
    pub max_recursion_depth: u32,
    /// Tag 20: its input. A valid node has at most one.
    pub inputs: Vec<NodeIo>,
    /// Tag 21: its outputs.
    pub outputs: Vec<NodeIo>,
}

/// Names a node. It prints as `name`, or `name[index]` if the index is not 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId {
    /// The name of the node, or of its array.
    pub name: Text,
    /// The position in that array.
    pub index: u32,
}
record!(NodeId { name, index } at_least(harmless: true));

impl NodeId {
    /// The node `name[index]`.
    pub fn new(name: impl Into<Text>, index: u32) -> Self {
        Self { name: name.into(), index }
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.index {
            0 => write!(f, "{}", self.name),
            index => write!(f, "{}[{index}]", self.name),
        }
    }
}

/// An input or output of a node.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeIo {
    /// Tag 1: what kind it is.
    pub flags: NodeIoFlags,
    /// Tag 2: its record, unless that is empty.
    pub record: Option<NodeRecord>,
    /// Tag 3: the most records. DXC writes it for every output, even as 0.
    pub max_records: Option<u32>,
    /// Tag 5: the size of an output array; `u32::MAX` if unbounded and 0 if it is no array.
    pub array_size: u32,
    /// Tag 4: the position of the output whose record limit this one shares.
    pub max_records_shared_with: Option<u32>,
    /// Tag 6: whether its targets may be absent from the graph.
    pub allow_sparse_nodes: bool,
    /// Tag 0: the node that an output feeds.
    pub target: Option<NodeId>,
    /// Unknown tags and unusual order.
    pub layout: TagLayout,
}

impl NodeIo {
    /// An input of a kind such as `INPUT | DISPATCH_RECORD`.
    pub fn input(flags: NodeIoFlags, record: Option<NodeRecord>) -> Self {
        Self { flags: flags | NodeIoFlags::INPUT, record, ..Self::default() }
    }

    /// A `NodeOutput`, or without a record an `EmptyNodeOutput`.
    pub fn output(target: NodeId, record: Option<NodeRecord>, max_records: u32) -> Self {
        let kind = if record.is_some() { NodeIoFlags::READ_WRITE } else { NodeIoFlags::EMPTY };
        let (target, max_records) = (Some(target), Some(max_records));
        Self { flags: NodeIoFlags::OUTPUT | kind, record, max_records, target, ..Self::default() }
    }

    /// The bytes of a record; 0 if it is empty.
    pub fn record_size(&self) -> u32 {
        self.record.as_ref().map_or(0, |record| record.size)
    }
}

tag_list! {
    NodeIo {
        1 => flags,
        2 => record,
        3 => max_records,
        5 => array_size,
        4 => max_records_shared_with,
        6 => allow_sparse_nodes,
        0 => target,
    }
}
tag_list!(impl Operand for NodeIo);

/// The type of the records that pass between nodes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NodeRecord {
    /// Tag 0: its bytes.
    pub size: u32,
    /// Tag 1: its `SV_DispatchGrid` member.
    pub dispatch_grid: Option<DispatchGridField>,
    /// Tag 2: its alignment; 0 from early compilers.
    pub alignment: u32,
    /// Unknown tags and unusual order.
    pub layout: TagLayout,
}

impl NodeRecord {
    /// A record without a dispatch grid.
    pub fn new(size: u32, alignment: u32) -> Self {
        Self { size, alignment, ..Self::default() }
    }
}

tag_list! {
    NodeRecord {
        0 => size,
        1 => dispatch_grid,
        2 => alignment,
    }
}
tag_list!(impl Operand for NodeRecord);

/// Where a record holds its `SV_DispatchGrid`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DispatchGridField {
    /// The byte offset in the record.
    pub offset: u32,
    /// `u16` or `u32`.
    pub component_type: ComponentType,
    /// 1 to 3.
    pub components: u32,
}
record!(DispatchGridField { offset, component_type, components } at_least(harmless: false));

bitflags::bitflags! {
    /// The kind of a node's input, output or record. Unknown bits are kept.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct NodeIoFlags: u32 {
        /// An input.
        const INPUT = 0x1;
        /// An output.
        const OUTPUT = 0x2;
        /// The records can be written.
        const READ_WRITE = 0x4;
        /// The records hold no data.
        const EMPTY = 0x8;
        /// An array of outputs.
        const ARRAY = 0x10;
        /// A record for each dispatch. It has both other granularities' bits, so compare it with
        /// [`Self::granularity`].
        const DISPATCH_RECORD = 0x60;
        /// Records for each thread.
        const THREAD_RECORD = 0x20;
        /// Records for each group.
        const GROUP_RECORD = 0x40;
        /// The record has `[NodeTrackRWInputSharing]`.
        const TRACK_RW_INPUT_SHARING = 0x100;
        /// The record is `globallycoherent`.
        const GLOBALLY_COHERENT = 0x200;
    }
}

impl NodeIoFlags {
    /// One of the three `…_RECORD` values, or nothing.
    pub const fn granularity(self) -> Self {
        self.intersection(Self::DISPATCH_RECORD)
    }

    /// The bits that select the HLSL type.
    pub const fn kind(self) -> Self {
        Self::from_bits_retain(self.bits() & 0x7f)
    }

    /// The HLSL type, such as `RWDispatchNodeInputRecord`.
    pub const fn hlsl_name(self) -> Option<&'static str> {
        Some(match self.kind().bits() {
            0x06 => "NodeOutput",
            0x09 => "EmptyNodeInput",
            0x0a => "EmptyNodeOutput",
            0x16 => "NodeOutputArray",
            0x1a => "EmptyNodeOutputArray",
            0x21 => "ThreadNodeInputRecord",
            0x25 => "RWThreadNodeInputRecord",
            0x26 => "ThreadNodeOutputRecords",
            0x41 => "GroupNodeInputRecords",
            0x45 => "RWGroupNodeInputRecords",
            0x46 => "GroupNodeOutputRecords",
            0x61 => "DispatchNodeInputRecord",
            0x65 => "RWDispatchNodeInputRecord",
            _ => return None,
        })
    }
}
