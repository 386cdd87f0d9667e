//! Types, values and the statements that only compute.

use dxil_base::ShaderKind;
use dxil_ir::{BinOp, CastOp, Predicate, TypeId, Value};
use dxil_ops::{Op, OpInfo, OpType, Traits};

use super::program::Program;
use crate::Operand;
use crate::error::Result;

impl Program<'_, '_> {
    pub(super) fn scalar_type(&mut self) -> TypeId {
        let narrow = self.b.has_native_16_bit();
        match self.choose.number(0..=9) {
            6 => TypeId::I64,
            7 => TypeId::DOUBLE,
            8 if narrow => TypeId::I16,
            9 if narrow => TypeId::HALF,
            other => [TypeId::I32, TypeId::FLOAT][other as usize % 2],
        }
    }

    /// A scalar type as it is, or a vector of it.
    pub(super) fn shaped(&mut self, scalar: TypeId) -> Result<TypeId> {
        match self.choose.pick([1, 1, 1, 1, 1, 2, 3, 4, 4, 5, 8, 13]) {
            1 => Ok(scalar),
            len => self.b.vector_type(scalar, len),
        }
    }

    pub(super) fn any_type(&mut self) -> Result<TypeId> {
        let scalar = self.scalar_type();
        self.shaped(scalar)
    }

    /// One of the latest values, so that statements build on each other.
    pub(super) fn recent(&mut self) -> Value {
        self.values[self.values.len() - 1 - self.choose.index(self.values.len().min(4))]
    }

    /// A computed value of a type.
    pub(super) fn value(&mut self, ty: TypeId) -> Result<Value> {
        let module = self.b.module();
        let matching =
            self.values.iter().rev().take(16).copied().filter(|&value| module.type_of(value) == ty);
        if let Some(found) = self.choose.any(matching) {
            return Ok(found);
        }
        let element = module.scalar_type(ty);
        let Some(len) = self.b.vector_len(ty)? else {
            let source = self.recent();
            let lanes = self.b.elements(source)?;
            let lane = lanes[self.choose.index(lanes.len())];
            return self.convert(lane, element);
        };
        if self.choose.one_in(3) {
            let scalar = self.value(element)?;
            return self.b.splat(scalar, len);
        }
        let lanes: Result<Vec<_>> = (0..len).map(|_| self.value(element)).collect();
        self.b.vector(lanes?)
    }

    pub(super) fn int(&mut self) -> Result<Value> {
        self.value(TypeId::I32)
    }

    pub(super) fn floats(&mut self, len: u32) -> Result<Value> {
        let ty = if len == 1 { TypeId::FLOAT } else { self.b.vector_type(TypeId::FLOAT, len)? };
        self.value(ty)
    }

    /// An `i32` below `limit`.
    pub(super) fn index(&mut self, limit: u32) -> Result<Value> {
        let any = self.int()?;
        self.b.binary(BinOp::URem, any, limit)
    }

    fn operand(&mut self, ty: TypeId) -> Result<Operand> {
        Ok(match self.choose.one_in(3) {
            true => self.choose.pick([1, 2, 7, -1, 255, -1000]).into(),
            false => self.value(ty)?.into(),
        })
    }

    /// A numeric conversion of a scalar or of each element.
    fn convert(&mut self, value: Value, to: TypeId) -> Result<Value> {
        let module = self.b.module();
        let (source, target) =
            (module.ty(module.scalar_type(module.type_of(value))), module.ty(to));
        let signed = self.choose.one_in(2);
        let op = match (source.is_float(), target.is_float(), source.bits() < target.bits()) {
            _ if source == target => return Ok(value),
            (true, true, true) => CastOp::FpExt,
            (true, true, false) => CastOp::FpTrunc,
            (true, false, _) => {
                if signed {
                    CastOp::FpToSi
                } else {
                    CastOp::FpToUi
                }
            }
            (false, true, _) => {
                if signed {
                    CastOp::SiToFp
                } else {
                    CastOp::UiToFp
                }
            }
            (false, false, true) => {
                if signed {
                    CastOp::SExt
                } else {
                    CastOp::ZExt
                }
            }
            (false, false, false) => CastOp::Trunc,
        };
        self.b.cast(op, value, to)
    }

    pub(super) fn conversion(&mut self) -> Result<Value> {
        let (value, to) = (self.recent(), self.scalar_type());
        match (self.b.module().scalar_type(self.b.type_of(value)?), to) {
            (TypeId::I32, TypeId::FLOAT) | (TypeId::FLOAT, TypeId::I32)
                if self.choose.one_in(2) =>
            {
                self.b.cast(CastOp::BitCast, value, to)
            }
            _ => self.convert(value, to),
        }
    }

