//! Whether every input is valid, every invalid sample is refused, and no two inputs are the same.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use crate::config::Limits;
use crate::engine::{Document, EngineCache, Executor, Origin, Resolver, UnusableCause};
use crate::judge::{Complaint, InputValidator, Validity};
use crate::model::summary::PackageReport;
use crate::run::{Job, Observer, RunPlan, WorkerPool};
use crate::suite::{Package, PackageCase, Probe, ProbeKind, Validator};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::project::Project;
use crate::support::text::{Content, Printable, path_text, tail_lines};

const MESSAGE_LINES: usize = 3;

struct Input<'a> {
    path: &'a Path,
    role: InputRole,
    /// The package's validators read only what the package declares.
    declared: Option<&'a PackageCase>,
    /// One of its jobs, whose rules may name a validator too.
    job: Option<&'a Job>,
}

#[derive(Clone, Copy, PartialEq)]
enum InputRole {
    Case,
    ValidProbe,
    InvalidProbe,
}

/// A package's validators, but for those in languages that cannot be run here.
struct Validators<'a> {
    usable: Vec<(&'a Validator, InputValidator)>,
    has_skipped_any: bool,
    limits: Limits,
}

/// Fills in the report's part about inputs, and returns the warnings.
pub fn check(
    plan: &RunPlan,
    package: Option<&Package>,
    pool: &WorkerPool,
    engines: &mut EngineCache,
    report: &mut PackageReport,
    observer: &mut dyn Observer,
) -> Result<Vec<Printable>> {
    let Resolver { settings, cancel: interrupt, .. } = engines.resolver();
    let mut warnings = Vec::new();
    let validators = Validators::of(package, engines, &mut warnings)?;
    let inputs = inputs_of(plan, package);
    let has_own_validator =
        |input: &Input| input.job.is_some_and(|job| job.judge.validator.is_some());
    if package.is_some_and(|package| package.validators.is_empty())
        && !inputs.iter().any(has_own_validator)
    {
        warnings.push(format!("{} has no input validator", report.path).into());
    }
    let mut validities = vec![Validity::Valid; inputs.len()];
    let work = |executor: &mut Executor, index: usize| {
        Ok((index, validators.check(&inputs[index], executor, interrupt)?))
    };
    observer.begin("validating", Some(inputs.len() as u64));
    pool.try_each(inputs.len(), &interrupt.child(), work, |(index, validity)| {
        observer.advance(1);
        validities[index] = validity;
    })?;
    interrupt.check()?;
    for (input, validity) in inputs.iter().zip(validities) {
        let path = input.path.display();
        match (input.role, validity) {
            (_, Validity::Broken(complaint)) => {
                report
                    .error
                    .get_or_insert_with(|| format!("the validator {}", quoted(&complaint)).into());
            }
            (InputRole::InvalidProbe, Validity::Refused(_)) => {}
            (InputRole::InvalidProbe, Validity::Valid) if validators.has_skipped_any => {
                warnings.push(format!("{path} is refused by no validator that could be run").into())
            }
            (InputRole::InvalidProbe, Validity::Valid) => report
                .faults
                .push(format!("{path} is filed as invalid, but no validator refuses it").into()),
            (_, Validity::Refused(complaint)) => {
                report.faults.push(format!("{path} is invalid: {}", quoted(&complaint)).into())
            }
            (role, Validity::Valid) => {
                let was_read = !validators.usable.is_empty() || has_own_validator(input);
                report.valid_inputs += usize::from(role == InputRole::Case && was_read);
            }
        }
    }
    report.duplicates = duplicates(&inputs, &settings.project);
    Ok(warnings)
}

fn inputs_of<'a>(plan: &'a RunPlan, package: Option<&'a Package>) -> Vec<Input<'a>> {
    let jobs = plan.jobs_by_case().map(|jobs| &jobs[0]);
    let Some(package) = package else {
        let input = |job: &'a Job| Input {
            path: &job.case.input,
            role: InputRole::Case,
            declared: None,
            job: Some(job),
        };
        return jobs.map(input).collect();
    };
    let jobs: HashMap<&Path, &Job> = jobs.map(|job| (&*job.case.input, job)).collect();
    let input = |own: &'a PackageCase, role| {
        let path = &*own.case.input;
        Input { path, role, declared: Some(own), job: jobs.get(path).copied() }
    };
    let of_probe = |probe: &'a Probe| match probe.kind {
        ProbeKind::InvalidInput => input(&probe.case, InputRole::InvalidProbe),
        ProbeKind::InvalidOutput | ProbeKind::ValidOutput => {
            input(&probe.case, InputRole::ValidProbe)
        }
    };
    let cases = package.cases.iter().map(|own| input(own, InputRole::Case));
    cases.chain(package.probes.iter().map(of_probe)).collect()
}

impl<'a> Validators<'a> {
    fn of(
        package: Option<&'a Package>,
        engines: &mut EngineCache,
        warnings: &mut Vec<Printable>,
    ) -> Result<Self> {
        let mut validators =
            Self { usable: Vec::new(), has_skipped_any: false, limits: Limits::default() };
        validators.limits.helpers =
            package.map(|package| package.helper_limits).unwrap_or_default();
        for declared in package.iter().flat_map(|package| &package.validators) {
            let engine = engines.engine(&declared.engine, Path::new(""))?;
            if let Some(why) = engine.unusable().filter(|why| why.cause != UnusableCause::NotFound)
            {
                warnings.push(format!("{} was skipped: {}", engine.name, why.message).into());
                validators.has_skipped_any = true;
            } else {
                let Validator { acceptances, input_form, .. } = *declared;
                validators
                    .usable
                    .push((declared, InputValidator { engine, acceptances, input_form }));
            }
        }
        Ok(validators)
    }

    /// What the first validator that does not accept the input says.
    fn check(&self, input: &Input, executor: &mut Executor, cancel: &Cancel) -> Result<Validity> {
        let content = Content::open(&executor.project().absolute(input.path));
        let content = content.context(|| format!("cannot read {}", input.path.display()))?;
        let raw = Document { content, origin: Origin::File(input.path.into()) };
        for (validator, built) in &self.usable {
            let arguments =
                input.declared.map(|own| own.arguments_for(validator)).unwrap_or_default();
            match built.check(&raw, &arguments, &self.limits, executor, cancel)? {
                Validity::Valid => {}
                other => return Ok(other),
            }
        }
        match input.job {
            Some(job) => job.judge.validate_case(executor, &job.case, &raw, cancel),
            None => Ok(Validity::Valid),
        }
    }
}

/// On one line, with the validator's last words.
fn quoted(Complaint { validator, ending, stderr }: &Complaint) -> String {
    let last_words = tail_lines(&stderr.end, MESSAGE_LINES);
    let said = String::from_iter(last_words.iter().map(|line| format!(" / {}", line.trim())));
    format!("{validator} {ending}{said}")
}

/// A link to another case is meant, so it is no duplicate.
fn duplicates(inputs: &[Input], project: &Project) -> Vec<Vec<String>> {
    let mut files = HashSet::new();
    let mut by_content: BTreeMap<_, Vec<String>> = BTreeMap::new();
    for input in inputs.iter().filter(|input| input.role == InputRole::Case) {
        let path = project.absolute(input.path);
        let digest = Content::open(&path).and_then(|content| content.quick_digest()).ok();
        if let Some(digest) = digest.filter(|_| files.insert(path.canonicalize().ok())) {
            by_content.entry(digest).or_default().push(path_text(input.path));
        }
    }
    let mut sets = Vec::from_iter(by_content.into_values().filter(|ids| ids.len() > 1));
    sets.sort();
    sets
}
