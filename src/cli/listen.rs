//! `caserun listen`

use std::collections::HashMap;
use std::time::Duration;

use super::session::Session;
use crate::config::options::ListenOptions;
use crate::model::NoticeKind;
use crate::model::summary::Status;
use crate::report::console::Console;
use crate::suite::Places;
use crate::support::error::Result;
use crate::support::text::Printable;
use crate::support::units::counted;
use crate::workflow::listen::{Listener, Message, Problem, Saved, Template, save};

/// The last request is answered by another thread, which must not be cut off.
const TIME_TO_ANSWER: Duration = Duration::from_millis(200);

/// Receive problems from the Competitive Companion extension
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun listen
  caserun listen --once --template ~/template.cpp

Each problem gets a folder of samples, such as a/, which `caserun a.cpp` then runs.")]
pub struct Args {
    #[command(flatten)]
    listen: ListenOptions,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let mut flags = session.flags();
    flags.options.listen = args.listen;
    let settings = session.start(&flags)?;
    let (console, project) = (&session.console, &settings.project);
    let template =
        settings.listen.template.as_ref().map(|path| Template::read(path, project)).transpose()?;
    let listener = Listener::start(settings.listen.port)?;
    console.note(&format!("listening on port {}; click the extension's button on a problem or a contest, and Ctrl-C stops", listener.port));
    if let Some(folder) = Places::of_the_project(&settings).first() {
        console.warn(NoticeKind::Housekeeping, format!("`caserun a.cpp` would run {} here, so name each problem's folder too: `caserun a a.cpp`", folder.display()));
    }
    let mut received_by_batch: HashMap<String, usize> = HashMap::new();
    while let Some(message) = listener.next(&session.interrupt) {
        let (problem, reply) = match message {
            Message::Problem(problem, reply) => (problem, reply),
            Message::Refused(why) => {
                console.warn(NoticeKind::Housekeeping, format!("refused a request: {why}"));
                continue;
            }
        };
        let (id, size) = problem.batch.as_ref().map_or(("", 1), |batch| (&batch.id, batch.size));
        let received = received_by_batch.entry(id.into()).or_default();
        let saved = save(&problem, *received, template.as_ref(), project);
        let _ = reply.send(saved.is_ok());
        show(&problem, &saved?, console);
        *received += 1;
        if settings.listen.is_once && *received >= size {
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
    let folder = folder.display();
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
    parts.extend(new_source.iter().map(|source| format!("started {}", source.display())));
    console.print(&format!("{folder}/  {}\n", Printable::of(parts.join(" · "))));
    for warning in &settings.warnings {
        console.warn(NoticeKind::Housekeeping, format!("{folder}: {warning}"));
    }
}
