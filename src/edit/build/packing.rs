//! Giving signature elements their registers, so that adding one never moves an earlier one.

use std::ops::Range;

use dxil_base::{InterpolationMode, ShaderModel};
use dxil_metadata::{Interpretation, Packing, SignatureElement, SignaturePoint};

use crate::error::{Result, ensure, error};
use crate::lower::scalar_type;

const ROWS: usize = 32;
const CLIP_ROWS: usize = 2;
const TARGETS: usize = 8;
const STREAMS: usize = 4;
/// Every scalar of every stream on its own, and then those without a register.
const MAX_ELEMENTS: usize = STREAMS * ROWS * 4 + 32;

pub(super) fn pack(
    elements: &mut [SignatureElement],
    point: SignaturePoint,
    model: ShaderModel,
    native_16_bit: bool,
) -> Result<()> {
    ensure!(elements.len() <= MAX_ELEMENTS, Unsupported, "the signature has too many elements");
    let mut streams: [Stream; STREAMS] = Default::default();
    let mut next_row = 0;
    for element in elements {
        let meaning = point.for_semantic(element.semantic).interpretation(element.semantic, model);
        (element.start_row, element.start_column) = (-1, -1);
        if !meaning.is_allocated() {
            continue;
        }
        let is_16_bit = matches!(
            scalar_type(element.component_type)?.0,
            dxil_ir::TypeId::HALF | dxil_ir::TypeId::I16
        );
        let shape = Shape {
            meaning,
            rows: element.rows as usize,
            columns: element.columns.into(),
            format: (element.interpolation, native_16_bit && is_16_bit),
        };
        let place = match point.packing() {
            Packing::InputAssembler => {
                next_row += shape.rows;
                (next_row <= ROWS).then_some((next_row - shape.rows, 0))
            }
            Packing::Target => element
                .indices
                .first()
                .map(|&index| (index as usize, 0))
                .filter(|place| place.0 < TARGETS),
            _ => streams.get_mut(element.stream as usize).and_then(|stream| stream.allocate(shape)),
        };
        let (row, column) = place.ok_or_else(|| {
            error!(Unsupported, "the signature has no room for `{}`", element.name)
        })?;
        (element.start_row, element.start_column) = (row as i32, column as i8);
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Shape {
    meaning: Interpretation,
    rows: usize,
    columns: usize,
    /// What all elements of a row share: the interpolation, and whether they are 16 bits wide.
    format: (InterpolationMode, bool),
}

impl Shape {
    /// In a row, plain data comes first, then system values, then generated ones.
    fn rank(&self) -> u8 {
        match self.meaning {
            Interpretation::Arbitrary => 0,
            Interpretation::Generated => 2,
            _ => 1,
        }
    }

    /// Whether it continues above (bit 0) and below (bit 1) one of its rows.
    fn reach(&self, row: usize) -> u8 {
        u8::from(row > 0) | u8::from(row + 1 < self.rows) << 1
    }

    /// System values cannot be in a row that is indexed differently from them.
    fn is_rigid(&self) -> bool {
        matches!(
            self.meaning,
            Interpretation::SystemValue | Interpretation::Generated | Interpretation::TessFactor
        )
    }
}

#[derive(Clone, Copy, Default)]
struct Row {
    ranks: [Option<u8>; 4],
    format: Option<(InterpolationMode, bool)>,
    reach: u8,
    rigid: bool,
}

impl Row {
    fn takes(&self, shape: &Shape, reach: u8, column: usize) -> bool {
        let (before, rest) = self.ranks.split_at(column);
        let (own, after) = rest.split_at(shape.columns);
        let joined = self.reach | reach;
        self.format.is_none_or(|format| format == shape.format)
            && (!self.rigid || joined == self.reach)
            && (!shape.is_rigid() || joined == reach)
            && own.iter().all(Option::is_none)
            && before.iter().flatten().all(|&rank| rank <= shape.rank())
            && after.iter().flatten().all(|&rank| rank >= shape.rank())
    }
}

/// Takes the first place that fits, among the given first rows and from a column on.
fn claim(
    grid: &mut [Row],
    shape: Shape,
    starts: Range<usize>,
    first_column: usize,
) -> Option<(usize, usize)> {
    let columns = first_column..(4 + 1_usize).checked_sub(shape.columns)?;
    let fits = |&(start, column): &(usize, usize)| {
        let rows = grid.get(start..start + shape.rows);
        rows.is_some_and(|rows| {
            rows.iter().enumerate().all(|(at, row)| row.takes(&shape, shape.reach(at), column))
        })
    };
    let (start, column) =
        starts.flat_map(|start| columns.clone().map(move |column| (start, column))).find(fits)?;
    for (at, row) in grid[start..][..shape.rows].iter_mut().enumerate() {
        row.ranks[column..][..shape.columns].fill(Some(shape.rank()));
        row.format = Some(shape.format);
        row.reach |= shape.reach(at);
        row.rigid |= shape.is_rigid();
    }
    Some((start, column))
}

#[derive(Default)]
struct Stream {
    grid: [Row; ROWS],
    /// Clip and cull distances must fit two rows, so they get whole rows and are packed apart.
    clip_grid: [Row; CLIP_ROWS],
    clip_rows: Vec<usize>,
}

impl Stream {
    fn allocate(&mut self, shape: Shape) -> Option<(usize, usize)> {
        match shape.meaning {
            Interpretation::ClipCull => self.allocate_clip(shape),
            // The last column leaves the most room for plain data, which must come before.
            Interpretation::TessFactor if shape.rows > 1 => {
                claim(&mut self.grid, shape, 0..ROWS, 3)
            }
            _ => claim(&mut self.grid, shape, 0..ROWS, 0),
        }
    }

    fn allocate_clip(&mut self, shape: Shape) -> Option<(usize, usize)> {
        let (row, column) = claim(&mut self.clip_grid, shape, 0..CLIP_ROWS, 0)?;
        if let missing @ 1.. = (row + shape.rows).saturating_sub(self.clip_rows.len()) {
            let starts = match self.clip_rows[..] {
                [first] if shape.rows > 1 => first + 1..first + 2,
                _ => 0..ROWS,
            };
            let (start, _) =
                claim(&mut self.grid, Shape { rows: missing, columns: 4, ..shape }, starts, 0)?;
            self.clip_rows.extend(start..start + missing);
        }
        let adjacent = shape.rows == 1 || self.clip_rows[0] + 1 == self.clip_rows[1];
        adjacent.then(|| (self.clip_rows[row], column))
    }
}
