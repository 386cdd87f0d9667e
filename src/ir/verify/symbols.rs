//! Linkage and the other properties of globals, functions and aliases.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::{Pass, Shared};
use crate::Linkage::*;
use crate::*;

impl Pass<'_> {
    pub(super) fn globals_and_aliases(&mut self) {
        let module = self.module;
        for &id in module.globals() {
            self.place.symbol = Some(id.into());
            self.global(id);
        }
        let mut on_path = HashSet::new();
        for &id in module.aliases() {
            self.place.symbol = Some(id.into());
            let Alias { symbol, target } = module.alias(id);
            let valid = matches!(
                symbol.linkage,
                External | Internal | Private | Weak | WeakOdr | LinkOnce | LinkOnceOdr
            );
            check!(self, valid, "an alias cannot be {}", symbol.linkage.name());
            let names_symbol =
                matches!(module.as_constant(*target), None | Some(Constant::Expr(_)));
            check!(self, names_symbol, "an alias must stand for a symbol or an expression");
            self.constant(*target);
            self.aliasees(*target, &mut on_path);
        }
    }

    fn global(&mut self, id: GlobalId) {
        let module = self.module;
        let Global { symbol, constant, initializer, .. } = module.global(id);
        self.symbol(id.into(), symbol, initializer.is_none());
        initializer.iter().for_each(|&value| self.constant(value));
        if symbol.linkage == Common {
            let valid = initializer.is_none_or(|value| module.is_zero(value))
                && !constant
                && symbol.comdat.is_none();
            check!(self, valid, "a common global must be zero, not constant and in no comdat");
        }
        let element = match module.ty(module.value_type(id)) {
            Type::Array { element, .. } => Some(module.ty(element)),
            _ => None,
        };
        check!(
            self,
            symbol.linkage != Appending || element.is_some(),
            "only an array can be appending"
        );

        let valid = match module.name(id) {
            b"llvm.global_ctors" | b"llvm.global_dtors" => {
                element.is_none_or(|ty| self.is_constructor_entry(ty))
            }
            b"llvm.used" | b"llvm.compiler.used" => element.is_none_or(|ty| {
                matches!(ty, Type::Pointer { .. })
                    && initializer.is_none_or(|list| self.lists_symbols(list))
            }),
            _ => return,
        };
        check!(self, valid, "this special global has the wrong type or contents");
        check!(
            self,
            initializer.is_none() || symbol.linkage == Appending,
            "this special global must be appending"
        );
    }

    fn is_constructor_entry(&self, ty: Type<'_>) -> bool {
        let module = self.module;
        let Type::Struct { fields: &[TypeId::I32, function, ref data @ ..], .. } = ty else {
            return false;
        };
        let procedure = Type::Function { result: TypeId::VOID, params: &[], variadic: false };
        module.pointee(function).map(|ty| module.ty(ty)) == Some(procedure)
            && data.len() < 2
            && data.iter().all(|&ty| module.pointee(ty) == Some(TypeId::I8))
    }

    fn lists_symbols(&self, list: Value) -> bool {
        let module = self.module;
        let Some(Constant::Aggregate(members)) = module.as_constant(list) else { return false };
        members.iter().all(|&(mut member)| {
            while let Some(Constant::Expr(
                Inst::Cast { value, .. } | Inst::GetElementPtr { pointer: value, .. },
            )) = module.as_constant(member)
            {
                member = value;
            }
            !module.name(member).is_empty()
        })
    }

    /// Follows an alias to the symbols that it ends in.
    fn aliasees(&mut self, target: Value, on_path: &mut HashSet<Value>) {
        let module = self.module;
        let mut pending = Vec::from([(target, false)]);
        while let Some((value, leaving)) = pending.pop() {
            if leaving {
                on_path.remove(&value);
                continue;
            }
            check!(self, !on_path.contains(&value), "aliases form a cycle");
            if !self.state.done.insert(Shared::Aliasee(value)) {
                continue;
            }
            on_path.insert(value);
            pending.push((value, true));
            match value.kind() {
                ValueKind::Alias(id) => {
                    let Alias { symbol, target } = module.alias(id);
                    check!(
                        self,
                        !matches!(symbol.linkage, Weak | LinkOnce),
                        "an alias cannot stand for a weak alias"
                    );
                    pending.push((*target, false));
                }
                ValueKind::Const(id) => {
                    pending.extend(module.constant_operands(id).iter().map(|&part| (part, false)))
                }
                ValueKind::Global(id) => check!(
                    self,
                    module.global(id).initializer.is_some(),
                    "an alias cannot stand for a declaration"
                ),
                ValueKind::Function(id) => check!(
                    self,
                    !module.is_declaration(id),
                    "an alias cannot stand for a declaration"
                ),
                _ => {}
            }
        }
    }

    fn symbol(&mut self, value: Value, symbol: &Symbol, declared: bool) {
        let linkage = symbol.linkage;
        check!(
            self,
            !declared || matches!(linkage, External | ExternWeak),
            "a declaration cannot be {}",
            linkage.name()
        );
        let defined_elsewhere = linkage == AvailableExternally;
        if let Some(comdat) = symbol.comdat {
            check!(self, !declared && !defined_elsewhere, "a declaration cannot be in a comdat");
            let names_comdat = self.module.comdat(comdat).name == self.module.name(value);
            check!(
                self,
                !names_comdat || linkage != Private,
                "the symbol that names a comdat cannot be private"
            );
        }
        if symbol.dll_storage == DllStorage::Import {
            check!(
                self,
                declared && linkage == External || defined_elsewhere,
                "only an external declaration can be dllimport"
            );
        }
    }

    pub(super) fn function(&mut self, id: FunctionId) {
        let module = self.module;
        let (function, declared, ty) =
            (module.function(id), module.is_declaration(id), module.value_type(id));
        let Type::Function { result, params, variadic } = module.ty(ty) else { return };
        let Function { symbol, attrs, .. } = function;
        self.symbol(id.into(), symbol, declared);
        check!(
            self,
            !matches!(symbol.linkage, Common | Appending),
            "a function cannot be {}",
            symbol.linkage.name()
        );
        // fastcc, coldcc, the two PTX conventions and intel_ocl_bicc.
        check!(
            self,
            !variadic || !matches!(function.convention, 8 | 9 | 71 | 72 | 77),
            "this calling convention cannot be variadic"
        );
        if self.is_intrinsic(id) {
            check!(self, declared, "a function whose name starts with llvm. cannot have a body");
        } else if self.is_due(params.len(), Shared::Params(ty)) {
            check!(
                self,
                !params.contains(&TypeId::METADATA),
                "only an intrinsic can take metadata"
            );
        }
        if let Some(list) = *attrs {
            self.attribute_list(list, ty, &[]);
            let by_pointer = (0..2)
                .any(|position| self.has_attr(*attrs, AttrSlot::Param(position), AttrKind::SRet));
            check!(
                self,
                !by_pointer || result == TypeId::VOID,
                "a function with an sret parameter must return void"
            );
            check!(
                self,
                !self.has_attr(*attrs, AttrSlot::Function, AttrKind::Builtin),
                "builtin can only be on a call"
            );
            check!(
                self,
                symbol.unnamed_addr
                    || !self.has_attr(*attrs, AttrSlot::Function, AttrKind::JumpTable),
                "jumptable needs unnamed_addr"
            );
        }
        for value in
            [function.prefix, function.prologue, function.personality].into_iter().flatten()
        {
            self.constant(value);
        }
        check!(
            self,
            !declared || function.attachments.is_empty() && function.personality.is_none(),
            "a declaration cannot have metadata or a personality"
        );
        self.function_attachments(&function.attachments);
    }
}
