//! Fast routes for the instructions that make up nearly all of a shader, in their usual forms.
//!
//! Operands go from the IR's pools straight into bits. Any other form is left to the general route
//! in `function.rs`.

use dxil_ir::{AtomicOrdering, BlockId, FunctionId, Inst, InstRef, Module, TailCall, Value};

use super::Writer;
use super::abbrevs::{self, emit};
use crate::codes::{CALL_EXPLICIT_TYPE, binary_code, encode_signed, inst};

impl Writer {
    /// Writes the instruction, or returns `None` and writes nothing. `next` is the number that a
    /// result would get.
    #[inline(always)]
    pub(super) fn write_common_inst(
        &mut self,
        module: &Module,
        function: FunctionId,
        item: InstRef<'_>,
        next: u32,
    ) -> Option<()> {
        let (bits, numbers) = (self.type_bits, &self.numbers);
        // How far back a value is; `None` if it lies ahead or has no number.
        let back = |value: Value| {
            Some(numbers.values[value]).filter(|&number| number < next).map(|number| next - number)
        };
        let block = |id: BlockId| {
            (module.block_function(id) == Some(function)).then(|| numbers.blocks[id.index()])
        };
        match item.inst() {
            Inst::Binary { op, flags, lhs, rhs } => {
                let (lhs, rhs, op) = (back(lhs)?, back(rhs)?, binary_code(op));
                match flags.bits() {
                    0 => emit!(self.out, abbrevs::binary(bits), [lhs, rhs, op]),
                    flags => {
                        emit!(self.out, abbrevs::binary_with_flags(bits), [lhs, rhs, op, flags])
                    }
                }
            }
            Inst::Call { callee, args, attrs, convention: 0, tail: TailCall::None } => {
                let (ty, callee) =
                    (numbers.plain_callees[callee.as_function()?.index()]?, back(callee)?);
                let (attrs, mut highest) = (self.attrs_number(attrs), self.highest_number);
                self.out.record_with(
                    inst::CALL,
                    args.len() + 4,
                    #[inline(always)]
                    |run| {
                        // Calls of operations have no attributes, and then both fields are constants.
                        match attrs {
                            0 => run.push_pair([0, CALL_EXPLICIT_TYPE.into()]),
                            _ => run.push_pair([attrs.into(), CALL_EXPLICIT_TYPE.into()]),
                        }
                        run.push_group([ty.into(), callee.into()]);
                        run.extend(
                            args,
                            #[inline(always)]
                            |arg| {
                                highest = highest.max(numbers.values[arg]);
                                next.wrapping_sub(numbers.values[arg]).into()
                            },
                        );
                    },
                );
                self.highest_number = highest;
            }
            Inst::ExtractValue { aggregate, indices: &[index] } => {
                self.out.short_record(inst::EXTRACT_VALUE, [back(aggregate)?, index])
            }
            Inst::ExtractElement { vector, index } => {
                self.out.short_record(inst::EXTRACT_ELEMENT, [back(vector)?, back(index)?])
            }
            Inst::Select { condition, if_true, if_false } => self
                .out
                .short_record(inst::SELECT, [back(if_true)?, back(if_false)?, back(condition)?]),
            Inst::Compare { predicate, flags, lhs, rhs } => {
                match (back(lhs)?, back(rhs)?, flags.bits()) {
                    (lhs, rhs, 0) => {
                        self.out.short_record(inst::COMPARE, [lhs, rhs, predicate as u32])
                    }
                    (lhs, rhs, flags) => self
                        .out
                        .short_record(inst::COMPARE, [lhs, rhs, predicate as u32, flags.into()]),
                }
            }
            Inst::Cast { op, value, to } => {
                emit!(self.out, abbrevs::cast(bits), [back(value)?, self.type_number(to), op as u8])
            }
            Inst::Load { pointer, access } if access.ordering == AtomicOrdering::NotAtomic => {
                emit!(
                    self.out,
                    abbrevs::load(bits),
                    [
                        back(pointer)?,
                        self.type_number(item.ty()),
                        access.align.code(),
                        access.volatile
                    ]
                );
            }
            Inst::Store { value, pointer, access }
                if access.ordering == AtomicOrdering::NotAtomic =>
            {
                self.out.short_record(
                    inst::STORE,
                    [
                        back(pointer)?,
                        back(value)?,
                        access.align.code().into(),
                        access.volatile.into(),
                    ],
                );
            }
            Inst::GetElementPtr { in_bounds, pointer, indices: &[first, second] } => {
                let (pointee, operands) = (
                    module.pointee(module.type_of(pointer))?,
                    [back(pointer)?, back(first)?, back(second)?],
                );
                emit!(
                    self.out,
                    abbrevs::gep(bits),
                    [in_bounds, self.type_number(pointee)] & operands
                );
            }
            Inst::Br { target } if item.is_last() => {
                self.out.short_record(inst::BR, [block(target)?])
            }
            Inst::CondBr { condition, if_true, if_false } if item.is_last() => {
                self.out
                    .short_record(inst::BR, [block(if_true)?, block(if_false)?, back(condition)?]);
            }
            Inst::Phi { ty, values, blocks } => {
                let (ty, mut highest) = (self.type_number(ty), self.highest_number);
                self.out.record_with(
                    inst::PHI,
                    1 + 2 * values.len(),
                    #[inline(always)]
                    |run| {
                        run.push(ty.into());
                        for (&value, &from) in values.iter().zip(blocks) {
                            let (value, from) =
                                (numbers.values[value], block(from).unwrap_or(u32::MAX));
                            highest = highest.max(value).max(from);
                            run.push_group([
                                encode_signed(i64::from(next) - i64::from(value)),
                                from.into(),
                            ]);
                        }
                    },
                );
                self.highest_number = highest;
            }
            _ => return None,
        }
        Some(())
    }
}
