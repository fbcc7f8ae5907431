//! Jobs that are ready to run, with all their programs built.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use super::jobs::{Assignment, JobList};
use crate::config::{MissingAnswerPolicy, rerun_command};
use crate::engine::{Engine, EngineCache};
use crate::judge::{CaseJudge, Outcome};
use crate::model::summary::{FailedBuild, JobResult, RunKind, Summary};
use crate::model::{Case, JobId, Verdict};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::paths::place_in_checkout;
use crate::support::text::{Printable, path_text};

/// One engine on one case.
#[derive(Clone)]
pub struct Job {
    pub case: Arc<Case>,
    pub judge: Arc<CaseJudge>,
    /// What follows the case's path in the command that runs this job again.
    pub rerun_flags: Arc<str>,
}

pub struct RunPlan {
    pub jobs: Vec<Job>,
    /// All that the summary will say that is known before the jobs run.
    pub preamble: Summary,
}

impl RunPlan {
    /// Builds what the jobs need, and nothing else.
    pub fn prepare(mut list: JobList, engines: &mut EngineCache) -> Result<Self> {
        let settings = engines.settings();
        let rerun_flags: Arc<str> = settings.rerun.text().into();
        let preamble = Summary {
            strict: settings.strict,
            warnings: std::mem::take(&mut list.warnings),
            shard: list.shard.take(),
            partial: list.is_partial,
            folder: Some(path_text(&place_in_checkout(settings.project.root()))),
            rerun_flags: Printable::of(&*rerun_flags),
            kind: list.kind,
            score_groups: std::mem::take(&mut list.score_groups),
            packages: std::mem::take(&mut list.packages),
            ..Summary::of(Vec::new())
        };
        let mut plan = Self { jobs: Vec::with_capacity(list.jobs.len()), preamble };
        let mut judges = HashMap::new();
        for (case, index) in std::mem::take(&mut list.jobs) {
            let (judge, rerun_flags) = match judges.entry(index) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let judge = judge_for(&list.assignments[index], &case.input, engines)?;
                    list.check_usable(judge.engine.unusable())?;
                    if let Some(why) = judge.engine.unusable() {
                        let build = FailedBuild {
                            engine: Printable::of(&judge.engine.name),
                            log: vec![Printable::of(&why.message)],
                        };
                        if !plan.preamble.failed_builds.contains(&build) {
                            plan.preamble.failed_builds.push(build);
                        }
                    }
                    judge.engines().for_each(|engine| plan.note_failed_build(engine));
                    let flags = match list.kind {
                        RunKind::Single => rerun_flags.clone(),
                        _ => settings.rerun.with_engine(judge.engine.spelling()).text().into(),
                    };
                    new.insert((Arc::new(judge), flags))
                }
            };
            plan.jobs.push(Job { case, judge: judge.clone(), rerun_flags: rerun_flags.clone() });
        }
        Ok(plan)
    }

    pub fn note_failed_build(&mut self, engine: &Engine) {
        let Some(log) = engine.build_log() else { return };
        let build = FailedBuild { engine: Printable::of(&engine.name), log: log.into() };
        if !self.preamble.failed_builds.contains(&build) {
            self.preamble.failed_builds.push(build);
        }
    }

    pub fn summary(&self, results: Vec<JobResult>, began: Instant, interrupt: &Cancel) -> Summary {
        let Summary { totals, results, .. } = Summary::of(results);
        let wall_ns = began.elapsed().into();
        Summary {
            totals,
            results,
            wall_ns,
            interrupted: interrupt.is_set(),
            ..self.preamble.clone()
        }
        .with_solutions()
    }

    /// The files that the engines are known to be made from.
    pub fn source_files(&self) -> Vec<PathBuf> {
        let judges =
            self.jobs.chunk_by(|a, b| Arc::ptr_eq(&a.judge, &b.judge)).map(|alike| &alike[0].judge);
        let engines: HashMap<_, _> =
            judges.flat_map(|judge| judge.engines()).map(|engine| (&engine.name, engine)).collect();
        engines.values().flat_map(|engine| engine.dependencies.known.iter().cloned()).collect()
    }
}

/// `input` is one of the assignment's cases, for the message.
fn judge_for(
    assignment: &Assignment,
    input: &Path,
    engines: &mut EngineCache,
) -> Result<CaseJudge> {
    let named = assignment.engine.as_ref().ok_or_else(|| no_engine_for(input))?;
    let engine = engines.build(named)?;
    let judge = CaseJudge::new(engine, &assignment.rules, &assignment.folder, engines)?;
    Ok(CaseJudge { answers: assignment.answers, ..judge })
}

pub fn no_engine_for(subject: &Path) -> Error {
    let advice = "name one with -e, such as -e sol.cpp, or set `engine` in caserun.toml";
    Error::Failed(format!("no engine for {}; {advice}", subject.display()))
}

impl Job {
    pub fn result(&self, outcome: Outcome) -> JobResult {
        let mut result =
            outcome.into_result(JobId { engine: &self.judge.engine.name, case: &self.case.id() });
        result.time_limit_ns = Some(self.judge.rules.limits.time);
        result.share = self.case.share;
        if result.verdict.is_failure() {
            result.rerun = Some(self.rerun_command(result.verdict).into());
        }
        result
    }

    pub fn skipped(&self, interrupt: &Cancel) -> JobResult {
        let why =
            if interrupt.is_set() { "the run was interrupted" } else { "an earlier case failed" };
        self.result(Verdict::Skipped.because(why).into())
    }

    fn rerun_command(&self, verdict: Verdict) -> String {
        let mut command = rerun_command(&self.case.input, &self.rerun_flags);
        // A rerun searches less, so it may not see the other cases that made an answer necessary.
        let rules = &self.judge.rules;
        let is_inferred = rules.judging.uses_a_program() && rules.answers.is_none();
        if verdict == Verdict::Missing
            && is_inferred
            && self.judge.answers == MissingAnswerPolicy::Required
        {
            command += " --answers required";
        }
        command
    }
}
