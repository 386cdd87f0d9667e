use dxil_container::{Container, FourCc};
use dxil_edit::Assembler;
use dxil_ir::{ConstantOrder, Inst, Module, OpFlags};
use dxil_shader::{Shader, has_debug_info};
use dxil_test_support as support;

use crate::listing;

/// Runs `check` on each shader that has a listing, with an assembler that validates if DXC does.
fn sweep(check: impl Fn(&[u8], &str, Assembler<'_>) -> Result<bool, String>) {
    let (mut checked, mut failures) = (0, Vec::new());
    for row in support::table("dxc", "expected.tsv").iter().filter(|row| row[2] != "-") {
        let original = support::read(support::folder("dxc").join(&row[0]));
        match check(&original, &listing(&original), Assembler::new().validate(row[1] == "accept")) {
            Ok(counts) => checked += usize::from(counts),
            Err(why) => failures.push(format!("{}: {why}", row[0])),
        }
    }
    println!("{checked} shaders");
    assert!(
        checked > 0 && failures.is_empty(),
        "{} failed:\n{}",
        failures.len(),
        failures.join("\n")
    );
}

fn run(assembler: Assembler<'_>, text: &str) -> Result<Vec<u8>, String> {
    assembler.assemble(text).map(|shader| shader.bytes).map_err(|error| error.to_string())
}

fn same_parts(original: &[u8], result: &[u8]) -> Result<bool, String> {
    let [old, new] = [original, result].map(|bytes| Container::parse(bytes).unwrap());
    let differs =
        old.parts().find(|part| new.part(part.code()).map(|new| new.data()) != Some(part.data()));
    match differs {
        Some(part) => Err(format!("{} differs", part.code())),
        // The result is signed, whatever the original was.
        None if original[20..] == result[20..] && original[4..20] == [0; 16]
            || original == result =>
        {
            Ok(true)
        }
        None => Err("the containers differ".into()),
    }
}

#[test]
fn a_listing_and_its_base_give_the_original() {
    sweep(|original, text, assembler| same_parts(original, &run(assembler.base(original), text)?));
}

/// Whether a module has fast-math bits or orders that its listing cannot show.
fn exceeds_text(module: &Module) -> bool {
    let partly_fast =
        |flags: OpFlags| flags.contains(OpFlags::UNSAFE_ALGEBRA) && flags != OpFlags::FAST;
    let mut insts = module.functions().iter().flat_map(|&id| module.function_insts(id));
    module.hints().is_some_and(|hints| {
        hints.constant_order != ConstantOrder::Sorted || !hints.use_lists.is_empty()
    }) || insts.any(|id| match module.inst(id) {
        Inst::Binary { op, flags, .. } => op.is_float() && partly_fast(flags),
        Inst::Compare { flags, .. } => partly_fast(flags),
        _ => false,
    })
}

/// Here the original's module is out of reach, so every byte comes from the text.
#[test]
fn an_edit_that_is_undone_gives_the_original() {
    sweep(|original, text, assembler| {
        let shader = Shader::open(original).unwrap();
        let hashes_source =
            shader.container().unwrap().hash().unwrap().is_some_and(|hash| hash.includes_source());
        if text.contains("!llvm.dbg.cu") || hashes_source || exceeds_text(shader.module()) {
            return Ok(false);
        }
        let edited = run(
            Assembler::new().validate(false).base(original),
            &format!("{text}\n!edited = !{{}}"),
        )?;
        assert!(edited[20..] != original[20..]);
        let result = run(assembler.validate(false).base(&edited), text)?;
        // DXC writes STAT for the newest validator, with fields that such a module does not have.
        let metadata = shader.metadata();
        let is_lesser =
            !metadata.struct_annotations.is_empty() || !metadata.validator_version.at_least(1, 1);
        match Container::parse(original).unwrap().part(FourCc::STAT).filter(|_| is_lesser) {
            Some(part) => {
                let mut builder = Container::parse(&result).unwrap().to_builder();
                builder.set(FourCc::STAT, part.data());
                same_parts(original, &builder.to_bytes().unwrap())
            }
            None => same_parts(original, &result),
        }
    });
}

#[test]
fn debug_info_moves_to_its_own_part_and_lists_as_before() {
    sweep(|_, text, assembler| {
        if !text.contains("!llvm.dbg.cu") {
            return Ok(false);
        }
        let result = run(assembler, text)?;
        assert!(!has_debug_info(Shader::open(&result).unwrap().module()));
        assert!(Container::parse(&result).unwrap().part(FourCc::ILDB).is_some());
        let lines = |text: &str| -> Vec<String> {
            // Without a base there are no subobjects either.
            let (header, code) = text.split_at(text.find("target datalayout").unwrap());
            let header = header.split(";\n; Subobjects:").next().unwrap();
            let kept = |line: &&str| {
                !line.starts_with("; shader hash") && !line.starts_with("; shader debug name")
            };
            header.lines().filter(kept).chain(code.lines()).map(String::from).collect()
        };
        let (before, after) = (lines(text), lines(&listing(&result)));
        let difference = before.iter().zip(&after).find(|(a, b)| a != b);
        if before == after { Ok(true) } else { Err(format!("{difference:?}")) }
    });
}
