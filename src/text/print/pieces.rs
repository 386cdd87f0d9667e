//! The syntax of types and constants, one level at a time, so that no caller needs recursion.

use dxil_ir::{BinOp, BlockId, ConstId, Constant, Inst, Module, OpFlags, Type, TypeId, Value};

/// A part of the text of a type or constant.
#[derive(Clone, Copy, Debug)]
pub(super) enum Piece {
    Word(&'static str),
    Number(u64),
    Type(TypeId),
    /// A value without its type.
    Value(Value),
    Block(BlockId),
    StructName(TypeId),
    /// A constant that holds only numbers.
    Numbers(ConstId),
}

use Piece::{Number, Word};

/// Appends the pieces of a type, as it is referred to.
pub(super) fn of_type(module: &Module, id: TypeId, out: &mut Vec<Piece>) {
    if module.struct_name(id).is_some() {
        out.push(Piece::StructName(id));
    } else {
        of_definition(module.ty(id), out);
    }
}

/// Appends the pieces of a type, with the body in place of a struct's name.
pub(super) fn of_definition(ty: Type<'_>, out: &mut Vec<Piece>) {
    let list = |types: &[TypeId], out: &mut Vec<Piece>| {
        separated(types, out, |&ty, out| out.push(Piece::Type(ty)));
    };
    match ty {
        Type::Int(bits) => out.extend([Word("i"), Number(bits.into())]),
        Type::Pointer { pointee, address_space: 0 } => {
            out.extend([Piece::Type(pointee), Word("*")]);
        }
        Type::Pointer { pointee, address_space } => {
            let space = Number(address_space.into());
            out.extend([Piece::Type(pointee), Word(" addrspace("), space, Word(")*")]);
        }
        Type::Array { element, len } => {
            out.extend([Word("["), Number(len), Word(" x "), Piece::Type(element), Word("]")]);
        }
        Type::Vector { element, len } => {
            let len = Number(len.into());
            out.extend([Word("<"), len, Word(" x "), Piece::Type(element), Word(">")]);
        }
        Type::Struct { fields, .. } => {
            let (open, close) = brackets(ty);
            out.push(Word(open));
            list(fields, out);
            out.push(Word(close));
        }
        Type::Function { result, params, variadic } => {
            out.extend([Piece::Type(result), Word(" (")]);
            list(params, out);
            out.push(Word(end_of_parameters(params, variadic)));
        }
        Type::Void => out.push(Word("void")),
        Type::Label => out.push(Word("label")),
        Type::Metadata => out.push(Word("metadata")),
        Type::Half => out.push(Word("half")),
        Type::Float => out.push(Word("float")),
        Type::Double => out.push(Word("double")),
        Type::X86Fp80 => out.push(Word("x86_fp80")),
        Type::Fp128 => out.push(Word("fp128")),
        Type::PpcFp128 => out.push(Word("ppc_fp128")),
        Type::X86Mmx => out.push(Word("x86_mmx")),
        _ => out.push(Word("opaque")),
    }
}

pub(super) fn end_of_parameters(params: &[TypeId], variadic: bool) -> &'static str {
    match (variadic, params) {
        (false, _) => ")",
        (true, []) => "...)",
        (true, _) => ", ...)",
    }
}

/// What surrounds the members of an aggregate.
pub(super) fn brackets(ty: Type<'_>) -> (&'static str, &'static str) {
    match ty {
        Type::Struct { fields: [], packed: false } => ("{", "}"),
        Type::Struct { fields: [], packed: true } => ("<{", "}>"),
        Type::Struct { packed: false, .. } => ("{ ", " }"),
        Type::Struct { packed: true, .. } => ("<{ ", " }>"),
        Type::Vector { .. } => ("<", ">"),
        _ => ("[", "]"),
    }
}

/// Appends the pieces of a constant, without its type.
pub(super) fn of_constant(module: &Module, id: ConstId, out: &mut Vec<Piece>) {
    let ty = module.ty(module.type_of(id));
    match module.constant(id) {
        Constant::Undef => out.push(Word("undef")),
        Constant::Null if matches!(ty, Type::Pointer { .. }) => out.push(Word("null")),
        Constant::Null => out.push(Word("zeroinitializer")),
        Constant::Aggregate(members) => {
            let (open, close) = brackets(ty);
            out.push(Word(open));
            typed_values(module, members, out);
            out.push(Word(close));
        }
        Constant::Expr(expr) => of_expression(module, id, expr, out),
        Constant::BlockAddress(function, block) => {
            let (function, block) = (Piece::Value(function.into()), Piece::Block(block));
            out.extend([Word("blockaddress("), function, Word(", "), block, Word(")")]);
        }
        _ => out.push(Piece::Numbers(id)),
    }
}

fn of_expression(module: &Module, id: ConstId, expr: Inst<'_>, out: &mut Vec<Piece>) {
    out.push(Word(expr.name()));
    match expr {
        Inst::Binary { op, flags, .. } => out.extend(flag_words(op, flags).map(Word)),
        Inst::Compare { predicate, .. } => out.extend([Word(" "), Word(predicate.name())]),
        Inst::GetElementPtr { in_bounds: true, .. } => out.push(Word(" inbounds")),
        _ => {}
    }
    out.push(Word(" ("));
    if let Inst::GetElementPtr { pointer, .. } = expr {
        out.extend([Piece::Type(pointee(module, pointer)), Word(", ")]);
    }
    typed_values(module, module.constant_operands(id), out);
    match expr {
        Inst::Cast { to, .. } => out.extend([Word(" to "), Piece::Type(to)]),
        Inst::ExtractValue { indices, .. } | Inst::InsertValue { indices, .. } => {
            out.extend(indices.iter().flat_map(|&index| [Word(", "), Number(index.into())]));
        }
        _ => {}
    }
    out.push(Word(")"));
}

/// What a pointer, or a vector of them, points to.
pub(super) fn pointee(module: &Module, pointer: Value) -> TypeId {
    module.pointee(module.scalar_type(module.type_of(pointer))).unwrap_or(TypeId::VOID)
}

/// The words for the flags of an operation, each with a space before it.
pub(super) fn flag_words(op: BinOp, flags: OpFlags) -> impl Iterator<Item = &'static str> {
    use BinOp::*;
    let words: &[(OpFlags, &str)] = match op {
        Add | Sub | Mul | Shl => &[(OpFlags::NUW, " nuw"), (OpFlags::NSW, " nsw")],
        UDiv | SDiv | LShr | AShr => &[(OpFlags::EXACT, " exact")],
        _ if !op.is_float() => &[],
        _ if flags.contains(OpFlags::UNSAFE_ALGEBRA) => &[(OpFlags::UNSAFE_ALGEBRA, " fast")],
        _ => &[
            (OpFlags::NO_NANS, " nnan"),
            (OpFlags::NO_INFS, " ninf"),
            (OpFlags::NO_SIGNED_ZEROS, " nsz"),
            (OpFlags::ALLOW_RECIPROCAL, " arcp"),
        ],
    };
    words.iter().filter(move |word| flags.contains(word.0)).map(|word| word.1)
}

fn typed_values(module: &Module, values: &[Value], out: &mut Vec<Piece>) {
    separated(values, out, |&value, out| {
        out.extend([Piece::Type(module.type_of(value)), Word(" "), Piece::Value(value)]);
    });
}

fn separated<T>(items: &[T], out: &mut Vec<Piece>, each: impl Fn(&T, &mut Vec<Piece>)) {
    for (position, item) in items.iter().enumerate() {
        if position > 0 {
            out.push(Word(", "));
        }
        each(item, out);
    }
}
