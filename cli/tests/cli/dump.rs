//! `dxil dump`.

use crate::support::{Sandbox, dxil, fixture};

#[test]
fn blocks_abbreviations_and_records_have_offsets() {
    let run = dxil(&["dump", &fixture("vs_minimal.default.dxil")]).success();
    let text = run.text();
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    assert!(lines[1].starts_with("32  block MODULE(8): "), "{}", lines[1]);
    assert_eq!(lines[2], "96    VERSION(1) 1");
    assert!(text.contains("abbreviation 6: literal(2) vbr(6) vbr(6) fixed(4) fixed(7)"));
    assert!(text.contains("; \"dxil-ms-dx\""));
    assert!(lines.last().unwrap().ends_with("  end"));
}

#[test]
fn another_part_can_be_chosen() {
    let shader = fixture("vs_minimal.default.dxil");
    assert!(dxil(&["dump", &shader, "--part", "stat"]).success().text().contains("dx.counters"));
    dxil(&["dump", &shader, "--part", "ILDB"]).failure(1, "ILDB");
}

#[test]
fn truncated_bitcode_names_the_place() {
    let container = dxil_test_support::fixture("vs_minimal.default.dxil");
    let sandbox = Sandbox::new();
    sandbox.write("cut.bc", &dxil_test_support::modules(&container)[0].1[..400]);
    sandbox.run(&["dump", "cut.bc"]).failure(1, "byte 0x4 bit 0: block 8 claims");
}
