//! Making chosen cases ready to run.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::RerunFlags;
use super::choice::Choice;
use crate::cancel::interrupted;
use crate::case::Case;
use crate::config::options::GateOptions;
use crate::config::{Rules, Spec};
use crate::engine::{Body, Engine, Workshop};
use crate::error::{Error, Result, fail};
use crate::files;
use crate::judge::{Judge, Plan};
use crate::summary::{CaseResult, FailedBuild, ShardOf, Summary};
use crate::text::{Printable, path_text};

pub struct Task {
    pub case: Case,
    pub plan: Arc<Plan>,
    pub rerun: Arc<RerunFlags>,
}

pub struct Selection {
    pub tasks: Vec<Task>,
    pub warnings: Vec<Printable>,
    pub failed_builds: Vec<FailedBuild>,
    shard: Option<ShardOf>,
    is_partial: bool,
    rerun_flags: RerunFlags,
}

impl Choice {
    /// Builds what the chosen cases need, and nothing else.
    pub fn prepare(self, workshop: &mut Workshop) -> Result<Selection> {
        let (mut plans, mut failed_builds) = (HashMap::new(), Vec::new());
        let mut tasks = Vec::with_capacity(self.cases.len());
        for (case, index) in self.cases {
            let group = &self.groups[index];
            let plan = match plans.get(&index) {
                Some(plan) => Arc::clone(plan),
                None => {
                    let plan = plan_for(&group.rules, &case.input, &group.folder, workshop)?;
                    let plan = Arc::new(Plan { needs_no_answer: group.needs_no_answer, ..plan });
                    plan.engines().for_each(|engine| note_failed_build(&mut failed_builds, engine));
                    plans.insert(index, plan.clone());
                    plan
                }
            };
            tasks.push(Task { case, plan, rerun: group.rerun.clone() });
        }
        let Self { warnings, shard, is_partial, rerun_flags, .. } = self;
        Ok(Selection { tasks, warnings, failed_builds, shard, is_partial, rerun_flags })
    }
}

impl Selection {
    pub fn note_failed_build(&mut self, engine: &Engine) {
        note_failed_build(&mut self.failed_builds, engine);
    }

    pub fn summary(&self, cases: Vec<CaseResult>, began: Instant, gate: &GateOptions) -> Summary {
        Summary {
            wall_ns: began.elapsed().into(),
            interrupted: interrupted(),
            strict: gate.strict,
            warnings: self.warnings.clone(),
            failed_builds: self.failed_builds.clone(),
            shard: self.shard.clone(),
            partial: self.is_partial,
            folder: Some(path_text(&files::place_in_checkout())),
            rerun_flags: Printable::of(self.rerun_flags.text()),
            ..Summary::of(cases)
        }
    }
}

fn note_failed_build(known: &mut Vec<FailedBuild>, engine: &Engine) {
    if let Body::Unbuilt(log) = &engine.body {
        let build = FailedBuild { engine: Printable::of(&engine.name), log: log.clone() };
        known.extend((!known.contains(&build)).then_some(build));
    }
}

/// `subject` is what the plan is for, and `near` is where `auto` starts looking.
pub fn plan_for(
    rules: &Rules,
    subject: &Path,
    near: &Path,
    workshop: &mut Workshop,
) -> Result<Plan> {
    let Some(spec) = &rules.engine else {
        fail!(
            "no engine for {}; name one with -e, such as -e sol.cpp, or set `engine` in caserun.toml",
            subject.display()
        );
    };
    let engine = workshop.engine(spec, near)?;
    let mut judge = |spec: &Option<Spec>, role| -> Result<Option<Judge>> {
        Ok(match spec.as_ref().map(|spec| workshop.engine(spec, near)) {
            Some(Err(Error::Failed(why))) => Some(Err(format!("the {role} cannot start: {why}"))),
            Some(Ok(judge)) if judge.builtin().is_some() && role != "validator" => {
                fail!("the built-in {} cannot be the {role}", judge.name)
            }
            other => other.transpose()?.map(Ok),
        })
    };
    let checker = judge(&rules.checker, "checker")?;
    let interactor = judge(&rules.interactor, "interactor")?;
    let validator = judge(&rules.validator, "validator")?;
    Ok(Plan {
        engine,
        rules: rules.clone(),
        checker,
        interactor,
        validator,
        needs_no_answer: false,
    })
}
