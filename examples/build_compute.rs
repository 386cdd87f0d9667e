//! Builds a compute shader that adds up a buffer: `cargo run --example build_compute sum.dxil`.

use dxil::base::ShaderModel;
use dxil::edit::{Error, ResourceDesc, ShaderBuilder, Stage};
use dxil::ir::TypeId;
use dxil::ops::Op;

/// Each wave adds its values up, and its first lane adds that to the total.
pub fn build(model: ShaderModel) -> Result<Vec<u8>, Error> {
    const ATOMIC_ADD: u32 = 0;
    let mut b = ShaderBuilder::new("main", Stage::Compute([64, 1, 1]), model)?;
    let values = b.resource(ResourceDesc::structured_buffer("Values", 4))?;
    let total = b.resource(ResourceDesc::byte_address_buffer("Total").writable())?;

    let (values, total) = (b.handle(&values)?, b.handle(&total)?);
    let id = b.op(Op::THREAD_ID, [0])?;
    let value = b.load_raw(TypeId::I32, values, id, 0)?;
    let sum = b.intrinsic("llvm.dx.wave.reduce.sum", [value])?;
    let first = b.op(Op::WAVE_IS_FIRST_LANE, ())?;
    b.if_then(first, |b| b.op(Op::ATOMIC_BIN_OP, (total, ATOMIC_ADD, 0, sum)).map(drop))?;
    b.finish()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: build_compute OUT")?;
    Ok(std::fs::write(path, build(ShaderModel::new(6, 0))?)?)
}
