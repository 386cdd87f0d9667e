//! Which attributes may stand where, and together.

use super::{Pass, Shared};
use crate::AttrKind::*;
use crate::{AttrGroupId, AttrKind, AttrSlot, Attribute, AttrsId, Type, TypeId, Value};

const fn mask(mut kinds: &[AttrKind]) -> u64 {
    let mut bits = 0;
    while let [kind, rest @ ..] = kinds {
        (bits, kinds) = (bits | 1 << *kind as u8, rest);
    }
    bits
}

const MEMORY: u64 = mask(&[ReadNone, ReadOnly]);
const INTEGER_ONLY: u64 = mask(&[SignExt, ZeroExt]);
const POINTER_ONLY: u64 = MEMORY
    | mask(&[
        ByVal,
        Nest,
        NoAlias,
        NoCapture,
        NonNull,
        Dereferenceable,
        DereferenceableOrNull,
        SRet,
        InAlloca,
    ]);
const ON_PARAMETERS: u64 = INTEGER_ONLY | POINTER_ONLY | mask(&[Align, InReg, Returned]);
const ON_RESULTS: u64 =
    ON_PARAMETERS & !MEMORY & !mask(&[ByVal, Nest, SRet, NoCapture, Returned, InAlloca]);
const ON_FUNCTIONS: u64 = !ON_PARAMETERS | MEMORY;

/// Sets of which at most one may be present.
const EXCLUSIVE: [u64; 9] = [
    mask(&[ByVal, InAlloca, Nest, SRet]),
    mask(&[ByVal, InAlloca, Nest, InReg]),
    mask(&[InAlloca, ReadOnly]),
    mask(&[SRet, Returned]),
    INTEGER_ONLY,
    MEMORY,
    mask(&[NoInline, AlwaysInline]),
    mask(&[OptNone, OptSize]),
    mask(&[OptNone, MinSize]),
];

fn names(bits: u64) -> impl Iterator<Item = &'static str> {
    AttrKind::ALL.iter().filter(move |&&kind| bits & mask(&[kind]) != 0).map(|kind| kind.name())
}

