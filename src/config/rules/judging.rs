//! What gives an output its verdict: a comparison, a checker or an interactor.

use super::layers::Layers;
use crate::config::options::program_ref::ProgramRef;
use crate::model::Role;
use crate::support::error::Result;
use serde::Serialize;

/// How an output gets its verdict. `Program` is a program's name here, and later the built program.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum Judging<Program> {
    Comparison,
    Checker(Program),
    Interactor(Program, ResultJudging<Program>),
}

/// What becomes of the RESULT file that a testlib interactor writes.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum ResultJudging<Program> {
    Checker(Program),
    Comparison,
    /// Nobody asked for it to be judged, so the interactor may leave it empty.
    ComparisonIfWritten,
}

impl<Program> Judging<Program> {
    /// Whether a program judges, in which case there need be no expected file.
    pub fn uses_a_program(&self) -> bool {
        !matches!(self, Self::Comparison)
    }

    pub fn checker(&self) -> Option<&Program> {
        match self {
            Self::Checker(checker) | Self::Interactor(_, ResultJudging::Checker(checker)) => {
                Some(checker)
            }
            _ => None,
        }
    }

    pub fn interactor(&self) -> Option<&Program> {
        match self {
            Self::Interactor(interactor, _) => Some(interactor),
            _ => None,
        }
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.checker().into_iter().chain(self.interactor())
    }

    /// `convert` also gets each program's role, for messages.
    pub fn try_map<Other>(
        &self,
        mut convert: impl FnMut(&Program, Role) -> Result<Other>,
    ) -> Result<Judging<Other>> {
        Ok(match self {
            Self::Comparison => Judging::Comparison,
            Self::Checker(checker) => Judging::Checker(convert(checker, Role::Checker)?),
            Self::Interactor(interactor, result) => {
                let result = match result {
                    ResultJudging::Checker(checker) => {
                        ResultJudging::Checker(convert(checker, Role::Checker)?)
                    }
                    ResultJudging::Comparison => ResultJudging::Comparison,
                    ResultJudging::ComparisonIfWritten => ResultJudging::ComparisonIfWritten,
                };
                Judging::Interactor(convert(interactor, Role::Interactor)?, result)
            }
        })
    }
}

impl Judging<ProgramRef> {
    pub fn resolve(layers: &Layers) -> Self {
        let Some(interactor) = layers.top(|layer| layer.interactor.clone()) else {
            // A comparison takes the place of a checker from a weaker layer.
            let decisive = layers
                .0
                .iter()
                .rfind(|layer| layer.checker.is_some() || layer.chooses_a_comparison());
            let checker = decisive.and_then(|layer| layer.checker.clone());
            return checker.map_or(Judging::Comparison, Judging::Checker);
        };
        let result = match layers.top(|layer| layer.checker.clone()) {
            Some(checker) => ResultJudging::Checker(checker),
            None if layers.0.iter().any(|layer| layer.asks_to_compare()) => {
                ResultJudging::Comparison
            }
            None => ResultJudging::ComparisonIfWritten,
        };
        Judging::Interactor(interactor, result)
    }
}
