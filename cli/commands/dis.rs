//! `dxil dis`.

use std::path::PathBuf;

use crate::failure::Result;
use crate::input::Input;

/// Print a shader as a listing
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  dxil dis shader.dxil -o shader.ll")]
pub(crate) struct Args {
    /// The shader, or `-` for standard input
    file: PathBuf,
}

pub(crate) fn run(args: Args) -> Result {
    Err(Input::read(&args.file)?.reject("this command is not built yet"))
}
