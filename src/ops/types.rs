//! The types in the signatures of operations, and the `dx.types.*` structs.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use dxil_ir::{Module, Type, TypeId};

use crate::Error;
use crate::name::push_suffix;

const GROUP_SHARED: u32 = 3;

macro_rules! structs {
    ($($variant:ident $name:literal [$($field:ident),*],)*) => {
        /// A `dx.types.*` struct that does not depend on an overload.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DxStruct {
            $(#[doc = concat!("`%dx.types.", $name, "`.")] $variant,)*
        }

        impl DxStruct {
            /// Its full name, such as `dx.types.Handle`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => concat!("dx.types.", $name),)* }
            }

            /// The struct with this full name.
            pub fn from_name(name: &[u8]) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|item| item.name().as_bytes() == name)
            }

            /// Its fields. The handles list none: they hold one `i8*`.
            const fn fields(self) -> &'static [TypeId] {
                match self { $(Self::$variant => &[$(TypeId::$field),*],)* }
            }
        }
    };
}

structs! {
    Handle "Handle" [],
    NodeHandle "NodeHandle" [],
    NodeRecordHandle "NodeRecordHandle" [],
    HitObject "HitObject" [],
    ResBind "ResBind" [I32, I32, I32, I8],
    ResourceProperties "ResourceProperties" [I32, I32],
    NodeInfo "NodeInfo" [I32, I32],
    NodeRecordInfo "NodeRecordInfo" [I32, I32],
    Dimensions "Dimensions" [I32, I32, I32, I32],
    SamplePos "SamplePos" [FLOAT, FLOAT],
    I32Carry "i32c" [I32, I1],
    TwoI32 "twoi32" [I32, I32],
    SplitDouble "splitdouble" [I32, I32],
    FourI32 "fouri32" [I32, I32, I32, I32],
    FourI16 "fouri16" [I16, I16, I16, I16],
}

impl DxStruct {
    /// Whether `ty` is this struct, by name and fields.
    #[inline]
    pub fn matches(self, module: &Module, ty: TypeId) -> bool {
        module.struct_name(ty) == Some(self.name().as_bytes())
            && match (fields(module, ty), self.fields()) {
                ([pointer], []) => is_pointer(module, *pointer, TypeId::I8, 0),
                (_, []) => false,
                (found, wanted) => found == wanted,
            }
    }

    /// The struct in `module`, which gets it if it has none.
    pub fn declare(self, module: &mut Module) -> Result<TypeId, Error> {
        let handle = [module.pointer_type(TypeId::I8, 0)?];
        let fields = if self.fields().is_empty() { &handle } else { self.fields() };
        named_struct(module, self.name().as_bytes(), fields)
    }
}

/// The type of an operation's parameter or result, which may depend on the overload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OpType {
    /// No result.
    Void,
    /// `i1`.
    I1,
    /// `i8`.
    I8,
    /// `i16`.
    I16,
    /// `i32`.
    I32,
    /// `i64`.
    I64,
    /// `half`.
    Half,
    /// `float`.
    Float,
    /// `double`.
    Double,
    /// `float*`.
    FloatPointer,
    /// `<2 x i32>`.
    IntPair,
    /// One of the fixed structs.
    Struct(DxStruct),
    /// The overload's type in this dimension.
    Overload(u8),
    /// A groupshared pointer to the overload's type in this dimension.
    SharedPointer(u8),
    /// The element of the overload's vector.
    Element,
    /// `i1`, or a vector of it as long as the overload.
    BoolShape,
    /// `i32`, or a vector of it as long as the overload.
    IntShape,
    /// `%dx.types.ResRet.*`: four scalars or one vector, then a status.
    ResourceResult,
    /// `%dx.types.CBufRet.*`: sixteen bytes of a constant buffer.
    CbufferRow,
    /// `%dx.types.fouri32` or `%dx.types.fouri16`.
    FourOf,
    /// A vector of nine.
    NineOf,
}

impl OpType {
    /// The type, if it is a scalar or `void` whatever the overload.
    pub const fn scalar(self) -> Option<TypeId> {
        Some(match self {
            Self::Void => TypeId::VOID,
            Self::I1 => TypeId::I1,
            Self::I8 => TypeId::I8,
            Self::I16 => TypeId::I16,
            Self::I32 => TypeId::I32,
            Self::I64 => TypeId::I64,
            Self::Half => TypeId::HALF,
            Self::Float => TypeId::FLOAT,
            Self::Double => TypeId::DOUBLE,
            _ => return None,
        })
    }

    /// The type for an overload, made in `module` if need be. A row of 16-bit constants has eight
    /// members under the native 16-bit data layout, and four otherwise.
    pub fn declare(self, module: &mut Module, overloads: &[TypeId]) -> Result<TypeId, Error> {
        let own = self.own_type(overloads);
        let vector =
            |module: &mut Module, element, len| module.add_type(Type::Vector { element, len });
        Ok(match self {
            Self::Struct(item) => item.declare(module)?,
            Self::FourOf => four_of(own).declare(module)?,
            Self::FloatPointer => module.pointer_type(TypeId::FLOAT, 0)?,
            Self::SharedPointer(_) => module.pointer_type(own, GROUP_SHARED)?,
            Self::IntPair => vector(module, TypeId::I32, 2)?,
            Self::NineOf => vector(module, own, 9)?,
            Self::Element => module.scalar_type(own),
            Self::BoolShape | Self::IntShape => match module.ty(own) {
                Type::Vector { len, .. } => vector(module, self.shaped_element(), len)?,
                _ => self.shaped_element(),
            },
            Self::ResourceResult | Self::CbufferRow => {
                let mut layout = module.target().data_layout.split(|&byte| byte == b'-');
                let native = layout.any(|item| item == b"i16:16");
                let (name, fields) = self.result_struct(module, own, native);
                named_struct(module, &name, &fields)?
            }
            _ => self.scalar().unwrap_or(own),
        })
    }

