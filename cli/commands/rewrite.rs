//! `dxil rewrite`.

use std::cell::RefCell;
use std::path::PathBuf;

use dxil::shader::Rewriter;

use crate::batch::{self, Converted};
use crate::failure::Result;
use crate::input::{self, Input, Kind};

/// Decode every part and module, and encode it again
///
/// What DXC wrote comes out byte for byte. Containers, PDBs and bare bitcode are taken, and a
/// signed shader stays signed.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  dxil rewrite shader.dxil -o same.dxil
  dxil rewrite stale.dxil -o fresh.dxil --regenerate
  dxil rewrite shaders -o rewritten")]
pub(crate) struct Args {
    /// Shaders or folders, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The file to write, or the folder if there are several
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

thread_local! {
    static REWRITER: RefCell<Rewriter> = Rewriter::with_limits(input::limits()).into();
}

pub(crate) fn run(args: Args) -> Result {
    let kinds = [Kind::Container, Kind::Pdb, Kind::Bitcode];
    batch::convert(&args.paths, &kinds, &args.output, "rewritten", rewrite)
}

fn rewrite(input: &Input) -> Result<Converted> {
    if input.kind == Kind::Listing {
        return Err(input.reject("this is a listing; `dxil as` assembles it"));
    }
    let rewritten = REWRITER.with_borrow_mut(|rewriter| rewriter.rewrite(&input.bytes));
    let rewritten = rewritten.map_err(|error| input.reject(error))?;
    let warning = |code| format!("the {code} part has an unfamiliar layout, and was copied");
    Ok(Converted {
        warnings: rewritten.copied.iter().map(warning).collect(),
        bytes: rewritten.bytes,
    })
}
