//! `caserun bench`

use super::outputs::Outputs;
use super::session::{Cases, Session};
use crate::bench::{self, Settings};
use crate::config::options::{BenchOptions, GateOptions, JobOptions, ReportOptions};
use crate::engine::{Workshop, saved};
use crate::error::Result;
use crate::render::progress::Progress;
use crate::summary::Status;

const THRESHOLD_PERCENT: f64 = 5.0;

/// Say whether the engine is slower or faster than a base
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun bench tests -e new.cpp --base old.cpp
  caserun bench tests -e sol.cpp --save before      # then edit sol.cpp, and:
  caserun bench tests -e sol.cpp --base saved:before
  caserun bench tests -e sol.cpp --base git:main --threshold 10

One process runs at a time, whatever --jobs says. A confirmed slowdown exits 3.")]
pub struct Args {
    #[command(flatten)]
    bench: BenchOptions,
    /// Keep today's programs, to use later as --base saved:NAME
    #[arg(long, value_name = "NAME", help_heading = "Bench")]
    save: Option<String>,
    #[command(flatten)]
    cases: Cases,
    #[command(flatten)]
    jobs: JobOptions,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    reports: ReportOptions,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let config = session.start(&args.cases.file)?;
    args.save.as_deref().map(saved::folder_for).transpose()?;
    let notes = session.console.for_notes();
    let announce = |text: &str| notes.note(text);
    let mut workshop = Workshop::new(&config, &announce);
    let mut selection = args.cases.choose(&config, &notes)?.prepare(&mut workshop)?;
    let outputs = Outputs::for_selection(&args.reports, &config, &selection, &mut session.console)?;
    let (file, gate) = (&config.options.bench, args.gate.or(&config.options.gate));
    let threshold_percent =
        args.bench.threshold.or(file.threshold).map_or(THRESHOLD_PERCENT, |percent| percent.0);
    // The configured base may be the very one that is being saved for the first time.
    let base = args.bench.base.as_ref().or(file.base.as_ref().filter(|_| args.save.is_none()));
    let settings = Settings { base, threshold_percent, gate: &gate };
    let mut summary = bench::bench(
        &mut selection,
        &settings,
        &mut workshop,
        &mut Progress::new(&session.console),
    )?;
    let status = outputs.record_and_publish(&mut summary, &session.console)?;
    if let Some(name) = args.save.as_deref().filter(|_| !summary.interrupted) {
        bench::save(name, &selection, &summary, &mut workshop)?;
        notes.note(&format!("saved; compare with it by --base saved:{name}"));
    }
    Ok(status)
}
