//! Microsoft's validator, which `DXIL_DXV` names.

use std::process::Command;
use std::sync::Once;
use std::{env, fs, process, thread};

#[track_caller]
pub(crate) fn assert_dxv_accepts(shader: &[u8], what: &str) {
    static SKIPPED: Once = Once::new();
    let Some(dxv) = env::var_os("DXIL_DXV") else {
        return SKIPPED.call_once(|| dxil_test_support::skip("DXIL_DXV does not name dxv"));
    };
    let path = env::temp_dir().join(format!("dxil-{}-{:?}", process::id(), thread::current().id()));
    fs::write(&path, shader).unwrap();
    let output = Command::new(dxv).arg(&path).output().unwrap();
    fs::remove_file(path).unwrap();
    assert!(
        output.status.success(),
        "dxv refuses {what}: {}",
        [output.stdout, output.stderr].concat().escape_ascii()
    );
}
