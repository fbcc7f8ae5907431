//! How one case is run and judged, once every layer of options has had its say.

use super::Limits;
use super::options::CaseOptions;
use super::values::{Answers, IoFiles, Protocol, Spec};
use crate::compare::{Comparison, Letters, Mode, Tolerance};
use crate::error::{Result, fail};
use crate::units::ByteSize;

/// Far more than any published problem has, yet a checker that never stops is soon caught.
const MOST_PASSES: u32 = 100;

#[derive(Debug, Clone, Default)]
pub struct Rules {
    pub engine: Option<Spec>,
    pub limits: Limits,
    pub comparison: Comparison,
    /// Whether some layer asked for that comparison, which is otherwise only the default.
    pub is_comparison_chosen: bool,
    pub validator: Option<Spec>,
    /// When absent, it depends on whether any case in the suite has an answer.
    pub answers: Option<Answers>,
    max_passes: Option<u32>,
    pub checker: Option<Spec>,
    pub interactor: Option<Spec>,
    pub protocol: Protocol,
    pub checker_args: Vec<String>,
    pub io_files: Option<IoFiles>,
    raw_input: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Input {
    /// Text reaches the program as plain UTF-8 with LF.
    Normalised,
    Raw,
}

impl Rules {
    pub fn input(&self) -> Input {
        if self.raw_input || self.comparison.mode == Mode::Exact {
            Input::Raw
        } else {
            Input::Normalised
        }
    }

    pub fn max_passes(&self) -> u32 {
        self.max_passes.unwrap_or(MOST_PASSES)
    }

    /// Whether a case can be judged with no expected file.
    pub fn has_own_judge(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some()
    }

    pub(super) fn overridden(self, layer: &CaseOptions) -> Result<Self> {
        let options = layer.clone();
        let interactor = options.interactor.or(self.interactor);
        // A comparison takes the place of a checker from below, but cannot judge a dialogue.
        let inherited =
            self.checker.filter(|_| interactor.is_some() || !layer.choose_a_comparison());
        let rules = Self {
            engine: options.engine.or(self.engine),
            limits: Limits {
                time: options.time_limit.unwrap_or(self.limits.time),
                memory: options.memory_limit.unwrap_or(self.limits.memory),
                output: options.output_limit.unwrap_or(self.limits.output),
                stack: options.stack_limit.or(self.limits.stack),
            },
            comparison: comparison(self.comparison, layer)?,
            is_comparison_chosen: self.is_comparison_chosen
                || layer.choose_a_comparison()
                || layer.ignore_case.is_some(),
            validator: options.validator.or(self.validator),
            answers: options.answers.or(self.answers),
            max_passes: options.max_passes.map(u32::from).or(self.max_passes),
            checker: options.checker.or(inherited),
            interactor,
            protocol: options.protocol.unwrap_or(self.protocol),
            checker_args: options.checker_args.map_or(self.checker_args, |words| words.0),
            io_files: options.io_files.or(self.io_files),
            raw_input: options.raw_input.unwrap_or(self.raw_input),
        };
        if rules.interactor.is_some() && rules.io_files.is_some() {
            fail!("an interactor talks through stdin and stdout, so it cannot go with io-files");
        }
        if rules.limits.stack() < ByteSize(256 << 10) {
            fail!(
                "a stack-limit of {} is too small for any program to start; give 256KiB or more",
                rules.limits.stack()
            );
        }
        Ok(rules)
    }
}

/// Where a layer and those below it cannot both hold, the layer wins.
fn comparison(mut below: Comparison, layer: &CaseOptions) -> Result<Comparison> {
    let [absolute, relative] =
        [layer.abs_tolerance, layer.rel_tolerance].map(|bound| bound.or(layer.tolerance));
    let is_tolerant = absolute.is_some() || relative.is_some();
    if layer.compare == Some(Mode::Exact) && (is_tolerant || layer.ignore_case == Some(true)) {
        fail!("compare exact cannot go with a tolerance or ignore-case; drop one of them");
    }
    match layer.compare {
        Some(Mode::Exact) => below = Comparison { mode: Mode::Exact, ..Comparison::default() },
        Some(Mode::Lines) => (below.mode, below.tolerance) = (Mode::Lines, None),
        Some(Mode::Tokens) => below.mode = Mode::Tokens,
        None if below.mode == Mode::Exact && layer.ignore_case == Some(true) => {
            below.mode = Mode::Lines
        }
        None => {}
    }
    if is_tolerant {
        let [absolute, relative] =
            [absolute, relative].map(|bound| bound.map_or(0.0, |margin| margin.0));
        (below.mode, below.tolerance) = (Mode::Tokens, Some(Tolerance { absolute, relative }));
    }
    if let Some(ignore_case) = layer.ignore_case {
        below.letters = if ignore_case { Letters::AnyCase } else { Letters::AsWritten };
    }
    Ok(below)
}
