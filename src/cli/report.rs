//! `caserun report`

use std::path::PathBuf;

use super::outputs::Outputs;
use super::session::{ConfigFile, Session};
use crate::config::options::ReportOptions;
use crate::error::Result;
use crate::render::progress::lists_every_case;
use crate::render::terminal::CaseLines;
use crate::summary::{Status, Summary, merge};

/// Merge the summaries of shards, or render one again
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  caserun report shard-*.json --junit junit.xml\n  caserun report .caserun/summary.json --html report.html\n\nIt exits as the whole run would have."
)]
pub struct Args {
    /// One summary, or one for each shard
    #[arg(value_name = "SUMMARY.json", required = true)]
    summaries: Vec<PathBuf>,
    /// Exit 1 on a warning
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    file: ConfigFile,
    #[command(flatten)]
    reports: ReportOptions,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let config = session.configure(&args.file)?;
    let outputs =
        Outputs::prepare(&args.reports, &config, || args.summaries.clone(), &mut session.console)?;
    let parts = args.summaries.iter().map(|path| Ok((path.clone(), Summary::read(path)?)));
    let mut summary = merge(parts.collect::<Result<_>>()?)?;
    summary.strict |= args.strict || config.options.gate.strict;
    outputs.compare_with_baseline(&mut summary);
    if summary.bench.is_none() && lists_every_case(&session.console, summary.cases.len()) {
        let lines =
            CaseLines::fitting(summary.cases.iter().map(|case| (case.id.clone(), &*case.engine)));
        session
            .console
            .print(&String::from_iter(summary.cases.iter().map(|case| lines.line(case))));
    }
    outputs.publish(&summary, None, &session.console)
}
