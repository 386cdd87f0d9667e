//! Collects findings while the rules run. Nothing is formatted or allocated until one is broken.

use std::cell::RefCell;
use std::fmt;

use dxil_base::Escaped;
use dxil_ir::{FunctionId, InstId};

use crate::{Rule, Severity};

/// Keeps a report in proportion to its input.
const MOST_PER_RULE: u32 = 10_000;

/// What a finding points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Shader,
    Function(FunctionId),
    Inst(InstId),
}

impl From<FunctionId> for Place {
    fn from(function: FunctionId) -> Self {
        Self::Function(function)
    }
}

impl From<InstId> for Place {
    fn from(inst: InstId) -> Self {
        Self::Inst(inst)
    }
}

/// A finding whose place is not yet put into words.
#[derive(Debug)]
pub(crate) struct Pending {
    pub(crate) rule: Rule,
    pub(crate) place: Place,
    pub(crate) message: String,
}

#[derive(Debug, Default)]
pub(crate) struct Collected {
    pub(crate) pending: Vec<Pending>,
    pub(crate) omitted: usize,
    counts: Vec<u32>,
}

/// Shared by all rules, which is why it takes findings through `&self`.
#[derive(Debug, Default)]
pub(crate) struct Findings(RefCell<Collected>);

impl Findings {
    #[cold]
    #[inline(never)]
    pub(crate) fn add(&self, rule: Rule, place: Place, message: fmt::Arguments<'_>) {
        let all = &mut *self.0.borrow_mut();
        all.counts.resize(Rule::ALL.len(), 0);
        if all.counts[rule as usize] == MOST_PER_RULE {
            all.omitted += 1;
            return;
        }
        let message = message.to_string();
        let repeats =
            |last: &Pending| (last.rule, last.place) == (rule, place) && last.message == message;
        if !all.pending.last().is_some_and(repeats) {
            all.counts[rule as usize] += 1;
            all.pending.push(Pending { rule, place, message });
        }
    }

    pub(crate) fn has_errors(&self) -> bool {
        let is_error = |found: &Pending| found.rule.severity() == Some(Severity::Error);
        self.0.borrow().pending.iter().any(is_error)
    }

    pub(crate) fn into_inner(self) -> Collected {
        self.0.into_inner()
    }
}

/// `fail!(findings, place, Rule, "message")` records a finding. Without a place it is about the
/// shader as a whole.
macro_rules! fail {
    ($to:expr, $rule:ident, $message:literal $($rest:tt)*) => {
        $crate::findings::fail!($to, $crate::findings::Place::Shader, $rule, $message $($rest)*)
    };
    ($to:expr, $place:expr, $rule:ident, $($message:tt)+) => {
        $to.add($crate::Rule::$rule, $place.into(), format_args!($($message)+))
    };
}
pub(crate) use fail;

/// Text from the shader as it appears in a finding: escaped, and cut short if it is very long.
#[derive(Clone, Copy)]
pub(crate) struct Name<'a>(pub(crate) &'a [u8]);

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.split_at_checked(1024) {
            Some((start, [_, ..])) => write!(f, "{}…", Escaped::new(start)),
            _ => Escaped::new(self.0).fmt(f),
        }
    }
}

/// A number with its noun, such as "1 row" or "2 rows".
pub(crate) struct Count<T>(pub(crate) T, pub(crate) &'static str);

impl<T: fmt::Display> fmt::Display for Count<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = self.0.to_string();
        write!(f, "{number} {}{}", self.1, if number == "1" { "" } else { "s" })
    }
}
