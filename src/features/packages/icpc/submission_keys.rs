//! What one entry of `submissions.yaml` says of the solutions that its key matches.

use std::ops::RangeInclusive;
use std::path::Path;

use super::usual_verdicts::{expectation, verdicts_named};
use crate::features::packages::case_set::{CaseSet, Members};
use crate::features::packages::solutions::{ExpectedVerdicts, TimingRole};
use crate::features::packages::yaml::{Keys, Parsed, Setting, TRUTHS};
use crate::model::{Notice, NoticeKind, Verdict};
use crate::support::globs::PathPattern;

const HARMLESS_KEYS: [&str; 1] = ["authors"];
const TIMING_ROLES: [(&str, TimingRole); 4] = [
    ("true", TimingRole::ByVerdicts),
    ("false", TimingRole::Unused),
    ("lower", TimingRole::Fast),
    ("upper", TimingRole::Slow),
];

pub struct SubmissionEntry {
    /// Its key is the pattern.
    pub setting: Setting,
    pub is_model: Option<bool>,
    pub language: Option<String>,
    pub entrypoint: Option<String>,
    of_every_case: ResultKeys,
    pub of_some_cases: Vec<CasesEntry>,
}

/// A key of an entry that is a pattern of cases or groups.
pub struct CasesEntry {
    pub setting: Setting,
    pub cases: CaseSet,
    keys: ResultKeys,
}

/// What the results on some cases must be.
#[derive(Default, PartialEq)]
struct ResultKeys {
    permitted: Option<Vec<Verdict>>,
    required: Option<Vec<Verdict>>,
    score: Option<RangeInclusive<f64>>,
    message: Option<String>,
    timing: Option<TimingRole>,
}

impl SubmissionEntry {
    /// `data_folder` starts from the project's root, as the cases' paths do.
    pub fn read(setting: Setting, data_folder: &Path, notices: &mut Vec<Notice>) -> Parsed<Self> {
        let mut keys = setting.keys()?;
        let is_model = keys.value("model_solution", |word| word.one_of(&TRUTHS))?;
        let language = keys.value("language", Setting::text)?;
        let entrypoint = keys.value("entrypoint", Setting::text)?;
        let of_every_case = ResultKeys::take_from(&mut keys)?;
        let mut of_some_cases = Vec::new();
        let not_understood = |setting: Setting| {
            setting.place().notice(
                NoticeKind::SKIPPED_CHECK,
                format!("the key `{}` is not understood", setting.key()),
            )
        };
        for setting in
            keys.rest().into_iter().filter(|setting| !HARMLESS_KEYS.contains(&setting.key()))
        {
            let Ok(mut inner) = setting.keys() else {
                notices.push(not_understood(setting));
                continue;
            };
            let members = Members::Matching { glob: glob(&setting)?, folder: data_folder.into() };
            let cases = CaseSet { name: setting.key().into(), members };
            let keys = ResultKeys::take_from(&mut inner)?;
            notices.extend(inner.rest().into_iter().map(not_understood));
            of_some_cases.push(CasesEntry { setting, cases, keys });
        }
        Ok(Self { setting, is_model, language, entrypoint, of_every_case, of_some_cases })
    }

    pub fn is_about_verdicts(&self) -> bool {
        let ResultKeys { permitted, required, score, .. } = &self.of_every_case;
        !self.of_some_cases.is_empty()
            || permitted.is_some()
            || required.is_some()
            || score.is_some()
    }

    /// What it says of every case is laid over `base`.
    pub fn expectations(&self, base: Option<ExpectedVerdicts>) -> Vec<ExpectedVerdicts> {
        let mut expectations = Vec::new();
        // An entry that only names the authors, say, expects nothing.
        if base.is_some() || self.of_every_case != ResultKeys::default() {
            expectations.extend(self.of_every_case.over(base.unwrap_or_default()));
        }
        for CasesEntry { cases, keys, .. } in &self.of_some_cases {
            let cases = Some(cases.clone());
            expectations
                .extend(keys.over(ExpectedVerdicts { cases, ..ExpectedVerdicts::default() }));
        }
        expectations
    }
}

impl ResultKeys {
    fn take_from(keys: &mut Keys) -> Parsed<Self> {
        Ok(Self {
            permitted: keys.value("permitted", verdicts)?,
            required: keys.value("required", verdicts)?,
            score: keys.value("score", score_range)?,
            message: keys.value("message", Setting::text)?.filter(|text| !text.is_empty()),
            timing: keys.value("use_for_time_limit", |setting| setting.one_of(&TIMING_ROLES))?,
        })
    }

    /// A solution that bounds the time limit must also stay on its side of it, which is a second
    /// expectation.
    fn over(&self, base: ExpectedVerdicts) -> Vec<ExpectedVerdicts> {
        let of_bound = match self.timing {
            Some(TimingRole::Fast) => Some(expectation("AC WA RTE", "")),
            Some(TimingRole::Slow) => Some(expectation("AC WA TLE RTE", "TLE")),
            _ => None,
        };
        let of_bound =
            of_bound.map(|expected| ExpectedVerdicts { cases: base.cases.clone(), ..expected });
        let of_verdicts = ExpectedVerdicts {
            permitted: self.permitted.clone().or(base.permitted),
            required: self.required.clone().unwrap_or(base.required),
            score: self.score.clone().or(base.score),
            message: self.message.clone(),
            timing: self.timing.unwrap_or(base.timing),
            ..base
        };
        [of_verdicts].into_iter().chain(of_bound).collect()
    }
}

fn verdicts(setting: &Setting) -> Parsed<Vec<Verdict>> {
    let known: Option<Vec<_>> = setting.words()?.iter().map(|word| verdicts_named(word)).collect();
    known
        .map(|lists| lists.concat())
        .ok_or_else(|| setting.must_be("a list of AC, WA, TLE and RTE"))
}

fn score_range(setting: &Setting) -> Parsed<RangeInclusive<f64>> {
    match setting.numbers().as_deref() {
        Some(&[only]) => Ok(only..=only),
        Some(&[least, most]) if least <= most => Ok(least..=most),
        _ => Err(setting.must_be("one number, or a list of the least and the most")),
    }
}

/// The format allows no space in a file's name, so one in a key is only there to be read.
pub fn glob(setting: &Setting) -> Parsed<PathPattern> {
    PathPattern::new(&setting.key().replace(' ', "")).map_err(|why| setting.place().unused(why))
}
