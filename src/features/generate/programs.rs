//! Building the programs that some of a recipe's steps need.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::generator::Generator;
use super::validators::Validators;
use crate::cases::rules_for;
use crate::config::{ProgramRef, Rules};
use crate::features::packages::{Package, Recipe, Step};
use crate::judge::{CaseJudge, InputValidator};
use crate::model::Role;
use crate::program::{Program, ProgramCache};
use crate::run::{Observer, WorkerPool, build_in_parallel};
use crate::support::error::{Result, fail};
use crate::support::paths::{Shown, folder_of};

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
    /// One for each generator or solution that cannot be run.
    pub faults: BTreeSet<String>,
}

impl<'a> Programs<'a> {
    pub fn build(
        steps: &[&'a Step],
        recipe: &Recipe,
        package: Option<&Package>,
        cache: &mut ProgramCache,
        pool: &WorkerPool,
        observer: &mut dyn Observer,
    ) -> Result<Self> {
        let rules = steps.iter().map(|step| rules_of(step, package, cache));
        let rules: Vec<_> = rules.collect::<Result<_>>()?;
        let declared = package.map_or(&[][..], |package| &package.input_validators);
        let mut sources = Vec::new();
        for validator in declared {
            sources.push(cache.resolve(&validator.program, Path::new(""))?);
        }
        for (step, rules) in steps.iter().zip(&rules) {
            for program in programs_of(step, rules, recipe) {
                sources.push(cache.resolve(&program, folder_of(step.input()))?);
            }
        }
        build_in_parallel(sources, cache, pool, observer)?;
        let validators = package.map(|package| Validators::build(declared, package, cache));
        let validators = validators.transpose()?.unwrap_or_default();
        let mut programs = Self { tasks: Vec::new(), validators, faults: BTreeSet::new() };
        for (step, rules) in steps.iter().zip(rules) {
            programs.add_task(step, rules, recipe, cache)?;
        }
        Ok(programs)
    }

    fn add_task(
        &mut self,
        step: &'a Step,
        rules: Arc<Rules>,
        recipe: &Recipe,
        cache: &mut ProgramCache,
    ) -> Result<()> {
        let near = folder_of(step.input());
        let mut built =
            |named: Option<&ProgramRef>| named.map(|named| cache.program(named, near)).transpose();
        let generator = built(step.command().map(|command| &command.program))?;
        let solution = built(solution_of(step, &rules, recipe).as_ref())?;
        let validator = built(rules.validator.as_ref())?.map(InputValidator::named);
        let needed = [(&generator, Role::Generator), (&solution, Role::Reference)];
        let faults =
            needed.iter().filter_map(|(engine, role)| engine.as_ref()?.require_built(*role).err());
        let faults = Vec::from_iter(faults.map(|why| why.to_string()));
        if !faults.is_empty() {
            self.faults.extend(faults);
            return Ok(());
        }
        let generator = generator
            .map(|engine| Generator { program: engine, time_limit: recipe.generator_time });
        let solution =
            solution.map(|program| CaseJudge::new(program, &rules, near, cache)).transpose()?;
        self.tasks.push(Task { step, generator, rules, validator, solution });
        Ok(())
    }

    /// Each generator and solution that was built, as the recipe names it.
    pub fn engines(&self, recipe: &'a Recipe) -> HashMap<&'a ProgramRef, &Program> {
        let mut engines = HashMap::new();
        for Task { step, generator, solution, .. } in &self.tasks {
            let named = step.command().map(|command| &command.program);
            engines.extend(named.zip(generator.as_ref().map(|generator| &*generator.program)));
            engines.extend(
                recipe.solution_of(step).zip(solution.as_ref().map(|judge| &*judge.engine)),
            );
        }
        engines
    }
}

/// As it is built under these rules.
fn solution_of(step: &Step, rules: &Rules, recipe: &Recipe) -> Option<ProgramRef> {
    recipe.solution_of(step).map(|named| rules.invocation.engine(named.clone()))
}

/// All that the step runs, but for its package's validators.
fn programs_of(step: &Step, rules: &Rules, recipe: &Recipe) -> Vec<ProgramRef> {
    let solution = solution_of(step, rules, recipe);
    let judges = rules.judging.programs().filter(|_| solution.is_some());
    let generator = step.command().map(|command| &command.program);
    judges.chain(&rules.validator).chain(generator).chain(&solution).cloned().collect()
}

/// Those by which the step's solution runs.
fn rules_of(step: &Step, package: Option<&Package>, cache: &ProgramCache) -> Result<Arc<Rules>> {
    let in_package = package.map(|package| package.rules(&step.case.setup));
    let mut rules = rules_for(step.input(), in_package, true, cache.settings())?;
    if rules.has_stdin_file || rules.reads_directives || !rules.inline.is_empty() {
        let input = step.input().shown();
        fail!("{input} cannot be generated under `stdin`, `directives` or [[inline]] rules");
    }
    // A package's main solution must keep its limits. A reference is often slow, as in `stress`.
    if package.is_none() {
        rules.limits = rules.limits.for_helper();
    }
    Ok(Arc::new(rules))
}
