//! RDAT against DXC's parts and dumps, and on values that no compiler wrote.

mod dumps;
mod properties;

use std::path::PathBuf;

use dxil_base::ShaderKind;
use dxil_container::{Container, FourCc};
use dxil_rdat::tables::{NONE, SectionKind, Tables, TablesBuilder};
use dxil_rdat::{Error, Function, Rdat};
use dxil_test_support::{files, fixture, read};

fn payload(container: &[u8]) -> Option<Vec<u8>> {
    Some(Container::parse(container).ok()?.part(FourCc::RDAT)?.data().to_vec())
}

fn payloads(set: &str) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    files(&[set], "").into_iter().filter_map(|path| payload(&read(&path)).map(|part| (path, part)))
}

fn sample() -> Vec<u8> {
    payload(&fixture("debug_node.default.dxil")).unwrap()
}

#[test]
fn values_alone_determine_dxcs_parts() {
    let mut count = 0;
    for (path, part) in payloads("dxc") {
        let mut data = Rdat::parse(&part).unwrap().decode().unwrap();
        data.normalize();
        assert_eq!(data.to_bytes().unwrap(), part, "{}", path.display());
        count += 1;
    }
    assert!(count > 0);
}

#[test]
fn other_projects_parts_are_written_back() {
    for (path, part) in payloads("wild") {
        let bytes = Rdat::parse(&part).and_then(|rdat| rdat.decode()?.to_bytes());
        assert_eq!(bytes, Ok(part), "{}", path.display());
    }
}

#[test]
fn longer_records_and_unknown_sections_survive_an_edit() {
    let future = SectionKind::from_raw(99);
    let mut builder = TablesBuilder::new();
    let [note, name] = ["note", "Sky"].map(|text| builder.string(text.as_bytes()).unwrap());
    builder.push_row(future, &[note]).unwrap();
    let row = [name, name, NONE, NONE, 11, 0, 0, 0, 0, 1 << 11, 0xb0063, 0, NONE, note];
    builder.push_row(SectionKind::FUNCTIONS, &row).unwrap();
    let original = builder.to_bytes().unwrap();

    let mut data = Rdat::parse(&original).unwrap().decode().unwrap();
    assert_eq!(data.to_bytes().unwrap(), original);
    data.functions[0].payload_bytes = 16;
    data.functions.insert(0, Function::new("Added", ShaderKind::CALLABLE));
    let edited = data.to_bytes().unwrap();

    assert_eq!(Rdat::parse(&edited).unwrap().decode().unwrap().functions, data.functions);
    let tables = Tables::parse(&edited).unwrap();
    let sky = tables.table(SectionKind::FUNCTIONS, 56).unwrap().row(1).unwrap();
    let unknown = tables.table(future, 4).unwrap().row(0).unwrap();
    assert_eq!(
        [sky.word(13), unknown.word(0)].map(|at| tables.string(at)),
        [Some(&b"note"[..]); 2]
    );
}

#[test]
fn every_truncation_is_an_error() {
    let part = sample();
    for size in 0..part.len() {
        assert!(matches!(Rdat::parse(&part[..size]), Err(Error::Truncated { .. })), "{size}");
    }
}

#[test]
fn a_damaged_function_does_not_hide_the_others() {
    let mut part = sample();
    let table = Tables::parse(&part).unwrap().table(SectionKind::FUNCTIONS, 1).unwrap();
    let offset = table.row(0).unwrap().offset;
    part[offset..offset + 4].fill(0x7f);

    let mut functions = Rdat::parse(&part).unwrap().functions().unwrap();
    let error = Error::BadReference { offset, section: SectionKind::STRINGS, target: 0x7f7f_7f7f };
    assert_eq!(functions.next(), Some(Err(error)));
    assert!(functions.len() > 0 && functions.all(|function| function.is_ok()));
}

#[test]
fn sharing_cannot_blow_up_a_small_part() {
    let mut builder = TablesBuilder::new();
    let name = builder.string(&[b'a'; 10_000]).unwrap();
    let names = builder.array(&[name; 10_000]).unwrap();
    builder.push_row(SectionKind::FUNCTIONS, &[0, 0, NONE, names, 6, 0, 0, 0, 0, 0, 0]).unwrap();
    let part = builder.to_bytes().unwrap();
    assert!(matches!(Rdat::parse(&part).unwrap().decode(), Err(Error::Oversized { .. })));
}

#[cfg(feature = "serde")]
#[test]
fn json_holds_everything() {
    for (path, part) in payloads("dxc") {
        let json = serde_json::to_string(&Rdat::parse(&part).unwrap().decode().unwrap()).unwrap();
        let data: dxil_rdat::RuntimeData = serde_json::from_str(&json).unwrap();
        assert_eq!(data.to_bytes().unwrap(), part, "{}", path.display());
    }
}
