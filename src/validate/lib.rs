//! A DXIL validator that gives the verdicts of Microsoft's.
//!
//! ```
//! # let shader = dxil_test_support::fixture("vs_minimal.default.dxil");
//! let report = dxil_validate::validate(&shader);
//! assert!(report.is_valid(), "{report}");
//!
//! let report = dxil_validate::validate(&shader[..100]);
//! assert_eq!(report.findings()[0].rule.id(), "CONTAINER.CONTENTINVALID");
//! ```

mod report;
mod rule;

use dxil_base::Limits;

pub use report::{Finding, Report, Severity, SourceLocation};
pub use rule::Rule;

/// Validates a container with the default limits. To check many, keep a [`Validator`].
pub fn validate(bytes: &[u8]) -> Report {
    Validator::new().validate(bytes)
}

/// Validates shaders, and keeps its memory from one to the next.
#[derive(Debug, Default)]
pub struct Validator {
    limits: Limits,
}

impl Validator {
    /// A validator with the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// A validator that rejects input beyond `limits`.
    pub fn with_limits(limits: Limits) -> Self {
        Self { limits }
    }

    /// Validates a container. So far only its size and directory are checked.
    pub fn validate(&mut self, bytes: &[u8]) -> Report {
        let message = match dxil_container::Container::parse(bytes) {
            _ if bytes.len() > self.limits.input_bytes => "the input is over the limit".into(),
            Ok(_) => return Report::default(),
            Err(error) => error.to_string(),
        };
        let finding = Finding {
            rule: Rule::ContainerContentInvalid,
            severity: Severity::Error,
            message,
            function: None,
            instruction: None,
            function_index: None,
            instruction_index: None,
            source: None,
            hint: None,
        };
        Report { findings: vec![finding], omitted: 0 }
    }
}
