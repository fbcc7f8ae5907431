//! `caserun trace`

use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::builtin::Builtin;
use super::frame::Frame;
use super::show::json::JsonFrames;
use super::show::player::Player;
use super::show::text;
use super::solve::{read_input, refusal};
use super::step::{Diagnosis, StepSearch};
use crate::config::options::{CaseOptions, JobOptions};
use crate::config::{ProgramRef, Settings};
use crate::features::stress::Differential;
use crate::judge::CaseJudge;
use crate::model::Stream;
use crate::model::summary::{FORMAT, Status};
use crate::program::{Origin, Program};
use crate::report::console::Console;
use crate::report::failure;
use crate::report::format::{HTML, JSON};
use crate::report::progress::Progress;
use crate::report::style::{BAD, GOOD};
use crate::run::WorkerPool;
use crate::session::destination::Destination;
use crate::session::stand_in::job_for;
use crate::session::state::Session;
use crate::support::error::{Result, fail};
use crate::support::paths::Shown;
use crate::support::text::{Printable, path_text};
use crate::support::units::{Nanos, counted};

const PATIENCE: Duration = Duration::from_secs(30);

/// Show each step, or find the one where a program goes wrong
#[derive(clap::Args)]
#[command(mut_arg("engine", |flag| flag.hide(true)))]
#[command(after_help = "Examples:
  caserun trace dust room.in --step 3..5
  caserun trace dust room.in --against dust.cpp
  caserun trace disks big.in --html player.html")]
pub struct Args {
    /// stones, disks or dust
    builtin: Builtin,
    /// The input; `-` is stdin
    file: PathBuf,
    /// The steps to show; 0 is the input itself [default: all]
    #[arg(long, value_name = "N[..M]", value_parser = step_range)]
    step: Option<RangeInclusive<usize>>,
    /// Run this program on the input cut short, and show the first step that it gets wrong
    #[arg(long, value_name = "ENGINE")]
    against: Option<ProgramRef>,
    /// How long --against may spend making sure of the earliest step [default: 30s]
    #[arg(long, value_name = "TIME")]
    duration: Option<Nanos>,
    /// Write a player with a slider
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the frames, and with --against the wrong step
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    case: CaseOptions,
    #[command(flatten)]
    jobs: JobOptions,
}

/// An open end is `usize::MAX`.
fn step_range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let bound = |word: &str, open| if word.is_empty() { Some(open) } else { word.parse().ok() };
    match (bound(first, 0), bound(last.trim_start_matches('='), usize::MAX)) {
        (Some(first), Some(last)) if first <= last => Ok(first..=last),
        _ => Err("give a step or a range, such as 5 or 5..9".into()),
    }
}

/// One input of a built-in, and the places that its frames go to.
struct Trace<'a> {
    args: &'a Args,
    input: &'a [u8],
    last_step: usize,
    session: &'a Session,
    player: Option<Player>,
    json: Option<JsonFrames>,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let args = &args;
    if !args.case.engine.is_empty() {
        fail!("trace takes the program to check as --against, not as -e");
    }
    let input = read_input(Some(&args.file))?;
    let simulation = args.builtin.simulation;
    let mut flags = session.flags();
    flags.options.case =
        CaseOptions { engine: Vec::from_iter(args.against.clone()), ..args.case.clone() };
    flags.options.jobs = args.jobs.clone();
    let settings = session.start(&flags)?;
    let destination =
        |format, path: &Option<PathBuf>| path.clone().map(|path| Destination { format, path });
    let html = destination(&HTML, &args.html);
    let json = destination(&JSON, &args.json);
    Destination::check_all(
        html.iter().chain(&json),
        [args.file.clone()],
        &settings,
        &session.console,
    )?;
    let last_step = simulation.steps(&input).map_err(|halt| refusal(Some(&args.file), &halt))?;
    if args.step.as_ref().is_some_and(|steps| *steps.start() > last_step) {
        fail!("{} has only {}", args.file.shown(), counted(last_step, "step"));
    }
    let mut trace = Trace {
        args,
        input: &input,
        last_step,
        session,
        player: html.as_ref().map(|_| Player::new(simulation.look())),
        json: json.as_ref().map(|_| JsonFrames::new(simulation.look())),
    };
    let diagnosis =
        (!flags.options.case.engine.is_empty()).then(|| trace.diagnose(&settings)).transpose()?;
    trace.play(diagnosis.as_ref())?;
    html.map(|to| trace.write_player(&to, diagnosis.as_ref())).transpose()?;
    json.map(|to| trace.write_json(&to, diagnosis.as_ref())).transpose()?;
    Ok(if wrong_step(diagnosis.as_ref()).is_some() { Status::Failed } else { Status::Passed })
}

fn wrong_step(diagnosis: Option<&Diagnosis>) -> Option<usize> {
    diagnosis?.wrong.as_ref().map(|(step, _)| *step)
}

