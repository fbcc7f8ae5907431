//! `caserun bench`

use super::explain::explain;
use super::instructions::Counter;
use super::options::{BaseOption, BenchSettings};
use super::save::save;
use super::sides::arrange;
use super::timer::bench;
use super::timing::Measure;
use super::timing::USUAL_MEASURE;
use super::totals::BenchTotals;
use crate::config::options::{FailFastOptions, JobOptions, ReportOptions, StrictOptions};
use crate::features::versions::saved;
use crate::model::NoticeKind;
use crate::model::summary::Status;
use crate::report::progress::Progress;
use crate::run::RunPlan;
use crate::session::outputs::Outputs;
use crate::session::state::{CaseFlags, Session};
use crate::support::error::{Error, Result, fail};

/// Say whether the engine is slower or faster than a base
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun bench tests -e new.cpp --base old.cpp
  caserun bench tests -e sol.cpp --save before      # then edit sol.cpp, and:
  caserun bench tests -e sol.cpp --base saved:before
  caserun bench tests -e sol.cpp --base git:main --threshold 1 --budget 30s
  caserun bench tests -e sol.cpp --base git:main --measure instructions,memory
  caserun bench tests -e new.cpp --base old.cpp --explain
  caserun bench tests -e a.cpp -e b.cpp --base old.cpp
  caserun bench seeds -e new.cpp --base old.cpp --checker vis --maximize 'Score = (\\d+)' --measure score

Unless only the score gates, one process runs at a time, whatever --jobs says. A confirmed slowdown exits 3.")]
pub struct Args {
    /// Name the functions that changed most on the case that changed most; needs valgrind
    #[arg(long, help_heading = "Bench")]
    explain: bool,
    /// Keep today's programs, to use later as --base saved:NAME
    #[arg(long, value_name = "NAME", help_heading = "Bench")]
    save: Option<String>,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    jobs: JobOptions,
    #[command(flatten)]
    fail_fast: FailFastOptions,
    #[command(flatten)]
    strict: StrictOptions,
    #[command(flatten)]
    report: ReportOptions,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    // The configured base may be the very one that is being saved for the first time.
    let wants_base = args.save.is_none()
        || session.flags().extras.get::<BaseOption>().is_some_and(|typed| typed.base.is_some());
    let mut flags = session.flags_with(args.cases);

    flags.options.jobs = args.jobs;
    flags.options.fail_fast = args.fail_fast;
    flags.options.strict = args.strict;
    flags.options.report = args.report;
    session.take_engines_from_paths(&mut flags);
    session.open_paths(&mut flags)?;
    let settings = session.start(&flags)?;
    let options = BenchSettings::of(&settings);
    args.save.as_deref().map(saved::check_name).transpose()?;
    let mut cache = session.programs(&settings);
    let mut plan = RunPlan::prepare(session.select_jobs(&mut cache)?, &mut cache)?;
    if args.save.is_some() && plan.preamble.kind.is_table() {
        fail!("--save keeps one engine, so give it only one");
    }
    let base =
        settings.options::<BaseOption>().program(|given| given.base.clone()).filter(|_| wants_base);
    let base = base.as_ref();
    if base.is_none() && args.save.is_none() && options.gates != [USUAL_MEASURE] {
        session.console.note("--measure says what to compare, so it needs --base");
    }
    let has_values = plan.jobs.iter().any(|job| job.objective().is_some());
    if base.is_some() && has_values && !options.gates.contains(&Measure::Score) {
        session.console.note("the cases' values are not compared; add --measure score for that");
    }
    if args.explain && (base.is_none() || options.gates == [Measure::Score]) {
        fail!(
            "--explain says why the time changed, so it needs --base and a --measure besides score"
        );
    }
    let counter = args.explain.then(|| Counter::find("--explain")).transpose()?;
    let mut progress = Progress::new(&session.console);
    let sides = arrange(&mut plan, base, &mut cache, &mut progress)?;
    let outputs = Outputs::prepare(&settings, plan.files_read(&cache), &session.console)?;
    plan.set_up_suites(&session.interrupt, &mut progress)?;
    let mut summary =
        bench(&plan, &sides, base, &options, &settings, &session.interrupt, &mut progress)?;
    drop(progress);
    if let Some((counter, totals)) =
        counter.zip(summary.bench().cloned()).filter(|_| !summary.interrupted)
    {
        session.console.note("counting instructions under valgrind");
        match explain(&summary.results, &sides, &counter, &mut cache) {
            Ok(explanation) => {
                summary.set_bench(BenchTotals { explanation: Some(explanation), ..totals })
            }
            Err(Error::Cancelled) => summary.interrupted = true,
            // The timings stand without it.
            Err(error) => summary
                .notices
                .push(NoticeKind::HOUSEKEEPING.says(format!("--explain gave nothing: {error}"))),
        }
    }
    // Saving runs cases again.
    if args.save.is_none() {
        summary.notices.extend(plan.tear_down_suites());
    }
    let status = outputs.record_and_publish(&mut summary)?;
    if let Some(name) = args.save.as_deref().filter(|_| !summary.interrupted) {
        save(name, &plan, &summary, &mut cache, &session.interrupt)?;
        session.console.note(&format!("saved; compare with it by --base saved:{name}"));
    }
    Ok(status)
}
