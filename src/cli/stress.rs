//! `caserun stress`

use std::path::Path;

use super::hunt::{self, Hunt, SHRINKING_TIME};
use super::session::Session;
use crate::cancel::{Cancel, interrupted};
use crate::config::options::StressOptions;
use crate::engine::Workshop;
use crate::error::{Result, fail};
use crate::hunt::stress::{Generator, Search, search};
use crate::render::progress::Progress;
use crate::render::style::{BAD, GOOD, paint};
use crate::runner::{Observer, RerunFlags};
use crate::summary::Status;
use crate::text::shell_word;
use crate::units::counted;

const RUNS: u64 = 1000;

/// Try generated inputs until the engine and a reference disagree, then shrink that input
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun stress -e dust.cpp --reference dust
  caserun stress -e sol.cpp --reference brute.py --gen gen.py --duration 2m")]
pub struct Args {
    #[command(flatten)]
    stress: StressOptions,
    #[command(flatten)]
    hunt: hunt::Args,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let config = session.start(&args.hunt.file)?;
    let (console, flags, file) = (&session.console, &args.stress, &config.options.stress);
    let announce = |text: &str| console.note(text);
    let mut workshop = Workshop::new(&config, &announce);
    let hunt = Hunt::prepare(&args.hunt, None, &config, &mut workshop)?;
    let named = flags
        .generator
        .as_ref()
        .or(file.generator.as_ref())
        .map(|spec| workshop.engine(spec, Path::new("")))
        .transpose()?;
    let generator = match (named, hunt.duel.builtin()) {
        (Some(engine), _) => {
            engine.require_built("generator")?;
            engine.builtin().map_or(Generator::Program(engine), Generator::Builtin)
        }
        (None, Some(builtin)) => Generator::Builtin(builtin),
        (None, None) => fail!(
            "name a generator with --gen: a program that takes a seed as its last argument and prints an input"
        ),
    };
    let runs = flags.runs.or(file.runs).map(u64::from).or(hunt.duration.is_none().then_some(RUNS));
    let first = flags.seed.or(file.seed).unwrap_or(1);
    let seeds = first..=runs.map_or(u64::MAX, |runs| first.saturating_add(runs - 1));
    let mut progress = Progress::new(console);
    progress.begin("stressing", runs);
    let found = search(
        &hunt.duel,
        &generator,
        seeds,
        &hunt.crew,
        &hunt.duration.map(Cancel::after).unwrap_or_default(),
        &mut progress,
    )?;
    drop(progress);
    match found {
        Search::Found(seed, failure) => {
            console.print(&format!(
                "{} with seed {seed}\n",
                paint(BAD, failure.outcome.ruling.verdict)
            ));
            let status =
                hunt.conclude(&failure, &format!("seed-{seed}"), SHRINKING_TIME, session)?;
            let mut flags = RerunFlags::new(&args.hunt.case, &config).text().to_owned();
            for (name, spec) in
                [("reference", &args.hunt.options.reference), ("gen", &args.stress.generator)]
            {
                flags.extend(
                    spec.iter().map(|spec| format!(" --{name} {}", shell_word(&spec.text))),
                );
            }
            console.print(&format!("reproduce: caserun stress{flags} --seed {seed} --runs 1\n"));
            Ok(status)
        }
        Search::Nothing(0) if !interrupted() => fail!("not one run finished within --duration"),
        Search::Nothing(passed) => {
            console.print(&format!(
                "{} in {}, from seed {first}\n",
                paint(GOOD, "no disagreement"),
                counted(passed, "run")
            ));
            Ok(if interrupted() { Status::Interrupted } else { Status::Passed })
        }
    }
}
