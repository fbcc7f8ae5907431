//! Whether every input is valid, and every one that is filed as invalid is refused.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::{Data, DataChecks, duplicates};
use crate::features::generate::{Subject, open, quoted};
use crate::features::packages::{PackageCase, Probe};
use crate::judge::Validity;
use crate::program::Executor;
use crate::run::{Job, Reuse, RunPlan};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::paths::Shown;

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

impl DataChecks<'_, '_> {
    pub(super) fn check_inputs(&mut self, plan: &RunPlan, data: Option<&Data>) -> Result<()> {
        let inputs = inputs_of(plan, data);
        let validators = data.map(|data| &data.input_validators);
        let has_skipped_any = validators.is_some_and(|all| all.has_skipped_any());
        let has_usable = validators.is_some_and(|all| !all.usable.is_empty());
        if data.is_some()
            && !has_usable
            && !has_skipped_any
            && !inputs.iter().any(Input::has_own_validator)
        {
            self.warn(format!("{} has no input validator", self.report.path));
        }
        let reuse = self.reuse.map(Arc::as_ref);
        let validities = self.for_each("validating", &inputs, |input, executor, cancel| {
            input.validity(data, reuse, executor, cancel)
        })?;
        for (input, validity) in inputs.iter().zip(validities) {
            let path = input.path.shown();
            match (input.role, validity) {
                (_, Validity::Broken(complaint)) => self.note_broken(&complaint),
                (InputRole::InvalidProbe, Validity::Refused(_)) => {}
                (InputRole::InvalidProbe, Validity::Valid) if has_skipped_any => {
                    self.warn(format!("{path} is refused by no validator that could be run"))
                }
                (InputRole::InvalidProbe, Validity::Valid) => {
                    self.fault(format!("{path} is filed as invalid, but no validator refuses it"))
                }
                (_, Validity::Refused(complaint)) => {
                    self.fault(format!("{path} is invalid: {}", quoted(&complaint)))
                }
                (role, Validity::Valid) => {
                    let was_read = has_usable || input.has_own_validator();
                    self.report.valid_inputs += usize::from(role == InputRole::Case && was_read);
                }
            }
        }
        let of_cases = inputs.iter().filter(|input| input.role == InputRole::Case);
        let project = &self.cache.settings().project;
        self.report.duplicates = duplicates::among(of_cases.map(|input| input.path), project);
        Ok(())
    }
}

fn inputs_of<'a>(plan: &'a RunPlan, data: Option<&'a Data>) -> Vec<Input<'a>> {
    let jobs = plan.jobs_by_case().map(|jobs| &jobs[0]);
    let Some(data) = data else {
        let input = |job: &'a Job| Input {
            path: &job.case.input,
            role: InputRole::Case,
            declared: None,
            job: Some(job),
        };
        return jobs.map(input).collect();
    };
    let jobs: HashMap<&Path, &Job> = jobs.map(|job| (&*job.case.input, job)).collect();
    let input = |declared: &'a PackageCase, role| {
        let path = &*declared.case.input;
        Input { path, role, declared: Some(declared), job: jobs.get(path).copied() }
    };
    let of_probe = |probe: &'a Probe| {
        let role =
            if probe.is_input_valid? { InputRole::ValidProbe } else { InputRole::InvalidProbe };
        Some(input(&probe.case, role))
    };
    let cases = data.cases.iter().map(|declared| input(declared, InputRole::Case));
    cases.chain(data.probes.iter().filter_map(of_probe)).collect()
}

impl Input<'_> {
    fn has_own_validator(&self) -> bool {
        self.job.is_some_and(|job| job.judge.validator.is_some())
    }

    fn validity(
        &self,
        data: Option<&Data>,
        reuse: Option<&Reuse>,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Validity> {
        let raw = open(self.path, executor.project())?;
        let validity = match data.zip(self.declared) {
            Some((data, case)) => {
                data.input_validators.check(&raw, Subject::Input, case, executor, cancel)?
            }
            None => Validity::Valid,
        };
        let named = self.job.and_then(|job| Some((job, job.judge.validator.as_ref()?)));
        let (Validity::Valid, Some((job, validator))) = (&validity, named) else {
            return Ok(validity);
        };
        let limits = job.judge.rules.limits.for_helper();
        Reuse::check(
            reuse,
            |reuse| reuse.key("own validity").engine(&validator.program).text(&raw).value(&limits),
            executor,
            |executor| job.judge.validate_case(executor, &job.case, &raw, cancel),
            Validity::verdict,
        )
    }
}
