//! Writing expected outputs.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::engine::{Document, Executor};
use crate::judge::{Answer, Outcome};
use crate::model::summary::JobResult;
use crate::model::{Case, ExpectedFile, Verdict};
use crate::os;
use crate::run::{Job, Observer, WorkerPool};
use crate::suite::is_case_file;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::files::{self, Creation};
use crate::support::paths;
use crate::support::project::{Project, name_for_this_run};
use crate::support::text::{Content, Printable, head_lines};

const PREVIEW_LINES: usize = 3;
const PREVIEW_BYTES: u64 = 64 << 10;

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

/// What became of one expected file.
pub enum Blessing {
    /// With the first lines of the new answer.
    Created(Vec<Printable>),
    /// With how the old answer differed.
    Replaced(JobResult),
    Unchanged,
    /// Left alone on principle, for this reason.
    Spared(&'static str),
    /// The run gave nothing fit to bless.
    Failed(JobResult),
}

pub struct Blessed {
    /// In the jobs' order. A job that gave nothing to write has only its first file here.
    pub files: Vec<(PathBuf, Blessing)>,
    /// Where replaced answers are kept, if the project keeps anything.
    pub backups: Option<PathBuf>,
}

pub struct Blesser<'a> {
    scope: Scope,
    effect: Effect,
    project: &'a Project,
    backups: Option<PathBuf>,
    /// The links that lead to each answer. It is locked while an answer is replaced.
    links: Mutex<HashMap<PathBuf, Vec<PathBuf>>>,
    cancel: Cancel,
}

impl<'a> Blesser<'a> {
    pub fn new(scope: Scope, effect: Effect, project: &'a Project, interrupt: &Cancel) -> Self {
        let backups = project.state_path("replaced").map(|folder| folder.join(name_for_this_run()));
        Self { scope, effect, project, backups, links: Mutex::default(), cancel: interrupt.child() }
    }

    pub fn bless_all(
        mut self,
        jobs: &[Job],
        pool: &WorkerPool,
        observer: &mut dyn Observer,
    ) -> Result<Blessed> {
        if self.scope == Scope::All {
            self.links = Mutex::new(self.links_beside_answers(jobs));
        }
        let mut cases = Vec::new();
        observer.begin("blessing", Some(jobs.len() as u64));
        let work = |executor: &mut Executor, index: usize| {
            Ok((index, self.bless(&jobs[index], executor)?))
        };
        pool.try_each(jobs.len(), &self.cancel, work, |case| {
            observer.advance(1);
            cases.push(case);
        })?;
        cases.sort_by_key(|(index, _)| *index);
        let files = cases.into_iter().flat_map(|(_, files)| files).collect();
        Ok(Blessed { files, backups: self.backups.map(|folder| self.project.relative(folder)) })
    }

    fn bless(&self, job: &Job, executor: &mut Executor) -> Result<Vec<(PathBuf, Blessing)>> {
        let expectation = &job.case.expectation;
        let for_the_case = |blessing| {
            let first = expectation.files().next().map(|file| file.path().to_owned());
            Ok(vec![(first.unwrap_or_default(), blessing)])
        };
        if self.scope == Scope::Missing && expectation.files().all(ExpectedFile::is_found) {
            return for_the_case(Blessing::Unchanged);
        }
        if let Some(why) = self.reason_to_spare(job) {
            return for_the_case(Blessing::Spared(why));
        }
        let outcome = job.judge.judge_case(
            executor,
            &self.with_replaceable_files(&job.case),
            &self.cancel,
        )?;
        let (Verdict::Accepted | Verdict::WrongAnswer, Some(output)) =
            (outcome.ruling.verdict, &outcome.output)
        else {
            return for_the_case(Blessing::Failed(job.result(outcome)));
        };
        let is_stdout_wrong = !outcome.ruling.verdict.is_pass() && !outcome.is_only_stderr_wrong;
        if is_stdout_wrong && job.judge.judging.checker().is_some() {
            // A checker that crashes rejects everything, so the new answer must do better than the old.
            let retrial = self.judge_against(job, output, executor)?;
            if !retrial.ruling.verdict.is_pass() {
                return for_the_case(Blessing::Failed(job.result(retrial)));
            }
        }
        // Each file's account shows only its own diff.
        let of_stdout = Outcome { stderr_mismatch: None, ..outcome.clone() };
        let of_stderr = Outcome { mismatch: None, ..outcome.clone() };
        let mut blessings = Vec::new();
        if let Some(file) = &expectation.stdout {
            blessings.push(self.write(
                file,
                output,
                is_stdout_wrong.then(|| job.result(of_stdout)),
            )?);
        }
        if let Some(file) = &expectation.stderr {
            let difference = outcome.stderr_mismatch.is_some().then(|| job.result(of_stderr));
            blessings.push(self.write(file, &outcome.stderr.start, difference)?);
        }
        Ok(blessings)
    }

