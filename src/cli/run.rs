//! `caserun run`, with its watch mode.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::once;
use crate::config::options::{
    FailFastOptions, JobOptions, PatchOptions, ReportOptions, ReuseOptions, StrictOptions,
};
use crate::config::{Flags, Settings};
use crate::model::summary::Status;
use crate::os;
use crate::os::files::Stamp;
use crate::program::ProgramCache;
use crate::report::format::PATCH;
use crate::report::progress::Progress;
use crate::run::{
    FailureFiles, KeptOutputs, Order, Patch, ReadLog, Reuse, RunPlan, Runner, Watcher, WorkerPool,
    build_in_parallel,
};
use crate::session::outputs::Outputs;
use crate::session::state::{CaseFlags, Session};
use crate::support::error::{Error, Result, fail};

const CLEAR_SCREEN: &[u8] = b"\x1b[H\x1b[2J";

/// Run cases and judge them (the default command)
#[derive(clap::Args)]
#[command(after_help = "Example: caserun tests -e sol.cpp -t 2 -m 256. --help lists every option.")]
#[command(after_long_help = "Examples:
  caserun a.cpp                            the cases that are named for it
  caserun a.cpp -                          once, on what you type or pipe
  caserun tests -e sol.cpp -t 2 -m 256
  caserun tests -e 'python3 sol.py' --tolerance 1e-6
  caserun tests -e sol.cpp --checker check.cpp --watch
  caserun tests --submissions hw1.zip --csv marks.csv --feedback out
  caserun run --strict --shard 2/4 --json shard-2.json --junit junit.xml")]
pub struct Args {
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    jobs: JobOptions,
    #[command(flatten)]
    fail_fast: FailFastOptions,
    #[command(flatten)]
    reuse: ReuseOptions,
    #[command(flatten)]
    strict: StrictOptions,
    /// Run again whenever a source, the config or a case changes
    #[arg(long, help_heading = "Run")]
    watch: bool,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    patch: PatchOptions,
    /// Keep what the engine prints on each case in this folder
    #[arg(long, value_name = "DIR", help_heading = "Report", conflicts_with = "watch")]
    keep_outputs: Option<PathBuf>,
    /// Write none of the reports that the config names
    #[arg(long, help_heading = "Report")]
    no_reports: bool,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let mut flags = session.flags_with(args.cases);

    flags.options.jobs = args.jobs;
    flags.options.fail_fast = args.fail_fast;
    flags.options.reuse = args.reuse;
    flags.options.strict = args.strict;
    flags.options.report = args.report;
    flags.options.patch = args.patch;
    flags.no_reports = args.no_reports;

    flags.watches = args.watch;
    session.take_engines_from_paths(&mut flags);
    session.open_paths(&mut flags)?;
    if flags.paths.iter().any(|path| path == Path::new(once::STDIN_PATH)) {
        return once::run(flags, session);
    }
    if args.watch {
        return watch(&flags, session);
    }
    let settings = session.start(&flags)?;
    run_once(&mut session.programs(&settings), None, args.keep_outputs.as_deref(), session)
}

fn run_once(
    cache: &mut ProgramCache,
    watched: Option<&ReadLog>,
    output_folder: Option<&Path>,
    session: &Session,
) -> Result<Status> {
    let settings: &Settings = cache.settings();
    let list = session.select_jobs(cache)?;
    let pool = WorkerPool::new(settings, list.jobs.len())?;
    let failure_files = FailureFiles::claim(&settings.project);
    let has_many = list.kind.is_table();
    let patch = settings.reports.iter().find(|report| report.format == PATCH.key);
    if has_many && patch.is_some_and(|report| !report.is_configured) {
        fail!("--patch takes its answers from one engine, so give only one");
    }
    if has_many {
        let mut progress = Progress::new(&session.console);
        build_in_parallel(list.programs(cache)?, cache, &pool, &mut progress)?;
    }
    let plan = RunPlan::prepare(list, cache)?;

    let outputs = Outputs::prepare(settings, plan.files_read(cache), &session.console)?;
    let kept_outputs = output_folder
        .map(|folder| {
            KeptOutputs::prepare(folder, &plan, plan.files_read(cache), &settings.project)
        })
        .transpose()?;
    let usual_order = if settings.fail_fast || pool.workers() == 1 {
        Order::Natural
    } else {
        Order::SlowestFirst
    };
    let mut progress = if has_many {
        Progress::new(&session.console)
    } else {
        Progress::listing(&session.console, &plan.jobs)
    };
    let runner = Runner::new(&plan, &pool, &failure_files, settings, &session.interrupt);
    // A result that is reused has no output.
    let reuse = Reuse::open(settings, &session.interrupt)?.filter(|_| kept_outputs.is_none());
    let order = if watched.is_some() { Order::FailuresFirst } else { usual_order };
    let mut summary = runner
        .reusing(reuse.as_ref())
        .logging_reads(watched)
        .keeping(kept_outputs.as_ref())
        .run_all(order, &mut progress)?;
    reuse.iter().zip(watched).for_each(|(reuse, log)| reuse.add_recalled_reads(log));
    reuse.iter().for_each(|reuse| reuse.close(&mut progress));
    drop(progress);
    if patch.is_some() && !has_many {
        let patch = Patch::after(&summary, &plan, cache, &mut Progress::new(&session.console));
        summary.extras.set(patch);
    }
    outputs.record_and_publish(&mut summary)
}

fn watch(flags: &Flags, session: &mut Session) -> Result<Status> {
    os::cancel_on_interrupt(&session.interrupt)?;
    let (project, solvers) = (session.project.clone(), session.solvers.clone());
    let interrupt = session.interrupt.clone();
    let mut watcher = Watcher {
        project: &project,
        flags,
        solvers: &solvers,
        interrupt: &interrupt,
        dependencies: Vec::new(),
        reads: Default::default(),
    };
    let mut before = watcher.snapshot();
    loop {
        let began = Stamp::now()?;
        match watched_run(flags, session, &mut watcher) {
            Err(Error::Cancelled) | Ok(Status::Interrupted) => return Ok(Status::Interrupted),
            // The next edit may well mend it.
            Err(error) => {
                session.show_error(&error);
                session.retire_old_reports();
            }
            Ok(_) => {}
        }
        let announce = || session.console.note("watching for changes; Ctrl-C stops");
        let Ok(edited) = watcher.wait_for_edit(&before, &began, announce) else {
            return Ok(Status::Interrupted);
        };
        before = edited;
        if std::io::stdout().is_terminal() {
            session.console.emit(CLEAR_SCREEN);
        }
    }
}

/// Tells the watcher what was read, even if the run goes wrong half way.
fn watched_run(flags: &Flags, session: &mut Session, watcher: &mut Watcher) -> Result<Status> {
    let settings = session.configure(flags)?;
    let mut cache = session.programs(&settings);
    let log = ReadLog::default();
    let status = run_once(&mut cache, Some(&log), None, session);
    watcher.dependencies = cache.built().map(|engine| engine.dependencies.clone()).collect();
    watcher.dependencies.iter().for_each(|dependencies| log.add(dependencies.of_build.clone()));
    watcher.reads = log.take();
    status
}
