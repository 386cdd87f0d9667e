//! Why a command stopped, and the exit code that goes with it.

use std::fmt::Display;
use std::io;
use std::path::Path;

use crate::output;

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(crate) struct Failure {
    exit_code: u8,
    message: Option<String>,
}

impl Failure {
    /// The input is bad: exit 1.
    pub(crate) fn rejected(message: impl Display) -> Self {
        Self { exit_code: 1, message: Some(message.to_string()) }
    }

    /// The input is bad, or differs, and the command has said so already: exit 1.
    pub(crate) fn reported() -> Self {
        Self::silent(1)
    }

    /// The command line is wrong: exit 2.
    pub(crate) fn usage(message: impl Display) -> Self {
        Self { exit_code: 2, message: Some(message.to_string()) }
    }

    /// A file could not be read or written: exit 2.
    pub(crate) fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        Self::usage(format_args!("cannot {action} {}: {error}", output::path_name(path)))
    }

    pub(crate) fn silent(exit_code: u8) -> Self {
        Self { exit_code, message: None }
    }

    pub(crate) fn exit_code(&self) -> u8 {
        self.exit_code
    }

    pub(crate) fn message(&self) -> Option<&str> {
        self.message.as_deref()
    }

    pub(crate) fn report(&self) {
        if let Some(message) = self.message() {
            output::error(message);
        }
    }
}

/// For writes to standard output. A reader that has seen enough, as `head` has, is no error.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::silent(0),
            _ => Self::usage(format_args!("cannot write to standard output: {error}")),
        }
    }
}
