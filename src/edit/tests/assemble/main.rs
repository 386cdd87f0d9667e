//! The assembler, on whole shaders.

mod edits;
mod round_trips;

use dxil_edit::{Assembler, Edited};

fn listing(shader: &[u8]) -> String {
    dxil_text::disassemble(shader).unwrap()
}

fn assemble(text: &str, base: &[u8]) -> Edited {
    Assembler::new().base(base).assemble(text).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn replace(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "there is no {old}");
    text.replace(old, new)
}

fn assert_dxv_accepts(shader: &[u8]) {
    let Some(dxv) = std::env::var_os("DXIL_DXV") else {
        return dxil_test_support::skip("DXIL_DXV does not name Microsoft's validator");
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, shader).unwrap();
    let output = std::process::Command::new(dxv).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
