//! `dxil as`.

use std::path::PathBuf;

use crate::failure::Result;
use crate::input::Input;

/// Assemble a listing or bare bitcode into a signed shader
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  dxil as shader.ll -o shader.dxil")]
pub(crate) struct Args {
    /// The shader, or `-` for standard input
    file: PathBuf,
}

pub(crate) fn run(args: Args) -> Result {
    Err(Input::read(&args.file)?.reject("this command is not built yet"))
}
