//! From paths and options to cases that are ready to run.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use crate::builtin::Builtin;
use crate::cancel::interrupted;
use crate::case::Case;
use crate::config::options::{CaseOptions, GateOptions, SelectOptions};
use crate::config::{Config, Rules, Spec};
use crate::discover::{discover, select};
use crate::engine::{Body, Engine, Workshop, digest};
use crate::error::{Error, Result, fail};
use crate::files;
use crate::judge::{Judge, Plan};
use crate::summary::history::History;
use crate::summary::{CaseResult, FailedBuild, ShardOf, Summary};
use crate::text::Printable;

pub struct Task {
    pub case: Case,
    pub plan: Arc<Plan>,
}

/// The cases that were asked for, before anything is built.
pub struct Choice {
    /// Each with the index of its group.
    pub cases: Vec<(Case, usize)>,
    pub groups: Vec<Group>,
    pub warnings: Vec<Printable>,
    /// On options that have no effect, which is usually a slip.
    pub notes: Vec<String>,
    shard: Option<ShardOf>,
}

/// The cases of one suite in one folder, which all run alike.
pub struct Group {
    pub folder: PathBuf,
    pub rules: Rules,
    suite_has_answers: bool,
}

pub struct Selection {
    pub tasks: Vec<Task>,
    pub warnings: Vec<Printable>,
    pub failed_builds: Vec<FailedBuild>,
    shard: Option<ShardOf>,
}

impl Choice {
    pub fn make(
        paths: &[PathBuf],
        config: &Config,
        flags: &CaseOptions,
        options: &SelectOptions,
    ) -> Result<Self> {
        let roots = roots(paths, config)?;
        let mut found = discover(&roots)?;
        if found.cases.is_empty() {
            let places =
                Vec::from_iter(roots.iter().map(|root| root.display().to_string())).join(", ");
            let is_source = roots.iter().any(|root| config.language_of(root).is_some());
            let advice = if is_source {
                "a program goes after -e"
            } else {
                "a case is a pair of files such as 1.in and 1.out"
            };
            return Err(Error::NoCases(format!("no cases in {places}; {advice}")));
        }
        let suite_of = config.suite_finder();
        let (mut held, mut answered) = (HashSet::new(), HashSet::new());
        for case in &found.cases {
            let suite = suite_of(&case.input);
            held.extend(suite);
            answered.extend(case.expected.is_found().then_some(suite));
        }
        answered.extend(found.answered_nearby.iter().map(|input| suite_of(input)));
        // Only a search of all the configured cases can show that a suite has none.
        let empty_suites = config
            .suite_labels()
            .enumerate()
            .filter(|(suite, _)| paths.is_empty() && !held.contains(suite));
        let mut notes = Vec::from_iter(
            empty_suites.map(|(_, label)| format!("{label} holds none of these cases")),
        );
        select::filter(&mut found, &options.filter)?;
        if found.cases.is_empty() {
            return Err(Error::NoCases(format!(
                "no case matches --filter {}",
                options.filter.join(" or ")
            )));
        }
        if options.failed {
            let history = History::load()?;
            found.cases.retain(|case| history.not_passed.contains(&case.id()));
            if found.cases.is_empty() {
                return Err(Error::NoCases(
                    "no case failed when it last ran, so --failed selects none".into(),
                ));
            }
        }
        let (mut groups, mut cases, mut previous) =
            (Vec::<Group>::new(), Vec::with_capacity(found.cases.len()), None);
        for case in found.cases {
            let (suite, folder) =
                (suite_of(&case.input), case.input.parent().unwrap_or(Path::new("")));
            if previous.replace(suite) != Some(suite)
                || groups.last().is_none_or(|last| last.folder.as_os_str() != folder)
            {
                let mut rules = config.rules(flags, suite)?;
                rules.engine = rules.engine.or_else(|| engine_named_by(folder, config));
                groups.push(Group {
                    folder: folder.into(),
                    rules,
                    suite_has_answers: answered.contains(&suite),
                });
            }
            cases.push((case, groups.len() - 1));
        }
        notes.extend(idle_flags(flags, &groups).map(String::from));
        let shard = options.shard.map(|shard| {
            let suite = digest(
                cases
                    .iter()
                    .map(|(case, group)| format!("{} {:?}", case.id(), groups[*group].rules)),
            );
            let suite_cases = cases.len();
            cases = std::mem::take(&mut cases)
                .into_iter()
                .skip(shard.index - 1)
                .step_by(shard.count)
                .collect();
            ShardOf { index: shard.index, count: shard.count, suite, suite_cases }
        });
        Ok(Self {
            cases,
            groups,
            notes,
            shard,
            warnings: found.warnings.into_iter().map(|(_, warning)| warning.into()).collect(),
        })
    }

