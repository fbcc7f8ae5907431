//! `caserun a.cpp -`, which runs a program once on what is typed or piped.

use std::io::IsTerminal;

use crate::cases::LacksInteractor;
use crate::config::{Flags, Verbosity};
use crate::judge::{Answer, ProgramInput};
use crate::model::summary::{FailedBuild, Status};
use crate::program::{Document, Executor};
use crate::report::{failure, terminal};
use crate::session::stand_in::{job_for, place_of_inputs};
use crate::session::state::Session;
use crate::session::typing;
use crate::support::error::{Context, Result, fail};
use crate::support::text::{Printable, whole_lines};

pub const STDIN_PATH: &str = "-";

/// Stdout gets only what the program printed, so that it can be piped on.
pub fn run(mut flags: Flags, session: &mut Session) -> Result<Status> {
    if flags.paths.len() > 1 {
        fail!("`-` runs a program once on stdin, so it cannot go with other cases");
    }
    flags.paths.clear();
    let settings = session.configure(&flags)?;
    if settings.watches || settings.reports.iter().any(|report| !report.is_configured) {
        fail!(
            "`-` runs a program once and judges nothing, so it cannot go with --watch or a report"
        );
    }
    let console = &session.console;
    let has_an_engine = !flags.options.case.engine.is_empty()
        || settings.rulebook.configured_engines().next().is_some();
    if !has_an_engine && flags.rules_of.is_none() {
        fail!("`-` runs a program once on stdin, so name one, as in `caserun a.cpp -`");
    }
    let (job, bundle) =
        job_for(&place_of_inputs(None, &settings), &mut session.programs(&settings), session)?;
    let (judge, ink) = (&job.judge, console.ink());
    if let Some(log) = judge.engine.build_log() {
        let build = FailedBuild { engine: Printable::of(&judge.engine.name), log: log.into() };
        console.give_up_stdout();
        console.print(&terminal::failed_builds(&[build], ink));
        return Ok(Status::Failed);
    }
    if typing::is_at_a_terminal()
        && bundle.is_some_and(|bundle| bundle.extras.get::<LacksInteractor>().is_some())
    {
        console.prompt("The problem is interactive. Type what the judge would, a line at a time:");
        let nothing = Document::default();
        let call = judge.call(ProgramInput::of(&job.case, &nothing));
        let status =
            Executor::new(&settings.project, 1).hand_over_terminal(&call, &session.interrupt)?;
        console.note(&format!("it ended with {status}"));
        return Ok(if status.success() { Status::Passed } else { Status::Failed });
    }
    let typed = typing::read("the input", console)?.into();
    let input = Document::from(judge.rules.input_form.of(&typed).context(|| "cannot read stdin")?);
    let given = ProgramInput::of(&job.case, &input);
    let mut executor = Executor::new(&settings.project, 1);
    let outcome = judge.judge(&mut executor, given, &Answer::default(), &session.interrupt)?;
    let mut is_mid_line = false;
    if let Some(execution) = &outcome.execution {
        let printed = execution.output.bytes().context(|| "cannot read the program's output")?;
        if std::io::stdout().is_terminal() {
            console.print(&String::from_iter(
                whole_lines(&printed).iter().map(|line| format!("{line}\n")),
            ));
        } else {
            console.emit(&printed);
            // Both streams may end up on one screen.
            is_mid_line = printed.last().is_some_and(|&byte| byte != b'\n');
        }
    }
    console.give_up_stdout();
    if is_mid_line {
        console.print("\n");
    }
    let mut result = judge.result("stdin", &outcome);
    result.evidence.iter_mut().for_each(|evidence| evidence.output.clear());
    let is_explained =
        result.evidence.as_ref().is_some_and(|evidence| evidence.source_line.is_some());
    if !is_explained || console.verbosity() == Verbosity::Verbose {
        result.stderr = judge.whole_stderr(&outcome);
    }
    if !result.verdict.is_pass() {
        console.print(&failure::whole(&result, ink));
        return Ok(Status::Failed);
    }
    console.print(&failure::titled("stderr", &result.stderr, ink));
    if let Some(usage) = outcome.usage() {
        let memory = usage.peak_memory.map(|peak| format!(" and {peak}")).unwrap_or_default();
        let time = result.time().unwrap_or(usage.wall);
        console.note(&format!("it took {time}{memory}"));
    }
    Ok(Status::Passed)
}
