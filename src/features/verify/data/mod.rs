//! The checks that a jury makes of a problem's data and of the programs that judge it.

mod answers;
mod duplicates;
mod inputs;
mod junk;
mod outputs;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::features::generate::{Validators, quoted};
use crate::features::packages::{Package, PackageCase, PackageReport, Probe, Validator};
use crate::judge::Complaint;
use crate::model::{Notice, NoticeKind};
use crate::program::{Executor, ProgramCache};
use crate::run::{Observer, Reuse, RunPlan, WorkerPool};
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

/// The part of a package that is checked.
struct Data<'a> {
    package: &'a Package,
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
            self.check_inputs(plan, None)?;
            return Ok(self.warnings);
        };
        let left_out: HashSet<&Path> = left_out.iter().map(PathBuf::as_path).collect();
        let data = Data {
            package,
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
