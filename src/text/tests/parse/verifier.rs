//! The IR's verifier, whose cases are easiest to write as text.

use dxil_ir::{Inst, Position};

use crate::{SYNTAX, parse};

/// Checks that each text has a defect with its message. A `|` stands for a line break.
fn assert_defects(template: &str, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let defects = parse(template.replace("CASE", text).replace('|', "\n"))
            .verify()
            .err()
            .unwrap_or_default();
        let found = defects.iter().any(|defect| defect.message.contains(expected));
        assert!(
            if expected.is_empty() { defects.is_empty() } else { found },
            "{text}: {defects:?}"
        );
    }
}

#[test]
fn rare_but_legal_code_passes() {
    assert_eq!(parse(SYNTAX).verify(), Ok(()));
}

#[test]
#[rustfmt::skip]
fn control_flow() {
    assert_defects("define void @f(i1 %c) {|e: CASE|}", &[
        ("br label %e", "entry block"),
        ("ret i1 %c", "returns void, not i1"),
        ("%x = add i8 %x, 1|ret void", "every path"),
        ("ret void|dead: %x = add i8 %x, 1|ret void", ""),
        ("br i1 %c, label %a, label %b|a: %x = add i8 1, 1|br label %b|b: %y = add i8 %x, 1|ret void", "every path"),
        ("br i1 %c, label %a, label %b|a: %x = add i8 1, 1|br label %b|b: %y = phi i8 [%x, %a], [0, %e]|ret void", ""),
        ("br i1 %c, label %a, label %b|a: %x = add i8 1, 1|br label %b|b: %y = phi i8 [0, %a], [%x, %e]|ret void", "every path"),
        ("br i1 %c, label %a, label %b|a: br label %b|b: %y = phi i8 [0, %a], [0, %a]|ret void", "more often"),
        ("br i1 %c, label %b, label %b|b: %y = phi i8 [0, %e]|ret void", "1 entries for 2"),
        ("br i1 %c, label %b, label %b|b: %y = phi i8 [0, %e], [1, %e]|ret void", "different values"),
        ("br label %b|b: %y = phi i8 [0, %b]|ret void", "does not branch"),
        ("br label %b|b: fence acquire|%y = phi i8 [0, %e]|ret void", "must come before"),
        ("switch i1 %c, label %b [i1 0, label %b i1 0, label %b]|b: ret void", "case twice"),
    ]);
}

#[test]
#[rustfmt::skip]
fn instructions() {
    let template = "%o = type opaque|%s = type { [1 x %o] }|declare i8 @llvm.ctlz.i8(i8, i1)
        declare float @llvm.sqrt.f64(float)|declare i8 @llvm.fabs.i8(i8)|declare void @g(i8)
        define void @f(i8* %p, float* %q, i1 %c) {|CASE|ret void|}";
    assert_defects(template, &[
        ("alloca %s", "with a size"),
        ("load atomic i8, i8* %p release, align 1", "cannot be release"),
        ("store atomic i8 0, i8* %p release", "needs an alignment"),
        ("atomicrmw xchg float* %q, float 0.0 seq_cst", "atomically"),
        ("cmpxchg i8* %p, i8 0, i8 1 monotonic seq_cst", "orderings"),
        ("fence monotonic", "acquire or release"),
        ("shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 2>", "mask"),
        ("call i8 @llvm.ctlz.i8(i8 0, i1 %c)", "must be a constant"),
        ("call float @llvm.sqrt.f64(float 0.0)", "must end in .f32"),
        ("call i8 @llvm.fabs.i8(i8 0)", "wrong type"),
        ("bitcast i8 (i8)* @llvm.fabs.i8 to i8*", "only be called"),
        ("musttail call void @g(i8 0)", "signature"),
        ("call void @g(i8 nonnull 0)", "nonnull cannot be on an integer"),
        ("load i8, i8* %p, !range !{i8 0, i8 2, i8 5, i8 -9}", ""),
        ("load i8, i8* %p, !range !{i8 0, i8 2, i8 2, i8 4}", "!range"),
        ("load i8, i8* %p, !range !{i32 0, i32 2}", "!range"),
        ("load i8, i8* %p, !nonnull !{}", "!nonnull"),
        ("load float, float* %q, !fpmath !{float -1.0}", "!fpmath"),
    ]);
}

