use dxil_base::{ShaderKind, ShaderModel};
use dxil_ir::{AttrKind, Module, Type, TypeId};

use crate::overload::MAX_DIMENSIONS;
use crate::{Op, OpType, OverloadSet};

bitflags::bitflags! {
    /// What an operation needs of the hardware.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Traits: u8 {
        /// It talks to other lanes of the wave.
        const WAVE = 1;
        /// It needs the derivatives of a quad.
        const GRADIENT = 2;
        /// It returns a derivative.
        const DERIVATIVE = 4;
        /// It is a barrier.
        const BARRIER = 8;
        /// It writes sampler feedback.
        const FEEDBACK = 16;
    }
}

/// A parameter of an operation, other than the opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Param {
    name: &'static str,
    ty: OpType,
    constant: bool,
}

impl Param {
    pub(crate) const fn new(name: &'static str, ty: OpType, constant: bool) -> Self {
        Self { name, ty, constant }
    }

    /// Its name, as in the comments of a listing.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its type.
    pub const fn ty(&self) -> OpType {
        self.ty
    }

    /// Whether the argument must be a constant.
    pub const fn is_constant(&self) -> bool {
        self.constant
    }
}

/// What the table says about one operation.
#[derive(Debug)]
pub struct OpInfo {
    op: Op,
    name: &'static str,
    class: &'static str,
    overloads: [OverloadSet; MAX_DIMENSIONS],
    dimensions: u8,
    params: &'static [Param],
    result: OpType,
    minor: u8,
    translated: bool,
    stages: u16,
    attribute: Option<AttrKind>,
    traits: Traits,
}

impl OpInfo {
    /// Every operation, by rising opcode.
    pub fn all() -> &'static [Self] {
        crate::table::TABLE
    }

    /// Its opcode.
    #[inline]
    pub const fn op(&self) -> Op {
        self.op
    }

    /// Its name, such as `Sin`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// Its class, as spelled in the function's name: `unary` for `dx.op.unary.f32`.
    pub const fn class(&self) -> &'static str {
        self.class
    }

    /// The types allowed in each dimension of its overload. Most operations have one or none.
    #[inline]
    pub fn overloads(&self) -> &[OverloadSet] {
        &self.overloads[..self.dimensions.into()]
    }

    /// Its parameters after the opcode.
    #[inline]
    pub const fn params(&self) -> &'static [Param] {
        self.params
    }

    /// The place of a parameter in [`params`](Self::params). Its operand in a call is one later.
    #[inline]
    pub fn param_index(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    /// Its result type.
    pub const fn result(&self) -> OpType {
        self.result
    }

    /// The first shader model that has it.
    #[inline]
    pub const fn min_model(&self) -> ShaderModel {
        ShaderModel::new(6, self.minor as u32)
    }

    /// The first shader model for which a linker can turn it into older operations.
    #[inline]
    pub const fn min_translated_model(&self) -> ShaderModel {
        if self.translated { ShaderModel::new(6, 0) } else { self.min_model() }
    }

    /// The stages that may use it, a bit for each [`ShaderKind`]'s number.
    #[inline]
    pub const fn stage_mask(&self) -> u32 {
        self.stages as u32
    }

    /// Whether a stage may use it.
    #[inline]
    pub const fn allows_stage(&self, stage: ShaderKind) -> bool {
        stage.raw() < u16::BITS && self.stages >> stage.raw() & 1 != 0
    }

    /// The attribute that its function has besides `nounwind`.
    pub const fn attribute(&self) -> Option<AttrKind> {
        self.attribute
    }

    /// What it needs of the hardware.
    #[inline]
    pub const fn traits(&self) -> Traits {
        self.traits
    }

    /// Whether it has overloads for native vectors, which need shader model 6.9.
    pub fn takes_vectors(&self) -> bool {
        self.overloads().iter().any(|set| set.has_vectors())
    }

    /// Whether it has this overload in any shader model.
    pub fn has_overload(&self, module: &Module, overloads: &[TypeId]) -> bool {
        let sets = self.overloads();
        sets.len() == overloads.len()
            && sets.iter().zip(overloads).all(|(set, &ty)| set.contains(module, ty))
    }

    /// Whether a shader model has the operation with this overload.
    pub fn is_legal(&self, module: &Module, overloads: &[TypeId], model: ShaderModel) -> bool {
        self.has_overload(module, overloads) && model >= self.min_model_for(module, overloads)
    }

    /// The first shader model that has the operation with this overload: vectors, 64-bit
    /// memory operations and the classifying of a `half` came later than their operations.
    pub fn min_model_for(&self, module: &Module, overloads: &[TypeId]) -> ShaderModel {
        let minor = match (self.op, overloads) {
            _ if overloads.iter().any(|&ty| matches!(module.ty(ty), Type::Vector { .. })) => 9,
            (Op::IS_NAN | Op::IS_INF | Op::IS_FINITE | Op::IS_NORMAL, [TypeId::HALF]) => 9,
            (Op::RAW_BUFFER_LOAD | Op::RAW_BUFFER_STORE, [TypeId::I64 | TypeId::DOUBLE]) => 3,
            (Op::ATOMIC_BIN_OP | Op::ATOMIC_COMPARE_EXCHANGE, [TypeId::I64]) => 6,
            _ => 0,
        };
        self.min_model().max(ShaderModel::new(6, minor))
    }
}

