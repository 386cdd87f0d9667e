//! `dxil graph`.

use std::path::PathBuf;

use crate::failure::Result;
use crate::input::Input;

/// Draw a work graph, or a function's control flow
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  dxil graph nodes.dxil")]
pub(crate) struct Args {
    /// The shader, or `-` for standard input
    file: PathBuf,
}

pub(crate) fn run(args: Args) -> Result {
    Err(Input::read(&args.file)?.reject("this command is not built yet"))
}
