//! `caserun bless`

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use super::review::Reviewer;
use crate::cases::{ListChange, may_be_a_case};
use crate::config::options::JobOptions;
use crate::model::summary::{Status, Summary};
use crate::model::{NoticeKind, Verdict};
use crate::program::ProgramCache;
use crate::report::progress::Progress;
use crate::report::style::Ink;
use crate::report::{blessing, failure, terminal};
use crate::run::bless::known;
use crate::run::{
    Blesser, Blessing, Decision, Effect, FailureFiles, JobList, Order, Patch, PatchDraft, RunPlan,
    Runner, Scope, WorkerPool,
};
use crate::session::outputs::Outputs;
use crate::session::state::{CaseFlags, Session};
use crate::support::error::{Result, fail};
use crate::support::paths::Shown;

/// Write expected outputs from the engine's own
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun bless tests -e brute.py
  caserun bless PACKAGE
  caserun bless --all --dry-run
  caserun bless --review
  caserun bless --patch new.patch
  caserun bless --known --known-failures known.txt")]
pub struct Args {
    /// Also replace answers that fail, keeping the old ones under .caserun/replaced
    #[arg(long)]
    all: bool,
    /// Rewrite the list of known failures from this run, and write no answer
    #[arg(long, conflicts_with = "all")]
    known: bool,
    /// Show each change, with those of --all, and ask before making it
    #[arg(long, conflicts_with = "dry_run")]
    review: bool,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Write what --all would do as a patch for `git apply`, and change nothing else
    #[arg(long, value_name = "FILE", conflicts_with_all = ["known", "review", "dry_run"])]
    patch: Option<PathBuf>,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    jobs: JobOptions,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let mut flags = session.flags_with(args.cases);
    flags.options.jobs = args.jobs;
    flags.options.patch.patch = args.patch.clone();
    flags.no_reports = true;
    flags.options.fail_fast.fail_fast = Some(false);
    let sources = session.take_engines_from_paths(&mut flags);
    let settings = session.start(&flags)?;
    if let Some(source) = sources.iter().find(|source| may_be_a_case(source, &settings)) {
        let source = source.shown();
        fail!(
            "{source} may be an engine or a case; give `-e {source}` for an engine, or `--input` with its pattern for a case"
        );
    }
    let reviewer = args.review.then(|| Reviewer::new(&session.console, &session.interrupt));
    let reviewer = reviewer.transpose()?;
    let effect = if args.dry_run || args.patch.is_some() { Effect::DryRun } else { Effect::Write };
    let mut cache = session.programs(&settings);
    let status = if args.known {
        update_known_failures(effect, reviewer, &mut cache, session)?
    } else {
        let scope = if args.all || args.review || args.patch.is_some() {
            Scope::All
        } else {
            Scope::Missing
        };
        write_answers(scope, effect, reviewer, &mut cache, session)?
    };
    Ok(if session.interrupt.is_set() { Status::Interrupted } else { status })
}

