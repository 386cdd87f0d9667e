//! Declaring resources as they are needed, and the statements that use them.

use dxil_base::{ComponentType, ResourceKind, ShaderKind};
use dxil_ir::{BinOp, TypeId, Value};
use dxil_metadata::Resource;
use dxil_ops::Op;

use super::program::Program;
use crate::Operand::{self, Undef};
use crate::ResourceDesc;
use crate::error::Result;

/// Room for the longest vector of the widest type.
const STRIDE: u32 = 128;
const CONSTANT_ROWS: u32 = 8;

/// A declared resource, with the description that it was made from before it got a name and place.
pub(super) struct Bound {
    pattern: ResourceDesc,
    resource: Resource,
}

impl Program<'_, '_> {
    /// A handle to a new or an earlier resource, or to an entry of a heap.
    pub(super) fn handle(&mut self, describe: impl Fn(&str) -> ResourceDesc) -> Result<Value> {
        let pattern = describe("");
        if !self.values.is_empty() && self.has_model(6) && self.choose.one_in(8) {
            let index = self.int()?;
            return self.b.heap_handle(&pattern, index, self.choose.one_in(2));
        }
        let earlier =
            self.choose.any(self.resources.iter().filter(|bound| bound.pattern == pattern));
        let resource = match earlier.filter(|_| !self.choose.one_in(4)) {
            Some(bound) => bound.resource.clone(),
            None => {
                // An unbounded array takes the rest of its space, so it gets a space to itself.
                let (name, number) = (self.name("Resource"), self.resources.len() as u32);
                let desc = match self.choose.number(0..=7) {
                    5 | 6 => describe(&name).array(self.choose.number(1..=4)).at(4 * number, 0),
                    7 => describe(&name).unbounded().at(self.choose.number(0..=9), 1 + number),
                    _ => describe(&name).at(4 * number, 0),
                };
                let resource = self.b.resource(desc)?;
                self.resources.push(Bound { pattern, resource: resource.clone() });
                resource
            }
        };
        if resource.range_size == 1 || self.values.is_empty() {
            return self.b.handle(&resource);
        }
        let index = self.index(resource.range_size.min(64))?;
        self.b.handle_at(&resource, index, self.choose.one_in(2))
    }

    pub(super) fn load_constant(&mut self, ty: TypeId) -> Result<Value> {
        self.values.clear();
        let handle = self.handle(|name| ResourceDesc::constant_buffer(name, 16 * CONSTANT_ROWS))?;
        let row = self.b.op_as(
            Op::CBUFFER_LOAD_LEGACY,
            ty,
            (handle, self.choose.number(0..=CONSTANT_ROWS - 1)),
        )?;
        self.b.extract(row, self.choose.number(0..=1))
    }

    /// A place in a raw or structured buffer.
    fn address(&mut self, writable: bool) -> Result<(Value, Value, Operand)> {
        let access = |desc: ResourceDesc| if writable { desc.writable() } else { desc };
        let index = self.int()?;
        if self.choose.one_in(2) {
            let handle = self.handle(|name| access(ResourceDesc::byte_address_buffer(name)))?;
            return Ok((handle, self.b.binary(BinOp::Shl, index, 3)?, Undef));
        }
        let handle = self.handle(|name| access(ResourceDesc::structured_buffer(name, STRIDE)))?;
        Ok((handle, index, self.choose.pick([0, 8, 16]).into()))
    }

    /// A type like `ty` that buffers can hold in this shader model.
    fn storable(&mut self, ty: TypeId) -> TypeId {
        let is_wide = self.b.scalar_size(self.b.module().scalar_type(ty)) == Some(8);
        if is_wide && !self.has_model(3) { TypeId::FLOAT } else { ty }
    }

