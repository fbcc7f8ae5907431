//! `caserun report`

use std::path::PathBuf;

use crate::config::options::{ReportOptions, StrictOptions};
use crate::model::summary::{RunKind, Status, Summary, merge};
use crate::os;
use crate::report::assessment::Assessment;
use crate::report::style::Ink;
use crate::report::terminal;
use crate::session::outputs::Outputs;
use crate::session::state::Session;
use crate::support::error::Result;

/// Merge the summaries of shards, or render one again
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  caserun report shard-*.json --junit junit.xml\n  caserun report .caserun/summary.json --html report.html\n\nIt exits as the whole run would have."
)]
pub struct Args {
    /// One summary, or one for each shard
    #[arg(value_name = "SUMMARY.json", required = true)]
    summaries: Vec<PathBuf>,
    #[command(flatten)]
    strict: StrictOptions,
    #[command(flatten)]
    report: ReportOptions,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let mut flags = session.flags();
    flags.options.strict = args.strict;
    flags.options.report = args.report;
    let settings = session.configure(&flags)?;
    let console = &session.console;
    let paths = os::with_wildcards_expanded(args.summaries);
    let outputs = Outputs::prepare(&settings, paths.clone(), console)?;
    let parts = paths.iter().map(|path| Ok((path.clone(), Summary::read(path, settings.seams)?)));
    let mut summary = merge(parts.collect::<Result<_>>()?, settings.seams)?;
    summary.strict |= settings.strict;
    outputs.complete(&mut summary)?;
    let has_a_listing = Assessment::of(&summary, settings.seams, Ink::Plain).listing.is_some();
    if !has_a_listing
        && summary.kind == RunKind::Single
        && terminal::lists_every_job(console.verbosity(), summary.results.len())
    {
        console.print(&terminal::job_lines(&summary, console.ink()));
    }
    outputs.publish(&summary, None)
}
