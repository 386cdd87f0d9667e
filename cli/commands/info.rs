//! `dxil info`.

use std::path::PathBuf;

use crate::failure::Result;
use crate::input::Input;

/// Show a shader's parts, versions, digest, signatures and bindings
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  dxil info shader.dxil")]
pub(crate) struct Args {
    /// The shader, or `-` for standard input
    file: PathBuf,
}

pub(crate) fn run(args: Args) -> Result {
    Err(Input::read(&args.file)?.reject("this command is not built yet"))
}
