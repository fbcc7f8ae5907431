//! `caserun bless`

use super::session::{Cases, Session, jobs};
use crate::bless::{Blessing, Effect, Scope, bless};
use crate::cancel::interrupted;
use crate::config::options::JobOptions;
use crate::engine::Workshop;
use crate::error::Result;
use crate::render::progress::Progress;
use crate::render::{blessing, terminal};
use crate::runner::Crew;
use crate::summary::Status;
use crate::verdict::Verdict;

/// Write expected outputs from the engine's own
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  caserun bless tests -e brute.py\n  caserun bless --all --dry-run"
)]
pub struct Args {
    /// Also replace answers that fail, keeping the old ones under .caserun/replaced
    #[arg(long)]
    all: bool,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    cases: Cases,
    #[command(flatten)]
    jobs: JobOptions,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let config = session.start(&args.cases.file)?;
    let console = &session.console;
    let selection = args
        .cases
        .choose(&config, console)?
        .prepare(&mut Workshop::new(&config, &|text| console.note(text)))?;
    let crew = Crew::new(jobs(&args.jobs, &config), selection.tasks.len())?;
    let scope = if args.all { Scope::All } else { Scope::Missing };
    let effect = if args.dry_run { Effect::DryRun } else { Effect::Write };
    let blessed = bless(&selection.tasks, &crew, scope, effect, &mut Progress::new(console))?;
    selection.warnings.iter().for_each(|warning| console.warn(warning));
    console.print(
        &(terminal::failed_builds(&selection.failed_builds)
            + &blessing::account(&blessed, &selection.tasks, effect)),
    );
    let failed = |(_, blessing): &(usize, Blessing)| {
        if let Blessing::Failed(case) = blessing { Some(case.verdict) } else { None }
    };
    let failures: Vec<_> = blessed.cases.iter().filter_map(failed).collect();
    Ok(match () {
        () if interrupted() => Status::Interrupted,
        () if failures.contains(&Verdict::JudgeError) => Status::Broken,
        () if failures.is_empty() => Status::Passed,
        () => Status::Failed,
    })
}
