use dxil_base::Limits;
use dxil_ir::{Constant, Metadata, Module, Type, TypeId, Value};
use dxil_test_support::fixture;
use dxil_text::{Error, Numbering, Printer, disassemble};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Prints on a stack too small for recursion.
fn print(module: &Module, printer: &mut Printer) -> (String, Result<(), Error>) {
    let mut text = Vec::new();
    let result = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(128 << 10);
        thread.spawn_scoped(scope, || printer.print(module, &mut text)).unwrap().join().unwrap()
    });
    (String::from_utf8(text).unwrap(), result)
}

/// A global whose value is structs within structs, each with `width` equal members.
fn nested(depth: usize, width: usize) -> (Module, Value) {
    let mut module = Module::new();
    let mut value = module.i32(1);
    for _ in 0..depth {
        let fields = &vec![module.type_of(value); width];
        let ty = module.add_type(Type::Struct { fields, packed: false }).unwrap();
        value = module.add_constant(ty, Constant::Aggregate(&vec![value; width])).unwrap();
    }
    let global = module.add_global("g", module.type_of(value), 0).unwrap();
    module.global_mut(global).initializer = Some(value);
    (module, value)
}

#[test]
fn deep_nesting_is_printed_in_full() {
    let (mut ty, mut value) = ("i32".to_owned(), "1".to_owned());
    for _ in 0..1000 {
        (value, ty) = (format!("{{ {ty} {value} }}"), format!("{{ {ty} }}"));
    }
    let (text, result) = print(&nested(1000, 1).0, &mut Printer::new());
    result.unwrap();
    assert!(text == format!("\n@g = global {ty} {value}\n"));
}

#[test]
fn exponential_text_is_refused_before_it_is_made() {
    let (module, value) = nested(200, 2);
    let (text, result) = print(&module, &mut Printer::new());
    assert!(matches!(result, Err(Error::TooLong(_))) && text.is_empty());
    assert_eq!(Numbering::new(&module).typed_value(value).to_string(), "...");
}

#[test]
fn the_limit_is_exact() {
    let module = nested(12, 2).0;
    let length = print(&module, &mut Printer::new()).0.len();
    for (limit, fits) in [(length, true), (length - 1, false)] {
        let mut limits = Limits::DEFAULT;
        limits.output_bytes = limit;
        let (text, result) = print(&module, &mut Printer::with_limits(limits));
        assert_eq!(result.is_ok(), fits);
        assert!(text.len() <= limit);
    }
}

#[test]
fn a_long_cycle_of_metadata_is_numbered_in_order() {
    let mut module = Module::new();
    module.add_struct("unused");
    let mut add =
        |operand| module.push_metadata(Metadata::Tuple { distinct: true, operands: &[operand] });
    let last = add(None).unwrap();
    let first = (1..50_000).fold(last, |next, _| add(Some(next)).unwrap());
    module.set_md_operand(last, 0, Some(first)).unwrap();
    module.set_named_nodes("ring", &[first]).unwrap();
    let (text, _) = print(&module, &mut Printer::new());
    assert!(text.ends_with("!49998 = distinct !{!49999}\n!49999 = distinct !{!0}\n"));
}

#[test]
fn names_are_escaped() {
    let mut module = Module::new();
    module.add_global(b"\x1b[2J\"\xff", TypeId::I8, 0).unwrap();
    let (text, _) = print(&module, &mut Printer::new());
    assert_eq!(text, "\n@\"\\1B[2J\\22\\FF\" = external global i8\n");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damage_gives_an_error_or_harmless_text(
        name in prop::sample::select(&["cs_buffers.default.dxil", "vs_minimal.default.dxil"]),
        place in any::<prop::sample::Index>(),
        bit in 0..8u8,
    ) {
        let mut file = fixture(name);
        *place.get_mut(&mut file) ^= 1 << bit;
        if let Ok(text) = disassemble(&file) {
            let is_harmless = |byte: u8| !byte.is_ascii_control() || b"\n\t\x01".contains(&byte);
            prop_assert!(text.bytes().all(is_harmless));
        }
    }
}