    pub(super) fn arithmetic(&mut self) -> Result<Value> {
        use BinOp::*;
        let ty = self.any_type()?;
        let op = match self.b.is_float(ty) {
            true => self.choose.pick([FAdd, FSub, FMul, FDiv]),
            false => self
                .choose
                .pick([Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr, UDiv, SDiv, URem, SRem]),
        };
        let (lhs, mut rhs) = (self.value(ty)?, self.operand(ty)?);
        if let Shl | LShr | AShr | UDiv | SDiv | URem | SRem = op {
            let small = self.b.value(ty, rhs).and_then(|rhs| self.b.binary(And, rhs, 15))?;
            rhs = self.b.binary(Or, small, 1)?.into();
        }
        self.b.set_precise(self.choose.one_in(8));
        let result = self.b.binary(op, lhs, rhs);
        self.b.set_precise(false);
        result
    }

    fn comparison(&mut self, ty: TypeId) -> Result<Value> {
        use Predicate::*;
        let predicate = match self.b.is_float(ty) {
            true => self.choose.pick([FOlt, FOge, FOeq, FUne]),
            false => self.choose.pick([Ult, Uge, Slt, Sgt, Eq, Ne]),
        };
        let (lhs, rhs) = (self.value(ty)?, self.operand(ty)?);
        self.b.compare(predicate, lhs, rhs)
    }

    pub(super) fn condition(&mut self) -> Result<Value> {
        let ty = self.any_type()?;
        let flags = self.comparison(ty)?;
        match self.b.vector_len(ty)? {
            Some(_) => {
                self.b.op(self.choose.pick([Op::VECTOR_REDUCE_OR, Op::VECTOR_REDUCE_AND]), [flags])
            }
            None => Ok(flags),
        }
    }

    pub(super) fn selection(&mut self) -> Result<Value> {
        let ty = self.any_type()?;
        let condition =
            if self.choose.one_in(3) { self.condition()? } else { self.comparison(ty)? };
        let (if_true, if_false) = (self.value(ty)?, self.operand(ty)?);
        self.b.select(condition, if_true, if_false)
    }

    pub(super) fn vector_work(&mut self) -> Result<Value> {
        let (element, len) = (self.scalar_type(), self.choose.number(2..=9));
        let ty = self.b.vector_type(element, len)?;
        let vector = self.value(ty)?;
        match self.choose.number(0..=3) {
            0 => {
                let other = self.value(ty)?;
                self.b.dot(vector, other)
            }
            1 => {
                let picks: Vec<_> = (0..self.choose.number(2..=6))
                    .map(|_| self.choose.number(0..=len - 1))
                    .collect();
                self.b.swizzle(vector, &picks)
            }
            2 => {
                let index = self.index(len)?;
                self.b.extract(vector, index)
            }
            _ => {
                let (index, scalar) = (self.index(len)?, self.value(element)?);
                self.b.insert_element(vector, index, scalar)
            }
        }
    }

    /// Any operation of the table that maps numbers to numbers here.
    pub(super) fn operation(&mut self) -> Result<Option<Value>> {
        let (scalar, stage) = (self.scalar_type(), self.b.stage);
        let is_plain = |ty: OpType| {
            matches!(ty, OpType::Overload(0) | OpType::BoolShape | OpType::IntShape)
                || ty.scalar() > Some(TypeId::VOID)
        };
        let is_usable = |info: &&OpInfo| {
            let in_quads = info.traits().contains(Traits::GRADIENT)
                || info.stage_mask() != u32::from(u16::MAX);
            info.params().first().is_some_and(|first| first.ty() == OpType::Overload(0))
                && (info.traits().contains(Traits::WAVE)
                    || info.attribute() == Some(dxil_ir::AttrKind::ReadNone))
                && is_plain(info.result())
                && info
                    .params()
                    .iter()
                    .all(|param| is_plain(param.ty()) && param.ty() != OpType::Half)
                && info.is_legal(self.b.module(), &[scalar], self.b.model())
                && (!in_quads || stage == Some(ShaderKind::PIXEL))
        };
        let Some(info) = self.choose.any(OpInfo::all().iter().filter(is_usable)) else {
            return Ok(None);
        };
        let ty = self.shaped(scalar)?;
        let mut args = Vec::<Operand>::new();
        for param in info.params() {
            args.push(match (param.ty().scalar(), param.name()) {
                (_, "sop") => 0.into(),
                (_, "op") if matches!(info.op(), Op::WAVE_PREFIX_OP | Op::WAVE_MULTI_PREFIX_OP) => {
                    0.into()
                }
                (_, "op" | "quadLane") => self.choose.number(0..=2).into(),
                (fixed, _) => self.value(fixed.unwrap_or(ty))?.into(),
            });
        }
        let result = self.b.op(info.op(), args)?;
        match info.result() {
            OpType::BoolShape => self.b.cast(CastOp::ZExt, result, TypeId::I32).map(Some),
            _ => Ok(Some(result)),
        }
    }
}
