//! Builds a work graph of two nodes: `cargo run --example build_work_graph graph.dxil`.

use dxil::base::{NodeLaunchType, ShaderModel};
use dxil::edit::{Error, NodeIoDesc, ResourceDesc, ShaderBuilder, Stage};
use dxil::ir::TypeId;
use dxil::ops::Op;

/// `spread` sends a record from each of its threads, and `collect` stores each record's value.
pub fn build(model: ShaderModel) -> Result<Vec<u8>, Error> {
    let mut b = ShaderBuilder::library(model)?;
    let job = b.record_with_grid("Job", &[TypeId::I32, TypeId::I32], 0)?; // groups, scale
    let item = b.record("Item", &[TypeId::I32, TypeId::I32])?; // slot, value
    let results = b.resource(ResourceDesc::structured_buffer("Results", 4).writable())?;

    b.entry("spread", Stage::Node(NodeLaunchType::BROADCASTING, [32, 1, 1]))?;
    let node = &mut b.properties_mut()?.node;
    (node.is_program_entry, node.max_dispatch_grid) = (true, Some([256, 1, 1]));
    let input = b.node_input(job)?;
    let output = b.node_output("collect", NodeIoDesc::of(item).max_records(32))?;

    let (job, id) = (b.record_pointer(input, 0)?, b.op(Op::THREAD_ID, [0])?);
    let scale = b.member(job, [1]).and_then(|scale| b.load(scale))?;
    let records = b.thread_records(output, 1)?;
    let (record, value) = (b.record_pointer(records, 0)?, b.mul(id, scale)?);
    b.member(record, [0]).and_then(|slot| b.store(slot, id))?;
    b.member(record, [1]).and_then(|field| b.store(field, value))?;
    b.complete(records)?;

    b.entry("collect", Stage::Node(NodeLaunchType::THREAD, [1, 1, 1]))?;
    let input = b.node_input(item)?;
    let (record, results) = (b.record_pointer(input, 0)?, b.handle(&results)?);
    let slot = b.member(record, [0]).and_then(|slot| b.load(slot))?;
    let value = b.member(record, [1]).and_then(|value| b.load(value))?;
    b.store_raw(results, slot, 0, value)?;
    b.finish()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: build_work_graph OUT")?;
    Ok(std::fs::write(path, build(ShaderModel::new(6, 8))?)?)
}
