//! Modules that were edited into a bad state. The verifier reports them, the writer refuses them or
//! keeps the fault, and the printer shows them.

use dxil::bitcode;
use dxil::ir::{FunctionId, Inst, InstId, Metadata, Module, Position, TypeId, Value};
use dxil::shader::Packager;
use dxil::text::Printer;

use crate::shader::{listing, parse};

const CODE: &str = "%a = load i32, i32* @g
    %b = call i32 @helper(i32 %a)
    br label %next
    next:
    %c = phi i32 [ %b, %0 ]";
const ITEMS: &str = "@g = internal global i32 0
    define internal i32 @helper(i32 %x) {
      %y = add i32 %x, 1
      ret i32 %y
    }";

fn sound() -> Module {
    parse(&listing(CODE, ITEMS))
}

/// A module with more of everything, so that its last handles are out of the sound one's range.
fn larger() -> Module {
    let more = crate::shader::lines(200, |n, _| {
        format!(
            "@g{n} = global i32 {n}\ndeclare void @f{n}() \"a{n}\"\n!n{n} = !{{!{0}}}\n!{0} = !{{i32 {n}}}",
            n + 9
        )
    });
    parse(&listing(CODE, &format!("{ITEMS}\n{more}")))
}

fn function(module: &Module, name: &str) -> FunctionId {
    *module.functions().iter().find(|&&id| module.name(id) == name.as_bytes()).unwrap()
}

fn inst(module: &Module, name: &str) -> InstId {
    let mut insts = module.functions().iter().flat_map(|&id| module.function_insts(id));
    insts.find(|&id| module.name(id) == name.as_bytes()).unwrap()
}

fn print(module: &Module) -> Result<String, dxil::text::Error> {
    let mut text = Vec::new();
    Printer::new().print(module, &mut text).map(|()| String::from_utf8(text).unwrap())
}

fn is_sound(listing: &str) -> bool {
    dxil::text::parse_module(listing).is_ok_and(|module| module.verify().is_ok())
}

#[track_caller]
fn assert_fault_is_never_lost(damage: impl FnOnce(&mut Module)) {
    let mut module = sound();
    damage(&mut module);
    assert!(module.verify().is_err(), "the verifier passes it");
    match bitcode::write(&module) {
        Ok(bytes) => assert!(bitcode::read(&bytes).unwrap().verify().is_err(), "writing hides it"),
        Err(_) => assert!(Packager::new().package(&module).is_err(), "it is packaged"),
    }
    assert!(!print(&module).is_ok_and(|listing| is_sound(&listing)), "printing hides it");
}

macro_rules! faults {
    ($($name:ident: |$module:ident| $damage:expr;)*) => {$(
        #[test]
        fn $name() {
            assert_fault_is_never_lost(|$module| $damage);
        }
    )*};
}

#[test]
fn the_undamaged_module_is_sound() {
    let module = bitcode::read(&bitcode::write(&sound()).unwrap()).unwrap();
    assert!(is_sound(&print(&module).unwrap()));
}

faults! {
    a_removed_instruction_in_use: |m| m.remove_inst(inst(m, "a")).unwrap();
    a_removed_function_in_use: |m| {
        let others = m.functions().iter().filter(|&&id| id != function(m, "helper"));
        m.set_functions(others.copied().collect()).unwrap()
    };
    a_removed_global_in_use: |m| m.set_globals(Vec::new()).unwrap();
    a_removed_block_in_use: |m| m.remove_block(m.blocks(function(m, "main")).last().unwrap()).unwrap();
    a_block_that_was_never_placed: |m| {
        let (block, branch) = (m.create_block(), m.function_insts(function(m, "main")).nth(3));
        m.set_block_operand(branch.unwrap(), 0, block).unwrap()
    };
    a_value_of_another_function: |m| m.set_operand(inst(m, "y"), 0, inst(m, "a").into()).unwrap();
    an_argument_of_another_function: |m| {
        let argument = m.argument(function(m, "helper"), 0).unwrap();
        m.set_operand(inst(m, "c"), 0, argument).unwrap()
    };
    a_use_before_its_definition: |m| m.move_inst(inst(m, "b"), Position::Before(inst(m, "a"))).unwrap();
    a_value_that_uses_itself: |m| m.set_operand(inst(m, "y"), 0, inst(m, "y").into()).unwrap();
    a_block_without_a_terminator: |m| {
        m.remove_inst(m.function_insts(function(m, "helper")).last().unwrap()).unwrap()
    };
    an_initializer_of_another_type: |m| {
        let value = m.undef(TypeId::FLOAT).unwrap();
        m.global_mut(m.globals()[0]).initializer = Some(value)
    };
    an_initializer_that_is_no_constant: |m| {
        let value = Value::from(inst(m, "a"));
        m.global_mut(m.globals()[0]).initializer = Some(value)
    };
    a_foreign_initializer: |m| {
        m.global_mut(m.globals()[0]).initializer = Some(larger().i32(123_456))
    };
    foreign_attributes: |m| {
        let other = larger();
        m.function_mut(function(m, "main")).attrs = other.function(function(&other, "f199")).attrs
    };
    a_foreign_attachment: |m| {
        let attachment = (m.add_md_kind("note"), larger().named_nodes("n199").unwrap()[0]);
        m.function_mut(function(m, "main")).attachments.push(attachment)
    };
}

/// As in LLVM, a listing has no way to show these two when the block has no name.
#[test]
fn an_empty_block_and_one_of_another_function_are_reported_and_not_written() {
    let [mut empty, mut strayed] = [sound(), sound()];
    empty.append_block(function(&empty, "main")).unwrap();
    let block = strayed.blocks(function(&strayed, "helper")).next().unwrap();
    strayed.set_block_operand(inst(&strayed, "c"), 0, block).unwrap();
    for module in [empty, strayed] {
        assert!(module.verify().is_err() && bitcode::write(&module).is_err());
        print(&module).unwrap();
    }
}

#[test]
fn a_name_given_twice_is_neither_written_nor_parsed_back() {
    let [mut global, mut local] = [sound(), sound()];
    global.set_name(function(&global, "helper"), "main").unwrap();
    local.set_name(inst(&local, "b"), "a").unwrap();
    for module in [global, local] {
        assert!(bitcode::write(&module).unwrap_err().to_string().contains("given twice"));
        assert!(!is_sound(&print(&module).unwrap()));
    }
}

#[test]
fn a_terminator_in_the_middle_of_a_block_is_not_written() {
    let mut module = sound();
    module.insert(Position::Before(inst(&module, "b")), Inst::Unreachable).unwrap();
    let mut bytes = b"kept".to_vec();
    assert!(module.verify().is_err());
    assert!(bitcode::Writer::new().write_into(&module, &mut bytes).is_err());
    assert_eq!(bytes, b"kept");
}

/// As in LLVM, metadata does not keep a symbol alive.
#[test]
fn metadata_never_names_another_symbol_in_place_of_a_removed_one() {
    let mut module = sound();
    let global = module.add_global("gone", TypeId::I32, 0).unwrap();
    let operands = &[Some(module.add_metadata(Metadata::Value(global.into())).unwrap())];
    let node = module.add_metadata(Metadata::Tuple { distinct: false, operands }).unwrap();
    module.set_named_nodes("note", &[node]).unwrap();
    module.set_globals(vec![module.globals()[0]]).unwrap();
    let again = bitcode::read(&bitcode::write(&module).unwrap()).unwrap();
    assert_eq!(again.md_operands(again.named_nodes("note").unwrap()[0]), [None]);
}
