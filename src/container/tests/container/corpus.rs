//! Every container and PDB at hand.

use std::path::PathBuf;

use dxil_container::*;
use dxil_test_support::{files, fixture, read, table};

fn containers() -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    let all = files(&["dxc", "wild"], "").into_iter();
    let binary = all.filter(|path| path.extension().is_some_and(|ending| ending != "txt"));
    binary.map(|path| (path.clone(), read(path))).filter(|(_, bytes)| bytes.starts_with(b"DXBC"))
}

/// Passes a part through its typed form, if this crate has one.
fn reencode(part: Part<'_>) -> Result<Option<Vec<u8>>, Error> {
    let data = part.data();
    Ok(Some(match part.code() {
        FourCc::STAT if !Program::is_program(data) => return Ok(None),
        FourCc::DXIL | FourCc::ILDB | FourCc::STAT => {
            let program = Program::parse(data)?;
            Program::new(program.header, program.bitcode()).to_bytes()?
        }
        FourCc::SFI0 => Features::parse(data)?.to_bytes(),
        FourCc::HASH => ShaderHash::parse(data)?.to_bytes(),
        FourCc::ILDN => DebugName::parse(data)?.to_bytes()?,
        FourCc::VERS => CompilerVersion::parse(data)?.to_bytes()?,
        FourCc::RTS0 => RootSignature::parse(data)?.to_bytes()?,
        FourCc::SRCI => SourceInfo::parse(data)?.to_bytes()?,
        code => match SignatureFormat::of(code) {
            Some(format) => Signature::parse(data, format)?.to_bytes()?,
            None => return Ok(None),
        },
    }))
}

/// Builds a container from nothing but its parts' typed forms.
fn rebuild(container: &Container<'_>) -> Result<Vec<u8>, Error> {
    let mut builder = ContainerBuilder::new();
    for part in container.parts() {
        builder.push(part.code(), reencode(part)?.unwrap_or_else(|| part.data().into()));
    }
    builder.set_digest_state(container.digest_state()).to_bytes()
}

#[test]
fn containers_are_rebuilt_from_their_typed_parts() {
    let mut count = 0;
    for (path, bytes) in containers() {
        let container = Container::parse(&bytes).unwrap();
        let rebuilt = rebuild(&container).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        assert!(rebuilt == container.bytes(), "{path:?}");
        assert!(container.to_builder().to_bytes().unwrap() == bytes, "{path:?}");
        count += 1;
    }
    assert!(count > 0);
}

#[test]
fn signing_restores_every_digest() {
    let credits = table("wild", "SOURCES.tsv");
    let known_wrong = credits.iter().filter(|row| row.last().unwrap().contains("wrong-digest"));
    let mut count = 0;
    for (path, original) in containers().filter(|(_, bytes)| bytes[5..20] != bytes[4..19]) {
        let mut bytes = original.clone();
        bytes[4..20].fill(0);
        sign(&mut bytes).unwrap();
        let is_wrong = known_wrong.clone().any(|row| path.ends_with(&row[0]));
        assert_eq!(bytes != original, is_wrong, "{path:?}");
        count += 1;
    }
    assert!(count > 0);
}

#[test]
fn hashes_are_those_of_the_bitcode() {
    let mut count = 0;
    for path in files(&["dxc"], ".dxil") {
        let bytes = read(&path);
        let container = Container::parse(&bytes).unwrap();
        if let Some(hash) = container.hash().unwrap().filter(|hash| !hash.includes_source()) {
            let bitcode = container.program().unwrap().bitcode();
            assert_eq!(ShaderHash::of_bitcode(bitcode), hash, "{path:?}");
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn pdbs_are_rebuilt_from_their_typed_parts() {
    let paths = files(&["dxc"], ".pdb");
    assert!(!paths.is_empty());
    for path in paths {
        let bytes = read(&path);
        let pdb = Pdb::parse(&bytes).unwrap();
        let container = pdb.container().unwrap();
        let hash = container.hash().unwrap().unwrap().digest;
        assert_eq!(pdb.hash(), Some(hash));
        let rebuilt = Pdb::new(hash, rebuild(&container).unwrap());
        assert!(rebuilt.to_bytes().unwrap() == bytes, "{path:?}");
    }
}

#[test]
fn a_pdb_holds_its_sources_and_arguments() {
    let bytes = fixture("debug_modes.slim.pdb");
    let pdb = Pdb::parse(&bytes).unwrap();
    let part = pdb.container().unwrap().require(FourCc::SRCI).unwrap();
    let info = part.decode(SourceInfo::parse).unwrap();
    assert!(info.files[0].name.ends_with("debug_modes.hlsl"));
    assert!(String::from_utf8_lossy(&info.files[0].content).contains("main("));
    assert!(info.arguments.contains(&Argument::new("Zs", "")));
}

/// The names, indices and registers of the input signature's table in a listing from DXC.
#[test]
fn input_signatures_match_the_listings() {
    let mut count = 0;
    for path in files(&["dxc"], ".listing.txt") {
        let listing = String::from_utf8_lossy(&read(&path)).into_owned();
        let bytes = read(path.to_str().unwrap().replace(".listing.txt", ".dxil"));
        let signature = Container::parse(&bytes).unwrap().signature(FourCc::ISG1).unwrap();
        let Some(signature) = signature else { continue };
        let table = listing.lines().skip_while(|line| !line.starts_with("; ----")).skip(1);
        for (row, line) in signature.rows.iter().zip(table) {
            let cells: Vec<_> = line.split_whitespace().collect();
            assert_eq!(cells[1..3], [signature.name(row), &row.semantic_index.to_string()]);
            if row.register != SignatureRow::UNALLOCATED {
                assert!(cells[4].starts_with(&row.register.to_string()), "{path:?}");
            }
            count += 1;
        }
    }
    assert!(count > 0);
}

/// Whatever still decodes after a byte is changed must encode, and then stay as it is.
#[test]
fn damaged_files_fail_or_settle() {
    let names = ["rootsig_embedded.default.dxil", "debug_modes.slim.pdb", "lib_empty.sm69.dxil"];
    let mut refused = 0;
    for original in names.map(fixture) {
        let stored = original.iter().enumerate().filter(|(_, byte)| **byte != 0);
        for (position, _) in stored.take(700) {
            let mut bytes = original.clone();
            bytes[position] = [0, 0x7f, 0xff][position % 3];
            let pdb = Pdb::parse(&bytes);
            let container = pdb.as_ref().map_or(Container::parse(&bytes), Pdb::container);
            match container.and_then(|container| rebuild(&container)) {
                Ok(once) => assert!(rebuild(&Container::parse(&once).unwrap()).unwrap() == once),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 100);
}
