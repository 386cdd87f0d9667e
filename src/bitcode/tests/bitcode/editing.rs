//! Edits of real shaders.

use dxil_bitstream::{Entry, Reader, Record};
use dxil_ir::*;

use crate::support::{analyze, bitcode_of, listing, round_trip};

#[test]
fn inserted_instructions_constants_and_metadata_read_back() -> Result<(), Error> {
    for name in [
        "vs_minimal.default",
        "ir_loops.default",
        "node_graph.default",
        "sm69_vector_memory.default",
    ] {
        let original = bitcode_of(&format!("{name}.dxil"));
        let mut module = dxil_bitcode::read(&original).unwrap();
        let function = *module.functions().iter().find(|&&id| !module.is_declaration(id)).unwrap();
        let start = Position::Start(module.entry_block(function).unwrap());
        let (lhs, rhs) = (module.f64(1234.5), module.f64(-0.375));
        let product = module
            .insert(start, Inst::Binary { op: BinOp::FMul, flags: OpFlags::FAST, lhs, rhs })?;
        module.insert(
            Position::After(product),
            Inst::Cast { op: CastOp::FpToSi, value: product.into(), to: TypeId::I16 },
        )?;
        module.set_name(product, "product")?;
        let marker = module.i32(0x4b1d_0001);
        let operands = [
            Some(module.add_metadata(Metadata::String(b"inserted"))?),
            Some(module.add_metadata(Metadata::Value(marker))?),
        ];
        let node = module.add_metadata(Metadata::Tuple { distinct: false, operands: &operands })?;
        let kind = module.add_md_kind("test.note");
        module.set_attachment(product, kind, Some(node))?;

        let bitcode = round_trip(&module);
        let text = listing(&dxil_bitcode::read(&bitcode).unwrap());
        assert!(
            text.contains("%product = fmul fast double 1.234500e+03, -3.750000e-01, !test.note !"),
            "{name}"
        );
        assert!(
            text.contains("fptosi double %product to i16")
                && text.contains("!{!\"inserted\", i32 1260191745}")
        );
        if let (Some(before), Some(after)) = (analyze(&original), analyze(&bitcode)) {
            let binary_operations = |dump: &str| dump.matches("<INST_BINOP").count();
            assert_eq!(binary_operations(&after), binary_operations(&before) + 1);
            assert!(after.contains("record string = 'inserted'"));
        }
    }
    Ok(())
}

#[test]
fn the_bitcode_does_not_depend_on_where_instructions_are_stored() -> Result<(), Error> {
    for name in ["ir_loops.default", "node_graph.default", "sm69_vector_memory.default"] {
        let original = bitcode_of(&format!("{name}.dxil"));
        for step in [1, 2, 7, 40] {
            let (source, mut module) =
                [(); 2].map(|()| dxil_bitcode::read(&original).unwrap()).into();
            let all = source.functions().iter().flat_map(|&id| source.function_insts(id));
            for (position, old) in all.step_by(step).enumerate() {
                // The first moves only the operands, and the second the instruction as well.
                let snapshot = module.clone();
                if position % 2 == 0 || !source.attachments(old).is_empty() {
                    module.set_inst(old, snapshot.inst(old))?;
                    continue;
                }
                let new = module.insert(Position::Before(old), snapshot.inst(old))?;
                if module.type_of(old) != TypeId::VOID {
                    module.replace_all_uses(&[(old.into(), new.into())])?;
                }
                module.set_name(new, source.name(old))?;
                module.remove_inst(old)?;
            }
            assert!(dxil_bitcode::write(&module).unwrap() == original, "{name}, {step}");
        }
    }
    Ok(())
}

#[test]
fn a_type_is_numbered_where_a_forward_reference_first_reaches_it() -> Result<(), Error> {
    let mut module = Module::new();
    let ty = module.function_type(TypeId::VOID, &[])?;
    let function = module.add_function("f", ty)?;
    let [first, second] = [module.append_block(function)?, module.append_block(function)?];
    let (one, two) = (module.f32(1.0), module.f64(2.0));
    // This is stored first, but stands last.
    let cast = |op, value, to| Inst::Cast { op, value, to };
    let half = module.insert(Position::End(second), cast(CastOp::FpTrunc, one, TypeId::HALF))?;
    module.insert(Position::End(second), Inst::Ret { value: None })?;
    for value in [half.into(), two] {
        module.insert(Position::End(first), cast(CastOp::FpToSi, value, TypeId::I32))?;
    }
    module.insert(Position::End(first), Inst::Br { target: second })?;

    let bitcode = round_trip(&module);
    let (mut reader, mut record) = (Reader::new(&bitcode), Record::new());
    let (mut block, mut types) = (0, Vec::new());
    while let Some(entry) = reader.read(&mut record).unwrap() {
        match entry {
            Entry::Block(id) => block = id,
            Entry::Record if dxil_bitcode::block_name(block) == Some("TYPES") => {
                types.extend(dxil_bitcode::record_name(block, record.code()));
            }
            Entry::End => block = 0,
            _ => {}
        }
    }
    assert_eq!(types[5..], ["HALF", "INTEGER", "DOUBLE", "LABEL", "FLOAT"]);
    Ok(())
}

#[test]
fn an_instruction_that_uses_itself_reads_back() -> Result<(), Error> {
    let mut module = Module::new();
    let ty = module.function_type(TypeId::VOID, &[])?;
    let function = module.add_function("f", ty)?;
    let [entry, dead] = [module.append_block(function)?, module.append_block(function)?];
    let (op, flags, one) = (BinOp::Add, OpFlags::NONE, module.i32(1));
    let sum = module.insert(Position::End(dead), Inst::Binary { op, flags, lhs: one, rhs: one })?;
    module.set_operand(sum, 0, sum.into())?;
    for block in [entry, dead] {
        module.insert(Position::End(block), Inst::Ret { value: None })?;
    }
    let again = dxil_bitcode::read(&round_trip(&module)).unwrap();
    assert!(listing(&again).contains("%2 = add i32 %2, 1"), "{}", listing(&again));
    Ok(())
}

#[test]
fn an_edit_drops_use_lists_and_first_use_order() {
    let mut edited = 0;
    for path in dxil_test_support::files(&["dxc"], ".dxil") {
        for (_, bitcode) in dxil_test_support::modules(&dxil_test_support::read(&path)) {
            let mut module = dxil_bitcode::read(bitcode).unwrap();
            if !module.hints().unwrap().use_lists.is_empty() {
                module.set_named_nodes("edited", &[]).unwrap();
                let again = dxil_bitcode::read(&round_trip(&module)).unwrap();
                assert_eq!(again.hints(), Some(&LayoutHints::default()));
                edited += 1;
            }
        }
    }
    assert!(edited > 0);
}
