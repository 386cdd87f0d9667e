//! The rules for how elements share the 32 rows of a signature.

use std::ops::Range;

use dxil_base::InterpolationMode;
use dxil_ir::FunctionId;
use dxil_metadata::Interpretation;

use super::Element;
use crate::Rule;
use crate::context::Context;

/// The order that values must have within a row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    User,
    System,
    Generated,
}

/// Flags for the neighbours that a row can be indexed together with.
const WITH_ABOVE: u8 = 1;
const WITH_BELOW: u8 = 2;

/// What an element asks of one row.
#[derive(Clone, Copy)]
struct Claim {
    interpretation: Interpretation,
    interpolation: InterpolationMode,
    bits: Option<u8>,
    indexing: u8,
}

impl Claim {
    fn rank(self) -> Rank {
        match self.interpretation {
            Interpretation::Arbitrary => Rank::User,
            Interpretation::Generated => Rank::Generated,
            _ => Rank::System,
        }
    }

    fn forbids_indexing(self) -> bool {
        matches!(self.interpretation, Interpretation::SystemValue | Interpretation::Generated)
    }
}

type Conflict = (Rule, &'static str);

#[derive(Clone, Copy, Default)]
struct Row {
    columns: [Option<Rank>; 4],
    interpolation: InterpolationMode,
    bits: Option<u8>,
    indexing: u8,
    /// Whether a system value keeps the indexed range from growing.
    is_pinned: bool,
}

impl Row {
    fn admits(&self, claim: Claim) -> Result<(), Conflict> {
        let indexing = self.indexing | claim.indexing;
        if self.indexing != 0 && claim.forbids_indexing()
            || self.is_pinned && indexing != self.indexing
            || claim.interpretation == Interpretation::TessFactor && indexing != claim.indexing
        {
            Err((
                Rule::MetaSignatureIndexConflict,
                "puts a system value inside another element's indexed rows",
            ))
        } else if self.interpolation != InterpolationMode::UNDEFINED
            && self.interpolation != claim.interpolation
        {
            Err((
                Rule::MetaInterpModeInOneRow,
                "shares a row with an element of another interpolation mode",
            ))
        } else if self.bits.is_some() && self.bits != claim.bits {
            Err((Rule::MetaSignatureDataWidth, "shares a row with an element of another width"))
        } else {
            Ok(())
        }
    }

    fn has_free(&self, columns: Range<usize>, rank: Rank) -> Result<(), Conflict> {
        for column in columns {
            let (left, right) = self.columns.split_at(column);
            if right[0].is_some() {
                return Err((Rule::MetaSignatureOverlap, "overlaps another element"));
            }
            if left.iter().flatten().any(|&other| other > rank)
                || right.iter().flatten().any(|&other| other < rank)
            {
                let why = "breaks the order of a row: user values, system values, generated values";
                return Err((Rule::MetaSignatureIllegalComponentOrder, why));
            }
        }
        Ok(())
    }

    fn take(&mut self, columns: Range<usize>, claim: Claim) {
        self.columns[columns].fill(Some(claim.rank()));
        (self.interpolation, self.bits) = (claim.interpolation, claim.bits);
        self.indexing |= claim.indexing;
        self.is_pinned |=
            claim.forbids_indexing() || claim.interpretation == Interpretation::TessFactor;
    }
}

/// The rows of one stream.
#[derive(Default)]
pub(super) struct Registers([Row; 32]);

impl Registers {
    /// Gives an element the place that it names, or reports why it cannot have it.
    pub(super) fn place(&mut self, cx: &Context<'_>, at: FunctionId, element: &Element<'_>) {
        if let Err((rule, why)) = self.try_place(element, cx.min_precision) {
            let (rows, columns, row, column) =
                (element.rows, element.columns, element.start_row, element.start_column);
            cx.add(
                rule,
                at.into(),
                format_args!("{element}, {rows} by {columns} at row {row}, column {column}, {why}"),
            );
        }
    }

    fn try_place(&mut self, element: &Element<'_>, min_precision: bool) -> Result<(), Conflict> {
        const OUTSIDE: Conflict =
            (Rule::MetaSignatureOutOfRange, "does not fit 32 rows of 4 columns");
        let span = |start: i64, len: u32, limit: i64| {
            let end = start + i64::from(len);
            (start >= 0 && end <= limit).then_some(start as usize..end as usize).ok_or(OUTSIDE)
        };
        let bits = match element.bits() {
            Some(16) if !min_precision => Some(16),
            Some(..=32) => Some(32),
            _ => None,
        };
        let rows = &mut self.0[span(element.start_row.into(), element.rows, 32)?];
        let count = rows.len();
        let claim = |position: usize| Claim {
            interpretation: element.interpretation,
            interpolation: element.interpolation,
            bits,
            indexing: if position > 0 { WITH_ABOVE } else { 0 }
                | if position + 1 < count { WITH_BELOW } else { 0 },
        };
        rows.iter().enumerate().try_for_each(|(position, row)| row.admits(claim(position)))?;
        let columns = span(element.start_column.into(), element.columns.into(), 4)?;
        rows.iter().try_for_each(|row| row.has_free(columns.clone(), claim(0).rank()))?;
        rows.iter_mut()
            .enumerate()
            .for_each(|(position, row)| row.take(columns.clone(), claim(position)));
        Ok(())
    }

    pub(super) fn has_room_for_view_id(&self) -> bool {
        // DXC gives the view id no width, so it only fits beside elements that have none.
        let claim = Claim {
            interpretation: Interpretation::Generated,
            interpolation: InterpolationMode::CONSTANT,
            bits: None,
            indexing: 0,
        };
        self.0
            .iter()
            .any(|row| row.admits(claim).is_ok() && row.has_free(3..4, Rank::Generated).is_ok())
    }
}
