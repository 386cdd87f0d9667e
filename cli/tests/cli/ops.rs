//! `dxil ops`.

use crate::support::dxil;

fn names(query: &str) -> Vec<String> {
    let rows = dxil(&["ops", query, "--json"]).success().json();
    rows.as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap().into()).collect()
}

#[test]
fn finds_by_number_name_class_and_intrinsic() {
    for query in ["119", "0x77", "waveactiveop", "llvm.dx.wave.reduce.umin.i32", "reduce.sum"] {
        assert_eq!(names(query), ["WaveActiveOp"], "{query}");
    }
    for query in ["dot4AddPacked", "@dx.op.dot4AddPacked.i32", "dot4_add"] {
        assert_eq!(names(query), ["Dot4AddI8Packed", "Dot4AddU8Packed"], "{query}");
    }
    assert_eq!(names("226"), ["Reserved0"]);
}

#[test]
fn describes_one_and_lists_many() {
    let one = dxil(&["ops", "sin"]).success().text().to_owned();
    for part in ["13 Sin", "dx.op.unary.T", "f16 f32 <f16> <f32>", "value: T", "llvm.sin"] {
        assert!(one.contains(part), "{one}");
    }
    let all = dxil(&["ops"]).success().text().to_owned();
    assert_eq!(all.lines().count(), 1 + dxil::ops::OpInfo::all().len());
}

#[test]
fn no_match_is_a_rejection() {
    dxil(&["ops", "teapot"]).failure(1, "no operation matches `teapot`");
    dxil(&["ops", "9999"]).failure(1, "no operation matches");
}