impl Trace<'_> {
    /// Searches for the step at which the engine goes wrong, and says what it found.
    fn diagnose(&self, settings: &Settings) -> Result<Diagnosis> {
        let Self { args, session, .. } = *self;
        let path = settings.project.relative(&args.file);
        let (job, _) = job_for(&path, &mut session.programs(settings), session)?;
        let reference = Program::in_process(&args.builtin.to_string(), Arc::new(args.builtin));
        let differential = Differential::new(
            &job,
            Arc::new(reference),
            vec![Stream::Stdout],
            Origin::StandIn(path),
            &session.project,
        )?;
        let input = self.input;
        let search = StepSearch {
            differential: &differential,
            steps: self.last_step,
            cut: &|steps| {
                args.builtin
                    .simulation
                    .cut(input, steps)
                    .map_err(|halt| refusal(Some(&args.file), &halt))
            },
            pool: &WorkerPool::new(settings, usize::MAX)?,
            cancel: &session.interrupt,
        };
        let patience = args.duration.map_or(PATIENCE, Nanos::duration);
        let diagnosis = search.first_wrong(patience, &mut Progress::new(&session.console))?;
        show_diagnosis(&diagnosis, &differential.judge, self.last_step, &session.console);
        Ok(diagnosis)
    }

    /// Those that were asked for, or else the wrong one, or else all that anything would show.
    fn steps_to_play(&self, diagnosis: Option<&Diagnosis>) -> Option<RangeInclusive<usize>> {
        match (&self.args.step, wrong_step(diagnosis)) {
            (Some(steps), _) => Some(*steps.start()..=self.last_step.min(*steps.end())),
            (None, Some(step)) => Some(step..=step),
            (None, None) => {
                (diagnosis.is_none() || self.player.is_some()).then_some(0..=self.last_step)
            }
        }
    }

    fn play(&mut self, diagnosis: Option<&Diagnosis>) -> Result<()> {
        let Some(steps) = self.steps_to_play(diagnosis) else { return Ok(()) };
        let Self { args, session, input, .. } = *self;
        let console = &session.console;
        let look = args.builtin.simulation.look();
        let is_marked = console.is_for_a_person() || diagnosis.is_some();
        let has_files = self.player.is_some() || self.json.is_some();
        let is_printed = wrong_step(diagnosis).is_some() || diagnosis.is_none() && !has_files;
        // The state before a step is shown only where it was asked for, or helps to explain.
        let first_shown = if diagnosis.is_some() { 0 } else { *steps.start() };
        let mut view = |frame: &Frame| {
            let is_shown = frame.step >= first_shown;
            if is_shown && is_printed {
                console.print(&if is_marked {
                    text::marked(frame, look, console.ink())
                } else {
                    text::plain(frame, look)
                });
            }
            let mut wants_more = is_printed && !console.is_closed();
            wants_more |=
                self.player.as_mut().is_some_and(|player| player.add(frame).is_continue());
            wants_more |=
                self.json.as_mut().is_some_and(|json| !is_shown || json.add(frame).is_continue());
            if wants_more && !session.interrupt.is_set() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let traced =
            args.builtin.simulation.trace(input, *steps.start().max(&1)..=*steps.end(), &mut view);
        traced.map_err(|halt| refusal(Some(&args.file), &halt))?;
        session.interrupt.check()
    }

    fn write_player(&self, to: &Destination, diagnosis: Option<&Diagnosis>) -> Result<()> {
        let Some(player) = &self.player else { return Ok(()) };
        let finding = wrong_step(diagnosis)
            .map(|step| format!(", where the engine goes wrong in step {step}"));
        let title = format!(
            "{}: {}{}",
            self.args.builtin.simulation.name(),
            Printable::of(path_text(&self.args.file)),
            finding.unwrap_or_default()
        );
        to.write(None, &self.session.console, &|out| player.write(&title, out))?;
        if player.is_cut_short {
            self.session
                .console
                .note("the player holds only the first steps; --step N..M chooses others");
        }
        Ok(())
    }

    fn write_json(self, to: &Destination, diagnosis: Option<&Diagnosis>) -> Result<()> {
        let Some(frames) = self.json.and_then(JsonFrames::finish) else {
            fail!("that is too many frames for --json; choose fewer with --step N..M");
        };
        let document = json!({
            "format": FORMAT,
            "engine": self.args.builtin.simulation.name(),
            "steps": self.last_step,
            "wrong_step": wrong_step(diagnosis),
            "checked_through": diagnosis.map(|diagnosis| diagnosis.checked_through),
            "frames": frames,
        });
        to.write(None, &self.session.console, &|out| writeln!(out, "{document}"))
    }
}

fn show_diagnosis(diagnosis: &Diagnosis, judge: &CaseJudge, steps: usize, console: &Console) {
    let ink = console.ink();
    let name = Printable::of(&judge.engine.name);
    let checked = diagnosis.checked_through;
    let doubt_unless_checked = |needed: usize| {
        if checked >= needed {
            return String::new();
        }
        format!("; only the first {checked} were all tried, and --duration allows more")
    };
    let Some((step, disagreement)) = &diagnosis.wrong else {
        let agrees = ink.paint(GOOD, "agrees");
        return console.print(&format!(
            "{name} {agrees} after {}{}\n",
            counted(steps, "step"),
            doubt_unless_checked(steps)
        ));
    };
    let goes_wrong = ink.paint(BAD, format!("goes wrong in step {step}"));
    console.print(&format!(
        "{name} {goes_wrong} of {steps}{}\n",
        doubt_unless_checked(step.saturating_sub(1))
    ));
    let result = judge.result(&format!("after step {step}"), &disagreement.outcome);
    console.print(&format!(
        "{}{}\nWhat should happen:\n\n",
        failure::headline(&result, ink),
        failure::detail(&result, ink)
    ));
}
