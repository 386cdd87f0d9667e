//! Invalid modules give an error or a container that can be derived again, never a panic.

use dxil_container::{Container, FourCc};
use dxil_shader::{Packager, Shader, regenerate};
use dxil_test_support::fixture;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{differences, shaders};

/// Says whether the parts could be derived.
fn derive_all(bytes: &[u8]) -> bool {
    let Ok(container) = Container::parse(bytes) else { return false };
    if let Ok(shader) = Shader::open(bytes) {
        let _ = Packager::new().strip_reflection(true).package(shader.module());
        let _ = Packager::new().base(container).strip_reflection(true).package(shader.module());
    }
    let Ok(once) = regenerate(&container) else { return false };
    let twice = regenerate(&Container::parse(&once).unwrap()).unwrap();
    assert_eq!(differences(&once, &twice), []);
    true
}

#[test]
fn shaders_that_break_a_rule_settle_after_one_pass() {
    assert!(shaders("invalid").filter(|(_, bytes)| derive_all(bytes)).count() > 0);
}

const SEEDS: [&str; 6] = [
    "cs_atomics_wide.default.dxil",
    "gs_streams.viewid.dxil",
    "hs_quad_viewid.default.dxil",
    "lib_graphics_stages.sm68.dxil",
    "lib_resources.default.dxil",
    "debug_node.slim.dxil",
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..<_>::default() })]

    #[test]
    fn so_do_shaders_with_a_flipped_bit(seed in 0..SEEDS.len(), bit: usize) {
        let mut bytes = fixture(SEEDS[seed]);
        let part = Container::parse(&bytes)?.require(FourCc::DXIL)?;
        let place = part.offset() + bit / 8 % part.data().len();
        bytes[place] ^= 1 << (bit % 8);
        derive_all(&bytes);
    }
}
