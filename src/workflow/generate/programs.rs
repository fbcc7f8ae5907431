//! Building the programs that some of a recipe's steps need.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::account::Account;
use super::generator::Generator;
use crate::config::{EngineRef, Rules};
use crate::engine::{Engine, EngineCache};
use crate::judge::{CaseJudge, InputValidator};
use crate::model::Role;
use crate::os::files::Stamp;
use crate::run::generated::Freshness;
use crate::run::{Observer, WorkerPool, build_in_parallel};
use crate::suite::{Package, Step, rules_for};
use crate::support::error::{Result, fail};
use crate::support::paths::folder_of;
use crate::workflow::validators::Validators;

/// A step, with all that it runs.
pub struct Task<'a> {
    pub step: &'a Step,
    pub generator: Option<Generator>,
    pub rules: Arc<Rules>,
    /// The one that the rules name, besides the package's.
    pub validator: Option<InputValidator>,
    pub solution: Option<CaseJudge>,
}

pub struct Programs<'a> {
    /// There is none for a step whose generator or solution cannot be run.
    pub tasks: Vec<Task<'a>>,
    pub validators: Validators,
}

impl<'a> Programs<'a> {
    pub fn build(
        steps: &[&'a Step],
        package: Option<&Package>,
        freshness: &mut Freshness<'a>,
        (engines, pool): (&mut EngineCache, &WorkerPool),
        observer: &mut dyn Observer,
        account: &mut Account,
    ) -> Result<Self> {
        let recipe = freshness.recipe;
        let rules = steps.iter().map(|step| rules_of(step, package, engines));
        let rules: Vec<_> = rules.collect::<Result<_>>()?;
        let began = Stamp::after_a_pause()?;
        let declared = package.map_or(&[][..], |package| &package.input_validators);
        let mut named =
            Vec::from_iter(declared.iter().map(|own| (own.engine.clone(), Path::new(""))));
        for (step, rules) in steps.iter().zip(&rules) {
            let solution = recipe.solution_of(step).map(|own| rules.invocation.engine(own.clone()));
            let judges = rules.judging.programs().filter(|_| solution.is_some());
            let helpers =
                judges.chain(&rules.validator).chain(step.command().map(|own| &own.program));
            let own = Vec::from_iter(helpers.cloned()).into_iter().chain(solution);
            named.extend(own.map(|program| (program, folder_of(step.input()))));
        }
        let sources = named.iter().map(|(program, near)| engines.resolve(program, near));
        build_in_parallel(sources.collect::<Result<_>>()?, engines, pool, observer)?;

        let mut used: HashMap<&EngineRef, Arc<Engine>> = HashMap::new();
        let mut faults = BTreeMap::new();
        let mut tasks = Vec::new();
        for (step, rules) in steps.iter().zip(rules) {
            let near = folder_of(step.input());
            let mut build = |declared: &'a EngineRef, as_run: &EngineRef, role| {
                let engine = engines.engine(as_run, near)?;
                if let Err(why) = engine.require_built(role) {
                    faults.insert(engine.name.clone(), why.to_string());
                }
                Ok(used.entry(declared).insert_entry(engine).get().clone())
            };
            let generator =
                step.command().map(|own| build(&own.program, &own.program, Role::Generator));
            let generator: Option<Arc<Engine>> = Option::<Result<_>>::transpose(generator)?;
            let as_run = |own: &EngineRef| rules.invocation.engine(own.clone());
            let solution =
                recipe.solution_of(step).map(|own| build(own, &as_run(own), Role::Reference));
            let solution = solution.transpose()?;
            if generator.iter().chain(&solution).all(|engine| engine.can_run()) {
                let validator = rules.validator.as_ref().map(|own| engines.engine(own, near));
                tasks.push(Task {
                    step,
                    validator: validator.transpose()?.map(InputValidator::named),
                    generator: generator
                        .map(|engine| Generator { engine, time_limit: recipe.generator_time }),
                    solution: solution
                        .map(|own| CaseJudge::new(own, &rules, near, engines))
                        .transpose()?,
                    rules,
                });
            }
        }
        for (declared, engine) in used.into_iter().filter(|(_, engine)| engine.can_run()) {
            freshness.learn(declared, &engine, &began)?;
        }
        let validators = package.map(|package| Validators::build(declared, package, engines));
        let validators = validators.transpose()?.unwrap_or_default();
        account.faults.extend(faults.into_values());
        account.warnings.extend(validators.skipped.iter().cloned());
        Ok(Self { tasks, validators })
    }
}

/// Those by which the step's solution runs.
fn rules_of(step: &Step, package: Option<&Package>, engines: &EngineCache) -> Result<Arc<Rules>> {
    let in_package = package.map(|package| (package, &step.case.setup));
    let mut rules = rules_for(step.input(), in_package, true, engines.settings())?;
    if rules.has_stdin_file || rules.reads_directives || !rules.inline.is_empty() {
        let input = step.input().display();
        fail!("{input} cannot be generated under `stdin`, `directives` or [[inline]] rules");
    }
    // A package's main solution must keep its limits. A reference is often slow, as in `stress`.
    if package.is_none() {
        rules.limits = rules.limits.for_helper();
    }
    Ok(Arc::new(rules))
}