fn write_answers(
    scope: Scope,
    effect: Effect,
    reviewer: Option<Reviewer>,
    cache: &mut ProgramCache,
    session: &Session,
) -> Result<Status> {
    let (settings, console) = (cache.settings(), &session.console);
    let list = JobList::select_to_answer(cache)?;
    session.introduce_one_engine(&list, settings)?;
    let named = list
        .assignments
        .iter()
        .filter(|assignment| assignment.rules.engines.is_empty() && !list.bundles.is_empty());
    for name in
        BTreeSet::from_iter(named.filter_map(|assignment| Some(&assignment.engine.as_ref()?.name)))
    {
        console.note(&format!("the answers come from {name}"));
    }
    if let Err(absent) = list.require_known_failures() {
        console.warn(NoticeKind::IDLE_SETTING, absent.to_string());
    }
    let mut plan = RunPlan::prepare(list, cache)?;
    // The list is for `--known` to mend.
    plan.preamble.notices.retain(|notice| notice.kind != NoticeKind::WRONGLY_LISTED);
    let pool = plan.pool_to_bless(settings)?;
    // The patch is the only report that this command has.
    let outputs = (!settings.reports.is_empty())
        .then(|| Outputs::prepare(settings, plan.files_read(cache), console))
        .transpose()?;
    let patch = outputs.as_ref().map(|_| PatchDraft::new(settings)).transpose()?;
    let blesser = Blesser::new(scope, effect, &plan, cache)?.drafting(patch.as_ref());
    let mut progress = Progress::new(console);
    let blessed = match reviewer {
        Some(mut reviewer) => blesser.review_all(&pool, &mut progress, |proposal| {
            let whole = || blessing::new_answer(proposal, console.ink());
            reviewer.decide(&blessing::proposal(proposal, console.ink()), whole)
        })?,
        None => blesser.bless_all(&pool, &mut progress)?,
    };
    let notices = [&plan.preamble.notices[..], &blessed.notices].concat();
    session.show_doubts(&notices);
    if let Some(warning) = blessing::own_path_warning(&blessed, settings.project.root()) {
        console.warn(NoticeKind::HOUSEKEEPING, warning);
    }
    let blessings = || blessed.files.iter().map(|(_, blessing)| blessing);
    if scope == Scope::Missing
        && blessings().all(|blessing| matches!(blessing, Blessing::Unchanged))
    {
        console.note("no answer is missing; --all or --review would replace those that fail");
    }
    console.print(&terminal::failed_builds(&plan.preamble.failed_builds, console.ink()));
    console.print(&blessing::account(&blessed, effect, console.ink()));
    if let Some((outputs, patch)) = outputs.zip(patch).filter(|_| !session.interrupt.is_set()) {
        let mut summary = Summary::default();
        summary.extras.set(Patch { text: patch.finish(), unmended: 0 });
        outputs.write_reports(&summary)?;
    }
    let is_unjudged = |blessing: &Blessing| matches!(blessing, Blessing::Failed(result) if result.verdict == Verdict::JudgeError);
    Ok(if blessings().any(is_unjudged) {
        Status::Broken
    } else if blessings().any(Blessing::leaves_a_failure) {
        Status::Failed
    } else {
        Status::after(&notices, false)
    })
}

fn update_known_failures(
    effect: Effect,
    reviewer: Option<Reviewer>,
    cache: &mut ProgramCache,
    session: &Session,
) -> Result<Status> {
    let (settings, console) = (cache.settings(), &session.console);
    let list = JobList::select(cache)?;
    session.introduce_one_engine(&list, settings)?;
    let Some(known) = list.known_failures.clone() else {
        fail!("name the list with --known-failures FILE, or set `known-failures` in caserun.toml");
    };
    let stale = list.stale_entries.clone();
    let plan = RunPlan::prepare(list, cache)?;
    known::check_own_file(&known, &plan, cache)?;
    let pool = WorkerPool::new(settings, plan.jobs.len())?;
    let failure_files = FailureFiles::claim(&settings.project);
    let runner = Runner::new(&plan, &pool, &failure_files, settings, &session.interrupt);
    let mut summary = runner.run_all(Order::SlowestFirst, &mut Progress::new(console))?;
    session.interrupt.check()?;
    summary.notices.retain(|notice| notice.kind != NoticeKind::WRONGLY_LISTED);
    session.show_doubts(&summary.notices);
    console.print(&terminal::failed_builds(&summary.failed_builds, console.ink()));
    let mut changes = known::changes(&known, &stale, &summary)?;
    if let Some(reviewer) = reviewer {
        changes = accepted(changes, &summary, reviewer, console.ink());
        session.interrupt.check()?;
    }
    if effect == Effect::Write {
        known::write(&known, &changes, settings, &session.interrupt)?;
    }
    let lines = changes.iter().map(|change| blessing::list_change(change, effect, console.ink()));
    let last_line = blessing::last_line_of_list(&known.path.file, &changes, effect);
    console.print(&(String::from_iter(lines) + &last_line));
    Ok(Status::after(&summary.notices, false))
}

/// The changes that the user accepts. Each is shown with the failure that it would make known.
fn accepted(
    changes: Vec<ListChange>,
    summary: &Summary,
    mut reviewer: Reviewer,
    ink: Ink,
) -> Vec<ListChange> {
    let failures: HashMap<_, _> = summary
        .results
        .iter()
        .filter(|result| result.is_new_failure())
        .map(|result| (&result.id, result))
        .collect();
    let mut accepted = Vec::new();
    for change in changes {
        let failure = failures.get(&change.id).map(|result| failure::whole(result, ink));
        let line = blessing::list_change(&change, Effect::DryRun, ink);
        let text = failure.unwrap_or_default() + &line;
        match reviewer.decide(&text, || text.clone()) {
            Decision::Accept => accepted.push(change),
            Decision::Decline => {}
            Decision::Stop => break,
        }
    }
    accepted
}
