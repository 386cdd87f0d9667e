//! Value to bytes to value, for each part.

use dxil_base::{Limits, ShaderKind, ShaderModel, Version};
use dxil_container::*;
use proptest::collection::vec;
use proptest::prelude::*;

const TEXT: &str = "[^\\x00]{0,12}";

fn bytes(most: usize) -> impl Strategy<Value = Vec<u8>> {
    vec(any::<u8>(), 0..most)
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn features_and_hashes(bits: u64, flags: u32, digest: [u8; 16]) {
        let features = Features::from_bits_retain(bits);
        prop_assert_eq!(Features::parse(&features.to_bytes())?, features);
        let hash = ShaderHash::new(flags, Digest::new(digest));
        prop_assert_eq!(ShaderHash::parse(&hash.to_bytes())?, hash);
        prop_assert_eq!(hash.digest.to_string().parse::<Digest>()?, hash.digest);
    }

    #[test]
    fn programs(kind: u16, major in 0..16u32, minor in 0..16u32, bitcode in bytes(20)) {
        let model = ShaderModel::new(major, minor);
        let header = ProgramHeader::new(ShaderKind::from_raw(kind.into()), model);
        let data = Program::new(header, &bitcode).to_bytes()?;
        let read = Program::parse(&data)?;
        prop_assert_eq!((read.header, read.bitcode(), data.len() % 4), (header, &bitcode[..], 0));
    }

    #[test]
    fn debug_names_and_versions(name in TEXT, custom in TEXT, numbers: [u16; 4]) {
        let debug_name = DebugName::new(&name);
        let data = debug_name.to_bytes()?;
        prop_assert_eq!(DebugName::parse(&data)?, debug_name);

        let [major, minor, flags, count] = numbers.map(u32::from);
        let mut version = CompilerVersion::new(Version::new(major, minor));
        (version.flags, version.commit_count) = (flags, count);
        (version.commit, version.custom) = (name.into(), custom.into());
        let data = version.to_bytes()?;
        prop_assert_eq!(CompilerVersion::parse(&data)?, version);
    }

    #[test]
    fn signatures(rows in vec((TEXT, any::<[u32; 6]>(), any::<[u8; 2]>()), 0..6), format in 0..3usize) {
        use SignatureFormat::*;
        let format = [Full, Streams, Basic][format];
        let mut signature = Signature::new(format);
        for (name, words, masks) in &rows {
            let mut row = SignatureRow::new(signature.add_name(name));
            (row.semantic_index, row.register) = (words[0], words[1]);
            row.system_value = SystemValue::from_raw(words[2]);
            row.component_type = RegisterType::from_raw(words[3]);
            row.stream = if format == Basic { 0 } else { words[4] };
            row.min_precision = MinPrecision::from_raw(if format == Full { words[5] } else { 0 });
            [row.mask, row.usage_mask] = *masks;
            signature.rows.push(row);
        }
        let data = signature.to_bytes()?;
        let read = Signature::parse(&data, format)?;
        prop_assert!(read.rows.iter().map(|row| read.name(row)).eq(rows.iter().map(|row| &row.0)));
        prop_assert_eq!(read, signature);
    }

    #[test]
    fn sources(files in vec((TEXT, bytes(40)), 0..4), arguments in vec((TEXT, TEXT), 0..4)) {
        let files = files.into_iter().map(|(name, text)| SourceFile::new(name, text));
        let arguments = arguments.into_iter().map(|(name, value)| Argument::new(name, value));
        let info = SourceInfo::new(files.collect(), arguments.collect());
        let mut read = SourceInfo::parse(&info.to_bytes()?)?;
        prop_assert_eq!(&read, &info);

        read.files.push(SourceFile::new("added.hlsl", "float f;"));
        prop_assert_eq!(SourceInfo::parse(&read.to_bytes()?)?, read);
    }

    #[test]
    fn pdb_files_and_their_info(hash: [u8; 16], data in bytes(1500)) {
        let info = PdbInfo::new(data.clone());
        prop_assert_eq!(PdbInfo::parse(&info.to_bytes()?)?, info);
        let pdb = Pdb::new(Digest::new(hash), data);
        let file = pdb.to_bytes()?;
        prop_assert_eq!(Pdb::parse(&file)?, pdb);
    }
}

#[test]
fn a_pdb_with_scattered_blocks_is_joined() {
    let data: Vec<u8> = (0..1024).map(|index| (index / 7) as u8).collect();
    let pdb = Pdb::new(Digest::default(), data);
    let mut file = pdb.to_bytes().unwrap();
    let data_start = file.len() - 1024;
    file[data_start..].rotate_left(512);
    // In the directory, the last two block numbers follow a count, six sizes and one block.
    file[4 * 512 + 32..][..8].rotate_left(4);
    assert_eq!(Pdb::parse(&file).unwrap(), pdb);
}

#[test]
fn decompression_stops_at_the_limit() {
    let data = PdbInfo::new(vec![0; 100_000]).to_bytes().unwrap();
    let mut limits = Limits::DEFAULT;
    limits.decompressed_bytes = 99_999;
    assert_eq!(PdbInfo::parse_with_limits(&data, limits).unwrap_err().kind(), ErrorKind::TooLarge);

    let understated = [&data[..8], &10u32.to_le_bytes(), &data[12..]].concat();
    assert_eq!(PdbInfo::parse(&understated).unwrap_err().kind(), ErrorKind::Malformed);
}

#[test]
fn an_unknown_source_section_survives() {
    let mut data = SourceInfo::default().to_bytes().unwrap();
    data.extend(b"\x0c\0\0\0\0\0\x09\0new!");
    data[0] += 12;
    data[6] += 1;
    assert_eq!(SourceInfo::parse(&data).unwrap().to_bytes().unwrap(), data);
}

#[test]
fn a_legacy_signature_refuses_fields_that_it_cannot_store() {
    let mut signature = Signature::new(SignatureFormat::Basic);
    let mut row = SignatureRow::new(signature.add_name("A"));
    row.stream = 1;
    signature.rows.push(row);
    assert_eq!(signature.to_bytes().unwrap_err().kind(), ErrorKind::Unsupported);
}

#[cfg(feature = "serde")]
#[test]
fn parts_survive_json() {
    fn through_json<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
        serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
    }
    let bytes = dxil_test_support::fixture("rootsig_embedded.default.dxil");
    let container = Container::parse(&bytes).unwrap();
    let parts = (
        container.program().unwrap().header,
        container.hash().unwrap().unwrap(),
        container.root_signature().unwrap().unwrap(),
        container.signature(FourCc::ISG1).unwrap().unwrap().into_owned(),
        Features::from_bits_retain(1 << 60 | 1 << 14),
        SourceInfo::new(vec![SourceFile::new("a.hlsl", "text")], vec![Argument::new("E", "main")]),
        (FourCc::new(*b"\0a\\\xff"), DebugName::new("a.pdb")),
    );
    assert_eq!(through_json(&parts), parts);
}

#[test]
fn compression_fits_a_small_stack() {
    let tables = [7; 1000];
    let write = move || PdbInfo::new(tables.to_vec()).to_bytes().unwrap();
    let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(write).unwrap();
    assert!(thread.join().unwrap().len() < tables.len());
}
