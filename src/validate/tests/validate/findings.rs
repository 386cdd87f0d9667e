//! What a finding tells.

use dxil_base::Limits;
use dxil_container::{Container, FourCc};
use dxil_ir::Module;
use dxil_shader::{Packager, Shader};
use dxil_test_support::fixture;
use dxil_validate::{Rule, Validator, validate};

use crate::{edited_module, rules, validate_edited, validate_module, with_part};

const MINIMAL: &str = "vs_minimal.default.dxil";

#[test]
fn a_finding_has_values_a_place_and_a_hint() {
    let report = validate_edited(MINIMAL, &[("i32 0, i8 2, i32 undef", "i32 7, i8 2, i32 undef")]);
    let [finding] = report.findings() else { panic!("{report}") };
    assert_eq!((finding.function_index, finding.instruction_index), (Some(0), Some(2)));
    assert_eq!(
        finding.to_string(),
        "error[INSTR.OPERANDRANGE]: the input POSITION has 1 row, so there is no row 7\n  in \
         main: %3 = call float @dx.op.loadInput.f32(i32 4, i32 0, i32 7, i8 2, i32 undef)\n  \
         hint: compile with /Zi /Qembed_debug to see the source line"
    );
}

#[test]
fn debug_info_gives_the_source_line() {
    let bytes = fixture("debug_modes.default.dxil");
    let mut module: Module = Shader::open(&bytes).unwrap().debug().unwrap().unwrap().module;
    let is_operation = |&inst: &_| dxil_ops::Call::new(&module, inst).is_some();
    let insts = module.functions().iter().flat_map(|&function| module.function_insts(function));
    let call =
        insts.filter(is_operation).filter(|&inst| module.debug_loc(inst).is_some()).last().unwrap();
    let (expected, opcode) = (module.debug_loc(call).unwrap(), module.i32(4000));
    module.set_operand(call, 0, opcode).unwrap();

    let packaged = Packager::new().package(&module).unwrap().bytes;
    assert!(Container::parse(&packaged).unwrap().part(FourCc::ILDB).is_some());
    let report = validate(&packaged);
    let finding = report.errors().find(|error| error.rule == Rule::InstrIllegalDXILOpCode).unwrap();
    let source = finding.source.as_ref().unwrap();
    assert!(source.file.ends_with("debug_modes.hlsl"), "{source}");
    assert_eq!((source.line, source.column, finding.hint), (expected.line, expected.column, None));
}

#[test]
fn faults_of_different_families_are_all_reported() {
    let edits = [
        ("dxil-ms-dx", "other"),
        ("ret void", "%5 = udiv i32 1, undef\nret void"),
        ("i8 9, i8 0, !9, i8 0", "i8 9, i8 0, !9, i8 2"),
    ];
    let report = validate_module(&edited_module(MINIMAL, &edits));
    assert_eq!(
        rules(&report),
        [Rule::MetaTarget, Rule::InstrNoReadingUninitialized, Rule::SmNoInterpMode]
    );
}

#[test]
fn names_are_escaped_and_cut_short() {
    let name = format!("declare void @\"\\1B[2J{}\"()\nattributes #0", "x".repeat(100_000));
    let report = validate_module(&edited_module(MINIMAL, &[("attributes #0", &name)]));
    let text = report.to_string();
    assert_eq!(rules(&report), [Rule::DeclDxilFnExtern]);
    assert!(text.contains("\\x1b[2Jxxx") && !text.contains('\x1b') && text.len() < 3000, "{text}");
}

#[test]
fn a_flood_of_one_fault_is_counted_and_hides_no_other() {
    let flood = "udiv i32 1, 0\n".repeat(10_005) + "sdiv i32 1, 0\nret void";
    let report = validate_module(&edited_module(MINIMAL, &[("ret void", &flood)]));
    assert_eq!((report.findings().len(), report.omitted()), (10_001, 5));
    assert_eq!(report.findings()[10_000].rule, Rule::InstrNoIDivByZero);
}

#[test]
fn undecodable_input_is_a_finding_that_names_the_part() {
    assert_eq!(rules(&validate(b"")), [Rule::ContainerContentInvalid]);
    for code in [FourCc::DXIL, FourCc::ILDB] {
        let report = validate(&with_part("debug_modes.default.dxil", code, |data| data[24] = 0));
        let error = report.errors().next().unwrap();
        assert!(
            error.rule == Rule::BitcodeValid && error.message.contains(&code.to_string()),
            "{report}"
        );
    }
}

#[test]
fn limits_are_kept() {
    let (bytes, mut limits) = (fixture(MINIMAL), Limits::DEFAULT);
    limits.input_bytes = bytes.len();
    assert!(Validator::with_limits(limits).validate(&bytes).into_result().is_ok());
    limits.input_bytes -= 1;
    let report = Validator::with_limits(limits).validate(&bytes).into_result().unwrap_err();
    assert!(report.to_string().contains("the limit is"), "{report}");
}
