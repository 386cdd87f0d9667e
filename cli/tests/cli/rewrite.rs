//! `dxil rewrite`.

use dxil::container::{Container, FourCc};

use crate::support::*;

#[test]
fn shaders_pdbs_and_bitcode_come_out_the_same() {
    let shader = fixture_bytes("debug_modes.od.dxil");
    let bitcode = Container::parse(&shader).unwrap().program().unwrap().bitcode().to_vec();
    let odd =
        [with_part("vs_versions.valfour.dxil", FourCc::new(*b"new?"), b"123"), vec![7]].concat();
    for bytes in [shader, bitcode, odd, fixture_bytes("debug_modes.pdb.pdb")] {
        let run = Sandbox::new().pipe(&["rewrite", "-", "-o", "-"], &bytes).success();
        assert!(run.stdout == bytes && run.stderr.is_empty());
    }
}

#[test]
fn damage_in_any_module_is_found() {
    let shader = fixture_bytes("debug_modes.od.dxil");
    for code in [FourCc::DXIL, FourCc::STAT, FourCc::ILDB] {
        let part = Container::parse(&shader).unwrap().require(code).unwrap();
        let mut bytes = shader.clone();
        bytes[part.offset() + 200..][..200].fill(0xff);
        let sandbox = Sandbox::new();
        let run = sandbox.pipe(&["rewrite", "-", "-o", "out"], &bytes);
        assert!(run.failure(1, &format!("{code} part, ")).stderr.contains("byte 0x"));
        assert!(!sandbox.exists("out"));
    }
}

#[test]
fn a_part_from_the_future_is_copied_with_a_warning() {
    let bytes = with_part("vs_minimal.default.dxil", FourCc::RTS0, &[9, 0, 0, 0].repeat(6));
    let run = Sandbox::new().pipe(&["rewrite", "-", "-o", "-"], &bytes);
    assert!(run.failure(0, "the RTS0 part has an unfamiliar layout").stdout == bytes);
}

#[test]
fn regenerate_restores_missing_and_damaged_parts() {
    for (name, damaged) in
        [("hs_tri.default.dxil", FourCc::PSV0), ("node_minimal.default.dxil", FourCc::SFI0)]
    {
        let sandbox = Sandbox::new();
        sandbox.write("a", with_part(name, damaged, b"junk"));
        sandbox
            .run(&["strip", "a", "-o", "a", "--part", "RDAT", "--part", "ISG1", "--part", "HASH"])
            .success();
        sandbox.run(&["rewrite", "a", "-o", "a", "--regenerate"]).success();
        assert!(sandbox.read("a") == fixture_bytes(name), "{name}");
    }
}
