//! `caserun trace`

use std::ops::{ControlFlow, RangeInclusive};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::outputs::Destination;
use super::session::{ConfigFile, Session, jobs};
use super::solve::{read_input, refusal};
use crate::builtin::{Builtin, Frame};
use crate::cancel::{Cancel, interrupted};
use crate::config::options::{CaseOptions, JobOptions};
use crate::config::{Config, Spec};
use crate::engine::Workshop;
use crate::error::{Result, fail};
use crate::hunt::Duel;
use crate::hunt::step::{Diagnosis, first_wrong};
use crate::render::listing::Listing;
use crate::render::player::Film;
use crate::render::progress::Progress;
use crate::render::style::{BAD, GOOD, paint};
use crate::render::{failure, frames};
use crate::runner::{Crew, plan_for};
use crate::summary::{CaseResult, FORMAT, Status};
use crate::text::{Printable, path_text};
use crate::units::{Nanos, counted};

const PATIENCE: Duration = Duration::from_secs(30);

/// Show a built-in simulation step by step, or find the step where a program goes wrong
#[derive(clap::Args)]
#[command(mut_arg("engine", |flag| flag.hide(true).conflicts_with("against")))]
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
    against: Option<Spec>,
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
    #[command(flatten)]
    config: ConfigFile,
}

/// An open end is `usize::MAX`.
fn step_range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let bound = |word: &str, open| if word.is_empty() { Some(open) } else { word.parse().ok() };
    let range = bound(first, 0)
        .zip(bound(last.trim_start_matches('='), usize::MAX))
        .map(|(first, last)| first..=last);
    range
        .filter(|range| !range.is_empty())
        .ok_or_else(|| "give a step or a range, such as 5 or 5..9".into())
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let (input, simulation) = (read_input(Some(&args.file))?, args.builtin.simulation);
    let config = session.start(&args.config)?;
    let [html, json] = [("--html", &args.html), ("--json", &args.json)]
        .map(|(flag, path)| Destination::of(flag, path.as_ref()));
    Destination::check_all(
        html.iter().chain(&json),
        &config,
        std::slice::from_ref(&args.file),
        &mut session.console,
    )?;
    let console = &session.console;
    let last = simulation.steps(&input).map_err(|halt| refusal(Some(&args.file), &halt))?;
    let mut steps = args.step.clone().map(|steps| *steps.start()..=last.min(*steps.end()));
    if steps.as_ref().is_some_and(|steps| steps.is_empty()) {
        fail!("{} has only {}", args.file.display(), counted(last, "step"));
    }
    let against = args.against.as_ref().or(args.case.engine.as_ref());
    let diagnosis =
        against.map(|spec| diagnose(args, spec, &input, last, &config, session)).transpose()?;
    let wrong_step =
        diagnosis.as_ref().and_then(|diagnosis| diagnosis.wrong.as_ref()).map(|(step, _)| *step);
    steps = steps
        .or(wrong_step.map(|step| step..=step))
        .or((diagnosis.is_none() || html.is_some()).then_some(0..=last));

    let look = simulation.look();
    let draw =
        if console.is_for_eyes() || diagnosis.is_some() { frames::marked } else { frames::plain };
    let is_printed =
        wrong_step.is_some() || diagnosis.is_none() && html.is_none() && json.is_none();
    let mut film = html.as_ref().map(|_| Film::new(look));
    let mut listing = json.as_ref().map(|_| Listing::new(look));
    if let Some(steps) = steps {
        // The state before a step is shown only where it was asked for, or helps to explain.
        let first_shown = if diagnosis.is_some() { 0 } else { *steps.start() };
        let mut view = |frame: &Frame| {
            let is_shown = frame.step >= first_shown;
            if is_shown && is_printed {
                console.print(&draw(frame, look));
            }
            let want_more = [
                is_printed && !console.is_closed(),
                film.as_mut().is_some_and(|film| film.add(frame).is_continue()),
                listing
                    .as_mut()
                    .is_some_and(|listing| !is_shown || listing.add(frame).is_continue()),
            ];
            if want_more.contains(&true) && !interrupted() {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        simulation
            .trace(&input, *steps.start().max(&1)..=*steps.end(), &mut view)
            .map_err(|halt| refusal(Some(&args.file), &halt))?;
    }
    Cancel::default().check()?;
    if let Some((to, film)) = html.zip(film) {
        let title = format!("{}: {}", simulation.name(), Printable::of(path_text(&args.file)));
        to.write(console, |out| film.write(&title, out))?;
        if film.is_cut_short {
            console.note("the player holds only the first steps; --step N..M chooses others");
        }
    }
    if let Some((to, listing)) = json.zip(listing) {
        let Some(frames) = listing.finish() else {
            fail!("that is too many frames for --json; choose fewer with --step N..M");
        };
        let document = json!({
            "format": FORMAT,
            "engine": simulation.name(),
            "steps": last,
            "wrong_step": wrong_step,
            "checked_through": diagnosis.map(|diagnosis| diagnosis.checked_through),
            "frames": frames,
        });
        to.write(console, |out| writeln!(out, "{document}"))?;
    }
    Ok(if wrong_step.is_some() { Status::Failed } else { Status::Passed })
}

/// Searches, and says what it found.
fn diagnose(
    args: &Args,
    against: &Spec,
    input: &[u8],
    steps: usize,
    config: &Config,
    session: &Session,
) -> Result<Diagnosis> {
    let (console, path) = (&session.console, crate::files::relative(&args.file));
    let (announce, near) = (|text: &str| console.note(text), path.parent().unwrap_or(&path));
    let mut workshop = Workshop::new(config, &announce);
    let flags = CaseOptions { engine: Some(against.clone()), ..args.case.clone() };
    let plan =
        plan_for(&config.rules(&flags, config.suite_finder()(&path))?, &path, near, &mut workshop)?;
    let duel = Duel::new(plan, Arc::new(args.builtin.into()))?;
    let (crew, patience) = (
        Crew::new(jobs(&args.jobs, config), usize::MAX)?,
        args.duration.map_or(PATIENCE, Nanos::duration),
    );
    let found = first_wrong(
        &duel,
        args.builtin.simulation,
        input,
        &crew,
        patience,
        &mut Progress::new(console),
    )?;
    let (name, checked) = (Printable::of(&duel.plan.engine.name), found.checked_through);
    let doubt = |sure: usize| {
        if checked >= sure {
            String::new()
        } else {
            format!("; only the first {checked} were all tried, and --duration allows more")
        }
    };
    match &found.wrong {
        None => console.print(&format!(
            "{name} {} after {}{}\n",
            paint(GOOD, "agrees"),
            counted(steps, "step"),
            doubt(steps)
        )),
        Some((step, failure)) => {
            let case =
                CaseResult::new(format!("after step {step}"), &name, failure.outcome.clone());
            console.print(&format!(
                "{name} {} of {steps}{}\n",
                paint(BAD, format!("goes wrong in step {step}")),
                doubt(step.saturating_sub(1))
            ));
            console.print(&format!(
                "{}{}\nWhat should happen:\n\n",
                failure::headline(&case),
                failure::detail(&case)
            ));
        }
    }
    Ok(found)
}
