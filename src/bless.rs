//! Writing expected outputs.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use crate::cancel::Cancel;
use crate::discover::is_case_file;
use crate::engine::Caller;
use crate::error::Result;
use crate::files::{self, Creation};
use crate::judge::{Outcome, open_input};
use crate::runner::{Crew, Observer, Task};
use crate::summary::CaseResult;
use crate::text::{Printable, head_lines};
use crate::verdict::Verdict;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Missing,
    /// Answers that the engine's output fails against, too.
    All,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Write,
    DryRun,
}

pub enum Blessing {
    /// With the first lines of the new answer.
    Created(Vec<Printable>),
    /// With how the old answer differed.
    Replaced(CaseResult),
    Unchanged,
    /// Left alone on principle, for this reason.
    Spared(&'static str),
    /// The run gave nothing fit to bless.
    Failed(CaseResult),
}

pub struct Blessed {
    /// One for each task that was reached, with its index.
    pub cases: Vec<(usize, Blessing)>,
    /// Where replaced answers are kept.
    pub backups: PathBuf,
}

pub fn bless(
    tasks: &[Task],
    crew: &Crew,
    scope: Scope,
    effect: Effect,
    observer: &mut dyn Observer,
) -> Result<Blessed> {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let backups = Path::new(files::STATE).join(format!("replaced/{now}-{}", std::process::id()));
    let (cancel, mut cases) = (Cancel::default(), Vec::new());
    let blesser = Blesser { scope, effect, backups: &backups, cancel: &cancel };
    observer.begin("blessing", Some(tasks.len() as u64));
    let work =
        |caller: &mut Caller, index: usize| Ok((index, blesser.bless(&tasks[index], caller)?));
    crew.try_each(tasks.len(), &cancel, work, |case| {
        observer.advance(1);
        cases.push(case);
    })?;
    cases.sort_by_key(|case| case.0);
    Ok(Blessed { cases, backups })
}

struct Blesser<'a> {
    scope: Scope,
    effect: Effect,
    backups: &'a Path,
    cancel: &'a Cancel,
}

impl Blesser<'_> {
    fn bless(&self, task: &Task, caller: &mut Caller) -> Result<Blessing> {
        match task.case.expected.is_found() {
            true if self.scope == Scope::Missing => Ok(Blessing::Unchanged),
            _ if task.plan.interactor.is_some() => {
                Ok(Blessing::Spared("an interactive case has no one answer"))
            }
            true if files::is_program(task.case.expected.path()) => {
                Ok(Blessing::Spared("that file is an executable"))
            }
            true => self.replace(task, caller),
            false => self.create(task, caller),
        }
    }

    fn create(&self, task: &Task, caller: &mut Caller) -> Result<Blessing> {
        let outcome: Outcome = match open_input(&task.case.input, &task.plan.rules) {
            Ok(input) => task.plan.run(caller, &input, self.cancel)?,
            Err(error) => Verdict::Invalid.because(error.to_string()).into(),
        };
        let Some(output) = &outcome.output else {
            return Ok(Blessing::Failed(task.result_of(outcome)));
        };
        if self.effect == Effect::Write
            && files::create(task.case.expected.path(), |out| output.write_to(out))?
                == Creation::AlreadyThere
        {
            return Ok(Blessing::Spared("something else has that name"));
        }
        Ok(Blessing::Created(head_lines(&output.read(0..64 << 10).unwrap_or_default(), 3)))
    }

    fn replace(&self, task: &Task, caller: &mut Caller) -> Result<Blessing> {
        let (judged, path) =
            (task.plan.judge_case(caller, &task.case, self.cancel)?, task.case.expected.path());
        let output = match (judged.outcome.ruling.verdict, &judged.outcome.output) {
            (Verdict::Accepted, _) => return Ok(Blessing::Unchanged),
            (Verdict::WrongAnswer, Some(output)) => output,
            _ => return Ok(Blessing::Failed(task.result(judged))),
        };
        if task.plan.checker.is_some() {
            // A checker that crashes rejects everything, so the new answer must do better than the old.
            let input = open_input(&task.case.input, &task.plan.rules)?;
            let retrial = task.plan.judge(caller, &input, &output.clone().into(), self.cancel)?;
            if !retrial.ruling.verdict.is_pass() {
                return Ok(Blessing::Failed(task.result_of(retrial)));
            }
        }
        if self.effect == Effect::Write {
            files::state_path("replaced")?;
            let inside: PathBuf =
                path.iter().map(|part| if part == ".." { "__".as_ref() } else { part }).collect();
            files::copy_tree(path, &self.backups.join(inside))?;
            // A link to an input, or to another case's answer, must not carry the change there.
            if path.canonicalize().is_ok_and(|target| path.is_symlink() && is_case_file(&target)) {
                files::replace_entry(path, |out| output.write_to(out))?;
            } else {
                files::replace(path, |out| output.write_to(out))?;
            }
        }
        Ok(Blessing::Replaced(task.result(judged)))
    }
}
