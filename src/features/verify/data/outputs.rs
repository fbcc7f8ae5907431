//! Handing the checker an output that no solution printed.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use super::{Data, DataChecks};
use crate::cases::rules_for;
use crate::config::{InputForm, Invocation, Judging};
use crate::features::generate::open;
use crate::features::packages::{PackageCase, ProbeKind};
use crate::judge::{CaseJudge, PreparedCase};
use crate::model::{Ruling, Verdict};
use crate::program::{Budget, Document, Executor, NoAnswer, Program, Solver};
use crate::run::Reuse;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::paths::Shown;

/// Judges outputs as those of one case.
pub struct OutputJudge {
    judge: CaseJudge,
    case: PreparedCase,
    reuse: Option<Arc<Reuse>>,
}

/// Prints the same bytes, whatever its input.
struct FixedOutput(Vec<u8>);

impl Solver for FixedOutput {
    fn solve(&self, _: Cow<[u8]>, _: &mut Budget) -> Result<Vec<u8>, NoAnswer> {
        Ok(self.0.clone())
    }
}

fn printing(output: Vec<u8>) -> Arc<Program> {
    Arc::new(Program::in_process("output", Arc::new(FixedOutput(output))))
}

impl DataChecks<'_, '_> {
    /// There is none where only an interactor judges.
    pub(super) fn output_judge(
        &mut self,
        declared: &PackageCase,
        data: &Data,
    ) -> Result<Option<OutputJudge>> {
        let in_package = data.package.map(|package| package.rules(&declared.setup));
        let mut rules = rules_for(&declared.case.input, in_package, true, self.cache.settings())?;
        rules.validator = None;
        if data.package.is_none() {
            // These are about running a solution, and none runs here.
            rules.invocation = Invocation::PLAIN.clone();
        }
        if rules.judging.interactor().is_some() {
            let Some(checker) = rules.judging.checker() else { return Ok(None) };
            rules.judging = Judging::Checker(checker.clone());
        }
        let judge =
            CaseJudge::new(printing(Vec::new()), &Arc::new(rules), Path::new(""), self.cache)?;
        let case = PreparedCase::unguarded(Arc::new(declared.case.clone()));
        Ok(Some(OutputJudge { judge, case, reuse: self.reuse.cloned() }))
    }

    /// Whether each output that the package files as right or wrong gets that verdict.
    pub(super) fn check_filed_outputs(&mut self, data: &Data) -> Result<()> {
        let mut outputs = Vec::new();
        for probe in data.probes {
            let ProbeKind::Output(file, wanted) = &probe.kind else { continue };
            match self.output_judge(&probe.case, data)? {
                Some(judge) => outputs.push((judge, file, *wanted)),
                None => self.fault(format!(
                    "{} cannot be judged, since the problem is interactive",
                    file.shown()
                )),
            }
        }
        let rulings =
            self.for_each("checking outputs", &outputs, |(judge, file, _), executor, cancel| {
                judge.judge_file(file, executor, cancel)
            })?;
        for ((_, file, wanted), ruling) in outputs.iter().zip(rulings) {
            let filed_as = match wanted {
                Verdict::Accepted => "valid",
                Verdict::JudgeError => "one that the checker fails on",
                _ => "invalid",
            };
            let actual = if earns_marks(&ruling) { Verdict::Accepted } else { ruling.verdict };
            if actual != *wanted {
                self.fault(format!(
                    "{} is filed as {filed_as}, but gets {}",
                    file.shown(),
                    in_words(&ruling)
                ));
            }
        }
        Ok(())
    }
}

impl OutputJudge {
    /// Whether a program judges, and one that has been built. A comparison needs no testing.
    pub fn has_a_checker(&self) -> bool {
        self.judge.judging.checker().is_some_and(|checker| checker.can_run())
    }

    pub fn judge_file(
        &self,
        path: &Path,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Ruling> {
        self.judge(&open(path, executor.project())?, executor, cancel)
    }

    /// An output that is accepted is AC here, even if it lacks full marks.
    pub fn judge(
        &self,
        output: &Document,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Ruling> {
        Reuse::check(
            self.reuse.as_deref(),
            |reuse| reuse.key("output").job(&self.judge, &self.case).text(output),
            executor,
            |executor| self.judge_afresh(output, executor, cancel),
            |ruling| ruling.verdict,
        )
    }

    fn judge_afresh(
        &self,
        output: &Document,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Ruling> {
        // Junk must reach the checker as it is.
        let form =
            if output.path().is_some() { self.judge.rules.input_form } else { InputForm::Raw };
        let bytes = output.in_form(form).and_then(|text| text.content.bytes().map(Vec::from));
        let path = output.path().unwrap_or("an output".as_ref()).shown();
        let judge =
            self.judge.with_engine(printing(bytes.context(|| format!("cannot read {path}"))?));
        let mut ruling = judge.judge_case(executor, &self.case, None, cancel)?.judgement.ruling;
        if ruling.marks.is_accepted {
            ruling.verdict = Verdict::Accepted;
        }
        Ok(ruling)
    }
}

pub fn earns_marks(ruling: &Ruling) -> bool {
    ruling.verdict.is_pass() || ruling.marks.share > Some(0.0)
}

/// `WA: the checker rejected the output`
pub fn in_words(ruling: &Ruling) -> String {
    match &*ruling.message {
        "" => ruling.verdict.to_string(),
        message => format!("{}: {message}", ruling.verdict),
    }
}
