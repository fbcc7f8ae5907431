//! Whether every answer passes the answer validators and the checker.

use std::path::Path;

use super::outputs::{OutputJudge, in_words};
use super::{Data, DataChecks};
use crate::features::generate::{Subject, open, quoted};
use crate::features::packages::{AnswerRole, PackageCase, ProbeKind};
use crate::judge::Validity;
use crate::model::{Ruling, Verdict};
use crate::program::Executor;
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::paths::Shown;
use crate::support::units::counted;

struct Answer<'a> {
    case: &'a PackageCase,
    path: &'a Path,
    is_filed_as_invalid: bool,
    /// Absent if the answer is no output, or if nothing but a comparison would judge it.
    judge: Option<OutputJudge>,
}

impl DataChecks<'_, '_> {
    pub(super) fn check_answers(&mut self, data: &Data) -> Result<()> {
        let answers = self.answers(data)?;
        let findings =
            self.for_each("checking answers", &answers, |answer, executor, cancel| {
                answer.check(data, executor, cancel)
            })?;
        let mut doubtful = Vec::new();
        for (answer, (validity, rejection)) in answers.iter().zip(findings) {
            let path = answer.path.shown();
            let is_rejected =
                rejection.as_ref().is_some_and(|ruling| ruling.verdict == Verdict::WrongAnswer);
            match (validity, rejection) {
                (Validity::Broken(complaint), _) => self.note_broken(&complaint),
                (Validity::Refused(_), _) if answer.is_filed_as_invalid => {}
                (Validity::Refused(complaint), _) => {
                    self.fault(format!("{path} is invalid: {}", quoted(&complaint)))
                }
                _ if answer.is_filed_as_invalid && is_rejected => {}
                _ if answer.is_filed_as_invalid && data.answer_validators.has_skipped_any() => {
                    self.warn(format!("{path} is refused by no validator that could be run"))
                }
                _ if answer.is_filed_as_invalid => {
                    self.fault(format!("{path} is filed as invalid, but no validator refuses it"))
                }
                (_, Some(ruling)) if answer.case.answer_role == AnswerRole::Output => {
                    self.fault(format!("the answer {path} gets {}", in_words(&ruling)))
                }
                (_, Some(ruling)) => doubtful.push(format!("{path} gets {}", in_words(&ruling))),
                (_, None) => {}
            }
        }
        if let Some(first) = doubtful.first() {
            let count = counted(doubtful.len(), "answer");
            self.warn(format!("the checker does not accept {count} as an output; {first}"));
        }
        Ok(())
    }

    /// An answer that is absent is reported with the case's results.
    fn answers<'a>(&mut self, data: &'a Data) -> Result<Vec<Answer<'a>>> {
        let invalid = data.probes.iter().filter(|probe| probe.kind == ProbeKind::InvalidAnswer);
        let of_cases = data.cases.iter().map(|declared| (*declared, false));
        let mut answers = Vec::new();
        for (case, is_filed_as_invalid) in of_cases.chain(invalid.map(|probe| (&probe.case, true)))
        {
            let Some(path) = case.answer() else {
                if is_filed_as_invalid {
                    self.fault(format!("{} has no answer to refuse", case.case.input.shown()));
                }
                continue;
            };
            let judge = match case.answer_role {
                AnswerRole::ForChecker => None,
                _ => self.output_judge(case, data)?.filter(OutputJudge::has_a_checker),
            };
            answers.push(Answer { case, path, is_filed_as_invalid, judge });
        }
        Ok(answers)
    }
}

impl Answer<'_> {
    /// What the validators say, and the checker's ruling if it does not accept.
    fn check(
        &self,
        data: &Data,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<(Validity, Option<Ruling>)> {
        let text = open(self.path, executor.project())?;
        let validity =
            data.answer_validators.check(&text, Subject::Answer, self.case, executor, cancel)?;
        let ruling = self.judge.as_ref().map(|judge| judge.judge_file(self.path, executor, cancel));
        Ok((validity, ruling.transpose()?.filter(|ruling| !ruling.verdict.is_pass())))
    }
}
