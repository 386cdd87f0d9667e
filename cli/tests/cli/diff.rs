use crate::support::{Sandbox, dxil, fixture};

/// The removed and added lines between two listings.
fn changes(old: &str, new: &str) -> Vec<String> {
    let sandbox = Sandbox::new();
    for (name, body) in [("old.ll", old), ("new.ll", new)] {
        sandbox.write(name, format!("define void @main(i32) {{\n{body}\n}}\n"));
    }
    let run = sandbox.run(&["diff", "old.ll", "new.ll"]);
    let lines = run.text().lines().skip(2).filter(|line| line.starts_with(['+', '-']));
    let lines: Vec<_> = lines.map(String::from).collect();
    assert_eq!(run.code, Some(i32::from(!lines.is_empty())), "{}", run.stderr);
    lines
}

#[test]
fn a_shader_equals_itself_and_its_listing() {
    let shader = fixture("cs_buffers.default.dxil");
    assert_eq!(dxil(&["diff", &shader, &shader]).success().text(), "");
    let listing = fixture("cs_buffers.default.listing.txt");
    assert_eq!(dxil(&["diff", &shader, &listing]).success().text(), "");
}

#[test]
fn an_insertion_does_not_change_what_it_renumbers() {
    let old = "%2 = add i32 %0, 1\n%3 = add i32 %2, 1\nbr label %4\n; <label>:4\nret i32 %3";
    let new = "%2 = mul i32 %0, 7\n%3 = add i32 %0, 1\n%4 = add i32 %3, 1\nbr label %5\n\
               ; <label>:5\nret i32 %4";
    assert_eq!(changes(old, new), ["+%2 = mul i32 %0, 7"]);
}

#[test]
fn another_operand_is_a_change() {
    let listing = |result| format!("%2 = add i32 %0, 1\n%3 = add i32 %0, 2\nret i32 {result}");
    assert_eq!(changes(&listing("%2"), &listing("%3")), ["-ret i32 %2", "+ret i32 %3"]);
}

#[test]
fn a_changed_value_does_not_change_its_users() {
    let listing = |addend| format!("%2 = add i32 %0, {addend}\nret i32 %2");
    assert_eq!(changes(&listing(1), &listing(2)), ["-%2 = add i32 %0, 1", "+%2 = add i32 %0, 2"]);
}

#[test]
fn parts_are_named() {
    let (sandbox, shader) = (Sandbox::new(), fixture("cs_buffers.default.dxil"));
    sandbox.run(&["strip", &shader, "--reflection", "-o", "stripped.dxil"]).success();
    let run = sandbox.run(&["diff", &shader, "stripped.dxil"]);
    assert_eq!(run.code, Some(1));
    assert!(run.text().contains("\nSTAT: removed, ") && !run.text().contains("\nDXIL:"));
}
