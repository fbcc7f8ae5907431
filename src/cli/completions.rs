//! `caserun completions`

use super::grammar::grammar;
use crate::model::summary::Status;
use crate::session::state::Session;
use crate::support::error::Result;

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(caserun completions bash)
  caserun completions fish > ~/.config/fish/completions/caserun.fish")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut grammar(session.seams), "caserun", &mut script);
    session.console.emit(&script);
    Ok(Status::Passed)
}
