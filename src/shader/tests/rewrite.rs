//! Whole files through their typed forms and back.

use dxil_container::{Argument, Container, ContainerBuilder, FourCc, Pdb, PdbInfo, SourceFile};
use dxil_shader::{PdbTables, Rewriter};
use dxil_test_support::{files, read};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn is_from_mesa(bytes: &[u8]) -> bool {
    let program = Container::parse(bytes).and_then(|container| container.program());
    let module = program.ok().map(|program| dxil_bitcode::read(program.bitcode()).unwrap());
    module.is_some_and(|module| {
        let text = |id| match module.metadata(id) {
            dxil_ir::Metadata::String(text) => text,
            _ => b"",
        };
        module.all_metadata().any(|id| text(id).starts_with(b"Mesa"))
    })
}

#[test]
fn containers_and_pdbs_come_out_byte_for_byte() {
    let mut rewriter = Rewriter::new();
    let mut count = 0;
    for path in files(&["dxc", "wild"], "") {
        let bytes = read(&path);
        if !bytes.starts_with(&Container::MAGIC) && !bytes.starts_with(&Pdb::MAGIC) {
            continue;
        }
        let once = rewriter.rewrite(&bytes).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert_eq!(once.copied, [], "{path:?}");
        if once.bytes != bytes {
            assert!(is_from_mesa(&bytes), "{path:?}");
            assert!(rewriter.rewrite(&once.bytes).unwrap() == once, "{path:?}");
        }
        count += 1;
    }
    assert!(count > 0);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn pdb_tables_read_back(
        texts in vec(("[^\\x00]{0,9}", "[^\\x00]{0,9}"), 0..4),
        data: [Vec<u8>; 3],
        id: u32,
    ) {
        let mut tables = PdbTables::default();
        for (name, text) in texts {
            tables.files.push(SourceFile::new(&name, text.as_bytes()));
            tables.libraries.push(SourceFile::new(&text, &*data[0]));
            tables.arguments.push(Argument::new(&name, text));
            tables.pdb_name = name;
        }
        [tables.hash, tables.toolchain_data, tables.container] = data;
        tables.toolchain_id = id;
        let bytes = tables.to_bytes()?;
        prop_assert_eq!(PdbTables::parse(&bytes)?, tables);

        let part = PdbInfo::new(bytes).to_bytes()?;
        let container = ContainerBuilder::new().push(FourCc::PDBI, part).to_bytes()?;
        let rewritten = Rewriter::new().rewrite(&container)?;
        prop_assert_eq!((rewritten.bytes, rewritten.copied), (container, Vec::new()));
    }
}
