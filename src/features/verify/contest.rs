//! Verifying one problem after another, and joining their summaries.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::check::VERIFY;
use super::problem::ProblemToVerify;
use super::shards::{self, Dealer};
use super::targets::{PackageTarget, Targets};
use super::verification::Verification;
use crate::cases::{patterns_matching, unmatched_patterns};
use crate::config::Settings;
use crate::features::packages::PackageReport;
use crate::model::summary::{ShardInfo, Summary};
use crate::model::{Notice, NoticeKind};
use crate::program::{ProgramCache, Resolver};
use crate::run::{FailureFiles, Observer, Reuse, WorkerPool, build_in_parallel};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::paths::Shown;
use crate::support::text::{Printable, path_text};

/// All that one command is to verify.
pub struct Contest {
    entries: Vec<Entry>,
    /// What is left out, and belongs to no one problem.
    notices: Vec<Notice>,
    shard: Option<ShardInfo>,
}

struct Entry {
    /// From the project's root.
    path: PathBuf,
    problem: Result<ProblemToVerify>,
}

impl Contest {
    /// A package in which `--filter` matches no case is left out.
    pub fn of(targets: Targets, settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let mut contest = Self { entries: Vec::new(), notices: targets.notices, shard: None };
        if let Some(config) = &targets.config {
            let mut problem = ProblemToVerify::of_config(settings, cancel)?;
            problem.keep_solutions_at(&config.solution_paths, settings);
            contest.entries.push(Entry { path: ".".into(), problem: Ok(problem) });
        }
        let filter = &settings.selection.filter;
        let mut matched = Vec::new();
        for PackageTarget { root, package, solution_paths } in targets.packages {
            let cases = package.iter().flat_map(|package| &package.cases);
            let patterns = patterns_matching(filter, cases.map(|declared| &*declared.case.input))?;
            if patterns.is_empty() && !filter.is_empty() && package.is_ok() {
                continue;
            }
            let mut problem = package.and_then(|package| {
                ProblemToVerify::of_package(package, &patterns, settings, cancel)
            });
            problem
                .iter_mut()
                .for_each(|problem| problem.keep_solutions_at(&solution_paths, settings));
            contest.entries.push(Entry { path: settings.project.relative(root), problem });
            matched.extend(patterns);
        }
        if targets.config.is_none() {
            contest.notices.extend(unmatched_patterns(filter, &matched)?);
        }
        contest.keep_shard(settings)?;
        Ok(contest)
    }

    fn keep_shard(&mut self, settings: &Settings) -> Result<()> {
        let Some(shard) = settings.selection.shard else { return Ok(()) };
        let problems = Vec::from_iter(self.entries.iter().flat_map(|entry| &entry.problem));
        let mut dealer = Dealer::new(
            shard,
            self.entries.iter().map(|entry| entry.problem.as_ref().ok()),
            settings,
        )?;
        self.shard = Some(shards::describe(shard, &problems, settings).dealt_as(dealer.dealt()));
        for Entry { path, problem } in std::mem::take(&mut self.entries) {
            let share = match problem {
                Ok(problem) => dealer.share_of(problem, settings).map(Ok),
                Err(error) => dealer.is_next_ours().then_some(Err(error)),
            };
            self.entries.extend(share.map(|problem| Entry { path, problem }));
        }
        Ok(())
    }

