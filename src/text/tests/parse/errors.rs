use crate::errors;

#[test]
fn one_run_reports_each_mistake_once() {
    let text = "%pair = type { i32, flaot }
@g = global i8 300
declare float @sin(float)
define void @main(%pair* %unread) {
  ret void
}
define void @f(i32 %n) {
  %1 = fmull float 1.0, 2.0
  %2 = fadd float %1, %n
  %3 = call float @sin(i32 1)
  %4 = call float @cos(float %2)
  %5 = add i32 %9, %9, !dbg !8
  %5 = add i32 1,
  br label %nowhere
}
!0 = !{!1, float 0x3F800000}
!2 = !DIFile(filename: \"a\")";
    assert_eq!(
        errors(text),
        [
            "1:21: expected a type, found `flaot`",
            "2:16: `300` is not a valid i8: it is out of range",
            "8:8: expected an instruction, found `fmull`",
            "9:23: `%n` has type i32, not float",
            "10:24: `@sin` takes float here, not i32",
            "11:19: `@cos` is not defined",
            "12:16: `%9` is not defined",
            "12:29: `!8` is not defined",
            "13:3: `%5` is already defined",
            "13:18: expected a value, found the end of the line",
            "14:12: there is no block `%nowhere`",
            "16:18: `0x3F800000` is not a valid float: hexadecimal digits are the bits of an equal double; write it in decimal instead",
            "17:6: a DIFile needs the field `directory:`",
        ]
    );
}

#[test]
fn mistakes_are_named() {
    for (text, expected) in [
        ("\x1b[1mdeclare\x1b[0m void @f()", "colour codes"),
        ("; nothing", "has no module"),
        ("float4 main() : SV_Target {}", "1:1: expected a definition, found `float4`"),
        ("%a = type { [1 x %b] }\n%b = type { %a }", "contains itself"),
        ("@a = global [2 x i8] [i8 1]", "has 2 members, not 1"),
        ("@a = global i8 1\n@a = global i8 2", "2:1: `@a` is already defined"),
        ("@a = global half 65520.0", "out of range"),
        ("@a = global i32 1.5", "not a valid i32"),
        ("!0 = !{!\"open}", "not closed"),
        ("declare void @f() #3", "`#3` is not defined"),
        ("define void @f() {\n  ret void", "expected `}`"),
        (
            "define void @f() {\n  %1 = add i8 1, 1\n}",
            "3:1: the function does not end in a terminator",
        ),
        ("define void @f() {\n  %1 = fence acquire\n  ret void\n}", "no result to name"),
        ("define void @f() {\n  %1 = add float 1.0, 1.0\n  ret void\n}", "add cannot take float"),
        ("define void @f(i8*) {\n  load i32, i8* %0\n  ret void\n}", "i8* does not point to i32"),
        (
            "define i8 @f() {\n  ret i8 %x\n  %x = add i32 1, 1\n  ret i8 0\n}",
            "`%x` has type i32, not i8",
        ),
    ] {
        let errors = errors(text);
        assert!(errors.len() == 1 && errors[0].contains(expected), "{text}: {errors:?}");
    }
}

#[test]
fn an_error_shows_its_line_and_cannot_steer_the_terminal() {
    let error = dxil_text::parse_module("\r\n@\"é\x1b\" =\tglobal i32 @b\r\n").unwrap_err();
    let expected =
        "2:20: `@b` is not defined\n  | @\"é\\x1b\" = global i32 @b\n  |                       ^^";
    assert_eq!(error.to_string(), expected);
}
