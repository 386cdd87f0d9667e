//! Modules: as bitcode, as typed metadata and as text.

use dxil_ir::Module;
use dxil_metadata::DxilMetadata;
use dxil_reference::{Item, fast};
use dxil_text::{Printer, SourceMap};

use crate::{LIMITS, accepted, assert_same_bytes};

pub(crate) fn read(bitcode: &[u8]) -> Result<Module, dxil_bitcode::Error> {
    let mut module = Module::new();
    dxil_bitcode::Reader::with_limits(LIMITS).read_into(bitcode, &mut module).map(|()| module)
}

/// The listing, unless it is too long.
pub(crate) fn print(module: &Module) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    accepted(Printer::with_limits(LIMITS).print(module, &mut text)).map(|()| text)
}

/// The fast decoder agrees with the plain one, and the fast encoder with the plain one.
pub(crate) fn bitstream(input: &[u8]) -> Option<()> {
    dxil_reference::assert_agreement(input);
    accepted(dxil_reference::fast::decode(input)).map(drop)
}

/// What decodes must encode, and then decode to the same module, by either route.
pub(crate) fn module(input: &[u8]) -> Option<()> {
    let module = accepted(read(input))?;
    assert_survives_bitcode(&module);
    assert_general_route_agrees(input, &module);
    Some(())
}

/// Wider abbreviation ids keep the reader off its fast routes.
fn assert_general_route_agrees(bitcode: &[u8], module: &Module) {
    let Ok(mut items) = fast::decode(bitcode) else { return };
    for item in &mut items {
        if let Item::Block { width: width @ ..32, .. } = item {
            *width += 1;
        }
    }
    let widened = fast::encode(&items).expect("what was decoded encodes");
    match read(&widened) {
        Ok(general) => {
            let [fast, general] =
                [module, &general].map(|module| dxil_bitcode::write(module).unwrap());
            assert_same_bytes(&fast, &general, "the reader's routes differ");
        }
        // Some caps follow the size, and encoding drops the padding of numbers.
        Err(error) => {
            assert!(widened.len() < bitcode.len(), "only the general route fails: {error}")
        }
    }
}

pub(crate) fn assert_survives_bitcode(module: &Module) {
    let bitcode = dxil_bitcode::write(module).expect("the module encodes");
    let again = read(&bitcode).expect("what was encoded decodes");
    assert_eq!(again.verify().is_ok(), module.verify().is_ok(), "the verdict changed");
    if let Some((first, second)) = print(module).zip(print(&again)) {
        assert_same_bytes(&first, &second, "the listing changed through bitcode");
    }
    let rewritten = dxil_bitcode::write(&again).expect("the module encodes again");
    assert_same_bytes(&bitcode, &rewritten, "the second encoding differs");
}

/// Typed metadata that was encoded decodes to the same values, and encodes to the same nodes.
pub(crate) fn metadata(input: &[u8]) -> Option<()> {
    let mut module = accepted(read(input))?;
    let first = accepted(DxilMetadata::decode(&module))?;
    first.encode(&mut module).expect("decoded metadata encodes");
    let once = dxil_bitcode::write(&module).expect("the module encodes");

    let second = DxilMetadata::decode(&module).expect("encoded metadata decodes");
    if first.irregularities().is_empty() {
        // As text, because a tessellation factor may be a NaN.
        let [first, second] = [&first, &second].map(|metadata| format!("{metadata:?}"));
        assert_same_bytes(first.as_bytes(), second.as_bytes(), "the typed metadata changed");
    }
    second.encode(&mut module).expect("the metadata encodes again");
    assert_same_bytes(&once, &dxil_bitcode::write(&module).unwrap(), "the nodes changed");
    Some(())
}

/// A listing that parses to a well-formed module survives printing and bitcode.
pub(crate) fn listing(input: &[u8]) -> Option<()> {
    let (module, _) = accepted(SourceMap::parse(input, LIMITS))?;
    module.verify().ok()?;
    assert_survives_text(&module);
    assert_survives_bitcode(&module);
    Some(())
}

pub(crate) fn assert_survives_text(module: &Module) {
    let Some(text) = print(module) else { return };
    let (again, _) = SourceMap::parse(&text, LIMITS).unwrap_or_else(|error| {
        panic!("the printed listing does not parse: {error}");
    });
    assert_same_bytes(&text, &print(&again).unwrap(), "the listing changed through parsing");
}