impl Pass<'_> {
    /// Checks the attributes of a function or call of type `ty`, with these variadic arguments.
    pub(super) fn attribute_list(&mut self, list: AttrsId, ty: TypeId, extra: &[Value]) {
        let module = self.module;
        let Type::Function { result, params, .. } = module.ty(ty) else { return };
        let groups = module.attr_groups(list);
        if extra.is_empty() && !self.is_due(groups.len(), Shared::Attrs(list, ty)) {
            return;
        }
        let mut earlier = 0;
        for &group in groups {
            let kinds = self.kinds(group);
            match module.attr_group_slot(group) {
                AttrSlot::Function => {
                    self.allow(kinds, ON_FUNCTIONS, "a function");
                    check!(
                        self,
                        kinds & mask(&[OptNone, NoInline]) != mask(&[OptNone]),
                        "optnone needs noinline"
                    );
                }
                AttrSlot::Result => {
                    self.allow(kinds, ON_RESULTS, "a result");
                    self.fit_type(kinds, result);
                }
                AttrSlot::Param(position) => {
                    let position = position as usize;
                    let variadic =
                        || extra.get(position - params.len()).filter(|&&arg| module.contains(arg));
                    let Some(ty) = params
                        .get(position)
                        .copied()
                        .or_else(|| Some(module.type_of(*variadic()?)))
                    else {
                        return self.report(format_args!(
                            "there are attributes for a parameter that does not exist"
                        ));
                    };
                    self.allow(kinds, ON_PARAMETERS, "a parameter");
                    self.fit_type(kinds, ty);
                    self.allow(
                        kinds & earlier,
                        !mask(&[Nest, Returned, SRet]),
                        "more than one parameter",
                    );
                    earlier |= kinds;
                    let has = |kind| kinds & mask(&[kind]) != 0;
                    check!(
                        self,
                        !has(SRet) || position < params.len().min(2),
                        "sret must be on the first or second parameter"
                    );
                    check!(
                        self,
                        !has(InAlloca) || position + 1 == params.len() + extra.len(),
                        "inalloca must be on the last parameter"
                    );
                    check!(
                        self,
                        !has(Returned) || self.is_lossless(ty, result),
                        "a returned parameter needs the result's type"
                    );
                }
            }
            for set in EXCLUSIVE.iter().map(|set| set & kinds).filter(|set| set.count_ones() > 1) {
                let mut pair = names(set);
                let (first, second) = (pair.next().unwrap_or(""), pair.next().unwrap_or(""));
                self.report(format_args!("{first} and {second} exclude each other"));
            }
        }
    }

    pub(super) fn has_attr(
        &mut self,
        list: Option<AttrsId>,
        slot: AttrSlot,
        kind: AttrKind,
    ) -> bool {
        self.slot_kinds(list, slot) & mask(&[kind]) != 0
    }

    /// Checks that a `musttail` call passes its arguments as the caller got its own.
    pub(super) fn same_passing(
        &mut self,
        caller: Option<AttrsId>,
        call: Option<AttrsId>,
        params: usize,
    ) {
        let alike = (0..params as u32).map(AttrSlot::Param).all(|slot| {
            let differences = self.slot_kinds(caller, slot) ^ self.slot_kinds(call, slot);
            differences & mask(&[SRet, ByVal, InAlloca, InReg, Returned, Align]) == 0
        });
        check!(self, alike, "a musttail call must pass its arguments as its caller gets them");
    }

    fn slot_kinds(&mut self, list: Option<AttrsId>, slot: AttrSlot) -> u64 {
        let module = self.module;
        let groups = list.map_or(&[][..], |list| module.attr_groups(list));
        let found = groups.binary_search_by_key(&slot, |&group| module.attr_group_slot(group));
        found.map_or(0, |index| self.kinds(groups[index]))
    }

    fn kinds(&mut self, group: AttrGroupId) -> u64 {
        let known = &mut self.state.attr_masks;
        known.resize(known.len().max(group.index() + 1), None);
        *known[group.index()].get_or_insert_with(|| {
            self.module.attr_group(group).fold(0, |bits, item| match item {
                Attribute::Flag(kind) | Attribute::Valued(kind, _) => bits | mask(&[kind]),
                Attribute::String(..) => bits,
            })
        })
    }

    #[inline]
    fn allow(&mut self, kinds: u64, allowed: u64, place: &str) {
        if kinds & !allowed != 0 {
            names(kinds & !allowed)
                .for_each(|name| self.report(format_args!("{name} cannot be on {place}")));
        }
    }

    fn fit_type(&mut self, kinds: u64, ty: TypeId) {
        match self.module.ty(ty) {
            Type::Int(_) => self.allow(kinds, !POINTER_ONLY, "an integer"),
            Type::Pointer { pointee, .. } => {
                self.allow(kinds, !INTEGER_ONLY, "a pointer");
                if !self.is_sized(pointee) {
                    self.allow(
                        kinds,
                        !mask(&[ByVal, InAlloca]),
                        "a pointer to a type without a size",
                    );
                }
            }
            _ => self.allow(kinds, !(INTEGER_ONLY | POINTER_ONLY), "a value of this type"),
        }
    }

    fn is_lossless(&self, from: TypeId, to: TypeId) -> bool {
        let bits = |element, len| {
            self.module.ty(element).bits().map(|bits| u64::from(bits) * u64::from(len))
        };
        match (self.module.ty(from), self.module.ty(to)) {
            (Type::Pointer { address_space: a, .. }, Type::Pointer { address_space: b, .. }) => {
                a == b
            }
            (Type::Vector { element: a, len: m }, Type::Vector { element: b, len: n }) => {
                bits(a, m) == bits(b, n)
            }
            _ => from == to,
        }
    }
}
