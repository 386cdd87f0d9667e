//! Packs each class of resources into consecutive registers, as an engine's layout might want:
//! `cargo run -p dxil --example remap_bindings -- shader.dxil packed.dxil`.

use std::collections::HashMap;
use std::error::Error;

use dxil::edit::Editor;
use dxil::edit::patch::{Patch, Register};

/// Everything goes to space 0, but for unbounded arrays.
pub fn pack(shader: &[u8]) -> Result<Vec<u8>, dxil::edit::Error> {
    let mut editor = Editor::open(shader)?;
    let mut next_register = HashMap::new();
    let mut patches = Vec::new();
    for (own_space, binding) in (1..).zip(editor.bindings()) {
        let Some(from) = binding.register else { continue };
        let next: &mut u32 = next_register.entry(from.class).or_default();
        let to = match binding.count {
            Some(_) => Register::new(from.class, *next, 0),
            // Nothing can follow an unbounded array.
            None => Register::new(from.class, 0, own_space),
        };
        *next = next.saturating_add(binding.count.unwrap_or(0));
        patches.push(Patch::Bind { resource: from.into(), to });
    }
    editor.apply(&patches)?;
    Ok(editor.finish()?.bytes)
}

fn main() -> Result<(), Box<dyn Error>> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    let [input, output] = &paths[..] else { return Err("usage: remap_bindings IN OUT".into()) };
    Ok(std::fs::write(output, pack(&std::fs::read(input)?)?)?)
}
