//! `caserun listen`

use std::collections::HashMap;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::problem::Problem;
use super::saving::{Saved, Template, save};
use super::server::{Listener, Message};
use crate::cases::Places;
use crate::model::NoticeKind;
use crate::model::summary::Status;
use crate::report::console::Console;
use crate::session::state::Session;
use crate::support::error::Result;
use crate::support::paths::Shown;
use crate::support::text::Printable;
use crate::support::units::counted;

/// The last request is answered by another thread, which must not be cut off.
const TIME_TO_ANSWER: Duration = Duration::from_millis(200);

/// Receive problems from the Competitive Companion extension
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun listen
  caserun listen --once --template ~/template.cpp

Each problem gets a folder of samples, such as a/, which `caserun a.cpp` then runs.")]
pub struct Args {}

pub fn run(_: Args, session: &mut Session) -> Result<Status> {
    let settings = session.start(&session.flags())?;
    let given = settings.options::<ListenOptions>();
    let (console, project) = (&session.console, &settings.project);
    let template = given
        .path(|options| options.template.clone())
        .map(|path| Template::read(&path, project))
        .transpose()?;
    let listener = Listener::start(given.value(|options| options.port).map(u16::from))?;
    console.note(&format!("listening on port {}; click the extension's button on a problem or a contest, and Ctrl-C stops", listener.port));
    if let Some(folder) = Places::of_the_project(&settings).first() {
        console.warn(NoticeKind::HOUSEKEEPING, format!("`caserun a.cpp` would run {} here, so name each problem's folder too: `caserun a a.cpp`", folder.shown()));
    }
    let mut received_by_batch: HashMap<String, usize> = HashMap::new();
    while let Some(message) = listener.next(&session.interrupt) {
        let (problem, reply) = match message {
            Message::Problem(problem, reply) => (problem, reply),
            Message::Refused(why) => {
                console.warn(NoticeKind::HOUSEKEEPING, format!("refused a request: {why}"));
                continue;
            }
        };
        let (id, size) = problem.batch.as_ref().map_or(("", 1), |batch| (&batch.id, batch.size));
        let received = received_by_batch.entry(id.into()).or_default();
        let saved = save(&problem, *received, template.as_ref(), project);
        let _ = reply.send(saved.is_ok());
        show(&problem, &saved?, console);
        *received += 1;
        if given.value(|options| options.once) == Some(true) && *received >= size {
            std::thread::sleep(TIME_TO_ANSWER);
            return Ok(Status::Passed);
        }
    }
    Ok(Status::Interrupted)
}

fn show(
    problem: &Problem,
    Saved { folder, is_new, settings, new_source }: &Saved,
    console: &Console,
) {
    let folder = folder.shown();
    let mut parts = vec![problem.name.clone()];
    if *is_new {
        parts.push(counted(problem.tests.len(), "sample"));
        parts.extend(
            [&settings.time_limit, &settings.memory_limit, &settings.io_files]
                .into_iter()
                .flatten()
                .cloned(),
        );
    } else {
        parts.push("here already, and left as it is".into());
    }
    parts.extend(new_source.iter().map(|source| format!("started {}", source.shown())));
    console.print(&format!("{folder}/  {}\n", Printable::of(parts.join(" · "))));
    for warning in &settings.warnings {
        console.warn(NoticeKind::HOUSEKEEPING, format!("{folder}: {warning}"));
    }
}

#[derive(Debug, Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct ListenOptions {
    /// Start each problem's source as a copy of this file
    #[arg(long, value_name = "FILE")]
    pub template: Option<PathBuf>,
    /// Stop after one problem, or after one contest's problems
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub once: Option<bool>,
    /// The port [default: the first that is free, of those that the extension sends to]
    #[arg(long, value_name = "N")]
    pub port: Option<NonZeroU16>,
}
