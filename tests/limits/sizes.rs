//! Counts and sizes that claim far more than the input holds.

use dxil::base::Limits;
use dxil::bitstream::Writer;
use dxil::container::{Container, FourCc, SourceFile, SourceInfo};
use dxil_test_support::fixture;

use crate::jobs::{Job, expect, watched};
use crate::shader::{Shader, listing};

fn set_word(bytes: &mut [u8], at: usize, word: u32) {
    bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
}

#[test]
fn huge_arrays_and_vectors_are_not_expanded() {
    for ty in [
        "[4294967295 x i32]",
        "[18446744073709551615 x [18446744073709551615 x i32]]",
        "[4294967295 x {}]",
        "<4294967295 x i32>",
    ] {
        for space in [0, 3] {
            let pointer = format!("{ty} addrspace({space})* @g");
            let code = format!("%v = load {ty}, {pointer}\nstore {ty} zeroinitializer, {pointer}");
            let items = format!("@g = internal addrspace({space}) global {ty} zeroinitializer");
            let listing =
                listing(&code, &items).replace("type { i32 }", &format!("type {{ {ty} }}"));
            let shader = Shader::of_listing(listing);
            for job in Job::ALL {
                let outcome = job.run(&shader, Limits::DEFAULT);
                assert!(outcome.is_ok() || Job::VALIDATING.contains(&job), "{ty}: {outcome:?}");
            }
        }
    }
}

#[test]
fn a_range_of_four_billion_registers_is_one_binding() {
    let listing = listing("", "")
        .replace("%Buffer* undef", "[4000000000 x %Buffer]* undef")
        .replace("i32 0, i32 0, i32 1, i32 12", "i32 0, i32 0, i32 4000000000, i32 12");
    let mut shader = Shader::of_listing(listing);
    shader.container =
        dxil::shader::regenerate(&Container::parse(&shader.container).unwrap()).unwrap();
    expect(&shader, Limits::DEFAULT, &[]);
}

#[test]
fn huge_numbers_in_text_index_no_table() {
    let mut shader = Shader::new("", "");
    for (code, items) in [
        ("%a = add i32 %4000000000, 1", ""),
        ("br label %4000000000\nnext:", ""),
        ("", "!n = !{!4000000000}"),
        ("", "@g = external global %4000000000"),
        ("", "@g = global i32* @4000000000"),
        ("", "@g = global [4000000000 x i32] [i32 1]"),
    ] {
        shader.listing = listing(code, items);
        let message = Job::AssembleText.run(&shader, Limits::DEFAULT).unwrap_err();
        assert!(message.contains("4000000000"), "{message}");
    }
}

#[test]
fn a_huge_count_of_types_is_refused() {
    let mut writer = Writer::new(dxil::bitcode::MAGIC);
    writer.enter_block(8, 3);
    writer.enter_block(17, 4);
    writer.record(1, &[4_000_000_000u32]);
    writer.end_block();
    writer.end_block();
    let shader = Shader::of_bitcode(writer.finish().unwrap());
    expect(&shader, Limits::DEFAULT, &[(&[Job::AssembleText], ""), (&Job::ALL, "4000000000")]);
}

/// Every count in a derived part is one of its words.
#[test]
fn no_word_of_a_derived_part_is_believed() {
    let mut shader = Shader::new("", "");
    for (name, code) in [
        ("vs_minimal.default.dxil", FourCc::PSV0),
        ("vs_minimal.default.dxil", FourCc::OSG1),
        ("rt_callable.default.dxil", FourCc::RDAT),
    ] {
        let original = fixture(name);
        let container = Container::parse(&original).unwrap();
        let data = container.require(code).unwrap().data();
        let mut refusals = 0;
        for at in (0..data.len().min(160)).step_by(4) {
            let mut data = data.to_vec();
            set_word(&mut data, at, 0x7fff_fff0);
            shader.container = container.to_builder().set(code, data).to_bytes().unwrap();
            for job in [Job::Disassemble, Job::Validate, Job::ReflectAsD3d12, Job::Rewrite] {
                refusals += usize::from(job.run(&shader, Limits::DEFAULT).is_err());
            }
        }
        assert!(refusals > 0, "{code}");
    }
}

#[test]
fn parts_may_not_overlap_or_outnumber_the_bytes() {
    let first_offset = Shader::new("", "").container[32].into();
    for (at, word, cause) in [
        (36, first_offset, "overlaps"),
        (32, 0, "overlaps"),
        (28, u32::MAX, "table of parts"),
        (24, u32::MAX, "declares 4294967295 bytes"),
    ] {
        let mut shader = Shader::new("", "");
        set_word(&mut shader.container, at, word);
        expect(&shader, Limits::DEFAULT, &[(&Job::except(&Job::ASSEMBLING), cause)]);
    }
}

#[test]
fn a_compression_bomb_is_opened_only_on_request_and_within_the_limit() {
    const SIZE: usize = 6 << 20;
    let bomb = SourceInfo::new(vec![SourceFile::new("a.hlsl", vec![b' '; SIZE])], Vec::new());
    let mut bomb = bomb.to_bytes().unwrap();
    assert!(bomb.len() < SIZE / 500);
    let mut limits = Limits::DEFAULT;
    limits.decompressed_bytes = 1 << 20;
    let shader = Shader::new("", "").with_part(FourCc::SRCI, &bomb);
    let too_large = (&[Job::Rewrite][..], "exceed the limit of 1048576");
    expect(&shader, limits, &[too_large, (&[Job::Validate], "a part named SRCI")]);

    // A size that is declared too small stops the decompression there.
    let is_size =
        |word: &[u8; 4]| (SIZE..SIZE + 64).contains(&(u32::from_le_bytes(*word) as usize));
    let size_at = 4 * bomb.as_chunks().0.iter().position(is_size).unwrap();
    set_word(&mut bomb, size_at, 1000);
    let (outcome, peak) = watched(|| SourceInfo::parse(&bomb));
    assert!(outcome.unwrap_err().to_string().contains("declared 1000 bytes"));
    assert!(peak < 1 << 20, "{peak}");
}
