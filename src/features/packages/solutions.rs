//! What has been said of a solution, by a package or by a config's `[[solution]]`.

use std::ops::RangeInclusive;
use std::path::Path;

use super::case_set::CaseSet;
use crate::config::ProgramRef;
use crate::model::Verdict;
use crate::model::Verdict::*;

#[derive(Clone)]
pub struct DeclaredSolution {
    pub engine: ProgramRef,
    /// What it is filed as, in a word or two.
    pub label: String,
    /// All must hold. There are none if nothing is said of it.
    pub expectations: Vec<ExpectedVerdicts>,
    /// Whether its package singles it out as the one to go by.
    pub is_main: bool,
    /// Why what is said of it cannot be true, whatever it does.
    pub impossibility: Option<String>,
}

#[derive(Clone, Default)]
pub struct ExpectedVerdicts {
    /// The cases that it is about. Absent for all.
    pub cases: Option<CaseSet>,
    /// When absent, any verdict that is the engine's own doing.
    pub permitted: Option<Vec<Verdict>>,
    /// Some case must get one of these, unless there are none.
    pub required: Vec<Verdict>,
    pub score: Option<RangeInclusive<f64>>,
    /// The group that `cases` names must, as a whole, get one of these, unless there are none.
    pub grade: Vec<Verdict>,
    /// It must earn some of the points, and not all.
    pub is_partial: bool,
    /// The checker must say this of some case.
    pub message: Option<String>,
    pub timing: TimingRole,
}

/// What a solution's times say about the time limit.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum TimingRole {
    /// Fast if it may not get TLE, and slow if it must.
    #[default]
    ByVerdicts,
    Fast,
    Slow,
    Unused,
}

impl ExpectedVerdicts {
    pub fn accepted() -> Self {
        Self { permitted: Some(vec![Accepted]), ..Self::default() }
    }

    pub fn rejected() -> Self {
        Self {
            required: vec![WrongAnswer, TimeLimit, MemoryLimit, OutputLimit, RuntimeError],
            ..Self::default()
        }
    }

    /// Some case gets one of these, and the rest do too or pass.
    pub fn failing_with(verdicts: &[Verdict]) -> Self {
        let timing =
            if verdicts == [TimeLimit] { TimingRole::ByVerdicts } else { TimingRole::Unused };
        Self {
            permitted: Some([verdicts, &[Accepted]].concat()),
            required: verdicts.into(),
            timing,
            ..Self::default()
        }
    }

    pub fn permits(&self, verdict: Verdict) -> bool {
        match &self.permitted {
            Some(permitted) => permitted.contains(&verdict),
            None => verdict.is_pass() || verdict.blames_engine(),
        }
    }

    /// Whether it is about every case, and permits nothing but a pass.
    pub fn demands_a_pass(&self) -> bool {
        let has_only_passes =
            |verdicts: &Vec<Verdict>| verdicts.iter().all(|verdict| verdict.is_pass());
        self.cases.is_none() && self.permitted.as_ref().is_some_and(has_only_passes)
    }

    /// What some case must be, in one word. Absent if nothing is required.
    pub fn required_name(&self) -> Option<String> {
        let takes_any_failure = [WrongAnswer, TimeLimit, RuntimeError]
            .iter()
            .all(|verdict| self.required.contains(verdict));
        self.required
            .first()
            .map(|first| if takes_any_failure { "rejected".into() } else { first.to_string() })
    }

    /// Never [`TimingRole::ByVerdicts`].
    pub fn timing_role(&self) -> TimingRole {
        match self.timing {
            TimingRole::ByVerdicts if self.required == [TimeLimit] => TimingRole::Slow,
            TimingRole::ByVerdicts if !self.permits(TimeLimit) => TimingRole::Fast,
            TimingRole::ByVerdicts => TimingRole::Unused,
            declared => declared,
        }
    }
}

impl DeclaredSolution {
    /// Whether this absolute path is the solution, a folder that holds it, or one of its files.
    pub fn is_at(&self, path: &Path) -> bool {
        let source = self.engine.path();
        source.starts_with(path) || path.starts_with(source)
    }
}