    /// `show` is given each part of the summary as soon as that is known. Also returns every file
    /// that was read.
    pub fn verify(
        self,
        cache: &mut ProgramCache,
        observer: &mut dyn Observer,
        show: &dyn Fn(&Summary),
    ) -> Result<(Summary, Vec<PathBuf>)> {
        let Resolver { settings, cancel: interrupt, .. } = cache.resolver();
        let pool = WorkerPool::new(settings, usize::MAX)?;
        let failure_files = FailureFiles::claim(&settings.project);
        let reuse = Reuse::open(settings, interrupt)?.map(Arc::new);
        let began = Instant::now();
        self.build_ahead(cache, &pool, observer)?;
        let building = Summary { wall_ns: began.elapsed().into(), ..self.omitted() };
        let mut verification = Verification {
            reuse: reuse.as_ref(),
            pool: &pool,
            failure_files: &failure_files,
            cache,
            files_read: Vec::new(),
        };
        let mut parts = vec![building];
        show(&parts[0]);
        let count = self.entries.len();
        for (number, Entry { path, problem }) in
            (1..).zip(self.entries).take_while(|_| !interrupt.is_set())
        {
            if count > 1 {
                observer.note(&format!("verifying {}, {number} of {count}", path.shown()));
            }
            let part = match problem.and_then(|problem| verification.run(problem, observer)) {
                Err(Error::Failed(why)) => unverified(&path, &settings.project.shorten(&why)),
                Err(Error::Cancelled) if number > 1 => break,
                outcome => outcome?,
            };
            observer.end();
            show(&part);
            parts.push(part);
        }
        reuse.iter().for_each(|reuse| reuse.close(observer));
        let summary = Summary {
            strict: settings.strict,
            interrupted: interrupt.is_set(),
            partial: !settings.selection.filter.is_empty() || parts.iter().any(|part| part.partial),
            shard: self.shard,
            ..join(parts)
        };
        let mut files_read = verification.files_read;
        files_read.extend(cache.files_read().chain(settings.selection.balance.clone()));
        Ok((summary, files_read))
    }

    /// Builds the programs of all the problems together, so that no core waits for one problem's
    /// last build.
    fn build_ahead(
        &self,
        cache: &mut ProgramCache,
        pool: &WorkerPool,
        observer: &mut dyn Observer,
    ) -> Result<()> {
        let problems = self.entries.iter().flat_map(|entry| &entry.problem);
        let named = problems.flat_map(|problem| problem.programs(cache.resolver()));
        let programs =
            Vec::from_iter(named).into_iter().map(|named| cache.resolve(&named, Path::new("")));
        match build_in_parallel(programs.collect::<Result<_>>()?, cache, pool, observer) {
            // It will come up again with the problem that it belongs to, and stop only that.
            Err(Error::Failed(_)) => {}
            outcome => outcome?,
        }
        observer.end();
        Ok(())
    }

    fn omitted(&self) -> Summary {
        let mut summary = no_results();
        let mut packages = Vec::new();
        for notice in self.notices.iter().cloned().map(Notice::for_the_jury) {
            match notice.place.path().filter(|_| notice.is_fault()) {
                Some(path) => packages.push(PackageReport {
                    path: Printable::of(path_text(path)),
                    notices: vec![notice],
                    ..PackageReport::default()
                }),
                None => summary.notices.push(notice),
            }
        }
        summary.set_packages(packages);
        summary
    }
}

fn no_results() -> Summary {
    Summary { kind: VERIFY, ..Summary::of(Vec::new()) }
}

fn unverified(path: &Path, why: &str) -> Summary {
    let report = PackageReport {
        path: Printable::of(path_text(path)),
        notices: vec![NoticeKind::ERROR.says(why)],
        ..PackageReport::default()
    };
    let mut summary = no_results();
    summary.set_packages(vec![report]);
    summary
}

/// Each solution's score has been worked out already.
fn join(parts: Vec<Summary>) -> Summary {
    let mut whole = no_results();
    whole.set_packages(parts.iter().flat_map(Summary::packages).cloned().collect());
    for part in parts {
        whole.wall_ns.0 += part.wall_ns.0;
        whole.folder = whole.folder.or(part.folder);
        whole.excluded += part.excluded;
        whole.notices.extend(part.notices);
        whole.failed_builds.extend(part.failed_builds);
        whole.solutions.extend(part.solutions);

        whole.results.extend(part.results);
    }
    whole.results.iter_mut().for_each(|result| result.set_score_part(None));
    let Summary { totals, results, .. } = Summary::of(whole.results);
    Summary { totals, results, ..whole }
}
