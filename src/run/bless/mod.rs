//! Writing expected outputs.

pub mod known;
mod parts;
pub mod patch;
pub mod proposal;
mod proposer;
mod restate;
mod writer;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use self::patch::PatchDraft;
use self::proposal::NewAnswer;
use self::proposer::Proposer;
use self::writer::AnswerWriter;
use super::pool::Workers;
use super::stretches::suite_by_suite;
use super::{Job, Observer, RunPlan, WorkerPool};
use crate::cases::KnownFailures;
use crate::config::Settings;
use crate::judge::Originals;
use crate::model::{ExpectedFile, Notice};
use crate::os::FolderContents;
use crate::os::files::Stamp;
use crate::program::{Executor, ProgramCache, Resolver};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::files::{self, Creation};
use crate::support::paths;
use crate::support::project::Project;

pub use proposal::{Blessing, Proposal, Scope};

/// Outputs wait for their review in memory or in open files, so only this many jobs run ahead.
const REVIEW_BATCH: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Write,
    DryRun,
}

/// What the user says to one change.
#[derive(Clone, Copy, PartialEq)]
pub enum Decision {
    Accept,
    Decline,
    /// Declines it, and all that would follow.
    Stop,
}

pub struct Blessed {
    /// In the jobs' order. A job that gave nothing to write has only its first file here.
    pub files: Vec<(PathBuf, Blessing)>,
    /// The files that were given the project's own path, and so would be wrong in any other checkout.
    pub with_own_path: Vec<PathBuf>,
    /// Whether the user ended a review before its last change.
    pub was_stopped: bool,
    /// Where replaced answers are kept.
    pub backups: PathBuf,
    /// About the steps of suites.
    pub notices: Vec<Notice>,
}

pub struct Blesser<'a> {
    effect: Effect,
    jobs: &'a [Job],
    originals: Option<&'a Originals>,
    project: &'a Project,
    proposer: Proposer<'a>,
    writer: AnswerWriter<'a>,
    patch: Option<&'a PatchDraft>,
    cancel: Cancel,
}

/// What became of one proposal.
struct BlessedFile {
    path: PathBuf,
    blessing: Blessing,
    has_own_path: bool,
}

impl RunPlan {
    pub fn pool_to_bless(&self, settings: &Settings) -> Result<WorkerPool> {
        let shares_a_folder = self.jobs.iter().any(|job| job.judge.shares_its_folder());
        WorkerPool::to_write_answers(settings, self.jobs.len(), shares_a_folder)
    }
}

impl<'a> Blesser<'a> {
    /// Fails, before anything is written, if an answer would replace some other file of the run.
    pub fn new(
        scope: Scope,
        effect: Effect,
        plan: &'a RunPlan,
        cache: &ProgramCache<'a>,
    ) -> Result<Self> {
        let Resolver { settings, cancel, .. } = cache.resolver();
        let may_write = |file: &ExpectedFile| scope == Scope::All || !file.is_found();
        let writer = AnswerWriter::new(plan, may_write, cache)?;
        let (jobs, project) = (&plan.jobs, &settings.project);
        let listed = plan.known_failures.iter().flat_map(KnownFailures::ids);
        let known_failures = listed.map(|id| paths::real_place(&project.absolute(id))).collect();
        let faults = plan.preamble.notices.iter().filter(|notice| notice.is_fault());
        let faults = faults.filter_map(|fault| Some((fault.file()?, fault))).collect();
        let proposer =
            Proposer { scope, project, known_failures, faults, only_to_run: HashSet::new() };
        let originals = plan.originals.as_deref();
        Ok(Self {
            effect,
            jobs,
            originals,
            project,
            proposer,
            writer,
            patch: None,
            cancel: cancel.child(),
        })
    }

    /// Each change goes into the patch too.
    pub fn drafting(self, patch: Option<&'a PatchDraft>) -> Self {
        Self { patch, ..self }
    }

