//! Typed metadata, against compiled shaders, random values and malformed nodes.

mod constants;
mod corpus;
mod malformed;
mod nodes;
mod properties;
mod semantics;

fn config(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(0xd811);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..<_>::default() }
}

/// A module of a fixture: `DXIL`, `STAT` or `ILDB`.
fn fixture(name: &str, part: &str) -> dxil_ir::Module {
    let bytes = dxil_test_support::fixture(name);
    let modules = dxil_test_support::modules(&bytes);
    dxil_bitcode::read(modules.iter().find(|module| module.0 == part).unwrap().1).unwrap()
}
