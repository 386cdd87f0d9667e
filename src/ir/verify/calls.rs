//! Calls, and LLVM's own intrinsics.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::Pass;
use crate::*;

/// An intrinsic whose calls have rules of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Intrinsic {
    /// `llvm.dbg.declare` or `llvm.dbg.value`.
    DebugVariable,
    /// `llvm.memcpy`, `llvm.memmove` or `llvm.memset`.
    Memory,
    /// The argument at this position must be an integer constant.
    Immediate(usize),
}

/// Signatures, result first: `v`oid, `m`etadata, `p` for `i8*`, and `1`, `8`, `i`, `l` for
/// integers. `F`, `I` and `P` are any float, integer or pointer and add to the name; `=` repeats
/// the first of those.
const SIGNATURES: &[(&str, &str, Option<Intrinsic>)] = &[
    ("dbg.declare", "vmmm", Some(Intrinsic::DebugVariable)),
    ("dbg.value", "vmlmm", Some(Intrinsic::DebugVariable)),
    ("lifetime.start lifetime.end", "vlp", Some(Intrinsic::Immediate(0))),
    ("memcpy memmove", "vPPIi1", Some(Intrinsic::Memory)),
    ("memset", "vP8Ii1", Some(Intrinsic::Memory)),
    ("ctlz cttz", "I=1", Some(Intrinsic::Immediate(1))),
    ("bswap ctpop", "I=", None),
    ("expect", "I==", None),
    ("assume", "v1", None),
    ("trap debugtrap donothing", "v", None),
    ("stacksave", "p", None),
    ("stackrestore", "vp", None),
    ("sqrt sin cos log log2 log10 exp exp2 fabs floor ceil trunc rint nearbyint round", "F=", None),
    ("pow minnum maxnum copysign", "F==", None),
    ("powi", "F=i", None),
    ("fma fmuladd", "F===", None),
];