    pub(super) fn load_buffer(&mut self) -> Result<Value> {
        let ty = self.any_type()?;
        if self.choose.one_in(4) {
            let handle =
                self.handle(|name| ResourceDesc::constant_buffer(name, 16 * CONSTANT_ROWS))?;
            let (row, pair) = (self.index(CONSTANT_ROWS)?, self.b.module().scalar_type(ty));
            let pair = self.b.vector_type(pair, 2)?;
            return self.b.op_as(Op::CBUFFER_LOAD_LEGACY, pair, [handle, row]);
        }
        let (ty, writable) = (self.storable(ty), self.choose.one_in(2));
        let (handle, index, offset) = self.address(writable)?;
        self.b.load_raw(ty, handle, index, offset)
    }

    pub(super) fn store_buffer(&mut self) -> Result<()> {
        let recent = self.recent();
        let ty = self.storable(self.b.type_of(recent)?);
        let (value, (handle, index, offset)) = (self.value(ty)?, self.address(true)?);
        self.b.store_raw(handle, index, offset, value)
    }

    pub(super) fn atomic(&mut self) -> Result<Value> {
        if self.choose.one_in(4) {
            let handle =
                self.handle(|name| ResourceDesc::structured_buffer(name, 4).with_counter())?;
            return self.b.op(Op::BUFFER_UPDATE_COUNTER, (handle, 1));
        }
        let ty = if self.has_model(6) && self.choose.one_in(4) { TypeId::I64 } else { TypeId::I32 };
        let (value, (handle, index, offset)) = (self.value(ty)?, self.address(true)?);
        match self.choose.number(0..=9) {
            9 => self.b.op(Op::ATOMIC_COMPARE_EXCHANGE, (handle, index, offset, Undef, 0, value)),
            kind => self.b.op(Op::ATOMIC_BIN_OP, (handle, kind, index, offset, Undef, value)),
        }
    }

    pub(super) fn texture(&mut self) -> Result<Option<Value>> {
        use ResourceKind as Kind;
        let (kind, axes) = self.choose.pick([
            (Kind::TEXTURE_2D, 2),
            (Kind::TEXTURE_1D, 1),
            (Kind::TEXTURE_3D, 3),
            (Kind::TEXTURE_2D_ARRAY, 3),
            (Kind::TEXTURE_CUBE, 3),
            (Kind::TYPED_BUFFER, 1),
        ]);
        let desc = |name: &str| ResourceDesc::texture(name, kind, ComponentType::F32, 4);
        let texel = self.b.vector_type(TypeId::FLOAT, 4)?;
        let action = self.choose.number(0..=3);
        if kind == Kind::TEXTURE_CUBE || (action < 2 && kind != Kind::TYPED_BUFFER) {
            let (texture, sampler) = (self.handle(desc)?, self.handle(ResourceDesc::sampler)?);
            let place = self.floats(axes)?;
            return Ok(Some(match action {
                0 if self.is_stage(ShaderKind::PIXEL) => {
                    self.b.op_as(Op::SAMPLE, texel, (texture, sampler, place, Undef, Undef))?
                }
                _ => self.b.op_as(
                    Op::SAMPLE_LEVEL,
                    texel,
                    (texture, sampler, place, Undef, action),
                )?,
            }));
        }
        let place = if axes == 1 { TypeId::I32 } else { self.b.vector_type(TypeId::I32, axes)? };
        let (place, is_buffer) = (self.value(place)?, kind == Kind::TYPED_BUFFER);
        if action == 3 {
            let (texture, value) = (self.handle(|name| desc(name).writable())?, self.value(texel)?);
            let op = if is_buffer { Op::BUFFER_STORE } else { Op::TEXTURE_STORE };
            return self.b.op(op, (texture, place, value, 15)).map(|_| None);
        }
        let texture = self.handle(desc)?;
        match is_buffer {
            true => self.b.op_as(Op::BUFFER_LOAD, texel, (texture, place, Undef)).map(Some),
            false => self.b.op_as(Op::TEXTURE_LOAD, texel, (texture, 0, place, Undef)).map(Some),
        }
    }
}
