//! Writing expected outputs.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::cancel::Cancel;
use crate::case::Expected;
use crate::discover::is_case_file;
use crate::engine::Caller;
use crate::error::{Context, Result};
use crate::files::{self, Creation};
use crate::judge::open_input;
use crate::runner::{Crew, Observer, Task};
use crate::summary::CaseResult;
use crate::text::{Content, Printable, head_lines};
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
    let backups = Path::new(files::STATE).join("replaced").join(files::name_for_this_run());
    let (cancel, mut cases) = (Cancel::default(), Vec::new());
    let links =
        Mutex::new(if scope == Scope::All { links_to_answers(tasks) } else { HashMap::new() });
    let blesser = Blesser { scope, effect, backups: &backups, links, cancel: &cancel };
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

/// Finds the links that lie beside these cases' answers, whether or not their own cases were selected.
fn links_to_answers(tasks: &[Task]) -> HashMap<PathBuf, Vec<PathBuf>> {
    let folders: BTreeSet<_> =
        tasks.iter().map(|task| files::folder_of(task.case.expected.path())).collect();
    let entries = folders.into_iter().flat_map(std::fs::read_dir).flatten().flatten();
    let mut links: HashMap<_, Vec<_>> = HashMap::new();
    for link in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink())) {
        if let Ok(target) = link.path().canonicalize() {
            links.entry(target).or_default().push(files::tidy(&link.path()));
        }
    }
    links
}

struct Blesser<'a> {
    scope: Scope,
    effect: Effect,
    backups: &'a Path,
    /// The links that lead to each answer. It is locked while an answer is replaced.
    links: Mutex<HashMap<PathBuf, Vec<PathBuf>>>,
    cancel: &'a Cancel,
}

impl Blesser<'_> {
    fn bless(&self, task: &Task, caller: &mut Caller) -> Result<Blessing> {
        match task.case.expected.is_found() {
            true if self.scope == Scope::Missing => Ok(Blessing::Unchanged),
            _ if task.plan.interactor.is_some() => {
                Ok(Blessing::Spared("an interactive case has no one answer"))
            }
            false if matches!(task.case.expected, Expected::Absent { lookalike: Some(_), .. }) => {
                Ok(Blessing::Spared("its answer seems to lie beside it under another name"))
            }
            true if files::is_program(task.case.expected.path()) => {
                Ok(Blessing::Spared("that file is an executable"))
            }
            true => self.replace(task, caller),
            false => self.create(task, caller),
        }
    }

    fn create(&self, task: &Task, caller: &mut Caller) -> Result<Blessing> {
        let outcome = task.plan.run_case(caller, &task.case, self.cancel)?.outcome;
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
            let input = open_input(&task.case.input, &task.plan.rules)?.into();
            let retrial = task.plan.judge(caller, &input, &output.clone().into(), self.cancel)?;
            if !retrial.ruling.verdict.is_pass() {
                return Ok(Blessing::Failed(task.result_of(retrial)));
            }
        }
        if self.effect == Effect::Write {
            self.write_over(path, output)?;
        }
        Ok(Blessing::Replaced(task.result(judged)))
    }

    /// Changes this case's answer and no other file of any case, whatever links there are.
    fn write_over(&self, path: &Path, output: &Content) -> Result<()> {
        let mut links = self.links.lock().unwrap_or_else(PoisonError::into_inner);
        files::state_path("replaced")?;
        files::copy_tree(path, &files::path_under(self.backups, path))?;
        let target = path.canonicalize().context(|| format!("cannot read {}", path.display()))?;
        let sharers = links.get(&target).into_iter().flatten();
        let has_sharers = sharers.clone().any(|link| link != path);
        if path.is_symlink() && (has_sharers || is_case_file(&target)) {
            return files::replace_entry(path, |out| output.write_to(out));
        }
        if has_sharers {
            let old = Content::open(path).context(|| format!("cannot read {}", path.display()))?;
            for link in links
                .remove(&target)
                .into_iter()
                .flatten()
                .filter(|link| link.is_symlink() && is_case_file(link))
            {
                files::replace_entry(&link, |out| old.write_to(out))?;
            }
        }
        files::replace(path, |out| output.write_to(out))
    }
}