impl Pass<'_> {
    #[inline]
    pub(super) fn call(
        &mut self,
        id: InstId,
        callee: Value,
        args: &[Value],
        attrs: Option<AttrsId>,
    ) {
        let module = self.module;
        let ty = module.value_type(callee);
        let Type::Function { params, .. } = module.ty(ty) else { return };
        let mut takes_metadata = false;
        for (position, (&arg, &expected)) in args.iter().zip(params).enumerate() {
            if !module.contains(arg) {
                return;
            }
            let found = module.type_of(arg);
            takes_metadata |= expected == TypeId::METADATA;
            if found != expected {
                let (found, expected) = (module.describe(found), module.describe(expected));
                return self.report(format_args!(
                    "argument {} is {found}, but the parameter is {expected}",
                    position + 1
                ));
            }
        }
        if let Some(attrs) = attrs {
            self.attribute_list(attrs, ty, &args[params.len()..]);
        }
        let function = callee.as_function();
        check!(self, function.is_none_or(|id| !module.is_removed(id)), "the callee was removed");
        match function.filter(|&id| self.is_intrinsic(id)) {
            Some(function) => self.intrinsic_call(id, function, args),
            None => check!(self, !takes_metadata, "only an intrinsic can take metadata"),
        }
        if let Some(&unwind) = module.block_operands(id).last() {
            // Skipping the phis for every invoke would take quadratic time.
            let first = self.state.cfg.predecessors(unwind).first().copied() == self.place.block;
            let mut insts = module.insts(unwind).map(|id| module.inst(id));
            let lands = !first
                || matches!(
                    insts.find(|inst| !matches!(inst, Inst::Phi { .. })),
                    Some(Inst::LandingPad { .. })
                );
            check!(self, lands, "an invoke must unwind to a landingpad");
        }
    }

    pub(super) fn must_tail_call(
        &mut self,
        caller: FunctionId,
        id: InstId,
        callee: Value,
        convention: u16,
    ) {
        let module = self.module;
        let (own, other) =
            (module.ty(module.value_type(caller)), module.ty(module.value_type(callee)));
        let shape = |ty| match module.ty(ty) {
            Type::Pointer { address_space, .. } => Err(address_space),
            _ => Ok(ty),
        };
        let is_variadic = |ty| matches!(ty, Type::Function { variadic: true, .. });
        let alike = own.parts().map(shape).eq(other.parts().map(shape))
            && is_variadic(own) == is_variadic(other);
        check!(
            self,
            alike && convention == module.function(caller).convention,
            "a musttail call needs the signature and convention of its caller"
        );
        if alike {
            self.same_passing(
                module.function(caller).attrs,
                module.call_attrs(id),
                own.parts().count() - 1,
            );
        }

        let mut result = id;
        if let Some(next) = module.next_inst(id)
            && matches!(module.inst(next), Inst::Cast { op: CastOp::BitCast, value, .. } if value == id.into())
        {
            result = next;
        }
        let next = module.next_inst(result).map(|next| module.inst(next));
        let returns = matches!(next, Some(Inst::Ret { value }) if value.is_none_or(|value| value == result.into()));
        check!(self, returns, "a musttail call must be followed by the return of its result");
    }

    fn intrinsic_call(&mut self, id: InstId, function: FunctionId, args: &[Value]) {
        let module = self.module;
        let may_unwind = matches!(module.inst(id), Inst::Invoke { .. });
        check!(
            self,
            !may_unwind || module.name(function) == b"llvm.donothing",
            "an intrinsic cannot be invoked"
        );
        let intrinsic = self.state.intrinsics.get(&function).copied().unwrap_or_else(|| {
            let intrinsic = self.identify(function);
            self.state.intrinsics.insert(function, intrinsic);
            intrinsic
        });
        match intrinsic {
            Some(Intrinsic::DebugVariable) => self.debug_variable(id, args),
            Some(Intrinsic::Memory) => {
                let aligned = module.as_int(args[3]).is_some_and(|align| align.count_ones() <= 1);
                check!(self, aligned, "the alignment must be a constant power of two");
                check!(
                    self,
                    module.as_int(args[4]).is_some(),
                    "the volatile flag must be a constant"
                );
            }
            Some(Intrinsic::Immediate(position)) => {
                check!(
                    self,
                    module.as_int(args[position]).is_some(),
                    "argument {} must be a constant",
                    position + 1
                );
            }
            None => {}
        }
    }

    /// Checks the name and type of a known intrinsic. It has rules only if they are right.
    fn identify(&mut self, function: FunctionId) -> Option<Intrinsic> {
        let module = self.module;
        let name = &module.name(function)[b"llvm.".len()..];
        let (suffix, letters, intrinsic) =
            SIGNATURES.iter().find_map(|&(names, letters, intrinsic)| {
                let overloaded = letters.contains(['F', 'I', 'P']);
                let mut suffixes =
                    names.split(' ').filter_map(|base| name.strip_prefix(base.as_bytes()));
                let suffix = suffixes.find(|rest| {
                    if overloaded { rest.starts_with(b".") } else { rest.is_empty() }
                })?;
                Some((suffix, letters, intrinsic))
            })?;
        let ty = module.ty(module.value_type(function));
        let mut overloads = Vec::new();
        let mut fits = |(letter, part): (u8, TypeId)| {
            let scalar = module.ty(module.scalar_type(part));
            overloads.extend(letter.is_ascii_uppercase().then_some(part));
            match letter {
                b'v' => part == TypeId::VOID,
                b'm' => part == TypeId::METADATA,
                b'1' => part == TypeId::I1,
                b'8' => part == TypeId::I8,
                b'i' => part == TypeId::I32,
                b'l' => part == TypeId::I64,
                b'p' => module.ty(part) == Type::Pointer { pointee: TypeId::I8, address_space: 0 },
                b'F' => scalar.is_float(),
                b'I' => matches!(scalar, Type::Int(_)),
                b'P' => module.pointee(part).is_some(),
                _ => overloads.first() == Some(&part),
            }
        };
        let valid = matches!(ty, Type::Function { variadic: false, params, .. } if params.len() + 1 == letters.len())
            && letters.bytes().zip(ty.parts()).all(&mut fits);
        check!(self, valid, "the intrinsic is declared with the wrong type");
        let expected: Option<String> = overloads.iter().map(|&ty| self.mangle(ty)).collect();
        if let Some(expected) = expected.filter(|_| valid) {
            check!(
                self,
                suffix == expected.as_bytes(),
                "the intrinsic's name must end in {expected}"
            );
        }
        intrinsic.filter(|_| valid)
    }

    /// The suffix for a number, or a vector of or pointer to numbers.
    fn mangle(&self, ty: TypeId) -> Option<String> {
        let (prefix, scalar) = match self.module.ty(ty) {
            Type::Pointer { pointee, address_space } => (format!("p{address_space}"), pointee),
            Type::Vector { element, len } => (format!("v{len}"), element),
            _ => (String::new(), ty),
        };
        let scalar = self.module.ty(scalar);
        Some(format!(".{prefix}{}{}", if scalar.is_float() { 'f' } else { 'i' }, scalar.bits()?))
    }
}
