//! `caserun verify`

use std::path::PathBuf;

use super::outputs::Outputs;
use super::session::Session;
use crate::config::options::{CaseOptions, JobOptions, ReportOptions, StrictOptions};
use crate::config::{Flags, Settings};
use crate::model::summary::Status;
use crate::report::progress::Progress;
use crate::support::error::{Result, fail};
use crate::workflow::verify::Contest;

/// Check a problem package: its inputs, its filed solutions and its time limit
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun verify                       the package here, or the config's [[solution]] tables
  caserun verify contest --html v.html every package in a folder

It exits 1 unless every input is valid and every solution behaves as it is filed.")]
pub struct Args {
    /// Packages, or folders of packages [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    case: CaseOptions,
    #[command(flatten)]
    jobs: JobOptions,
    #[command(flatten)]
    strict: StrictOptions,
    #[command(flatten)]
    report: ReportOptions,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    if !args.case.engine.is_empty() {
        fail!(
            "verify runs the solutions that are filed; to judge your own, use `caserun PATH -e ENGINE`"
        );
    }
    let mut flags = Flags { paths: args.paths, ..session.flags() };
    // A config may be named in place of a folder.
    if let Some(at) =
        flags.paths.iter().position(|path| path.extension().is_some_and(|end| end == "toml"))
    {
        flags.config = Some(flags.paths.remove(at));
    }
    flags.options.case = args.case;
    flags.options.jobs = args.jobs;
    flags.options.strict = args.strict;
    flags.options.report = args.report;
    let settings = session.start(&flags)?;
    let contest = Contest::at(&flags.paths, &settings, &session.interrupt)?;
    match &contest.paths_for_config {
        Some(paths) => flags.paths = paths.clone(),
        // The rerun commands must read the packages too, whatever the config says.
        None => flags.options.select.no_package = Some(false),
    }
    let mut settings = Settings::load(settings.project, &flags)?;
    // A verdict on a solution needs all its cases.
    settings.selection.filter.clear();
    settings.fail_fast = false;
    // A report that cannot be written is better found now than after the run.
    Outputs::prepare(&settings, contest.files_read(), &session.console)?;
    let (mut summary, files_read) =
        contest.verify(&mut session.engines(&settings), &mut Progress::new(&session.console))?;
    Outputs::prepare(&settings, files_read, &session.console)?.record_and_publish(&mut summary)
}
