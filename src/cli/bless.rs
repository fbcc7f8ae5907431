//! `caserun bless`

use std::collections::BTreeSet;

use super::session::{CaseFlags, Session, require_one_engine};
use crate::config::options::JobOptions;
use crate::model::Verdict;
use crate::model::summary::Status;
use crate::report::progress::Progress;
use crate::report::{blessing, terminal};
use crate::run::{JobList, RunPlan, WorkerPool};
use crate::support::error::Result;
use crate::workflow::bless::{Blesser, Blessing, Effect, Scope};

/// Write expected outputs from the engine's own
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  caserun bless tests -e brute.py\n  caserun bless PACKAGE\n  caserun bless --all --dry-run"
)]
pub struct Args {
    /// Also replace answers that fail, keeping the old ones under .caserun/replaced
    #[arg(long)]
    all: bool,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    jobs: JobOptions,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let mut flags = session.flags_with(args.cases);
    flags.options.jobs = args.jobs;
    let settings = session.start(&flags)?;
    let console = &session.console;
    let mut engines = session.engines(&settings);
    let list = JobList::select_to_answer(&mut engines)?;
    session.introduce(&list, &settings);
    require_one_engine(&list)?;
    let named = list
        .assignments
        .iter()
        .filter(|own| own.rules.engines.is_empty() && !list.packages.is_empty());
    for name in BTreeSet::from_iter(named.filter_map(|own| Some(&own.engine.as_ref()?.name))) {
        console.note(&format!("the answers come from {name}"));
    }
    let plan = RunPlan::prepare(list, &mut engines)?;
    let pool = WorkerPool::new(&settings, plan.jobs.len())?;
    let scope = if args.all { Scope::All } else { Scope::Missing };
    let effect = if args.dry_run { Effect::DryRun } else { Effect::Write };
    let blesser = Blesser::new(scope, effect, &plan, &engines)?;
    let blessed = blesser.bless_all(&pool, &mut Progress::new(console))?;
    plan.preamble.warnings.iter().for_each(|warning| console.warn(warning));
    console.print(&terminal::failed_builds(&plan.preamble.failed_builds, console.ink()));
    console.print(&blessing::account(&blessed, effect, console.ink()));
    let verdict_of_failure = |(_, blessing): &(_, Blessing)| match blessing {
        Blessing::Failed(result) => Some(result.verdict),
        _ => None,
    };
    let failures: Vec<_> = blessed.files.iter().filter_map(verdict_of_failure).collect();
    Ok(if session.interrupt.is_set() {
        Status::Interrupted
    } else if failures.contains(&Verdict::JudgeError) {
        Status::Broken
    } else if failures.is_empty() {
        Status::Passed
    } else {
        Status::Failed
    })
}
