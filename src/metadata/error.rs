use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use core::fmt;

use dxil_ir::MdId;

pub(crate) type Result<T> = core::result::Result<T, Error>;

/// What is wrong with a piece of metadata.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A required named node is absent.
    Missing,
    /// An operand is null or of the wrong sort, such as a string in place of a number.
    Shape,
    /// A tuple has too few or too many operands.
    OperandCount,
    /// A tag list ends with a tag.
    OddTagList,
    /// A tag has no meaning in its list, or in this shader model.
    UnknownTag,
    /// A tag appears twice in one list. The last value counts.
    DuplicateTag,
    /// A value has no meaning, such as an unknown profile.
    Value,
    /// Shared or cyclic nodes would decode to far more than the module holds.
    Limit,
    /// The module refused a value while encoding, such as a handle from another module.
    Module,
}

/// A fault in metadata, with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Detail>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Detail {
    kind: ErrorKind,
    message: String,
    path: String,
    node: Option<MdId>,
    tag: Option<u32>,
    harmless: bool,
}

/// One step from a piece of metadata to a part of it.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Named(&'static str),
    Index(Option<MdId>, usize),
    Field(Option<MdId>, &'static str),
    Tag(Option<MdId>, u32),
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let (message, path) = (message.to_string(), String::new());
        Self(Box::new(Detail { kind, message, path, node: None, tag: None, harmless: false }))
    }

    pub(crate) fn harmless(mut self, harmless: bool) -> Self {
        self.0.harmless = harmless;
        self
    }

    pub(crate) fn at(mut self, node: Option<MdId>) -> Self {
        self.0.node = node;
        self
    }

    /// Records the step that led to this fault. The innermost node and tag are kept.
    #[cold]
    pub(crate) fn reached_by(&mut self, step: Step) {
        let (node, text) = match step {
            Step::Named(name) => (None, name.into()),
            Step::Index(node, index) => (node, format!("[{index}]")),
            Step::Field(node, name) => (node, format!(".{name}")),
            Step::Tag(node, tag) => {
                self.0.tag.get_or_insert(tag);
                (node, format!("[tag {tag}]"))
            }
        };
        self.0.node = self.0.node.or(node);
        self.0.path.insert_str(0, &text);
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The way to the fault from its named node, such as `dx.entryPoints[0].properties[tag 4]`.
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// The innermost tuple that holds the fault.
    pub fn node(&self) -> Option<MdId> {
        self.0.node
    }

    /// The innermost tag on the way to the fault.
    pub fn tag(&self) -> Option<u32> {
        self.0.tag
    }

    /// Whether DXC's reader passes over this without objecting. Validation rules may still object.
    pub fn is_harmless(&self) -> bool {
        self.0.harmless
    }
}

impl From<dxil_ir::Error> for Error {
    fn from(error: dxil_ir::Error) -> Self {
        Self::new(ErrorKind::Module, error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            "" => write!(f, "metadata: {}", self.0.message),
            path => write!(f, "metadata {path}: {}", self.0.message),
        }
    }
}

impl core::error::Error for Error {}
