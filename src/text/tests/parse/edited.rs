//! Text as people save and edit it.

use dxil_test_support::fixture;

use crate::{bitcode, errors, parse, print};

const LOOP: &str = "define i32 @f(i32) {
  %2 = icmp eq i32 %0, 0
  br i1 %2, label %3, label %6

; <label>:3
  %4 = phi i32 [ 0, %1 ], [ %5, %3 ]
  %5 = add i32 %4, 1
  br i1 %2, label %3, label %6

; <label>:6
  %7 = phi i32 [ 0, %1 ], [ %5, %3 ]
  ret i32 %7
}";

fn without_comments(text: &str) -> String {
    text.lines().map(|line| format!("{}\n", line.split(';').next().unwrap())).collect()
}

#[test]
fn encodings_and_white_space_change_nothing() {
    let text = dxil_text::disassemble(&fixture("cs_prefix_sum.default.dxil")).unwrap();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let variants = [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace("  ", "\t").replace('\n', " \t\n").into_bytes(),
        without_comments(&text).trim().into(),
        format!("{text}\0").into_bytes(),
    ];
    let expected = bitcode(&text);
    for (index, variant) in variants.iter().enumerate() {
        assert!(bitcode(variant) == expected, "variant {index}");
    }
}

#[test]
fn numbers_may_have_gaps_or_be_out_of_order() {
    let expected = bitcode(LOOP);
    let gaps =
        LOOP.replace("%7", "%70").replace("%6", "%60").replace(":6", ":60").replace("%5", "%50");
    let shuffled = LOOP.replace("%2", "%99").replace("%4", "%2");
    let stale_comments = LOOP.replace(":3", ":2").replace(":6", ":3");
    let written_labels = shuffled.replace("; <label>:3", "3:").replace("; <label>:6", "6:");
    for text in [&gaps, &shuffled, &stale_comments, &written_labels] {
        assert!(bitcode(text) == expected, "{text}");
    }
    for text in [LOOP, &gaps, &LOOP.replace("%5", "%50")] {
        assert!(bitcode(without_comments(text)) == expected, "{text}");
    }
}

#[test]
fn moved_blocks_are_never_mistaken_for_each_other() {
    let blocks: Vec<_> = LOOP.trim_end_matches('}').split("\n\n").collect();
    let moved = [blocks[0], blocks[2], blocks[1], "}"].join("\n");
    assert_eq!(parse(&moved).verify(), Ok(()));
    assert!(errors(&without_comments(&moved))[0].contains("start it with a line `3:`"));
}

#[test]
fn decimal_numbers_round_to_their_type() {
    for (written, printed) in [
        ("float 0.1", "float 0x3FB99999A0000000"),
        ("float 2", "float 2.000000e+00"),
        ("half 0.1", "half 0xH2E66"),
        ("half -65504.0", "half 0xHFBFF"),
        ("half 6e-8", "half 0xH0001"),
        ("i32 0xffffffff", "i32 -1"),
        ("i8 255", "i8 -1"),
        ("float bitcast (i32 1065353216 to float)", "float 1.000000e+00"),
    ] {
        let text = print(&parse(format!("@g = global {written}")));
        assert!(text.contains(printed), "{text}");
    }
}

#[test]
fn equal_nodes_merge_and_old_alias_tags_are_upgraded() {
    let text = print(&parse(
        "!n = !{!7, !3}\n!3 = !{!4}\n!7 = !{!{!\"int\"}}\n!4 = !{!\"int\"}
        define void @f(i32*) {\n  store i32 0, i32* %0, !tbaa !4\n  ret void\n}",
    ));
    assert!(text.contains("!n = !{!0, !0}") && text.contains("!2 = !{!1, !1, i64 0}"), "{text}");
}
