//! The `dxil` command.

fn main() {}
