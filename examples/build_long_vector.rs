//! Builds one kernel on 16-element vectors for two shader models:
//! `cargo run --example build_long_vector scalar.dxil native.dxil`.

use dxil::base::ShaderModel;
use dxil::edit::{Error, ResourceDesc, ShaderBuilder, Stage};
use dxil::ir::{Predicate, TypeId};
use dxil::ops::Op;

/// Applies a leaky ReLU to each row, and scales it to length 1. For 6.9 each step is one
/// instruction; for 6.8 it is split into scalars.
pub fn build(model: ShaderModel) -> Result<Vec<u8>, Error> {
    let mut b = ShaderBuilder::new("main", Stage::Compute([64, 1, 1]), model)?;
    let rows = b.resource(ResourceDesc::structured_buffer("Rows", 64).writable())?;
    let float16 = b.vector_type(TypeId::FLOAT, 16)?;

    let (rows, id) = (b.handle(&rows)?, b.op(Op::THREAD_ID, [0])?);
    let row = b.load_raw(float16, rows, id, 0)?;
    let (positive, leaked) = (b.compare(Predicate::FOgt, row, 0.0)?, b.mul(row, 0.01)?);
    let row = b.select(positive, row, leaked)?;
    let row = b.intrinsic("llvm.minnum", (row, 6.0))?;
    let squared = b.dot(row, row)?;
    let scale = b.op(Op::RSQRT, [squared])?;
    let row = b.mul(row, scale)?;
    b.store_raw(rows, id, 0, row)?;
    b.finish()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let [scalar, native] = &paths[..] else {
        return Err("usage: build_long_vector SM68 SM69".into());
    };
    std::fs::write(scalar, build(ShaderModel::new(6, 8))?)?;
    Ok(std::fs::write(native, build(ShaderModel::new(6, 9))?)?)
}
