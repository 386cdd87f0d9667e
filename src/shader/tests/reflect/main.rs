//! Reflection, against what DXC reports and what the HLSL declares.

mod d3d12;
mod hostile;
mod typed;

fn reflect(bytes: &[u8]) -> dxil_shader::reflect::Reflection {
    let container = dxil_container::Container::parse(bytes).unwrap();
    dxil_shader::reflect::Reflection::of_container(&container).unwrap()
}
