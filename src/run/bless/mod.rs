//! Writing expected outputs.

pub mod known;
pub mod proposal;
mod writer;

use std::collections::HashSet;
use std::path::PathBuf;

use self::proposal::Proposer;
use self::writer::AnswerWriter;
use super::{Job, Observer, RunPlan, WorkerPool};
use crate::cases::KnownFailures;
use crate::judge::Originals;
use crate::model::ExpectedFile;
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
}

pub struct Blesser<'a> {
    effect: Effect,
    jobs: &'a [Job],
    originals: Option<&'a Originals>,
    project: &'a Project,
    proposer: Proposer<'a>,
    writer: AnswerWriter<'a>,
    cancel: Cancel,
}

/// What became of one proposal.
struct BlessedFile {
    path: PathBuf,
    blessing: Blessing,
    has_own_path: bool,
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
        let proposer = Proposer { scope, project, known_failures, faults };
        let originals = plan.originals.as_deref();
        Ok(Self { effect, jobs, originals, project, proposer, writer, cancel: cancel.child() })
    }

    pub fn bless_all(self, pool: &WorkerPool, observer: &mut dyn Observer) -> Result<Blessed> {
        let mut files =
            self.for_each_proposal(self.jobs, pool, observer, |proposal| self.carry_out(proposal))?;
        self.check_cases(&mut files);
        Ok(self.finish(files))
    }

    /// Makes only the changes that `decide` accepts. It is asked in the jobs' order.
    pub fn review_all(
        self,
        pool: &WorkerPool,
        observer: &mut dyn Observer,
        mut decide: impl FnMut(&Proposal) -> Decision,
    ) -> Result<Blessed> {
        let mut files = Vec::new();
        for jobs in self.jobs.chunks(REVIEW_BATCH) {
            // The user may have edited a file while being asked.
            self.originals.iter().try_for_each(|originals| originals.accept_all())?;
            let proposals = self.for_each_proposal(jobs, pool, observer, Ok)?;
            self.jobs.iter().for_each(|job| drop(job.case.check_files()));
            for proposal in proposals {
                let is_a_change = proposal.blessing.is_a_change();
                let stamp = || Stamp::of(&self.project.absolute(&proposal.path));
                let before = stamp();
                match if is_a_change { decide(&proposal) } else { Decision::Accept } {
                    Decision::Accept if is_a_change && stamp() != before => files
                        .push(BlessedFile::spared(proposal, "it was edited while you were asked")),
                    Decision::Accept => files.push(self.carry_out(proposal)?),
                    Decision::Decline => files.push(BlessedFile::spared(proposal, "you declined")),
                    Decision::Stop => {
                        return Ok(Blessed { was_stopped: true, ..self.finish(files) });
                    }
                }
            }
        }
        Ok(self.finish(files))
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

    /// Runs the jobs, and gives each of their proposals to `then` on the same thread.
    fn for_each_proposal<T: Send>(
        &self,
        jobs: &[Job],
        pool: &WorkerPool,
        observer: &mut dyn Observer,
        then: impl Fn(Proposal) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut cases = Vec::new();
        observer.begin("blessing", Some(jobs.len() as u64));
        let work = |executor: &mut Executor, index: usize| {
            let proposals = self.proposer.propose(&jobs[index], executor, &self.cancel)?;
            Ok((index, proposals.into_iter().map(&then).collect::<Result<Vec<T>>>()?))
        };
        pool.try_each(jobs.len(), &self.cancel, work, |case| {
            observer.advance(1);
            cases.push(case);
        })?;
        observer.end();
        cases.sort_by_key(|(index, _)| *index);
        Ok(cases.into_iter().flat_map(|(_, files)| files).collect())
    }

    fn carry_out(&self, proposal: Proposal) -> Result<BlessedFile> {
        let Proposal { path, blessing, text } = &proposal;
        let path = self.project.absolute(path);
        match blessing {
            _ if self.effect == Effect::DryRun => {}
            Blessing::Created(_) => {
                if files::create(&path, &|out| text.write_to(out))? == Creation::AlreadyThere {
                    let why = if path.is_symlink() { "it is a link" } else { "its name is taken" };
                    let blessing = Blessing::Refused(why.into());
                    return Ok(BlessedFile { path: proposal.path, blessing, has_own_path: false });
                }
            }
            Blessing::Replaced(_) => self.writer.replace(&path, text, &self.cancel)?,
            Blessing::Removed(_) => self.writer.remove(&path, &self.cancel)?,
            Blessing::Unchanged
            | Blessing::Spared(_)
            | Blessing::Refused(_)
            | Blessing::Failed(_) => {}
        }
        if blessing.is_a_change() {
            self.originals.iter().try_for_each(|originals| originals.accept(&proposal.path))?;
        }
        let root = self.project.root();
        let has_own_path = root.parent().is_some()
            && text.contains(root.as_os_str().as_encoded_bytes()).unwrap_or(false);
        Ok(BlessedFile { path: proposal.path, blessing: proposal.blessing, has_own_path })
    }

    fn finish(&self, files: Vec<BlessedFile>) -> Blessed {
        let with_own_path = files.iter().filter(|file| file.has_own_path);
        Blessed {
            was_stopped: false,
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
