//! `dxil rewrite`.

use std::path::PathBuf;

use crate::failure::Result;
use crate::input::Input;

/// Decode every part and encode it again
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  dxil rewrite shader.dxil -o out.dxil")]
pub(crate) struct Args {
    /// The shader, or `-` for standard input
    file: PathBuf,
}

pub(crate) fn run(args: Args) -> Result {
    Err(Input::read(&args.file)?.reject("this command is not built yet"))
}
