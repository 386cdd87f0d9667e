//! `dxil sign`.

use std::path::PathBuf;

use crate::failure::Result;
use crate::input::Input;

/// Write or check the digest
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  dxil sign shader.dxil -o out.dxil")]
pub(crate) struct Args {
    /// The shader, or `-` for standard input
    file: PathBuf,
}

pub(crate) fn run(args: Args) -> Result {
    Err(Input::read(&args.file)?.reject("this command is not built yet"))
}