#[test]
#[rustfmt::skip]
fn symbols_and_named_metadata() {
    assert_defects("CASE", &[
        ("declare internal void @f()", "cannot be internal"),
        ("declare void @f() readnone readonly", "exclude each other"),
        ("declare void @f(i8 nounwind)", "cannot be on a parameter"),
        ("declare i8 @f(i8* sret)", "must return void"),
        ("declare void @f(metadata)", "only an intrinsic"),
        ("define void @llvm.f() {|ret void|}", "cannot have a body"),
        ("@g = common global i8 1", "must be zero"),
        ("@g = appending global i8 1", "only an array"),
        ("@llvm.global_ctors = appending global [1 x i8] undef", "wrong type"),
        ("@a = alias i8* @b|@b = alias i8* @a", "cycle"),
        ("@a = alias i8* @b|@b = external global i8", "declaration"),
        ("!llvm.ident = !{!{}}", "one string"),
        ("!llvm.module.flags = !{!0, !0}|!0 = !{i32 2, !\"a\", i32 1}", "twice"),
        ("!llvm.dbg.cu = !{!{}}", "compile units"),
        ("!n = !{!DILocation(scope: !{})}", "scope of a DILocation"),
        ("!n = !{!DIExpression(DW_OP_bit_piece, 1)}", "malformed"),
        ("!n = !{!DIBasicType(tag: DW_TAG_member)}", "this tag"),
    ]);
}

#[test]
#[rustfmt::skip]
fn debug_intrinsics() {
    let template = "declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
        define void @f() {|call void @llvm.dbg.value(metadata i8 0, i64 0, metadata !4, metadata CASE|ret void|}
        !llvm.dbg.cu = !{!0}|!0 = !DICompileUnit(language: 4, file: !1, subprograms: !{!2, !3})
        !1 = !DIFile(filename: \"f\", directory: \"\")
        !2 = !DISubprogram(name: \"f\", function: void ()* @f)|!3 = !DISubprogram(name: \"g\")
        !4 = !DILocalVariable(tag: DW_TAG_auto_variable, scope: !2, type: !DIBasicType(size: 16))";
    assert_defects(template, &[
        ("!DIExpression(DW_OP_bit_piece, 8, 8)), !dbg !DILocation(scope: !2)", ""),
        ("!DIExpression(DW_OP_bit_piece, 9, 8)), !dbg !DILocation(scope: !2)", "proper part"),
        ("!DIExpression())", "needs !dbg"),
        ("!1), !dbg !DILocation(scope: !2)", "an expression"),
        ("!DIExpression()), !dbg !DILocation(scope: !3)", "different subprograms"),
        ("!DIExpression()), !dbg !DILocation(scope: !2, inlinedAt: !DILocation(scope: !DILexicalBlock(scope: !3)))", "another function"),
    ]);
}

#[test]
fn edits_that_text_cannot_express() {
    let mut module = parse(
        "@g = global i8 0\ndefine i8 @f(i8 %a) {\n%x = load i8, i8* @g\n%y = add i8 %a, 1\nret i8 %y\n}
        define i8 @h() {\nret i8 0\n}",
    );
    let (f, h) = (module.functions()[0], module.functions()[1]);
    let insts: Vec<_> = module.function_insts(f).chain(module.function_insts(h)).collect();
    module.set_globals(Vec::new()).unwrap();
    module.remove_inst(insts[1]).unwrap();
    module.set_operand(insts[3], 0, module.argument(f, 0).unwrap()).unwrap();
    module.insert(Position::After(insts[3]), Inst::Unreachable).unwrap();

    let defects = module.verify().unwrap_err();
    let expected = [
        (0, "after it was removed"),
        (2, "that was removed"),
        (3, "last instruction"),
        (3, "another function"),
    ];
    assert_eq!(defects.len(), expected.len(), "{defects:?}");
    for (defect, (inst, message)) in defects.iter().zip(expected) {
        assert!(defect.inst == Some(insts[inst]) && defect.message.contains(message), "{defect:?}");
    }
}

#[test]
fn an_earlier_functions_instruction_dominates_nothing() {
    let body = "{\n%x = add i8 1, 1\nret void\n}";
    let mut module = parse(format!("define void @f() {body}\ndefine void @g() {body}"));
    let [first, second] =
        [0, 1].map(|at| module.function_insts(module.functions()[at]).next().unwrap());
    module.set_operand(second, 0, first.into()).unwrap();
    let defects = module.verify().unwrap_err();
    assert!(defects[0].message.contains("another function"), "{defects:?}");
}