/// How the table's rows are made.
impl OpInfo {
    pub(crate) const fn new(
        op: Op,
        name: &'static str,
        class: &'static str,
        overloads: &str,
        params: &'static [Param],
        result: OpType,
    ) -> Self {
        let (overloads, dimensions) = OverloadSet::parse_all(overloads);
        Self {
            op,
            name,
            class,
            overloads,
            dimensions,
            params,
            result,
            minor: 0,
            translated: false,
            stages: u16::MAX,
            attribute: None,
            traits: Traits::empty(),
        }
    }

    pub(crate) const fn since(self, minor: u8) -> Self {
        Self { minor, ..self }
    }

    pub(crate) const fn translated(self) -> Self {
        Self { translated: true, ..self }
    }

    pub(crate) const fn only(self, stages: u16) -> Self {
        Self { stages, ..self }
    }

    pub(crate) const fn with(self, attribute: AttrKind) -> Self {
        Self { attribute: Some(attribute), ..self }
    }

    pub(crate) const fn is(self, traits: u8) -> Self {
        Self { traits: Traits::from_bits_retain(traits), ..self }
    }
}

/// The short names that the table's rows use.
pub(crate) mod vocabulary {
    pub(crate) use crate::OpType::*;
    use crate::{DxStruct, OpType, Traits};

    macro_rules! short_names {
        ($ty:ty: $($name:ident = $value:expr),*) => {$(pub(crate) const $name: $ty = $value;)*};
    }
    macro_rules! stages {
        ($($name:ident),*) => { short_names!(u16: $($name = 1 << dxil_base::ShaderKind::$name.raw()),*); };
    }
    macro_rules! traits {
        ($($name:ident),*) => { short_names!(u8: $($name = Traits::$name.bits()),*); };
    }

    stages! {
        PIXEL, VERTEX, GEOMETRY, HULL, DOMAIN, COMPUTE, LIBRARY, RAY_GENERATION, INTERSECTION,
        ANY_HIT, CLOSEST_HIT, MISS, CALLABLE, MESH, AMPLIFICATION, NODE
    }
    traits! { WAVE, GRADIENT, DERIVATIVE, BARRIER, FEEDBACK }
    short_names! { u16:
        GROUPS = COMPUTE | MESH | AMPLIFICATION | NODE,
        QUADS = LIBRARY | PIXEL | GROUPS,
        TRACERS = LIBRARY | RAY_GENERATION | CLOSEST_HIT | MISS,
        HITS = LIBRARY | INTERSECTION | ANY_HIT | CLOSEST_HIT
    }
    short_names! { OpType:
        T = Overload(0), T1 = Overload(1), T2 = Overload(2), T3 = Overload(3),
        SHARED_T1 = SharedPointer(1),
        HANDLE = Struct(DxStruct::Handle),
        NODE_HANDLE = Struct(DxStruct::NodeHandle),
        NODE_RECORD_HANDLE = Struct(DxStruct::NodeRecordHandle),
        HIT_OBJECT = Struct(DxStruct::HitObject),
        RES_BIND = Struct(DxStruct::ResBind),
        RESOURCE_PROPERTIES = Struct(DxStruct::ResourceProperties),
        NODE_INFO = Struct(DxStruct::NodeInfo),
        NODE_RECORD_INFO = Struct(DxStruct::NodeRecordInfo),
        DIMENSIONS = Struct(DxStruct::Dimensions),
        SAMPLE_POS = Struct(DxStruct::SamplePos),
        I32_CARRY = Struct(DxStruct::I32Carry),
        TWO_I32 = Struct(DxStruct::TwoI32),
        SPLIT_DOUBLE = Struct(DxStruct::SplitDouble),
        FOUR_I32 = Struct(DxStruct::FourI32)
    }
}
