//! Builds a textured quad's shaders: `cargo run --example build_vertex_pixel vs.dxil ps.dxil`.

use dxil::base::{ComponentType, ResourceKind, ShaderModel};
use dxil::edit::Operand::Undef;
use dxil::edit::{Error, ResourceDesc, ShaderBuilder, Stage};
use dxil::ir::TypeId;
use dxil::ops::Op;

const F32: ComponentType = ComponentType::F32;

/// Multiplies the position by a matrix, and passes the texture coordinates on.
pub fn vertex(model: ShaderModel) -> Result<Vec<u8>, Error> {
    let mut b = ShaderBuilder::new("main", Stage::Vertex, model)?;
    let (position, uv) = (b.input("POSITION", F32, 3)?, b.input("TEXCOORD0", F32, 2)?);
    let (out_position, out_uv) = (b.output("SV_Position", F32, 4)?, b.output("TEXCOORD0", F32, 2)?);
    let camera = b.resource(ResourceDesc::constant_buffer("Camera", 64))?;

    let (camera, position, uv) = (b.handle(&camera)?, b.read(position)?, b.read(uv)?);
    let position = b.vector((position, 1.0))?;
    let mut projected = Vec::new();
    for row in 0..4 {
        let row = b.op_as(Op::CBUFFER_LOAD_LEGACY, out_position.ty(), (camera, row))?;
        projected.push(b.dot(row, position)?);
    }
    let projected = b.vector(projected)?;
    b.write(out_position, projected)?;
    b.write(out_uv, uv)?;
    b.finish()
}

/// Samples a texture. Its inputs repeat the vertex shader's outputs, so their registers match.
pub fn pixel(model: ShaderModel) -> Result<Vec<u8>, Error> {
    let mut b = ShaderBuilder::new("main", Stage::Pixel, model)?;
    let (_, uv) = (b.input("SV_Position", F32, 4)?, b.input("TEXCOORD0", F32, 2)?);
    let target = b.output("SV_Target0", F32, 4)?;
    let albedo = b.resource(ResourceDesc::texture("Albedo", ResourceKind::TEXTURE_2D, F32, 4))?;
    let sampler = b.resource(ResourceDesc::sampler("Linear"))?;

    let (albedo, sampler, uv) = (b.handle(&albedo)?, b.handle(&sampler)?, b.read(uv)?);
    let float4 = b.vector_type(TypeId::FLOAT, 4)?;
    let color = b.op_as(Op::SAMPLE, float4, (albedo, sampler, uv, Undef, Undef))?;
    b.write(target, color)?;
    b.finish()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let [vs, ps] = &paths[..] else { return Err("usage: build_vertex_pixel VS PS".into()) };
    std::fs::write(vs, vertex(ShaderModel::new(6, 0))?)?;
    Ok(std::fs::write(ps, pixel(ShaderModel::new(6, 0))?)?)
}
