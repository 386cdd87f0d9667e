//! Edits of real shaders.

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
