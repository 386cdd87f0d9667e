//! Cycles, long chains, and shared items whose expansion is exponential.

use dxil::base::Limits;
use dxil::ir::{BinOp, Inst, Metadata, Module, OpFlags, Position, Type, TypeId};

use crate::jobs::{Job, expect};
use crate::shader::{Shader, lines, listing, parse};

/// The plain shader after a change that no listing of sane length can say.
fn changed(items: &str, change: impl FnOnce(&mut Module, Position)) -> Shader {
    let mut module = parse(&listing("", items));
    let first = module.function_insts(module.functions()[0]).next().unwrap();
    change(&mut module, Position::Before(first));
    Shader {
        listing: listing("", ""),
        ..Shader::of_bitcode(dxil::bitcode::write(&module).unwrap())
    }
}

#[test]
fn a_type_may_point_to_itself() {
    let list = "%list = type { i32, %list* }";
    let listing = listing("%l = alloca %list", list).replace("%Buffer* undef", "%list* undef");
    let refusal = (&Job::VALIDATING[..], "TYPES.NOPTRTOPTR");
    expect(&Shader::of_listing(listing), Limits::DEFAULT, &[refusal]);
}

#[test]
fn a_type_may_not_contain_itself() {
    let mut shader = Shader::new("", "");
    shader.listing = listing("%l = alloca %a", "%a = type { [2 x %b] }\n%b = type { %a }");
    expect(&shader, Limits::DEFAULT, &[(&[Job::AssembleText], "itself")]);
}

#[test]
fn cycles_through_the_shader_metadata_end() {
    for (sound, cyclic) in [
        ("!3 = !{null, !{!4}", "!3 = !{null, !{!3}"),
        ("!{i32 1, i32 4}}", "!4}"),
        ("!{i32 1, i32 1, i32 1}", "!5"),
    ] {
        let shader = Shader::of_listing(listing("", "").replace(sound, cyclic));
        let decoding = Job::except(&[Job::Disassemble, Job::Rewrite]);
        expect(&shader, Limits::DEFAULT, &[(&decoding, "dx.")]);
    }
}

#[test]
fn cycles_of_debug_scopes_and_locations_end() {
    let items = r#"!llvm.module.flags = !{!9}
        !9 = !{i32 2, !"Debug Info Version", i32 3}
        !10 = distinct !DILexicalBlock(scope: !11, line: 1)
        !11 = distinct !DILexicalBlock(scope: !10, line: 2)
        !12 = distinct !DILocation(line: 1, scope: !10, inlinedAt: !12)
        !13 = !DILocation(line: 2, scope: !11, inlinedAt: !12)"#;
    expect(&Shader::new("%a = add i32 1, 2, !dbg !13", items), Limits::DEFAULT, &[]);
}

#[test]
fn a_chain_of_a_million_nodes_needs_no_stack() {
    let mut shader = changed("", |module, _| {
        let mut last = None;
        for _ in 0..1_000_000 {
            let node = Metadata::Tuple { distinct: false, operands: &[last] };
            last = Some(module.push_metadata(node).unwrap());
        }
        module.set_named_nodes("chain", last.as_slice()).unwrap();
    });
    // Forward references are the harder way round for a parser, and far slower unoptimised.
    let chain = lines(100_000, |n, next| format!("!{} = !{{!{}}}", n + 9, next + 9));
    shader.listing = listing("", &format!("!chain = !{{!9}}\n{chain}!100009 = !{{}}"));
    expect(&shader, Limits::DEFAULT, &[(&Job::VALIDATING, "chain")]);
}

#[test]
fn metadata_that_doubles_at_each_level_is_visited_once() {
    let nodes = lines(200, |n, next| format!("!{} = !{{!{1}, !{1}}}", n + 9, next + 9));
    let items = format!("{nodes}!209 = !{{}}");
    let listing = listing("", &items).replace("i32 0, i64 16,", "i32 0, i64 16, i32 999, !9,");
    expect(&Shader::of_listing(listing), Limits::DEFAULT, &[(&Job::VALIDATING, "tag 999")]);
}

#[test]
fn long_chains_of_blocks_values_and_calls_need_no_stack() {
    let code = lines(5000, |n, next| format!("br label %b{n}\nb{n}: %v{next} = add i32 %v{n}, 1"));
    let code = format!("%v0 = add i32 1, 1\n{code}call void @f0()");
    let define = |n, body| format!("define internal void @f{n}() {{ {body} ret void }}");
    let calls = lines(5000, |n, next| define(n, format!("call void @f{next}()")));
    expect(&Shader::new(&code, &(calls + &define(5000, String::new()))), Limits::DEFAULT, &[]);
}

#[test]
fn a_type_that_doubles_at_each_level_is_never_spelled_out() {
    let shader = changed("", |module, at| {
        let mut allocated = TypeId::I32;
        for _ in 0..200 {
            let fields = &[allocated; 2];
            allocated = module.add_type(Type::Struct { fields, packed: false }).unwrap();
        }
        let (count, align) = (module.i32(1), dxil::ir::Align::NONE);
        module.insert(at, Inst::Alloca { allocated, count, align, in_alloca: false }).unwrap();
    });
    expect(&shader, Limits::DEFAULT, &[(&[Job::Disassemble], "longer than the limit")]);
}

#[test]
fn a_constant_that_doubles_at_each_level_is_never_spelled_out() {
    let shader = changed("@g = internal global i32 0", |module, at| {
        let sum = |lhs, rhs| Inst::Binary { op: BinOp::Add, flags: OpFlags::NONE, lhs, rhs };
        let (op, value) = (dxil::ir::CastOp::PtrToInt, module.globals()[0].into());
        let mut value = module.add_expression(Inst::Cast { op, value, to: TypeId::I32 }).unwrap();
        for _ in 0..200 {
            value = module.add_expression(sum(value, value)).unwrap();
        }
        module.insert(at, sum(value, value)).unwrap();
    });
    expect(&shader, Limits::DEFAULT, &[(&[Job::Disassemble], "longer than the limit")]);
}

#[test]
fn a_buffer_whose_members_double_at_each_level_is_not_listed() {
    let structs = lines(40, |n, next| format!("%s{n} = type {{ %s{next}, %s{next} }}"));
    let annotations: String = (0..40).map(|n| format!(", %s{n} undef, !10")).collect();
    let items = format!(
        r#"{structs}%s40 = type {{ i32 }}
        !dx.typeAnnotations = !{{!9}}
        !9 = !{{i32 0{annotations}, %s40 undef, !{{i32 4, !11}}}}
        !10 = !{{i32 8, !11, !11}}
        !11 = !{{i32 6, !"member", i32 3, i32 0}}"#
    );
    let shader = Shader::of_listing(listing("", &items).replace("%Buffer* undef", "%s0* undef"));
    let mut limits = Limits::DEFAULT;
    limits.output_bytes = 1 << 20;
    let refusals = [(&Job::REFLECTING[..], "too many to list"), (&[Job::Disassemble], "limit")];
    expect(&shader, limits, &refusals);
}
