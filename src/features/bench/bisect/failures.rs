//! A commit is bad if a case fails there that passes at the good end.

use super::builds::Builds;
use super::history::Commit;
use super::search::{Confirmation, Standing, Test};
use crate::model::Verdict;
use crate::model::summary::JobResult;
use crate::program::Resolver;
use crate::run::{
    Attempter, FailureFiles, Finished, Job, Observer, Phase, RunPlan, Runner, WorkerPool,
};
use crate::support::error::{Result, fail};
use crate::support::units::{counted, grouped};

const MOST_FOLLOWED: usize = 8;
/// A failure that comes and goes would lead to any commit.
const CONFIRMING_RUNS: usize = 3;

pub struct Failures<'a, 'b> {
    plan: &'a RunPlan,
    builds: &'a mut Builds<'b>,
    /// Each case that the bad end has broken, by its place in the plan, with how it fails there. The quickest come first.
    broken: Vec<(usize, Symptom)>,
    /// A case that both ends pass. A commit that fails it too is broken in some other way.
    control: Option<usize>,
}

/// What tells one failure of a case from another.
#[derive(PartialEq)]
struct Symptom {
    verdict: Verdict,
    /// For a crash, how the program ended, and the kind of any exception. A script with a syntax error crashes too.
    crash: Option<(String, Option<String>)>,
}

impl Symptom {
    fn of(result: &JobResult) -> Self {
        let words = result.stderr.iter().flat_map(|line| line.split([' ', ':']));
        let exception = words
            .rev()
            .find(|word| word.ends_with("Error") || word.ends_with("Exception"))
            .map(String::from);
        Self {
            verdict: result.verdict,
            crash: (result.verdict == Verdict::RuntimeError)
                .then(|| (result.message().into(), exception)),
        }
    }
}

/// Runs these jobs in place of the plan's.
struct AtCommit<'a>(&'a [Job]);

impl Phase for AtCommit<'_> {
    fn run(&self, index: usize, _: &Job, attempt: Attempter) -> Result<Option<Finished>> {
        attempt(&self.0[index])
    }
}

/// For ends where no case goes from a pass to a failure. It fails if that is so only because a case cannot be tried.
fn why_no_change(
    [good, bad]: [&Commit; 2],
    before: &[JobResult],
    after: &[JobResult],
) -> Result<String> {
    let failures =
        Vec::from_iter(before.iter().zip(after).filter(|(_, new)| new.verdict.is_failure()));
    for (old, new) in &failures {
        if !new.verdict.is_about_the_engine() {
            fail!("{} cannot be judged: {}", new.name(), new.message());
        }
        if old.verdict != new.verdict {
            fail!(
                "{} is {} at {bad}, but {} at {good} ({}); give --good a commit that passes it",
                new.name(),
                new.verdict,
                old.verdict,
                old.message()
            );
        }
    }
    let example =
        failures.first().map(|(_, new)| format!(", such as {} with {}", new.name(), new.verdict));
    Ok(format!("every case that fails at {bad} fails at {good} too{}", example.unwrap_or_default()))
}

impl<'a, 'b> Failures<'a, 'b> {
    /// The error says why the ends do not differ.
    pub fn between(
        [good, bad]: [&Commit; 2],
        plan: &'a RunPlan,
        builds: &'a mut Builds<'b>,
        observer: &mut dyn Observer,
    ) -> Result<Result<Self, String>> {
        let mut test = Self { plan, builds, broken: Vec::new(), control: None };
        let mut all = Vec::from_iter(0..plan.jobs.len());
        let after = test.run(bad, &all, observer)?;
        if !after.iter().any(|result| result.verdict.is_failure()) {
            return Ok(Err(format!(
                "every case passes at {bad}; to look for a slowdown, add --measure cpu"
            )));
        }
        let before = test.run(good, &all, observer)?;
        all.retain(|&case| before[case].verdict.is_pass());
        all.sort_by_key(|&case| after[case].wall_ns);
        test.control = all.iter().copied().find(|&case| after[case].verdict.is_pass());
        test.broken = all
            .iter()
            .map(|&case| (case, Symptom::of(&after[case])))
            .filter(|(_, symptom)| symptom.verdict.is_failure())
            .collect();
        let Some(&(first, Symptom { verdict, .. })) = test.broken.first() else {
            return why_no_change([good, bad], &before, &after).map(Err);
        };
        observer.end();
        observer.note(&format!(
            "{bad} fails {} that {good} passes, such as {} with {verdict}",
            counted(test.broken.len(), "case"),
            after[first].name()
        ));
        Ok(Ok(test))
    }

