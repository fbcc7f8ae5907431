//! `caserun report`

use std::path::PathBuf;

use crate::config::options::{ReportOptions, StrictOptions};
use crate::model::summary::{Status, Summary, merge};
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
    let outputs = Outputs::prepare(&settings, args.summaries.clone(), console)?;
    let parts = args.summaries.iter().map(|path| Ok((path.clone(), Summary::read(path)?)));
    let mut summary = merge(parts.collect::<Result<_>>()?)?;
    summary.strict |= settings.strict;
    outputs.compare_with_baseline(&mut summary);
    if summary.bench.is_none()
        && !summary.kind.is_table()
        && terminal::lists_every_job(console.verbosity(), summary.results.len())
    {
        console.print(&terminal::job_lines(&summary, console.ink()));
    }
    outputs.publish(&summary, None)
}
