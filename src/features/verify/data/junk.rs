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
        let (validators, kinds) = match subject {
            Subject::Input => {
                (&data.input_validators, self.junk(data, |declared| Some(&declared.case.input)))
            }
            Subject::Answer => (&data.answer_validators, self.junk(data, PackageCase::answer)),
        };
        // Samples come first, and may be held to less than the other cases.
        let Some(case) = data.cases.last() else { return Ok(()) };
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
        let options = &data.package.options;
        if options.interactor.is_some() || options.max_passes.is_some_and(|passes| passes.get() > 1)
        {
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
        let failure = kinds.iter().zip(&refusals).find_map(|(junk, refusal)| {
            let ruling = refusal.as_ref().filter(|ruling| ruling.verdict == Verdict::JudgeError)?;
            Some(format!("an output of {} would get {}", junk.name, in_words(ruling)))
        });
        self.report.notices.extend(failure.map(Notice::note));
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
    let mut random = Pcg32::new(1, 1);
    let bytes = Vec::from_iter((0..JUNK_BYTES).map(|_| random.next_u32() as u8));
    let printable = |(place, byte): (usize, &u8)| {
        if (place + 1) % LINE_BYTES == 0 { b'\n' } else { b' ' + byte % (b'~' - b' ') }
    };
    vec![
        Junk { name: "nothing at all", bytes: Vec::new() },
        Junk { name: "random text", bytes: bytes.iter().enumerate().map(printable).collect() },
        Junk { name: "random bytes", bytes },
    ]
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
