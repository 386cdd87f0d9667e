//! Microsoft's validator, if `DXIL_DXV` names it.

use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

/// What it has against a container, if anything.
pub(crate) fn complaint(container: &[u8]) -> Option<String> {
    static FILES: AtomicU32 = AtomicU32::new(0);
    let number = FILES.fetch_add(1, Ordering::Relaxed);
    let Some(dxv) = std::env::var_os("DXIL_DXV") else {
        if number == 0 {
            dxil_test_support::skip(
                "DXIL_DXV does not name dxv, so no built shader goes through it",
            );
        }
        return None;
    };
    let path =
        format!("{}/built-{}-{number}.dxil", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    std::fs::write(&path, container).unwrap();
    let output = Command::new(dxv).arg(&path).output().unwrap();
    if output.status.success() {
        std::fs::remove_file(path).unwrap();
        return None;
    }
    Some(format!("{path}: {}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat())))
}

#[track_caller]
pub(crate) fn assert_accepts(container: &[u8]) {
    if let Some(complaint) = complaint(container) {
        panic!("{complaint}");
    }
}
