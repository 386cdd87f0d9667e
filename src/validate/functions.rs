//! The rules for what functions declare: their kind, parameters and attributes.

use std::cell::LazyCell;

use dxil_base::ShaderKind;
use dxil_ir::{AttrSlot, Attribute, FunctionId, Inst, TypeId};

use crate::code::{CodeFacts, FunctionKind};
use crate::context::{Context, describe_stage};
use crate::findings::{Count, Name, fail};
use crate::types::{find_object_holders, is_struct, without_arrays};

pub(crate) fn check(cx: &Context<'_>, code: &CodeFacts) {
    let module = cx.module;
    let holds_object = LazyCell::new(|| find_object_holders(module));
    let in_constant =
        |id| module.constant_operands(id).iter().any(|part| part.as_function().is_some());
    let may_be_operands = code.takes_function_address
        || module.globals().iter().any(|&global| {
            module.global(global).initializer.is_some_and(|value| value.as_function().is_some())
        })
        || module.constants().any(in_constant);

    for &function in module.functions() {
        let kind = FunctionKind::of(module, function);
        if kind == FunctionKind::Defined {
            check_parameters(cx, function);
        } else {
            check_declaration(cx, function, kind, code.called[function.index()], may_be_operands);
            if kind == FunctionKind::Operation || module.name(function).starts_with(b"llvm.") {
                continue;
            }
        }
        let (result, params) = module.signature(function);
        let is_object =
            |&&ty: &&TypeId| module.ty(ty).parts().next().is_some() || is_struct(module, ty);
        if let Some(&ty) =
            params.iter().chain([&result]).filter(is_object).find(|ty| holds_object[ty.index()])
        {
            fail!(
                cx,
                function,
                DeclResourceInFnSig,
                "it takes or returns {}, which is or holds a resource or another object",
                module.describe(ty)
            );
        }
        if !cx.is_library {
            check_attributes(cx, function);
        }
        for &(kind, _) in &module.function(function).attachments {
            fail!(
                cx,
                function,
                MetaUsed,
                "a function cannot have metadata, but this has !{}",
                Name(module.md_kind_name(kind))
            );
        }
    }
}

fn check_declaration(
    cx: &Context<'_>,
    function: FunctionId,
    kind: FunctionKind,
    is_called: bool,
    may_be_operand: bool,
) {
    if kind == FunctionKind::Lifetime && cx.metadata.version.at_least(1, 6) {
        return;
    }
    if kind != FunctionKind::Operation && !cx.is_library {
        return fail!(
            cx,
            function,
            DeclDxilFnExtern,
            "{} has no body and is not a DXIL operation",
            cx.name(function)
        );
    }
    if is_called && !may_be_operand {
        return;
    }
    let uses = cx.uses().of(function);
    if uses.is_empty() {
        fail!(
            cx,
            function,
            DeclUsedExternalFunction,
            "{} is declared but never used",
            cx.name(function)
        );
    }
    let is_call = |inst| matches!(cx.module.inst(inst), Inst::Call { .. });
    if !uses.iter().all(|found| found.user.as_inst().is_some_and(is_call)) {
        fail!(
            cx,
            function,
            DeclFnIsCalled,
            "the address of {} is taken, but it can only be called",
            cx.name(function)
        );
    }
}

fn check_parameters(cx: &Context<'_>, function: FunctionId) {
    let module = cx.module;
    let (result, params) = module.signature(function);
    let pointee = |ty| module.pointee(ty).unwrap_or(ty);
    let stage = cx.entry_of(function).map(|entry| entry.kind);
    let is_shader = stage.is_some() || cx.is_patch_constant_shader(function);
    if is_shader && result != TypeId::VOID {
        fail!(
            cx,
            function,
            DeclShaderReturnVoid,
            "a shader returns nothing, but this returns {}",
            module.describe(result)
        );
    }

    let expected: &[&str] = match stage {
        Some(ShaderKind::ANY_HIT | ShaderKind::CLOSEST_HIT) => &["payload", "attributes"],
        Some(ShaderKind::MISS) => &["payload"],
        Some(ShaderKind::CALLABLE) => &["parameter"],
        _ => &[],
    };
    let Some(stage) = stage.filter(|_| !expected.is_empty()) else {
        if is_shader && !params.is_empty() {
            fail!(
                cx,
                function,
                FlowFunctionCall,
                "this kind of shader has no parameters, but this has {}",
                params.len()
            );
        }
        let is_aggregate = |&ty: &TypeId| is_struct(module, without_arrays(module, pointee(ty)));
        if let Some(position) = params.iter().position(is_aggregate).filter(|_| !cx.is_library) {
            fail!(
                cx,
                function,
                DeclFnFlattenParam,
                "parameter {position} is {}, but outside a library structs must be taken apart",
                module.describe(params[position])
            );
        }
        return;
    };

    if params.len() > expected.len() {
        fail!(
            cx,
            function,
            DeclExtraArgs,
            "{} has {}, but this has {}",
            describe_stage(stage),
            Count(expected.len(), "parameter"),
            params.len()
        );
    }
    for (position, &role) in expected.iter().enumerate() {
        match params.get(position) {
            None => fail!(
                cx,
                function,
                DeclShaderMissingArg,
                "{} takes its {role} as parameter {position}, which is missing",
                describe_stage(stage)
            ),
            Some(&ty) if is_struct(module, pointee(ty)) => {}
            Some(&ty) if stage == ShaderKind::CALLABLE => {
                fail!(
                    cx,
                    function,
                    DeclParamStruct,
                    "the parameter is {}, not a struct",
                    module.describe(ty)
                );
            }
            Some(&ty) if position == 0 => fail!(
                cx,
                function,
                DeclPayloadStruct,
                "the payload is {}, not a struct",
                module.describe(ty)
            ),
            Some(&ty) => fail!(
                cx,
                function,
                DeclAttrStruct,
                "the attributes are {}, not a struct",
                module.describe(ty)
            ),
        }
    }
}

fn check_attributes(cx: &Context<'_>, function: FunctionId) {
    for attribute in cx.module.attrs(cx.module.function(function).attrs, AttrSlot::Function) {
        match attribute {
            Attribute::String(b"fp32-denorm-mode", b"any" | b"preserve" | b"ftz")
            | Attribute::String(b"waveops-include-helper-lanes", _) => {}
            Attribute::String(key, value) => {
                fail!(
                    cx,
                    function,
                    DeclFnAttribute,
                    "the attribute \"{}\"=\"{}\" is not one of DXIL's",
                    Name(key),
                    Name(value)
                );
            }
            _ => {}
        }
    }
}
