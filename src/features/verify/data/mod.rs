//! The checks that a jury makes of a problem's data and of the programs that judge it.

mod answers;
mod duplicates;
mod inputs;
mod junk;
mod outputs;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::features::generate::{Validators, quoted};
use crate::features::packages::{
    AnswerRole, Package, PackageCase, PackageReport, Probe, Validator,
};
use crate::judge::Complaint;
use crate::model::summary::drop_repeats;
use crate::model::{Case, Notice, NoticeKind};
use crate::program::{Executor, ProgramCache};
use crate::run::{Job, Observer, Reuse, RunPlan, WorkerPool};
use crate::support::cancel::Cancel;
use crate::support::error::Result;

pub struct DataChecks<'a, 'e> {
    pub pool: &'a WorkerPool,
    pub cache: &'a mut ProgramCache<'e>,
    pub reuse: Option<&'a Arc<Reuse>>,
    pub observer: &'a mut dyn Observer,
    /// It gets the faults, and the figures about inputs.
    pub report: &'a mut PackageReport,
    pub warnings: Vec<Notice>,
}

/// The part of a problem that is checked.
struct Data<'a> {
    /// Absent for a problem that a config describes.
    package: Option<&'a Package>,
    /// Whether an output is only a part of a dialogue, or of several passes.
    is_interactive: bool,
    cases: Vec<&'a PackageCase>,
    probes: &'a [Probe],
    input_validators: Validators,
    answer_validators: Validators,
}

impl DataChecks<'_, '_> {
    /// Returns the warnings. Where cases are `left_out`, the validators themselves are not tested.
    pub fn run(
        mut self,
        plan: &RunPlan,
        package: Option<&Package>,
        left_out: &[PathBuf],
    ) -> Result<Vec<Notice>> {
        let Some(package) = package else {
            self.check_configured(plan, left_out)?;
            return Ok(self.warnings);
        };
        let left_out: HashSet<&Path> = left_out.iter().map(PathBuf::as_path).collect();
        let options = &package.options;
        let data = Data {
            package: Some(package),
            is_interactive: options.interactor.is_some()
                || options.max_passes.is_some_and(|passes| passes.get() > 1),
            cases: package
                .cases
                .iter()
                .filter(|declared| !left_out.contains(&*declared.case.input))
                .collect(),
            probes: if left_out.is_empty() { &package.probes } else { &[] },
            input_validators: self.validators(&package.input_validators, package)?,
            answer_validators: self.validators(&package.answer_validators, package)?,
        };
        self.check_inputs(plan, Some(&data))?;
        self.check_answers(&data)?;
        self.check_filed_outputs(&data)?;
        if left_out.is_empty() {
            self.try_junk(&data)?;
        }
        Ok(self.warnings)
    }

    /// Each suite may have a checker and a validator of its own.
    fn check_configured(&mut self, plan: &RunPlan, left_out: &[PathBuf]) -> Result<()> {
        self.check_inputs(plan, None)?;
        let mut by_suite: BTreeMap<_, Vec<&Job>> = BTreeMap::new();
        for job in plan.jobs_by_case().map(|jobs| &jobs[0]).filter(|job| job.case.bundle.is_none())
        {
            by_suite.entry(self.cache.settings().suite_of(&job.case.input)).or_default().push(job);
        }
        for jobs in by_suite.into_values() {
            let cases =
                Vec::from_iter(jobs.iter().map(|job| {
                    PackageCase::plain(Case::clone(&job.case), AnswerRole::LikelyOutput)
                }));
            let judge = &jobs[0].judge;
            let data = Data {
                package: None,
                is_interactive: judge.judging.interactor().is_some(),
                cases: cases.iter().collect(),
                probes: &[],
                input_validators: judge
                    .validator
                    .clone()
                    .map(Validators::of_config)
                    .unwrap_or_default()
                    .reusing(self.reuse),
                answer_validators: Validators::default(),
            };
            if left_out.is_empty() {
                self.try_junk(&data)?;
            }
        }
        drop_repeats(&mut self.warnings, Clone::clone);
        Ok(())
    }

    fn validators(&mut self, declared: &[Validator], package: &Package) -> Result<Validators> {
        let validators = Validators::build(declared, package, self.cache)?.reusing(self.reuse);
        self.report.notices.extend(validators.skipped.iter().cloned());
        Ok(validators)
    }

    /// The package cannot be verified without that validator's word.
    fn note_broken(&mut self, complaint: &Complaint) {
        if self.report.error().is_none() {
            self.report
                .notices
                .push(NoticeKind::ERROR.says(format!("the validator {}", quoted(complaint))));
        }
    }

    /// Does `work` for each item on the pool, and returns what came of each, in order.
    fn for_each<Item: Sync, Finding: Send>(
        &mut self,
        label: &str,
        items: &[Item],
        work: impl Fn(&Item, &mut Executor, &Cancel) -> Result<Finding> + Sync,
    ) -> Result<Vec<Finding>> {
        let interrupt = self.cache.resolver().cancel;
        let cancel = interrupt.child();
        let numbered = |executor: &mut Executor, index: usize| {
            Ok((index, work(&items[index], executor, &cancel)?))
        };
        let mut findings = Vec::new();
        self.observer.begin(label, Some(items.len() as u64));
        self.pool.try_each(items.len(), &cancel, numbered, |finding| {
            self.observer.advance(1);
            findings.push(finding);
        })?;
        interrupt.check()?;
        findings.sort_by_key(|&(index, _)| index);
        Ok(findings.into_iter().map(|(_, finding)| finding).collect())
    }

    fn fault(&mut self, text: String) {
        self.report.add_fault(text);
    }

    fn warn(&mut self, text: String) {
        self.warnings.push(NoticeKind::WEAK_CHECK.says(text));
    }
}
