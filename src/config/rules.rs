//! How one case is run and judged, once every layer of options has had its say.

use std::io;

use super::options::CaseOptions;
use super::values::{EngineRef, MissingAnswerPolicy, Protocol};
use super::{Invocation, Limits, Redaction, comparison};
use crate::model::{CompareMode, Comparison, ExpectedExit};
use crate::support::error::{Result, fail};
use crate::support::text::{Content, encoding};
use crate::support::units::ByteSize;

/// Far more than any published problem has, yet a checker that never stops is soon caught.
const MOST_PASSES: u32 = 100;
const SMALLEST_STACK: ByteSize = ByteSize(256 << 10);

#[derive(Debug, Clone)]
pub struct Rules {
    /// Empty if nothing names one.
    pub engines: Vec<EngineRef>,
    pub limits: Limits,
    pub input_form: InputForm,
    pub invocation: Invocation,
    pub reads_directives: bool,
    /// For a case that does not name its own.
    pub exit: ExpectedExit,
    pub stderr: StderrRule,
    pub redactions: Vec<Redaction>,
    pub validator: Option<EngineRef>,
    pub judging: Judging<EngineRef>,
    pub comparison: Comparison,
    pub protocol: Protocol,
    pub checker_args: Vec<String>,
    pub max_passes: u32,
    /// When absent, it depends on whether any case in the suite has an answer.
    pub answers: Option<MissingAnswerPolicy>,
}

/// How an output gets its verdict. `Program` is a program's name here, and later the built program.
#[derive(Debug, Clone, PartialEq)]
pub enum Judging<Program> {
    Comparison,
    Checker(Program),
    Interactor(Program, ResultJudging<Program>),
}