    pub fn bless_all(self, pool: &WorkerPool, observer: &mut dyn Observer) -> Result<Blessed> {
        let queue = Vec::from_iter(0..self.jobs.len());
        self.bless(&queue, pool, observer)
    }

    /// Only the jobs at these places in the plan.
    fn bless(
        self,
        queue: &[usize],
        pool: &WorkerPool,
        observer: &mut dyn Observer,
    ) -> Result<Blessed> {
        let mut files = Vec::new();
        let notices = suite_by_suite(
            self.jobs,
            queue,
            &self.cancel,
            observer,
            |stretch, workers, observer| {
                files.extend(self.for_each_proposal(
                    stretch,
                    workers,
                    pool,
                    observer,
                    |proposal| self.carry_out(proposal),
                )?);
                Ok(())
            },
        )?;
        files.sort_by_key(|(index, _)| *index);
        let mut files = files.into_iter().map(|(_, file)| file).collect();
        self.check_cases(&mut files);
        Ok(self.finish(files, notices))
    }

    /// Makes only the changes that `decide` accepts. It is asked in the jobs' order.
    pub fn review_all(
        self,
        pool: &WorkerPool,
        observer: &mut dyn Observer,
        mut decide: impl FnMut(&Proposal) -> Decision,
    ) -> Result<Blessed> {
        let (mut files, mut was_stopped) = (Vec::new(), false);
        let queue = Vec::from_iter(0..self.jobs.len());
        let notices = suite_by_suite(
            self.jobs,
            &queue,
            &self.cancel,
            observer,
            |stretch, workers, observer| {
                for batch in stretch.chunks(REVIEW_BATCH) {
                    // The user may have edited a file while being asked.
                    self.originals.iter().try_for_each(|originals| originals.accept_all())?;
                    let proposals = self.for_each_proposal(batch, workers, pool, observer, Ok)?;
                    self.jobs.iter().for_each(|job| drop(job.case.check_files()));
                    for (_, proposal) in proposals {
                        let Some(file) = self.review(proposal, &mut decide)? else {
                            was_stopped = true;
                            self.cancel.request();
                            return Ok(());
                        };
                        files.push(file);
                    }
                }
                Ok(())
            },
        )?;
        Ok(Blessed { was_stopped, ..self.finish(files, notices) })
    }

    /// Absent if the user ends the review.
    fn review(
        &self,
        proposal: Proposal,
        decide: impl FnOnce(&Proposal) -> Decision,
    ) -> Result<Option<BlessedFile>> {
        let is_a_change = proposal.blessing.is_a_change();
        let stamps = || {
            Vec::from_iter(
                self.paths_at(&proposal.path)
                    .iter()
                    .map(|path| Stamp::of(&self.project.absolute(path))),
            )
        };
        let before = stamps();
        Ok(match if is_a_change { decide(&proposal) } else { Decision::Accept } {
            Decision::Accept if is_a_change && stamps() != before => {
                Some(BlessedFile::spared(proposal, "it was edited while you were asked"))
            }
            Decision::Accept => Some(self.carry_out(proposal)?),
            Decision::Decline => Some(BlessedFile::spared(proposal, "you declined")),
            Decision::Stop => None,
        })
    }

    /// The path itself, and all that it holds if it is a folder.
    fn paths_at(&self, path: &Path) -> Vec<PathBuf> {
        let inside = FolderContents::paths_under(&self.project.absolute(path), &self.cancel);
        inside.iter().map(|path| self.project.relative(path)).chain([path.into()]).collect()
    }

    /// One case's program may have changed the files of another, which was over or did not run.
    fn check_cases(&self, files: &mut Vec<BlessedFile>) {
        let has_failed = |file: &&BlessedFile| matches!(file.blessing, Blessing::Failed(_));
        let failed: HashSet<PathBuf> =
            files.iter().filter(has_failed).map(|file| file.path.clone()).collect();
        for job in self.jobs {
            if let Some(ruling) = job.case.check_files()
                && !job.case.paths().any(|path| failed.contains(path))
            {
                let blessing = Blessing::Failed(job.result(&ruling.into()));
                files.push(BlessedFile {
                    path: job.case.input.clone(),
                    blessing,
                    has_own_path: false,
                });
            }
        }
    }

