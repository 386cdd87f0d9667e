//! `dxil completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::failure::Result;
use crate::output;

/// Print a script that completes commands and flags in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  dxil completions bash > ~/.local/share/bash-completion/completions/dxil
  dxil completions powershell >> $PROFILE")]
pub(crate) struct Args {
    /// The shell to write for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(crate) fn run(args: Args) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "dxil", &mut script);
    output::write_text(None, &script)
}
