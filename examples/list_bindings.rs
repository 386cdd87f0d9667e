//! Prints what a shader binds: `cargo run -p dxil --example list_bindings -- shader.dxil`.

use std::error::Error;

use dxil::edit::Editor;

/// A line for each resource.
pub fn list(shader: &[u8]) -> Result<Vec<String>, dxil::edit::Error> {
    Ok(Editor::open(shader)?.bindings().iter().map(ToString::to_string).collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: list_bindings SHADER")?;
    list(&std::fs::read(path)?)?.iter().for_each(|line| println!("{line}"));
    Ok(())
}
