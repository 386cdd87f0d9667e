//! `dxil scan`.

use std::path::PathBuf;

use crate::failure::Result;
use crate::input::Input;

/// Find shaders inside another file
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  dxil scan x")]
pub(crate) struct Args {
    /// The shader, or `-` for standard input
    file: PathBuf,
}

pub(crate) fn run(args: Args) -> Result {
    Err(Input::read(&args.file)?.reject("this command is not built yet"))
}
