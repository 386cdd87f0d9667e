//! Defects that DXC lets through keep its verdict and get a warning.

use dxil_container::{Container, FourCc};
use dxil_test_support::{fixture, folder, read};
use dxil_validate::{Report, Rule, validate};

use crate::{rules, validate_edited, with_part};

#[track_caller]
fn warns(rule: Rule, report: Report) {
    assert!(report.is_valid(), "{report}");
    assert_eq!(rules(&report), [rule], "{report}");
}

#[test]
fn a_wrong_digest_is_a_warning_and_none_is_not() {
    let mut bytes = fixture("vs_minimal.default.dxil");
    bytes[4] ^= 1;
    warns(Rule::ExtraDigest, validate(&bytes));
    for mark in [0, 1] {
        bytes[4..20].fill(mark);
        assert_eq!(validate(&bytes), Report::default());
    }
}

#[test]
fn a_wrong_hash_is_a_warning() {
    warns(
        Rule::ExtraHash,
        validate(&with_part("vs_minimal.default.dxil", FourCc::HASH, |data| data[9] ^= 1)),
    );
}

#[test]
fn stale_reflection_is_a_warning() {
    for (name, other) in [
        ("cs_wave_size.range.dxil", "cs_wave_size.preferred.dxil"),
        ("ps_pbr.default.dxil", "ps_taa.default.dxil"),
    ] {
        let other = fixture(other);
        let stat = Container::parse(&other).unwrap().require(FourCc::STAT).unwrap().data();
        warns(
            Rule::ExtraStaleStat,
            validate(&with_part(name, FourCc::STAT, |data| *data = stat.to_vec())),
        );
    }
    warns(
        Rule::ExtraStaleStat,
        validate(&with_part("ps_pbr.default.dxil", FourCc::STAT, |data| data[24] = 0)),
    );
}

#[test]
fn a_misnamed_system_value_is_a_warning() {
    let edit = ("!\"SV_Position\"", "!\"COLOR\"");
    warns(Rule::ExtraSemanticName, validate_edited("vs_minimal.default.dxil", &[edit]));
}

#[test]
fn near_misses_with_real_defects_get_warnings() {
    for (rule, name) in [
        (Rule::ExtraPayloadSize, "sm.amplificationshaderpayloadsizedeclared.1.ok.dxil"),
        (Rule::ExtraVectorOverload, "types.novector.1.ok.dxil"),
        (Rule::ExtraVectorLength, "types.novector.3.ok.dxil"),
        (Rule::ExtraReservedOpcode, "instr.opcodereserved.1.ok.dxil"),
    ] {
        warns(rule, validate(&read(folder("invalid").join(name))));
    }
}
