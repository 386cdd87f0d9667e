//! `dxil reflect`.

use std::path::PathBuf;

use crate::failure::Result;
use crate::input::Input;

/// Show bindings, buffer layouts, entry points and nodes
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  dxil reflect shader.dxil --json")]
pub(crate) struct Args {
    /// The shader, or `-` for standard input
    file: PathBuf,
}

pub(crate) fn run(args: Args) -> Result {
    Err(Input::read(&args.file)?.reject("this command is not built yet"))
}
