//! Makes the calls that create handles follow their resources.
//!
//! `createHandle` and `createHandleFromBinding` take a register, not an index into the array, and
//! the second repeats the whole range. A library's handles name a global, and need no change.

use std::collections::BTreeMap;

use dxil_ir::{BinOp, Constant, Inst, InstId, Module, OpFlags, Position, TypeId, Uses, Value};
use dxil_metadata::Resources;
use dxil_ops::{Call, Op};
use hashbrown::HashMap;

use super::Register;
use crate::error::{Result, error};

/// The position of the register among the operands of a call that takes one.
pub(super) fn register_operand(op: Op) -> Option<usize> {
    match op {
        Op::CREATE_HANDLE => Some(3),
        Op::CREATE_HANDLE_FROM_BINDING => Some(2),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Move {
    /// The last register before the move.
    upper: u32,
    /// What to add to a register, modulo 2³².
    distance: u32,
    space: u32,
}

/// The moves of one patch, found the two ways that calls name a resource.
pub(super) struct Moves {
    /// By class and id.
    ids: HashMap<[u64; 2], Move>,
    /// By class, space and first register.
    ranges: BTreeMap<[u32; 3], Move>,
}

impl Moves {
    pub(super) fn new(resources: &Resources, targets: &[Option<Register>]) -> Self {
        let mut moves = Self { ids: HashMap::new(), ranges: BTreeMap::new() };
        for (resource, target) in resources.iter().zip(targets) {
            let Some(to) = target else { continue };
            let distance = to.number.wrapping_sub(resource.lower_bound);
            let step = Move { upper: resource.upper_bound(), distance, space: to.space };
            moves.ids.insert([resource.class.raw(), resource.id].map(u64::from), step);
            moves.ranges.insert([resource.class.raw(), resource.space, resource.lower_bound], step);
        }
        moves
    }

    pub(super) fn apply(&self, module: &mut Module) -> Result<()> {
        let calls = Call::in_module(module)
            .filter_map(|call| Some((call.inst(), call.op(), register_operand(call.op())?)));
        let mut shifts = Vec::new();
        for (call, op, position) in calls.collect::<Vec<_>>() {
            let malformed =
                || error!(Input, "a call of {op} does not name a resource by constants");
            let register = *module.operands(call).get(position).ok_or_else(malformed)?;
            let distance = match (op, module.operands(call)) {
                _ if module.type_of(register) != TypeId::I32 => return Err(malformed()),
                (Op::CREATE_HANDLE, &[_, class, id, ..]) => {
                    let key = module.as_int(class).zip(module.as_int(id)).ok_or_else(malformed)?;
                    self.ids.get(&<[u64; 2]>::from(key)).map_or(0, |step| step.distance)
                }
                (_, operands) => {
                    let range = range_of(module, operands[1]).ok_or_else(malformed)?;
                    self.move_range(module, call, range)?
                }
            };
            if distance != 0 {
                shifts.push(Shift { call, position, register, distance });
            }
        }
        shift_registers(module, &shifts)
    }

    /// Rewrites the range of a `createHandleFromBinding`, and returns how far it moved.
    fn move_range(&self, module: &mut Module, call: InstId, range: [u32; 4]) -> Result<u32> {
        let [lower, upper, space, class] = range;
        let nearest = self.ranges.range([class, space, 0]..=[class, space, lower]).next_back();
        let Some((_, step)) = nearest.filter(|(_, step)| lower <= step.upper) else { return Ok(0) };
        let upper = if upper == u32::MAX { upper } else { upper.wrapping_add(step.distance) };
        let members = [
            module.i32(lower.wrapping_add(step.distance)),
            module.i32(upper),
            module.i32(step.space),
            module.i8(class as u8),
        ];
        let ty = module.type_of(module.operands(call)[1]);
        let range = module.add_constant(ty, Constant::Aggregate(&members))?;
        module.set_operand(call, 1, range)?;
        Ok(step.distance)
    }
}

/// The first and last register, space and class in a `dx.types.ResBind`.
fn range_of(module: &Module, value: Value) -> Option<[u32; 4]> {
    match module.as_constant(value)? {
        Constant::Null => Some([0; 4]),
        Constant::Aggregate(&[lower, upper, space, class]) => {
            let number = |value| module.as_int(value).map(|raw| raw as u32);
            Some([number(lower)?, number(upper)?, number(space)?, number(class)?])
        }
        _ => None,
    }
}

struct Shift {
    call: InstId,
    position: usize,
    register: Value,
    distance: u32,
}

/// An `add` or `sub` of a constant that may wrap, as its operation, operand and constant.
pub(super) fn as_offset(module: &Module, value: Value) -> Option<(BinOp, Value, u32)> {
    match module.inst(value.as_inst()?) {
        Inst::Binary { op: op @ (BinOp::Add | BinOp::Sub), flags: OpFlags::NONE, lhs, rhs } => {
            Some((op, lhs, module.as_int(rhs)? as u32))
        }
        _ => None,
    }
}

/// DXC computes a register as `add index, first`, even when `first` is 0, so changing that constant
/// gives what it would have compiled. Any other register gets a `sub`, which a later move takes
/// away again when it comes to 0.
fn shift_registers(module: &mut Module, shifts: &[Shift]) -> Result<()> {
    let mut offsets: BTreeMap<Value, Vec<&Shift>> = BTreeMap::new();
    for shift in shifts.iter().filter(|shift| as_offset(module, shift.register).is_some()) {
        offsets.entry(shift.register).or_default().push(shift);
    }
    if !offsets.is_empty() {
        let uses = Uses::new(module);
        offsets.retain(|&register, users| {
            uses.of(register).len() == users.len()
                && users.iter().all(|user| user.distance == users[0].distance)
        });
    }

    let mut cancelled = Vec::new();
    for (&register, users) in &offsets {
        let (Some(inst), Some((op, index, old))) =
            (register.as_inst(), as_offset(module, register))
        else {
            continue;
        };
        let distance = users[0].distance;
        let new =
            old.wrapping_add(if op == BinOp::Add { distance } else { distance.wrapping_neg() });
        if (op, new) == (BinOp::Sub, 0) && index != register {
            cancelled.push((register, index));
            module.remove_inst(inst)?;
        } else {
            let new = module.i32(new);
            module.set_operand(inst, 1, new)?;
        }
    }
    for shift in shifts.iter().filter(|shift| !offsets.contains_key(&shift.register)) {
        let register = match module.as_int(shift.register) {
            Some(number) => module.i32((number as u32).wrapping_add(shift.distance)),
            None => {
                let (lhs, rhs) = (shift.register, module.i32(shift.distance.wrapping_neg()));
                let moved = Inst::Binary { op: BinOp::Sub, flags: OpFlags::NONE, lhs, rhs };
                let moved = module.insert(Position::Before(shift.call), moved)?;
                module.set_debug_loc(moved, module.debug_loc(shift.call))?;
                moved.into()
            }
        };
        module.set_operand(shift.call, shift.position, register)?;
    }
    Ok(module.replace_all_uses(&cancelled)?)
}
