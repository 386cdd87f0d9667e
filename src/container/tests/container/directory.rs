//! The header, the table of parts and the digest.

use dxil_container::*;
use dxil_test_support::fixture;
use proptest::collection::vec;
use proptest::prelude::*;

fn with_word(bytes: &[u8], offset: usize, word: u32) -> Vec<u8> {
    [&bytes[..offset], &word.to_le_bytes(), &bytes[offset + 4..]].concat()
}

fn state() -> impl Strategy<Value = DigestState> {
    use DigestState::*;
    let mismatch = Mismatch(Digest::new([7; 16]));
    prop::sample::select(vec![Unsigned, Signed, DebugSigned, Bypass, Preview, mismatch])
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn built_containers_read_back(
        parts in vec((any::<[u8; 4]>(), vec(any::<u8>(), 0..70)), 0..6),
        state in state(),
        trailing in vec(any::<u8>(), 0..5),
    ) {
        let mut builder = ContainerBuilder::new();
        for (code, data) in &parts {
            builder.push(FourCc::new(*code), data);
        }
        let bytes = [builder.set_digest_state(state).to_bytes()?, trailing.clone()].concat();

        let container = Container::parse(&bytes)?;
        let read = container.parts().map(|part| (part.code().to_bytes(), part.data().to_vec()));
        prop_assert_eq!(read.collect::<Vec<_>>(), parts);
        prop_assert_eq!(container.digest_state(), state);
        prop_assert_eq!(container.trailing_bytes(), trailing);
        prop_assert_eq!(&container.to_builder().into_owned().to_bytes()?, &bytes);
    }

    #[test]
    fn codes_parse_as_they_print(code in any::<[u8; 4]>()) {
        let code = FourCc::new(code.map(|byte| if byte < 0xc0 { byte } else { b'A' }));
        prop_assert_eq!(code.to_string().parse::<FourCc>()?, code);
    }
}

#[test]
fn gaps_between_parts_survive() {
    let mut builder = ContainerBuilder::new();
    builder.push(FourCc::PRIV, b"12345").push(FourCc::new(*b"ABCD"), b"xyz");
    // Shrinking both parts leaves bytes that belong to neither.
    let bytes = with_word(&with_word(&builder.to_bytes().unwrap(), 44, 2), 57, 1);
    let container = Container::parse(&bytes).unwrap();
    assert!(!container.is_packed());
    assert_eq!(container.to_builder().to_bytes().unwrap(), bytes);
}

#[test]
fn an_edit_does_not_repair_a_wrong_digest() {
    let bytes = with_word(&fixture("vs_minimal.default.dxil"), 4, 5);
    let edited = Container::parse(&bytes).unwrap().to_builder().set(FourCc::PRIV, b"a").to_bytes();
    let state = Container::parse(&edited.unwrap()).unwrap().digest_state();
    assert!(matches!(state, DigestState::Mismatch(_)));
}

#[test]
fn new_parts_go_ahead_of_private_data() {
    let mut builder = ContainerBuilder::new();
    builder.set(FourCc::DXIL, b"1").set(FourCc::PRIV, b"2").set(FourCc::RTS0, b"3");
    builder.set(FourCc::DXIL, b"4");
    let expected = [(FourCc::DXIL, &b"4"[..]), (FourCc::RTS0, b"3"), (FourCc::PRIV, b"2")];
    assert_eq!(builder.parts().collect::<Vec<_>>(), expected);
}

#[test]
fn every_truncation_is_refused() {
    let bytes = fixture("vs_minimal.default.dxil");
    assert!((0..bytes.len()).all(|size| Container::parse(&bytes[..size]).is_err()));
}

#[test]
fn errors_name_the_place_and_the_cause() {
    let bytes = fixture("vs_minimal.default.dxil");
    let container = Container::parse(&bytes).unwrap();
    let first = container.parts().next().unwrap().offset();
    let program = container.require(FourCc::DXIL).unwrap().offset();
    let cases = [
        (20, 2, "byte 0x14: container version 2.0".into()),
        (24, 8, "byte 0x18: the container declares 8 bytes".into()),
        (28, u32::MAX, "byte 0x20: 17179869180 bytes are needed for the table of parts".into()),
        (32, u32::MAX, "byte 0x20: part 0 starts at 0xffffffff".into()),
        (36, first as u32 - 8, "byte 0x24: part 1, at ".into()),
        (first - 4, u32::MAX, format!("SFI0 part, byte {first:#x}: 4294967295 bytes")),
        (program + 20, 1 << 30, format!("DXIL part, byte {:#x}: 1073741824 bytes", program + 24)),
    ];
    for (offset, word, expected) in cases {
        let bytes = with_word(&bytes, offset, word);
        let error = Container::parse(&bytes).and_then(|c| c.program()).unwrap_err().to_string();
        assert!(error.starts_with(&expected), "{error}");
    }
}
