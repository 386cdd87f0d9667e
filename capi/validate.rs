//! The validator's findings.

use std::ffi::{c_char, c_void};

use dxil::validate::Severity;

use crate::boundary::*;

/// What validation found. Pointers into it last until it is freed.
#[derive(Debug)]
pub struct Report {
    is_valid: bool,
    findings: Vec<Finding>,
    _strings: Strings,
}

/// One broken rule.
#[repr(C)]
#[derive(Debug)]
pub struct Finding {
    /// The rule's id, such as "SM.THREADGROUPCHANNELRANGE".
    pub rule: *const c_char,
    /// What is wrong.
    pub message: *const c_char,
    /// The function at fault, or NULL.
    pub function: *const c_char,
    /// The instruction at fault, or NULL.
    pub instruction: *const c_char,
    /// Whether it makes the shader invalid. If not, it is a warning.
    pub is_error: bool,
}

/// Validates a container. An invalid or damaged one is no failure: the report says so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxil_validate(
    data: *const c_void,
    size: usize,
    out: *mut *mut Report,
) -> Status {
    let validate = |_: &mut _| {
        let report = dxil::validate::validate(unsafe { bytes(data, size) }?);
        let mut strings = Strings::default();
        let findings = report.findings().iter().map(|finding| Finding {
            rule: strings.add(finding.rule.id()),
            message: strings.add(&finding.message),
            function: strings.add_optional(finding.function.as_ref()),
            instruction: strings.add_optional(finding.instruction.as_ref()),
            is_error: finding.severity == Severity::Error,
        });
        let findings = findings.collect();
        Ok(handle(Report { is_valid: report.is_valid(), findings, _strings: strings }))
    };
    unsafe { create(out, validate) }
}

/// Frees a report.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dxil_report_free(report: *mut Report) {
    unsafe { free(report) }
}

/// Whether no finding is an error.
#[unsafe(no_mangle)]
pub extern "C" fn dxil_report_is_valid(report: Option<&Report>) -> bool {
    report.is_some_and(|report| report.is_valid)
}

/// The number of findings.
#[unsafe(no_mangle)]
pub extern "C" fn dxil_report_finding_count(report: Option<&Report>) -> usize {
    report.map_or(0, |report| report.findings.len())
}

/// A finding, or NULL past the last.
#[unsafe(no_mangle)]
pub extern "C" fn dxil_report_finding(report: Option<&Report>, index: usize) -> Option<&Finding> {
    report?.findings.get(index)
}
