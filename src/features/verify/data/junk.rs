//! Whether the validators and the checker refuse what could never be right.

use std::path::Path;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;

use super::outputs::{OutputJudge, earns_marks, in_words};
use super::{Data, DataChecks};
use crate::features::generate::{Subject, quoted};
use crate::features::packages::PackageCase;
use crate::judge::Validity;
use crate::model::{Notice, Ruling, Verdict};
use crate::program::Executor;
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::units::counted;

const JUNK_BYTES: usize = 1024;
const LINE_BYTES: usize = 64;
/// Junk may happen to be right on one case, so a checker must accept it on this many, or on all.
const CASES_TRIED: usize = 10;

struct Junk {
    name: &'static str,
    bytes: Vec<u8>,
}

impl DataChecks<'_, '_> {
    pub(super) fn try_junk(&mut self, data: &Data) -> Result<()> {
        self.try_junk_on_validators(data, Subject::Input)?;
        self.try_junk_on_validators(data, Subject::Answer)?;
        self.try_junk_on_checker(data)
    }

    fn try_junk_on_validators(&mut self, data: &Data, subject: Subject) -> Result<()> {
        let (validators, mut kinds) = match subject {
            Subject::Input => {
                (&data.input_validators, self.junk(data, |declared| Some(&declared.case.input)))
            }
            Subject::Answer => (&data.answer_validators, self.junk(data, PackageCase::answer)),
        };
        // Samples come first, and may be held to less than the other cases.
        let Some(case) = data.cases.last().filter(|_| !validators.usable.is_empty()) else {
            return Ok(());
        };
        if matches!(subject, Subject::Input) {
            let valid =
                std::fs::read(self.cache.settings().project.absolute(&case.case.input)).ok();
            kinds.extend(valid.map(|valid| Junk {
                name: "a valid input with random text after it",
                bytes: [valid, random_text()].concat(),
            }));
        }
        for validator in &validators.usable {
            let validator = validator.with_usual_limits();
            let validities = self.for_each("trying junk", &kinds, |junk, executor, cancel| {
                validator.check(&junk.bytes.clone().into(), subject, case, executor, cancel)
            })?;
            let accepted = validities.iter().map(|validity| matches!(validity, Validity::Valid));
            if let Some(names) = names_of(&kinds, accepted) {
                self.warn(format!("the validator {} accepts junk: {names}", validator.name()));
            }
            let failure =
                kinds.iter().zip(&validities).find_map(|(junk, validity)| match validity {
                    Validity::Broken(complaint) if validator.can_run() => {
                        Some(format!("given {}, the validator {}", junk.name, quoted(complaint)))
                    }
                    _ => None,
                });
            self.report.notices.extend(failure.map(Notice::note));
        }
        Ok(())
    }

    fn try_junk_on_checker(&mut self, data: &Data) -> Result<()> {
        if data.is_interactive {
            return Ok(());
        }
        let answered =
            Vec::from_iter(data.cases.iter().filter(|declared| declared.answer().is_some()));
        let mut judges = Vec::new();
        for case in answered.iter().step_by(answered.len().div_ceil(CASES_TRIED).max(1)) {
            judges.extend(self.output_judge(case, data)?.filter(OutputJudge::has_a_checker));
        }
        if judges.is_empty() {
            return Ok(());
        }
        let kinds = all_junk();
        let refusals = self.for_each("trying junk", &kinds, |junk, executor, cancel| {
            first_refusal(junk, &judges, executor, cancel)
        })?;
        if let Some(names) = names_of(&kinds, refusals.iter().map(Option::is_none)) {
            self.warn(format!("the checker of {} accepts junk: {names}", self.report.path));
        }
        // Unless the warning above has said so.
        if kinds
            .iter()
            .zip(&refusals)
            .all(|(junk, refusal)| !junk.bytes.is_empty() || refusal.is_some())
        {
            self.try_empty_output(&answered, data)?;
        }
        let failure = kinds.iter().zip(&refusals).find_map(|(junk, refusal)| {
            let ruling = refusal.as_ref().filter(|ruling| ruling.verdict == Verdict::JudgeError)?;
            Some(format!("an output of {} would get {}", junk.name, in_words(ruling)))
        });
        self.report.notices.extend(failure.map(Notice::note));
        Ok(())
    }

    /// A checker that reads too little may accept it on just a few cases, so it is tried on all.
    fn try_empty_output(&mut self, cases: &[&&PackageCase], data: &Data) -> Result<()> {
        let project = &self.cache.settings().project;
        let is_blank = |path: &Path| {
            std::fs::read(project.absolute(path)).is_ok_and(|text| text.trim_ascii().is_empty())
        };
        let mut judges = Vec::new();
        for case in cases.iter().filter(|case| case.answer().is_some_and(|path| !is_blank(path))) {
            judges.extend(
                self.output_judge(case, data)?
                    .filter(OutputJudge::has_a_checker)
                    .map(|judge| (case.case.id(), judge)),
            );
        }
        let rulings =
            self.for_each("trying an empty output", &judges, |(_, judge), executor, cancel| {
                judge.judge(&Vec::new().into(), executor, cancel)
            })?;
        let accepted = Vec::from_iter(
            judges
                .iter()
                .zip(&rulings)
                .filter(|(_, ruling)| earns_marks(ruling))
                .map(|((id, _), _)| id),
        );
        if let Some(first) = accepted.first() {
            self.warn(format!(
                "the checker accepts an empty output on {}, first on {first}",
                counted(accepted.len(), "case")
            ));
        }
        Ok(())
    }

    /// Nothing at all is no junk where some case's `file` is empty.
    fn junk(&self, data: &Data, file: fn(&PackageCase) -> Option<&Path>) -> Vec<Junk> {
        let project = &self.cache.settings().project;
        let is_empty =
            |path: &Path| project.absolute(path).metadata().is_ok_and(|found| found.len() == 0);
        let may_be_empty = data.cases.iter().filter_map(|declared| file(declared)).any(is_empty);
        all_junk().into_iter().filter(|junk| !(may_be_empty && junk.bytes.is_empty())).collect()
    }
}

/// It is the same every time.
fn all_junk() -> Vec<Junk> {
    vec![
        Junk { name: "nothing at all", bytes: Vec::new() },
        Junk { name: "random text", bytes: random_text() },
        Junk { name: "random bytes", bytes: random_bytes() },
    ]
}

/// They are the same every time.
fn random_bytes() -> Vec<u8> {
    let mut random = Pcg32::new(1, 1);
    (0..JUNK_BYTES).map(|_| random.next_u32() as u8).collect()
}

fn random_text() -> Vec<u8> {
    let printable = |(place, byte): (usize, u8)| {
        if (place + 1) % LINE_BYTES == 0 { b'\n' } else { b' ' + byte % (b'~' - b' ') }
    };
    random_bytes().into_iter().enumerate().map(printable).collect()
}

fn first_refusal(
    junk: &Junk,
    judges: &[OutputJudge],
    executor: &mut Executor,
    cancel: &Cancel,
) -> Result<Option<Ruling>> {
    for judge in judges {
        let ruling = judge.judge(&junk.bytes.clone().into(), executor, cancel)?;
        if !earns_marks(&ruling) {
            return Ok(Some(ruling));
        }
    }
    Ok(None)
}

/// Those of the kinds that were accepted, if any was.
fn names_of(kinds: &[Junk], accepted: impl Iterator<Item = bool>) -> Option<String> {
    let names =
        Vec::from_iter(kinds.iter().zip(accepted).filter(|&(_, is)| is).map(|(junk, _)| junk.name));
    (!names.is_empty()).then(|| names.join(", "))
}