    /// Whether `ty` is this type for an overload.
    pub fn matches(self, module: &Module, overloads: &[TypeId], ty: TypeId) -> bool {
        let own = self.own_type(overloads);
        let is_vector = |element, len| module.ty(ty) == Type::Vector { element, len };
        match self {
            Self::Struct(item) => item.matches(module, ty),
            Self::FourOf => four_of(own).matches(module, ty),
            Self::FloatPointer => is_pointer(module, ty, TypeId::FLOAT, 0),
            Self::SharedPointer(_) => is_pointer(module, ty, own, GROUP_SHARED),
            Self::IntPair => is_vector(TypeId::I32, 2),
            Self::NineOf => is_vector(own, 9),
            Self::Element => ty == module.scalar_type(own),
            Self::BoolShape | Self::IntShape => match module.ty(own) {
                Type::Vector { len, .. } => is_vector(self.shaped_element(), len),
                _ => ty == self.shaped_element(),
            },
            Self::ResourceResult | Self::CbufferRow => {
                let found = fields(module, ty);
                let (name, wanted) = self.result_struct(module, own, found.len() == 8);
                found == wanted && module.struct_name(ty) == Some(&name)
            }
            _ => ty == self.scalar().unwrap_or(own),
        }
    }

    /// The dimension of the overload that a value of type `ty` in this place gives away, and its type.
    pub(crate) fn reveal(self, module: &Module, ty: TypeId) -> Option<(usize, TypeId)> {
        Some(match self {
            Self::Overload(dimension) => (dimension.into(), ty),
            Self::SharedPointer(dimension) => (dimension.into(), module.pointee(ty)?),
            Self::ResourceResult | Self::CbufferRow | Self::FourOf | Self::NineOf => {
                (0, module.ty(ty).member(0)?)
            }
            _ => return None,
        })
    }

    fn own_type(self, overloads: &[TypeId]) -> TypeId {
        let dimension = match self {
            Self::Overload(dimension) | Self::SharedPointer(dimension) => dimension,
            _ => 0,
        };
        overloads.get(usize::from(dimension)).copied().unwrap_or(TypeId::VOID)
    }

    fn shaped_element(self) -> TypeId {
        if self == Self::BoolShape { TypeId::I1 } else { TypeId::I32 }
    }

    fn result_struct(self, module: &Module, own: TypeId, native: bool) -> (Vec<u8>, Vec<TypeId>) {
        let is_row = self == Self::CbufferRow;
        let mut name = Vec::from(if is_row { "dx.types.CBufRet." } else { "dx.types.ResRet." });
        push_suffix(&mut name, module, own);
        let count = match (module.ty(own), is_row) {
            (Type::Vector { .. }, _) => 1,
            (Type::Double | Type::Int(64), true) => 2,
            (Type::Half | Type::Int(16), true) if native => {
                name.extend_from_slice(b".8");
                8
            }
            _ => 4,
        };
        let status = (!is_row).then_some(TypeId::I32);
        (name, core::iter::repeat_n(own, count).chain(status).collect())
    }
}

/// Prints as in a listing, with `T` for the overload.
impl fmt::Display for OpType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Struct(item) => return write!(f, "%{}", item.name()),
            Self::Overload(dimension @ 1..) => return write!(f, "T{dimension}"),
            Self::SharedPointer(dimension) => {
                return write!(f, "{} addrspace(3)*", Self::Overload(dimension));
            }
            Self::Overload(_) => "T",
            Self::Void => "void",
            Self::I1 => "i1",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::Half => "half",
            Self::Float => "float",
            Self::Double => "double",
            Self::FloatPointer => "float*",
            Self::IntPair => "<2 x i32>",
            Self::Element => "element of T",
            Self::BoolShape => "i1 shaped like T",
            Self::IntShape => "i32 shaped like T",
            Self::ResourceResult => "%dx.types.ResRet.T",
            Self::CbufferRow => "%dx.types.CBufRet.T",
            Self::FourOf => "%dx.types.fourT",
            Self::NineOf => "<9 x T>",
        })
    }
}

fn four_of(element: TypeId) -> DxStruct {
    if element == TypeId::I16 { DxStruct::FourI16 } else { DxStruct::FourI32 }
}

fn fields(module: &Module, ty: TypeId) -> &[TypeId] {
    match module.ty(ty) {
        Type::Struct { fields, packed: false } => fields,
        _ => &[],
    }
}

fn is_pointer(module: &Module, ty: TypeId, pointee: TypeId, address_space: u32) -> bool {
    module.ty(ty) == Type::Pointer { pointee, address_space }
}

fn named_struct(module: &mut Module, name: &[u8], wanted: &[TypeId]) -> Result<TypeId, Error> {
    match module.struct_by_name(name) {
        Some(ty) if fields(module, ty) == wanted => Ok(ty),
        Some(_) => Err(Error::NameTaken(String::from_utf8_lossy(name).into())),
        None => {
            let ty = module.add_struct(name);
            module.set_struct_body(ty, wanted, false)?;
            Ok(ty)
        }
    }
}
