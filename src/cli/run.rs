//! `caserun run`, with its watch mode.

use std::io::IsTerminal;
use std::path::Path;

use super::outputs::Outputs;
use super::session::{Cases, Session, jobs};
use crate::config::Config;
use crate::config::options::{GateOptions, JobOptions, ReportOptions};
use crate::engine::{CodeFiles, Dependencies, Recipe, Workshop};
use crate::error::{Error, Result};
use crate::files::{self, Stamp};
use crate::render::progress::Progress;
use crate::runner::{self, Choice, Crew, Order};
use crate::summary::Status;
use crate::watch::{Snapshot, Watched};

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
    once(args, &config, session, &mut Vec::new())
}

/// Leaves in `used` what the engines were made from, even if the run goes wrong later.
fn once(
    args: &Args,
    config: &Config,
    session: &mut Session,
    used: &mut Vec<Dependencies>,
) -> Result<Status> {
    let selection = {
        let announce = |text: &str| session.console.note(text);
        let mut workshop = Workshop::new(config, &announce);
        let selection = args.cases.choose(config, &session.console)?.prepare(&mut workshop);
        *used = workshop.built().map(|engine| engine.dependencies.clone()).collect();
        selection?
    };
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
    outputs.record_and_publish(&mut summary, &session.console)
}

fn watch(args: &Args, session: &mut Session) -> Result<Status> {
    crate::cancel::catch_signals()?;
    let mut used = Vec::new();
    let mut before = snapshot(args, &used);
    loop {
        let began = Stamp::now()?;
        let config = session.configure(&args.cases.file);
        match config.and_then(|config| once(args, &config, session, &mut used)) {
            Err(Error::Cancelled) | Ok(Status::Interrupted) => return Ok(Status::Interrupted),
            // The next edit may well mend it.
            Err(error) => session.console.error(&error),
            Ok(_) => {}
        }
        let after = snapshot(args, &used);
        session.console.note("watching for changes; Ctrl-C stops");
        before = if after.shows_edit_since(&before, &began) {
            after
        } else {
            let Ok(changed) = after.next_change(|| snapshot(args, &used)) else {
                return Ok(Status::Interrupted);
            };
            changed
        };
        if std::io::stdout().is_terminal() {
            session.console.emit(b"\x1b[H\x1b[2J");
        }
    }
}

/// Whatever cannot be read now is left out, and so counts as a change once it can be.
fn snapshot(args: &Args, used: &[Dependencies]) -> Snapshot {
    let named = args.cases.file.config.as_deref();
    let configs = named.map_or(Config::NAMES.map(Path::new).to_vec(), |path| vec![path]);
    let mut watched = Watched {
        edited: configs.into_iter().map(files::absolute).collect(),
        ..Watched::default()
    };
    if let Ok(config) = Config::load(named) {
        add_dependencies(&mut watched, used, &config);
        add_cases(&mut watched, args, &config);
    }
    Snapshot::of(watched)
}

fn add_dependencies(watched: &mut Watched, used: &[Dependencies], config: &Config) {
    let code = CodeFiles::of(config);
    for dependencies in used {
        for path in dependencies.list().files {
            let is_code = code.contains(&path);
            if dependencies.known.contains(&path) && (is_code || files::is_executable(&path)) {
                watched.edited.push(path);
            } else if is_code {
                watched.regenerated.push(path);
            } else if !files::is_own_output(&path) {
                watched.nearby.push(path);
            }
        }
    }
}

/// Also adds the files that each engine's spelling names, which may not exist yet.
fn add_cases(watched: &mut Watched, args: &Args, config: &Config) {
    let mut request = args.cases.request(config);
    // Which cases last failed is changed by the run itself.
    request.select.failed = false;
    let Ok(choice) = Choice::make(&request, config) else { return };
    for group in &choice.groups {
        let rules = &group.rules;
        for spec in [&rules.engine, &rules.checker, &rules.interactor, &rules.validator]
            .into_iter()
            .flatten()
        {
            if let Ok((_, recipe)) = Recipe::of(spec, config, &group.folder) {
                watched.nearby.extend(recipe.main_file());
            }
        }
    }
    for (case, _) in choice.cases {
        watched.edited.extend([case.expected.path().to_owned(), case.input]);
    }
}