    /// Runs the jobs at these places, and gives each of their proposals to `then` on the same thread.
    /// Each result comes with its job's place, in that order.
    fn for_each_proposal<T: Send>(
        &self,
        queue: &[usize],
        workers: Workers,
        pool: &WorkerPool,
        observer: &mut dyn Observer,
        then: impl Fn(Proposal) -> Result<T> + Sync,
    ) -> Result<Vec<(usize, T)>> {
        let mut results = Vec::new();
        observer.begin("blessing", Some(queue.len() as u64));
        let work = |executor: &mut Executor, turn: usize| {
            let proposals =
                self.proposer.propose(&self.jobs[queue[turn]], executor, &self.cancel)?;
            proposals
                .into_iter()
                .map(|proposal| Ok((queue[turn], then(proposal)?)))
                .collect::<Result<Vec<_>>>()
        };
        pool.try_each_on(workers, queue.len(), &self.cancel, work, |of_case| {
            observer.advance(1);
            results.extend(of_case);
        })?;
        observer.end();
        results.sort_by_key(|(index, _)| *index);
        Ok(results)
    }

    fn carry_out(&self, proposal: Proposal) -> Result<BlessedFile> {
        let Proposal { path, blessing, new } = &proposal;
        let path = self.project.absolute(path);
        let is_taken = matches!(blessing, Blessing::Created(_)) && path.symlink_metadata().is_ok();
        let is_made = blessing.is_a_change() && !is_taken;
        if let Some(patch) = self.patch.filter(|_| is_made) {
            patch.add(&path, &proposal, &self.cancel)?;
        }
        if is_taken
            || is_made
                && self.effect == Effect::Write
                && self.write(&path, &proposal)? == Creation::AlreadyThere
        {
            let why = if path.is_symlink() { "it is a link" } else { "its name is taken" };
            return Ok(BlessedFile {
                path: proposal.path,
                blessing: Blessing::Refused(why.into()),
                has_own_path: false,
            });
        }
        let has_own_path = paths::prefixes_of(self.project.root())
            .iter()
            .any(|prefix| new.contains(&prefix.as_bytes()[..prefix.len() - 1]));
        Ok(BlessedFile { path: proposal.path, blessing: proposal.blessing, has_own_path })
    }

    /// `path` is the proposal's, in full.
    fn write(&self, path: &Path, proposal: &Proposal) -> Result<Creation> {
        let touched = self.paths_at(&proposal.path);
        match (&proposal.blessing, &proposal.new) {
            (_, NewAnswer::Folder(contents)) => {
                self.writer.write_folder(path, contents, &self.cancel)?
            }
            (Blessing::Created(_), NewAnswer::Text(text)) => {
                if files::create(path, &|out| text.write_to(out))? == Creation::AlreadyThere {
                    return Ok(Creation::AlreadyThere);
                }
            }
            (Blessing::Removed(_), _) => self.writer.remove(path, &self.cancel)?,
            (_, NewAnswer::Text(text)) => self.writer.replace(path, text, &self.cancel)?,
        }
        self.originals
            .iter()
            .try_for_each(|originals| touched.iter().try_for_each(|path| originals.accept(path)))?;
        Ok(Creation::Created)
    }

    fn finish(&self, files: Vec<BlessedFile>, notices: Vec<Notice>) -> Blessed {
        let with_own_path = files.iter().filter(|file| file.has_own_path);
        Blessed {
            was_stopped: false,
            notices,
            with_own_path: with_own_path.map(|file| file.path.clone()).collect(),
            files: files.into_iter().map(|file| (file.path, file.blessing)).collect(),
            backups: self.project.relative(&self.writer.backups),
        }
    }
}

impl BlessedFile {
    fn spared(proposal: Proposal, why: &'static str) -> Self {
        Self { path: proposal.path, blessing: Blessing::Spared(why), has_own_path: false }
    }
}
