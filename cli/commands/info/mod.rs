//! `dxil info`.

mod pipeline;
mod report;
mod runtime;
mod text;

use std::path::PathBuf;

use crate::failure::{Failure, Result};
use crate::input::Input;
use crate::output;
use report::Report;

/// Show a shader's parts, versions, digest, features, signatures, bindings and root signature
///
/// A damaged part is reported, with exit code 1, and the others are still shown.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  dxil info shader.dxil
  dxil info shader.pdb --json")]
pub(crate) struct Args {
    /// The shader, PDB or bitcode, or `-` for standard input
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result {
    let input = Input::read(&args.file)?;
    let report = Report::new(&args.file, &input)?;
    if args.json {
        output::print_json(&report)?;
    } else {
        output::print(|out| text::write(out, &input.name, &report))?;
    }
    report.errors.iter().for_each(|error| input.reject(&error.message).report());
    if report.errors.is_empty() { Ok(()) } else { Err(Failure::reported()) }
}
