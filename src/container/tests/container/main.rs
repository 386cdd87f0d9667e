//! Containers and their parts: real files, generated values and damaged bytes.

mod corpus;
mod directory;
mod parts;
mod root_signature;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, and no files written.
fn seeded() -> Config {
    Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