    fn followed(&self) -> &[(usize, Symptom)] {
        &self.broken[..self.broken.len().min(MOST_FOLLOWED)]
    }

    /// A result for each job of the plan. Those that did not have to run are skipped.
    fn run(
        &mut self,
        commit: &Commit,
        cases: &[usize],
        observer: &mut dyn Observer,
    ) -> Result<Vec<JobResult>> {
        let jobs = self.builds.required_at(commit, &self.plan.jobs, observer)?;
        let Resolver { settings, cancel, .. } = self.builds.cache.resolver();
        let queue = self.plan.with_earlier_cases(cases);
        let (pool, failure_files) =
            (WorkerPool::new(settings, queue.len())?, FailureFiles::none(&settings.project));
        let mut runner = Runner::new(self.plan, &pool, &failure_files, settings, cancel);
        runner.run_phase(&queue, &AtCommit(&jobs), observer)?;
        cancel.check()?;
        Ok(runner.finish().results)
    }
}

impl Test for Failures<'_, '_> {
    fn judge(&mut self, commit: &Commit, observer: &mut dyn Observer) -> Result<Standing> {
        if let Err(failure) = self.builds.at(commit, &self.plan.jobs, observer)? {
            return Ok(Standing::Skipped(failure.why));
        }
        let cases =
            Vec::from_iter(self.followed().iter().map(|(case, _)| *case).chain(self.control));
        let results = self.run(commit, &cases, observer)?;
        let passes = |case: usize| results[case].verdict.is_pass();
        let fails_alike =
            self.followed().iter().any(|(case, symptom)| Symptom::of(&results[*case]) == *symptom);
        let other_failure =
            cases.iter().rev().map(|&case| &results[case]).find(|result| !result.verdict.is_pass());
        Ok(match other_failure {
            _ if fails_alike && self.control.is_none_or(passes) => Standing::Bad,
            Some(result) if !self.followed().iter().all(|&(case, _)| passes(case)) => {
                Standing::Skipped(format!(
                    "it fails in another way, with {} on {}",
                    result.verdict,
                    result.name()
                ))
            }
            _ => Standing::Good,
        })
    }

    fn confirm(
        &mut self,
        commit: &Commit,
        parent: &Commit,
        observer: &mut dyn Observer,
    ) -> Result<Option<Confirmation>> {
        let mut cases = Vec::from_iter(self.broken.iter().map(|(case, _)| *case));
        let (mut explained, mut example, mut another) = (None, None, None);
        for _ in 0..CONFIRMING_RUNS {
            let (before, after) =
                (self.run(parent, &cases, observer)?, self.run(commit, &cases, observer)?);
            let is_explained =
                |&case: &usize| before[case].verdict.is_pass() && after[case].verdict.is_failure();
            another = another.or(cases
                .iter()
                .find(|case| !is_explained(case))
                .map(|&case| format!(", but not {}", after[case].name())));
            cases.retain(is_explained);
            explained.get_or_insert(cases.len());
            cases.truncate(MOST_FOLLOWED);
            example = cases.first().map(|&case| after[case].clone());
        }
        Ok(example.zip(explained).map(|(example, explained)| Confirmation {
            share: explained as f64 / self.broken.len() as f64,
            lines: vec![
                format!("{} {}: {}", example.verdict, example.name(), example.message()),
                format!(
                    "it breaks {} of the {} that the bad end breaks{}",
                    grouped(explained),
                    counted(self.broken.len(), "case"),
                    another.unwrap_or_default()
                ),
            ],
        }))
    }
}