    /// Builds what the chosen cases need, and nothing else.
    pub fn prepare(self, workshop: &mut Workshop) -> Result<Selection> {
        let (mut plans, mut failed_builds) = (HashMap::new(), Vec::new());
        let mut tasks = Vec::with_capacity(self.cases.len());
        for (case, index) in self.cases {
            let plan = match plans.get(&index) {
                Some(plan) => Arc::clone(plan),
                None => {
                    let Group { folder, rules, suite_has_answers } = &self.groups[index];
                    let needs_no_answer = rules.has_own_judge() && !suite_has_answers;
                    let plan = Arc::new(Plan {
                        needs_no_answer,
                        ..plan_for(rules, &case.input, folder, workshop)?
                    });
                    plan.engines().for_each(|engine| note_failed_build(&mut failed_builds, engine));
                    plans.insert(index, plan.clone());
                    plan
                }
            };
            tasks.push(Task { case, plan });
        }
        Ok(Selection { tasks, warnings: self.warnings, failed_builds, shard: self.shard })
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
            ..Summary::of(cases)
        }
    }
}

fn idle_flags(flags: &CaseOptions, groups: &[Group]) -> Option<&'static str> {
    let judged = groups.iter().filter(|group| group.rules.has_own_judge()).count();
    if judged == 0 && (flags.checker_args.is_some() || flags.protocol.is_some()) {
        Some("there is no checker or interactor, so --checker-args and --protocol do nothing")
    } else if judged == groups.len() && (flags.choose_a_comparison() || flags.ignore_case.is_some())
    {
        Some(
            "a checker or interactor judges every case, in place of the comparison that was asked for",
        )
    } else {
        None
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
            Some(Ok(judge)) if judge.builtin().is_some() => {
                fail!("the built-in {} cannot be the {role}", judge.name)
            }
            other => other.transpose()?.map(Ok),
        })
    };
    let (checker, interactor) =
        (judge(&rules.checker, "checker")?, judge(&rules.interactor, "interactor")?);
    Ok(Plan { engine, rules: rules.clone(), checker, interactor, needs_no_answer: false })
}

fn roots(paths: &[PathBuf], config: &Config) -> Result<Vec<PathBuf>> {
    let usual = config.folder().join("cases");
    match (paths, &config.cases[..]) {
        ([], []) if !usual.exists() => Err(Error::NoCases(
            "there is no `cases` folder here; name a folder, or start one with `caserun init`"
                .into(),
        )),
        ([], []) => Ok(vec![files::relative(&usual)]),
        ([], roots) | (roots, _) => Ok(roots.to_vec()),
    }
}

/// The nearest folder that has an engine's name.
fn engine_named_by(folder: &Path, config: &Config) -> Option<Spec> {
    let is_engine =
        |name: &&str| config.engines.contains_key(*name) || Builtin::named(name).is_some();
    files::absolute(folder)
        .iter()
        .rev()
        .filter_map(|name| name.to_str())
        .find(is_engine)
        .map(|name| name.to_owned().into())
}
