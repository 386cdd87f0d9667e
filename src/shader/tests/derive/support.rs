use std::path::{Path, PathBuf};
use std::process::Command;

use dxil_container::{Container, FourCc};
use dxil_test_support::{files, read, skip};

/// The containers of a set that hold a DXIL part.
pub(crate) fn shaders(set: &str) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    let all =
        files(&[set], "").into_iter().filter(|path| path.extension().is_none_or(|e| e != "txt"));
    all.map(|path| (path.clone(), read(path))).filter(|(_, bytes)| {
        Container::parse(bytes).is_ok_and(|container| container.part(FourCc::DXIL).is_some())
    })
}

pub(crate) fn part(bytes: &[u8], code: FourCc) -> Option<&[u8]> {
    Container::parse(bytes).unwrap().part(code).map(|part| part.data())
}

pub(crate) fn bitcode(bytes: &[u8], code: FourCc) -> Option<&[u8]> {
    Container::parse(bytes).unwrap().part(code).map(|part| part.program().unwrap().bitcode())
}

pub(crate) fn codes(bytes: &[u8]) -> Vec<FourCc> {
    Container::parse(bytes).unwrap().parts().map(|part| part.code()).collect()
}

/// The parts in which two containers differ.
pub(crate) fn differences(a: &[u8], b: &[u8]) -> Vec<FourCc> {
    let mut all = [codes(a), codes(b)].concat();
    all.sort_by_key(|code| code.to_bytes());
    all.dedup();
    all.retain(|&code| part(a, code) != part(b, code));
    all
}

/// Collects failures, so that one run shows them all.
#[derive(Default)]
pub(crate) struct Tally {
    checked: usize,
    failures: Vec<String>,
}

impl Tally {
    pub(crate) fn check(&mut self, path: &Path, holds: bool, what: impl FnOnce() -> String) {
        self.checked += 1;
        if !holds {
            self.failures.push(format!("{}: {}", path.file_name().unwrap().display(), what()));
        }
    }

    pub(crate) fn finish(self) {
        let Self { checked, failures } = self;
        println!("{checked} checks");
        assert!(checked > 0);
        assert!(failures.is_empty(), "{} of {checked}:\n{}", failures.len(), failures.join("\n"));
    }
}

/// Microsoft's validator.
pub(crate) struct Dxv(PathBuf, tempfile::TempDir);

impl Dxv {
    pub(crate) fn find() -> Option<Self> {
        let Some(path) = std::env::var_os("DXIL_DXV") else {
            skip("DXIL_DXV does not name dxv");
            return None;
        };
        Some(Self(path.into(), tempfile::tempdir().unwrap()))
    }

    pub(crate) fn check(&self, container: &[u8]) -> Result<(), String> {
        let file = self.1.path().join("shader.dxil");
        std::fs::write(&file, container).unwrap();
        let output = Command::new(&self.0).arg(file).output().unwrap();
        let said =
            || String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into();
        output.status.success().then_some(()).ok_or_else(said)
    }
}
