//! Each field of `Limits` reaches every job that it concerns.

use dxil::base::Limits;

use crate::jobs::{Job, expect};
use crate::nesting::deep_structs;
use crate::shader::Shader;

fn limits(change: impl FnOnce(&mut Limits)) -> Limits {
    let mut limits = Limits::DEFAULT;
    change(&mut limits);
    limits
}

#[test]
fn input_bytes() {
    let shader = Shader::new("", "");
    expect(&shader, limits(|limits| limits.input_bytes = 500), &[(&Job::ALL, "500")]);

    // It is the whole container that counts, not only the module in it.
    let shader = shader.with_part(dxil::container::FourCc::PRIV, &[0; 10_000]);
    let size = shader.container.len();
    expect(&shader, limits(|limits| limits.input_bytes = size + 100), &[]);
    let refusal = (&Job::except(&Job::ASSEMBLING)[..], &(size - 1).to_string()[..]);
    expect(&shader, limits(|limits| limits.input_bytes = size - 1), &[refusal]);
}

#[test]
fn output_bytes() {
    let refusal = (&[Job::Disassemble, Job::ReflectAsD3d12][..], "");
    expect(&Shader::new("", ""), limits(|limits| limits.output_bytes = 100), &[refusal]);
}

#[test]
fn block_depth() {
    expect(&Shader::new("", ""), limits(|limits| limits.block_depth = 1), &[(&Job::ALL, "nest")]);
}

#[test]
fn nesting_depth() {
    let lowered = limits(|limits| limits.nesting_depth = 10);
    expect(&deep_structs(11), lowered, &[(&Job::ALL, "more than 10")]);
    expect(&deep_structs(5000), limits(|limits| limits.nesting_depth = 5000), &[]);
}
