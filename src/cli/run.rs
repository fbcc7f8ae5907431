//! `caserun run`, with its watch mode.

use std::collections::HashSet;
use std::io::IsTerminal;

use super::outputs::Outputs;
use super::session::{Cases, Session, jobs};
use crate::config::Config;
use crate::config::options::{GateOptions, JobOptions, ReportOptions, SelectOptions};
use crate::engine::{Recipe, Workshop, is_code};
use crate::error::{Error, Result};
use crate::files;
use crate::render::progress::Progress;
use crate::runner::{self, Choice, Crew, Order};
use crate::summary::Status;
use crate::watch::Snapshot;

/// Run cases and judge them (the default command)
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun tests -e sol.cpp -t 2 -m 256
  caserun tests -e 'python3 sol.py' --tolerance 1e-6
  caserun tests -e sol.cpp --checker check.cpp --watch
  caserun run --strict --shard 2/4 --json shard-2.json --junit junit.xml")]
pub struct Args {
    #[command(flatten)]
    cases: Cases,
    #[command(flatten)]
    jobs: JobOptions,
    #[command(flatten)]
    gate: GateOptions,
    /// Run again whenever a source, the config or a case changes
    #[arg(long, help_heading = "Run")]
    watch: bool,
    #[command(flatten)]
    reports: ReportOptions,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    if args.watch {
        return watch(args, session);
    }
    let config = session.start(&args.cases.file)?;
    once(args, &config, session)
}

fn once(args: &Args, config: &Config, session: &mut Session) -> Result<Status> {
    let selection = args
        .cases
        .choose(config, &session.console)?
        .prepare(&mut Workshop::new(config, &|text| session.console.note(text)))?;
    let outputs = Outputs::for_selection(&args.reports, config, &selection, &mut session.console)?;
    let (crew, gate) = (
        Crew::new(jobs(&args.jobs, config), selection.tasks.len())?,
        args.gate.or(&config.options.gate),
    );
    let order = match () {
        () if args.watch => Order::FailuresFirst,
        () if gate.fail_fast || crew.jobs() == 1 => Order::Natural,
        () => Order::SlowestFirst,
    };
    let mut summary = runner::run(
        &selection,
        &crew,
        order,
        &gate,
        &mut Progress::listing(&session.console, &selection.tasks),
    )?;
    summary.rerun_flags = session.flags_as_typed(&[]).into();
    outputs.record_and_publish(&mut summary, &session.console)
}

fn watch(args: &Args, session: &mut Session) -> Result<Status> {
    crate::cancel::catch_signals()?;
    let mut seen = snapshot(args);
    loop {
        match session.configure(&args.cases.file).and_then(|config| once(args, &config, session)) {
            Err(Error::Cancelled) | Ok(Status::Interrupted) => return Ok(Status::Interrupted),
            // The next edit may well mend it.
            Err(error) => session.console.error(&error),
            Ok(_) => {}
        }
        seen.excuse_run(snapshot(args));
        session.console.note("watching for changes; Ctrl-C stops");
        let Ok(changed) = seen.next_change(|| snapshot(args)) else {
            return Ok(Status::Interrupted);
        };
        seen = changed;
        if std::io::stdout().is_terminal() {
            session.console.emit(b"\x1b[H\x1b[2J");
        }
    }
}

/// Whatever cannot be read now is left out, and so counts as a change once it can be.
fn snapshot(args: &Args) -> Snapshot {
    let named = args.cases.file.config.clone();
    let mut sources =
        named.clone().map_or_else(|| Config::NAMES.map(Into::into).to_vec(), |path| vec![path]);
    let Ok(config) = Config::load(named.as_deref()) else {
        return Snapshot::of(sources, Vec::new(), Vec::new());
    };
    // Which cases last failed is changed by the run itself.
    let select = SelectOptions { failed: false, ..args.cases.select_options(&config) };
    let Ok(choice) = Choice::make(&args.cases.paths, &config, &args.cases.options, &select) else {
        return Snapshot::of(sources, Vec::new(), Vec::new());
    };
    let (mut names, mut used) = (HashSet::new(), Vec::new());
    for group in &choice.groups {
        let specs = [&group.rules.engine, &group.rules.checker, &group.rules.interactor]
            .into_iter()
            .flatten();
        let recipes = specs.filter_map(|spec| Recipe::of(spec, &config, &group.folder).ok());
        used.extend(
            recipes
                .filter(|(name, _)| names.insert(name.clone()))
                .flat_map(|(_, recipe)| recipe.source_files(&config)),
        );
    }
    let (code, mentioned): (Vec<_>, _) =
        used.into_iter().partition(|path| is_code(path, &config) || files::is_executable(path));
    sources.extend(code);
    let cases = choice
        .cases
        .into_iter()
        .flat_map(|(case, _)| [case.expected.path().to_owned(), case.input]);
    Snapshot::of(sources, cases.collect(), mentioned)
}
