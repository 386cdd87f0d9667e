//! `dxil patch`.

use std::path::PathBuf;

use crate::failure::Result;
use crate::input::Input;

/// Change bindings, constants, attributes or entry names
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  dxil patch shader.dxil -o patched.dxil --bind t0=t4")]
pub(crate) struct Args {
    /// The shader, or `-` for standard input
    file: PathBuf,
}

pub(crate) fn run(args: Args) -> Result {
    Err(Input::read(&args.file)?.reject("this command is not built yet"))
}
