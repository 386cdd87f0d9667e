use dxil_ir::Module;
use dxil_metadata::*;
use dxil_test_support::{files, modules, read};

/// Visits every module of a set: the DXIL, STAT and ILDB parts.
fn each_module(set: &str, mut check: impl FnMut(&[u8], Module) -> Result<(), String>) -> usize {
    let (mut count, mut faults) = (0, Vec::new());
    for path in files(&[set], ".dxil") {
        let bytes = read(&path);
        for (part, bitcode) in modules(&bytes) {
            count += 1;
            if let Err(fault) = check(bitcode, dxil_bitcode::read(bitcode).unwrap()) {
                faults.push(format!("{}, {part}: {fault}", path.display()));
            }
        }
    }
    assert!(faults.is_empty(), "{} of {count}:\n{}", faults.len(), faults.join("\n"));
    println!("{count} modules in {set}");
    count
}

fn ensure(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

fn decode(module: &Module) -> Result<DxilMetadata, String> {
    let metadata = DxilMetadata::decode(module).map_err(|error| error.to_string())?;
    metadata.irregularities().first().map(Error::to_string).map_or(Ok(metadata), Err)
}

fn encode(metadata: &DxilMetadata, module: &mut Module, discard: impl Fn(&mut Module)) -> Vec<u8> {
    let hints = module.hints().cloned().unwrap_or_default();
    discard(module);
    metadata.encode(module).unwrap();
    module.set_hints(hints);
    dxil_bitcode::write(module).unwrap()
}

/// Empties every `dx.*` node and leaves only its name, which marks its place.
fn blank(module: &mut Module) {
    let names: Vec<_> = module.named_metadata().map(|(name, _)| name.to_vec()).collect();
    for name in names.iter().filter(|name| name.starts_with(b"dx.")) {
        module.set_named_nodes(name, &[]).unwrap();
    }
}

/// Removes every `dx.*` node. Only two keep their names: `dx.targetTypes`, whose place varies, and
/// a `dx.subobjects` that was empty.
fn discard(module: &mut Module) {
    let keep_subobjects = module.named_nodes("dx.subobjects").is_some_and(<[_]>::is_empty);
    blank(module);
    module.retain_named_metadata(|name| match name {
        b"dx.targetTypes" => true,
        b"dx.subobjects" => keep_subobjects,
        _ => !name.starts_with(b"dx."),
    });
}

#[test]
fn the_values_alone_give_the_same_bitcode() {
    let count = each_module("dxc", |bitcode, mut module| {
        let metadata = decode(&module)?;
        ensure(encode(&metadata, &mut module, discard) == bitcode, "the bitcode differs")?;
        check_view_id_state(&metadata)
    });
    assert!(count > 0);
}

#[test]
fn other_compilers_metadata_survives() {
    each_module("wild", |_, mut module| {
        let bitcode = dxil_bitcode::write(&module).unwrap();
        let metadata = decode(&module)?;
        ensure(encode(&metadata, &mut module, |_| {}) == bitcode, "an idle encoding changed it")?;
        // Mesa stores some numbers in other widths, so only the values must come back.
        encode(&metadata, &mut module, blank);
        ensure(decode(&module)? == metadata, "the values differ")?;
        check_view_id_state(&metadata)
    });
}

fn check_view_id_state(metadata: &DxilMetadata) -> Result<(), String> {
    let (words, uses_view_id) = (&metadata.view_id_state, metadata.flags() & 1 << 21 != 0);
    let state = ViewIdState::from_words(words, metadata.kind, uses_view_id);
    let state = state.map_err(|error| error.to_string())?;
    let is_zero = words.iter().all(|&word| word == 0);
    ensure(state.to_words() == if is_zero { &[][..] } else { words }, "the view id state differs")
}
