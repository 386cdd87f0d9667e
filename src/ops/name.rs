//! The names of `dx.op` functions, both ways.

use alloc::format;
use alloc::vec::Vec;

use dxil_ir::{FunctionId, Module, Type, TypeId};

use crate::OpInfo;
use crate::overload::SCALARS;

const PREFIX: &[u8] = b"dx.op.";

/// Whether a function's name starts with `dx.op.`.
#[inline]
pub fn is_op_function(module: &Module, function: FunctionId) -> bool {
    module.name(function).starts_with(PREFIX)
}

/// The two halves of `dx.op.<class>.<overload>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionName<'a> {
    class: &'a [u8],
    overload: &'a [u8],
}

impl<'a> FunctionName<'a> {
    /// Splits a name that starts with `dx.op.`.
    pub fn parse(name: &'a [u8]) -> Option<Self> {
        let mut halves = name.strip_prefix(PREFIX)?.splitn(2, |&byte| byte == b'.');
        Some(Self { class: halves.next()?, overload: halves.next().unwrap_or_default() })
    }

    /// The class, such as `unary`.
    pub fn class(&self) -> &'a [u8] {
        self.class
    }

    /// What follows the class, such as `v4f32`; empty without an overload.
    pub fn overload(&self) -> &'a [u8] {
        self.overload
    }

    /// The operations of that class.
    pub fn ops(&self) -> impl Iterator<Item = &'static OpInfo> + Clone + use<'a> {
        let class = self.class;
        OpInfo::all().iter().filter(move |info| info.class().as_bytes() == class)
    }
}

impl OpInfo {
    /// The name of its function for an overload, such as `dx.op.unary.v4f32`.
    pub fn function_name(&self, module: &Module, overloads: &[TypeId]) -> Vec<u8> {
        let mut name = Vec::with_capacity(64);
        name.extend_from_slice(PREFIX);
        name.extend_from_slice(self.class().as_bytes());
        for &ty in overloads {
            name.push(b'.');
            push_suffix(&mut name, module, ty);
        }
        name
    }
}

/// Appends a type as the names of functions and result structs spell it.
pub(crate) fn push_suffix(out: &mut Vec<u8>, module: &Module, ty: TypeId) {
    let mut ty = module.pointee(ty).unwrap_or(ty);
    if let Type::Vector { element, len } = module.ty(ty) {
        out.extend_from_slice(format!("v{len}").as_bytes());
        ty = element;
    }
    match (SCALARS.iter().find(|scalar| scalar.0 == ty), module.struct_name(ty)) {
        (Some(scalar), _) => out.extend_from_slice(scalar.2.as_bytes()),
        (_, Some(name)) => match name.strip_prefix(b"dx.types.LinAlgMatrix") {
            Some(shape) => out.extend(b"m".iter().chain(shape)),
            None => out.extend_from_slice(name),
        },
        _ => match module.ty(ty) {
            Type::Int(bits) => out.extend_from_slice(format!("i{bits}").as_bytes()),
            Type::Struct { .. } => {}
            Type::Array { .. } => out.extend_from_slice(b"array"),
            Type::Void => out.extend_from_slice(b"void"),
            _ => out.extend_from_slice(b"other"),
        },
    }
}
