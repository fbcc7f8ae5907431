//! `caserun generate`

use std::path::PathBuf;

use super::account::Mode;
use super::generation::generate;
use super::options::ReferenceOptions;
use super::screen;
use super::targets::Recipes;

use crate::config::options::{CaseOptions, JobOptions, StrictOptions};
use crate::model::summary::Status;
use crate::report::progress::Progress;
use crate::session::state::Session;
use crate::support::error::{Result, fail};

/// Make the cases that a package or the config has a recipe for
#[derive(clap::Args)]
#[command(mut_arg("engine", |flag| flag.hide(true)))]
#[command(after_help = "Examples:
  caserun generate            the package here, or the config's [[generate]] tables
  caserun generate contest    every package in a folder
  caserun generate --check    exit 1 if a file is absent or would differ

It redoes only what is stale, and leaves any file that was edited or that is not the recipe's.")]
pub struct Args {
    /// Packages, folders of packages, or folders that the config fills [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Make every case afresh and write nothing
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    case: CaseOptions,
    #[command(flatten)]
    jobs: JobOptions,
    #[command(flatten)]
    strict: StrictOptions,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    if !args.case.engine.is_empty() {
        fail!("answers come from a package's main solution, or else from --reference, not from -e");
    }
    let mut flags = session.flags_at(args.paths);

    flags.options.case = args.case;
    flags.options.jobs = args.jobs;
    flags.options.strict = args.strict;
    let settings = session.start(&flags)?;
    let recipes = Recipes::at(&flags.paths, &settings, &session.interrupt)?;
    let has_a_reference =
        settings.options::<ReferenceOptions>().typed.is_some_and(|typed| typed.reference.is_some());
    if has_a_reference && recipes.configured.is_none() {
        fail!("a package's answers come from its own solution, so it takes no --reference");
    }
    let mode = if args.check { Mode::Check } else { Mode::Write };
    let console = &session.console;
    let account =
        generate(recipes, mode, &mut session.programs(&settings), &mut Progress::new(console))?;
    console.tell(account.notices.iter().filter(|notice| !notice.is_fault()));
    screen::show(&account, mode, console);
    let would_change = args.check && !account.has_changed_nothing();
    Ok(if would_change { Status::Failed } else { Status::after(&account.notices, settings.strict) })
}