    fn reason_to_spare(&self, job: &Job) -> Option<&'static str> {
        match &job.case.expectation.stdout {
            _ if job.judge.judging.interactor().is_some() => {
                Some("an interactive case has no one answer")
            }
            Some(ExpectedFile::Absent { possible_answer: Some(_), .. }) => {
                Some("its answer seems to lie beside it under another name")
            }
            Some(ExpectedFile::Found(path))
                if os::files::is_program(&self.project.absolute(path)) =>
            {
                Some("that file is an executable")
            }
            _ => None,
        }
    }

    /// The case as it is judged here: only by the files that would be replaced if they were wrong.
    fn with_replaceable_files(&self, case: &Case) -> Case {
        let is_replaceable = |file: &ExpectedFile| self.scope == Scope::All && file.is_found();
        let mut case = case.clone();
        case.expectation.stdout.take_if(|file| !is_replaceable(file));
        case.expectation.stderr.take_if(|file| !is_replaceable(file));
        case
    }

    /// `difference` says how the file differs from `text`, if it is to be replaced.
    fn write(
        &self,
        file: &ExpectedFile,
        text: &Content,
        difference: Option<JobResult>,
    ) -> Result<(PathBuf, Blessing)> {
        let path = self.project.absolute(file.path());
        let writes = self.effect == Effect::Write;
        let blessing = if !file.is_found() {
            if writes && files::create(&path, &|out| text.write_to(out))? == Creation::AlreadyThere
            {
                Blessing::Spared("something else has that name")
            } else {
                Blessing::Created(head_lines(
                    &text.read(0..PREVIEW_BYTES).unwrap_or_default(),
                    PREVIEW_LINES,
                ))
            }
        } else if let Some(difference) = difference {
            if writes {
                self.write_over(&path, text)?;
            }
            Blessing::Replaced(difference)
        } else {
            Blessing::Unchanged
        };
        Ok((file.path().into(), blessing))
    }

    fn judge_against(
        &self,
        job: &Job,
        answer: &Content,
        executor: &mut Executor,
    ) -> Result<Outcome> {
        let answer = Document::from(answer.clone());
        job.judge.with_input(executor, &job.case, &self.cancel, |executor, input| {
            job.judge.judge(executor, input, &Answer::from(&answer), &self.cancel)
        })
    }

    /// Changes this case's answer and no other file of any case, whatever links there are.
    fn write_over(&self, path: &Path, output: &Content) -> Result<()> {
        let mut links = self.links.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(backups) = &self.backups {
            self.project.writable_state_path("replaced")?;
            files::copy_tree(
                path,
                &paths::path_under(backups, &self.project.relative(path)),
                &self.cancel,
            )?;
        }
        let cannot_read = || format!("cannot read {}", path.display());
        let target = path.canonicalize().context(cannot_read)?;
        let is_shared =
            links.get(&target).is_some_and(|links| links.iter().any(|link| link != path));
        if path.is_symlink() && (is_shared || is_case_file(&target, self.project)) {
            return os::files::replace_entry(path, &|out| output.write_to(out));
        }
        if is_shared {
            let old = Content::open(path).context(cannot_read)?;
            for link in links.remove(&target).unwrap_or_default() {
                if link.is_symlink() && is_case_file(&link, self.project) {
                    os::files::replace_entry(&link, &|out| old.write_to(out))?;
                }
            }
        }
        os::files::replace(path, &|out| output.write_to(out))
    }

    /// By the files that they lead to, whether or not the links' own cases were selected.
    fn links_beside_answers(&self, jobs: &[Job]) -> HashMap<PathBuf, Vec<PathBuf>> {
        let answers = jobs.iter().flat_map(|job| job.case.expectation.files());
        let folders: BTreeSet<_> = answers.map(|answer| paths::folder_of(answer.path())).collect();
        let entries = folders
            .into_iter()
            .flat_map(|folder| files::entries_of(&self.project.absolute(folder)));
        let mut links: HashMap<_, Vec<_>> = HashMap::new();
        for link in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink())) {
            if let Ok(target) = link.path().canonicalize() {
                links.entry(target).or_default().push(link.path());
            }
        }
        links
    }
}
