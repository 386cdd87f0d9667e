//! `dxil extract`.

use dxil::container::{FourCc, PdbInfo, SourceFile, SourceInfo};
use dxil::shader::PdbTables;

use crate::support::*;

fn extract(name: &str, flags: &[&str]) -> Run {
    dxil(&[&["extract", &fixture(name), "-o", "-"], flags].concat())
}

#[test]
fn payloads_and_bitcode() {
    let name = "debug_modes.od.dxil";
    let parts = parts(&fixture_bytes(name));
    let part = |wanted| &parts.iter().find(|(code, _)| code == wanted).unwrap().1;
    assert!(extract(name, &["--part", "psv0"]).success().stdout == *part("PSV0"));
    assert!(extract(name, &["--bitcode"]).success().stdout == part("DXIL")[24..]);
    assert!(extract(name, &["--bitcode=ILDB"]).success().stdout == part("ILDB")[24..]);
    extract(name, &["--part", "RDAT"]).failure(1, "there is no RDAT part");
    extract(name, &[]).failure(2, "required");
    extract(name, &["--bitcode", "--sources"]).failure(2, "cannot be used with");
}

#[test]
fn a_root_signature_is_the_container_that_dxc_makes() {
    let run = extract("rootsig_embedded.default.dxil", &["--root-signature"]).success();
    assert!(run.stdout == fixture_bytes("rootsig_embedded.alone11.dxil"));
}

#[test]
fn sources_come_from_pdbs_and_debug_info() {
    let texts =
        ["debug_modes.od.dxil", "debug_modes.pdb.pdb", "debug_modes.slim.pdb"].map(|name| {
            let sandbox = Sandbox::new();
            sandbox.run(&["extract", &fixture(name), "-o", "src", "--sources"]).success();
            String::from_utf8(sandbox.read("src/debug_modes.hlsl")).unwrap()
        });
    assert!(texts[0].contains("main(") && texts.iter().all(|text| *text == texts[0]));
}

#[test]
fn missing_sources_are_explained() {
    let sandbox = Sandbox::new();
    let sources = |name| sandbox.run(&["extract", &fixture(name), "-o", "src", "--sources"]);
    sources("vs_minimal.default.dxil").failure(1, "no sources in this file; compile with -Zi");
    sources("debug_modes.slim.dxil").failure(1, "look in its PDB, debug_modes.slim.pdb");
    assert!(!sandbox.exists("src"));
}

#[test]
fn sources_stay_inside_their_folder() {
    let sandbox = Sandbox::new();
    let absolute = sandbox.path("absolute.h");
    let names = ["../up.h", r"..\back.h", absolute.to_str().unwrap()];
    let mut tables = PdbTables::default();
    tables.files = names.map(|name| SourceFile::new(name, "text")).into();
    let pdbi = PdbInfo::new(tables.to_bytes().unwrap()).to_bytes().unwrap();
    let srci = SourceInfo::new(tables.files, Vec::new()).to_bytes().unwrap();
    for (code, data) in [(FourCc::SRCI, srci), (FourCc::PDBI, pdbi)] {
        let bytes = with_part("vs_minimal.default.dxil", code, &data);
        let run = sandbox.pipe(&["extract", "-", "-o", "src", "--sources"], &bytes).success();
        assert_eq!(run.text().lines().filter(|path| sandbox.read(path) == b"text").count(), 3);
        assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1);
    }
}

#[cfg(unix)]
#[test]
fn sources_are_not_written_through_links() {
    let sandbox = Sandbox::new();
    sandbox.write("precious", "mine");
    sandbox.write("src/other", "");
    std::os::unix::fs::symlink("../precious", sandbox.path("src/debug_modes.hlsl")).unwrap();
    let run = sandbox.run(&["extract", &fixture("debug_modes.slim.pdb"), "-o", "src", "--sources"]);
    run.failure(2, "will not write through the link");
    assert_eq!(sandbox.read("precious"), b"mine");
}
