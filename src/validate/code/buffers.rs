//! The rules for operations on buffers, and those that all loads and stores share.

use dxil_base::{ResourceClass, ResourceKind as Kind};
use dxil_ir::{Inst, InstId, TypeId, Value};
use dxil_ops::Op;

use super::Walker;
use super::handles::Handle;
use crate::findings::fail;
use crate::types::is_resource_result;

impl Walker<'_> {
    pub(super) fn check_buffer_access(&self, id: InstId, op: Op, args: &[Value]) {
        let &[buffer, _, offset, ref rest @ ..] = args else { return };
        let (cx, module, buffer) = (self.cx, self.module, self.resource(id, buffer));
        let is_raw = !matches!(op, Op::BUFFER_LOAD | Op::BUFFER_STORE);
        let is_typed = !is_raw && matches!(buffer.kind, Kind::TYPED_BUFFER | Kind::TBUFFER);

        let element = match (op, rest) {
            (Op::BUFFER_STORE | Op::RAW_BUFFER_STORE, &[x, y, z, w, mask, ..]) => {
                self.require_uav(id, buffer);
                self.check_write_mask(id, mask, [x, y, z, w], is_typed);
                Some(module.type_of(x))
            }
            (Op::RAW_BUFFER_VECTOR_STORE, &[value, _]) => {
                self.require_uav(id, buffer);
                if module.is_undef(value) {
                    fail!(
                        cx,
                        id,
                        InstrUndefinedValueForUAVStore,
                        "the vector that is stored is undefined"
                    );
                }
                None
            }
            _ => {
                self.require_view(id, buffer);
                module.ty(module.type_of(id)).member(0)
            }
        };
        if is_raw {
            if !cx.model.at_least(6, 3) && matches!(element, Some(TypeId::I64 | TypeId::DOUBLE)) {
                fail!(
                    cx,
                    id,
                    Sm64bitRawBufferLoadStore,
                    "a 64-bit {op} needs shader model 6.3, but this is {}",
                    cx.model
                );
            }
            if rest.last().is_some_and(|&alignment| module.as_int(alignment).is_none()) {
                fail!(cx, id, InstrConstAlignForRawBuf, "the alignment is not a constant");
            }
        }
        if buffer.kind == Kind::STRUCTURED_BUFFER {
            if module.is_undef(offset) {
                fail!(
                    cx,
                    id,
                    InstrCoordinateCountForStructBuf,
                    "{buffer} takes an index and an offset, but the offset is undefined"
                );
            }
        } else if !is_typed && buffer.kind != Kind::RAW_BUFFER {
            fail!(cx, id, InstrResourceKindForBufferLoadStore, "{op} cannot access {buffer}");
        } else if !module.is_undef(offset) {
            fail!(
                cx,
                id,
                InstrCoordinateCountForRawTypedBuf,
                "{buffer} takes one coordinate, but a second is given"
            );
        }
    }

    pub(super) fn require_view(&self, id: InstId, resource: Handle) {
        if !matches!(resource.class(), Some(ResourceClass::SRV | ResourceClass::UAV)) {
            fail!(
                self.cx,
                id,
                InstrResourceClassForLoad,
                "the load needs an SRV or a UAV, not {resource}"
            );
        }
    }

    pub(super) fn require_uav(&self, id: InstId, resource: Handle) {
        if resource.class() != Some(ResourceClass::UAV) {
            fail!(
                self.cx,
                id,
                InstrResourceClassForUAVStore,
                "the store needs a UAV, not {resource}"
            );
        }
    }

    pub(super) fn check_write_mask(
        &self,
        id: InstId,
        mask: Value,
        values: [Value; 4],
        is_typed: bool,
    ) {
        let cx = self.cx;
        let Some(mask) = self.constant_argument(id, "write mask", mask) else { return };
        if is_typed && mask != 0b1111 {
            fail!(
                cx,
                id,
                InstrWriteMaskForTypedUAVStore,
                "a typed store must write all four components, but its mask is {mask:#06b}"
            );
        }
        if !matches!(mask, 0b1 | 0b11 | 0b111 | 0b1111) {
            fail!(
                cx,
                id,
                InstrWriteMaskGapForUAV,
                "the write mask {mask:#06b} is not x, xy, xyz or xyzw"
            );
        }
        let defined = values
            .iter()
            .rev()
            .fold(0, |bits, &value| bits << 1 | u64::from(!self.module.is_undef(value)));
        if mask & !defined != 0 {
            fail!(
                cx,
                id,
                InstrUndefinedValueForUAVStore,
                "the store writes an undefined value: its mask is {mask:#06b}, but only \
                 {defined:#06b} is defined"
            );
        } else if mask != defined {
            fail!(
                cx,
                id,
                InstrWriteMaskMatchValueForUAVStore,
                "the store has values for {defined:#06b}, but its mask is {mask:#06b}"
            );
        }
    }

    pub(super) fn check_cbuffer_load(&self, id: InstId, handle: Value, index: Value, stride: i32) {
        let Some(index) = self.module.as_int(index) else { return };
        let buffer = self.resource(id, handle);
        let (offset, size) = ((index as i32).wrapping_mul(stride), buffer.size() as i32);
        if buffer.kind != Kind::CBUFFER {
            fail!(
                self.cx,
                id,
                InstrCBufferClassForCBufferHandle,
                "the load needs a constant buffer, not {buffer}"
            );
        } else if size > 0 && offset >= size {
            fail!(
                self.cx,
                id,
                InstrCBufferOutOfBound,
                "offset {offset} is past the {size} bytes of the constant buffer"
            );
        }
    }

    pub(super) fn check_counter(&mut self, id: InstId, handle: Value, step: Value) {
        let (cx, buffer) = (self.cx, self.handle(handle));
        if buffer.class() != Some(ResourceClass::UAV) {
            fail!(
                cx,
                id,
                InstrBufferUpdateCounterOnUAV,
                "a counter is updated on {buffer}, which is no UAV"
            );
        }
        if buffer.kind != Kind::STRUCTURED_BUFFER {
            fail!(
                cx,
                id,
                SmCounterOnlyOnStructBuf,
                "a counter is updated on {buffer}, which is no structured buffer"
            );
        }
        if !buffer.has_counter() {
            fail!(
                cx,
                id,
                InstrBufferUpdateCounterOnResHasCounter,
                "{buffer} is not declared with a counter"
            );
        }
        if let Some(step) = self.constant_argument(id, "counter's step", step)
            && let Some((Op::CREATE_HANDLE, &[_, range, ..])) = self.operation(handle)
            && let Some(range) = self.module.as_int(range)
            && *self.counter_directions.entry(range).or_insert(step == 1) != (step == 1)
        {
            fail!(
                cx,
                id,
                InstrOnlyOneAllocConsume,
                "the counter of UAV range {range} is both incremented and decremented"
            );
        }
    }

    pub(super) fn check_resource_atomic(&self, id: InstId, handle: Value) {
        if self.module.type_of(id) == TypeId::I64 {
            self.require_64_bit_atomics(id);
        }
        let resource = self.handle(handle);
        if resource.class() != Some(ResourceClass::UAV) {
            fail!(self.cx, id, InstrAtomicIntrinNonUAV, "the atomic needs a UAV, not {resource}");
        }
    }

    pub(super) fn check_status(&self, id: InstId, status: Value) {
        let module = self.module;
        let is_status = status.as_inst().is_some_and(|source| match module.inst(source) {
            Inst::ExtractValue { aggregate, indices: &[member] } => {
                let ty = module.type_of(aggregate);
                is_resource_result(module, ty)
                    && module.ty(ty).member_count() == Some(u64::from(member) + 1)
            }
            _ => false,
        });
        if !is_status {
            fail!(
                self.cx,
                id,
                InstrCheckAccessFullyMapped,
                "the argument is not the status of a resource access"
            );
        }
    }
}