/// What becomes of the RESULT file that a testlib interactor writes.
#[derive(Debug, Clone, PartialEq)]
pub enum ResultJudging<Program> {
    Checker(Program),
    Comparison,
    /// Nobody asked for it to be judged, so a difference from the answer is only a warning.
    Warning,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum InputForm {
    /// Text reaches the program as plain UTF-8 with LF.
    Normalised,
    Raw,
}

impl InputForm {
    /// The input as programs are to see it.
    pub fn of(self, input: &Content) -> io::Result<Content> {
        let plain = if self == Self::Normalised { encoding::normalise(input)? } else { None };
        Ok(plain.unwrap_or_else(|| input.clone()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StderrRule {
    Unjudged,
    /// Against an expected file of its own.
    Judged,
    Merged,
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
        mut convert: impl FnMut(&Program, &'static str) -> Result<Other>,
    ) -> Result<Judging<Other>> {
        Ok(match self {
            Self::Comparison => Judging::Comparison,
            Self::Checker(checker) => Judging::Checker(convert(checker, "checker")?),
            Self::Interactor(interactor, result) => {
                let result = match result {
                    ResultJudging::Checker(checker) => {
                        ResultJudging::Checker(convert(checker, "checker")?)
                    }
                    ResultJudging::Comparison => ResultJudging::Comparison,
                    ResultJudging::Warning => ResultJudging::Warning,
                };
                Judging::Interactor(convert(interactor, "interactor")?, result)
            }
        })
    }
}

impl Rules {
    /// A later layer beats an earlier one.
    pub fn resolve(layers: &[&CaseOptions]) -> Result<Self> {
        let layers = Layers(layers);
        let comparison = comparison::resolve(&layers)?;
        let is_raw = layers.top(|layer| layer.raw_input) == Some(true)
            || comparison.mode == CompareMode::Exact;
        let invocation = Invocation::resolve(&layers)?;
        let engines =
            layers.top(|layer| Some(layer.engine.clone()).filter(|named| !named.is_empty()));
        let rules = Self {
            engines: engines.into_iter().flatten().map(|named| invocation.engine(named)).collect(),
            limits: if invocation.build.is_debug {
                layers.limits().for_debugging()
            } else {
                layers.limits()
            },
            input_form: if is_raw { InputForm::Raw } else { InputForm::Normalised },
            invocation,
            reads_directives: layers.top(|layer| layer.directives) == Some(true),
            exit: layers.top(|layer| layer.exit_code).unwrap_or_default(),
            stderr: layers.stderr()?,
            redactions: layers.all(|layer| &layer.redact),
            validator: layers.top(|layer| layer.validator.clone()),
            judging: layers.judging(),
            comparison,
            protocol: layers.top(|layer| layer.protocol).unwrap_or_default(),
            checker_args: layers.top(|layer| layer.checker_args.clone()).unwrap_or_default().0,
            max_passes: layers.top(|layer| layer.max_passes).map_or(MOST_PASSES, u32::from),
            answers: layers.top(|layer| layer.answers),
        };
        rules.check()?;
        Ok(rules)
    }

    fn check(&self) -> Result<()> {
        if self.judging.interactor().is_some() && self.stderr != StderrRule::Unjudged {
            fail!("an interactor cannot go with expected-stderr or merge-stderr");
        }
        if self.invocation.io_files.is_some() && self.stderr == StderrRule::Merged {
            fail!("with io-files stdout is not judged, so it cannot go with merge-stderr");
        }
        if self.judging.interactor().is_some() && self.invocation.io_files.is_some() {
            fail!("an interactor talks through stdin and stdout, so it cannot go with io-files");
        }
        let stack = self.limits.stack();
        if stack < SMALLEST_STACK {
            fail!(
                "a stack-limit of {stack} is too small for any program to start; give 256KiB or more"
            );
        }
        Ok(())
    }
}

/// From the weakest to the strongest.
pub(super) struct Layers<'a>(pub &'a [&'a CaseOptions]);

impl Layers<'_> {
    /// The value in the strongest layer that has one.
    pub fn top<T>(&self, value: impl Fn(&CaseOptions) -> Option<T>) -> Option<T> {
        self.0.iter().rev().find_map(|layer| value(layer))
    }

    /// The values of every layer, the weakest's first.
    pub fn all<T: Clone>(&self, values: impl Fn(&CaseOptions) -> &Vec<T>) -> Vec<T> {
        self.0.iter().flat_map(|layer| values(layer)).cloned().collect()
    }

    fn stderr(&self) -> Result<StderrRule> {
        let is_merged = self.top(|layer| layer.merge_stderr) == Some(true);
        Ok(match self.top(|layer| layer.expected_stderr.clone()) {
            Some(_) if is_merged => {
                fail!("merge-stderr cannot go with expected-stderr; drop one of them")
            }
            Some(_) => StderrRule::Judged,
            None if is_merged => StderrRule::Merged,
            None => StderrRule::Unjudged,
        })
    }

    fn limits(&self) -> Limits {
        let usual = Limits::default();
        Limits {
            time: self.top(|layer| layer.time_limit).unwrap_or(usual.time),
            memory: self.top(|layer| layer.memory_limit).unwrap_or(usual.memory),
            output: self.top(|layer| layer.output_limit).unwrap_or(usual.output),
            stack: self.top(|layer| layer.stack_limit),
            stop_at: None,
        }
    }

    pub fn judging(&self) -> Judging<EngineRef> {
        let Some(interactor) = self.top(|layer| layer.interactor.clone()) else {
            // A comparison takes the place of a checker from a weaker layer.
            let decisive = self
                .0
                .iter()
                .rfind(|layer| layer.checker.is_some() || layer.chooses_a_comparison());
            let checker = decisive.and_then(|layer| layer.checker.clone());
            return checker.map_or(Judging::Comparison, Judging::Checker);
        };
        let result = match self.top(|layer| layer.checker.clone()) {
            Some(checker) => ResultJudging::Checker(checker),
            None if self.0.iter().any(|layer| layer.asks_to_compare()) => ResultJudging::Comparison,
            None => ResultJudging::Warning,
        };
        Judging::Interactor(interactor, result)
    }
}
