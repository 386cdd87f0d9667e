use core::fmt;

use crate::OpInfo;
use crate::table::{RESERVED, TABLE};

/// An opcode: the first argument of a `dx.op` call. It may be one that the table does not have.
///
/// The constants work as patterns:
///
/// ```
/// # use dxil_ops::Op;
/// assert!(matches!(Op::from_raw(13), Op::SIN | Op::COS));
/// assert_eq!(Op::from_name("round_ne"), Some(Op::ROUND_NE));
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Op(u32);

const EXPERIMENTAL: u32 = 1 << 31;
/// Room for the released opcodes, and again for the experimental ones.
const HALF: usize = 512;

const fn slot(raw: u32) -> Option<usize> {
    let low = (raw & !EXPERIMENTAL) as usize;
    if low < HALF { Some(low + (raw >> 31) as usize * HALF) } else { None }
}

/// The row of each opcode.
static ROWS: [u16; 2 * HALF] = {
    let (mut rows, mut row) = ([u16::MAX; 2 * HALF], 0);
    while row < TABLE.len() {
        rows[slot(TABLE[row].op().0).unwrap()] = row as u16;
        row += 1;
    }
    rows
};

impl Op {
    /// The operation with this number, known or not.
    #[inline]
    pub const fn from_raw(raw: u32) -> Self {
        Self(raw)
    }

    /// Its number.
    #[inline]
    pub const fn raw(self) -> u32 {
        self.0
    }

    /// Its row of the table. Reserved and unknown numbers have none.
    #[inline]
    pub fn info(self) -> Option<&'static OpInfo> {
        TABLE.get(usize::from(ROWS[slot(self.0)?]))
    }

    /// Its name, such as `LoadInput` or `Reserved0`.
    pub fn name(self) -> Option<&'static str> {
        let reserved = || RESERVED.iter().find(|row| row.0 == self.0).map(|row| row.1);
        self.info().map(OpInfo::name).or_else(reserved)
    }

    /// The operation with this name, in any ASCII case.
    pub fn from_name(name: &str) -> Option<Self> {
        TABLE.iter().find(|info| info.name().eq_ignore_ascii_case(name)).map(OpInfo::op)
    }

    /// The numbers that are set aside and do nothing.
    pub fn reserved() -> impl Iterator<Item = Self> + Clone {
        RESERVED.iter().map(|row| Self(row.0))
    }

    /// Whether this number is set aside.
    pub fn is_reserved(self) -> bool {
        Self::reserved().any(|op| op == self)
    }

    /// Whether this number belongs to a preview of a shader model.
    pub const fn is_experimental(self) -> bool {
        self.0 & EXPERIMENTAL != 0
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => self.0.fmt(f),
        }
    }
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Op({self})")
    }
}
