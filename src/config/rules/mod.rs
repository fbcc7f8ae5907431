//! How one case is run and judged, once every layer of options has had its say.

pub mod bundle;
pub mod comparison;
pub mod invocation;
pub mod judging;
pub mod layers;
pub mod layout;
pub mod limits;
pub mod objective;

use std::io;
use std::path::Path;

use serde::Serialize;

use self::bundle::BundleRules;
use self::invocation::Invocation;
use self::judging::Judging;
use self::layers::Layers;
use self::layout::{DeclaredLayout, Style};
use self::limits::Limits;
use self::objective::Objective;
use super::options::CaseOptions;
use super::options::inline_rule::InlineRule;
use super::options::program_ref::ProgramRef;
use super::options::redaction::Redaction;
use super::options::substitution::Substitution;
use super::options::values::{CompareChoice, MissingAnswerPolicy, Protocol};
use crate::model::{CompareMode, Comparison, ExpectedExit, OutputForm, Stream};
use crate::support::IS_WINDOWS;
use crate::support::error::{Result, fail};
use crate::support::text::{Content, encoding};
use crate::support::units::ByteSize;

/// Far more than any published problem has, yet a checker that never stops is soon caught.
const MOST_PASSES: u32 = 100;
const SMALLEST_STACK: ByteSize = ByteSize(256 << 10);

/// It serialises so that shards can show that they were run alike.
#[derive(Debug, Clone, Serialize)]
pub struct Rules {
    /// Empty if nothing names one.
    pub engines: Vec<ProgramRef>,
    pub limits: Limits,
    pub input_form: InputForm,
    /// Whether CRLF is taken for LF in outputs and in answers. Windows's programs and its git both write it unasked.
    #[serde(skip)]
    pub folds_line_ends: bool,
    /// Whether stdin is a file of its own, and not the input.
    pub has_stdin_file: bool,
    pub invocation: Invocation,
    pub reads_directives: bool,
    /// For a case that does not name its own.
    pub exit: ExpectedExit,
    pub stderr: StderrRule,
    pub redactions: Vec<Redaction>,
    pub inline: Vec<InlineRule>,
    /// A suite's come first, so that they can use those of the top level.
    pub substitutions: Vec<Substitution>,
    /// How often a case may fail and still pass.
    pub retries: u8,
    /// How often it must pass.
    pub passes_needed: u32,
    pub validator: Option<ProgramRef>,
    pub judging: Judging<ProgramRef>,
    /// They must accept what the checker has.
    pub more_checkers: Vec<ProgramRef>,
    pub is_stderr_limited: bool,
    pub comparison: Comparison,
    /// For what an input states by the `inline` rules, which cannot show blanks or line ends.
    pub inline_comparison: Comparison,
    pub objective: Option<Objective>,
    pub protocol: Protocol,
    pub checker_args: Vec<String>,
    pub max_passes: u32,
    pub answers: MissingAnswerPolicy,
    /// Whether `answers` follows only from the other cases of the suite.
    pub is_answer_policy_inferred: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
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

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum StderrRule {
    Unjudged,
    /// Against an expected file of its own, or against what the input states.
    Judged,
    Merged,
}

impl Rules {
    #[cfg(test)]
    pub fn usual() -> Self {
        Self::resolve(&[], None, true).unwrap()
    }

    /// A later layer beats an earlier one.
    pub fn resolve(
        layers: &[&CaseOptions],
        bundle: Option<&BundleRules>,
        suite_has_answers: bool,
    ) -> Result<Self> {
        let of_bundle = bundle.map(|bundle| &bundle.options);
        let layers = Vec::from_iter(of_bundle.into_iter().chain(layers.iter().copied()));
        let layers = Layers(&layers);
        // A bundle says for itself which files are its cases.
        let layout = bundle.is_none().then(|| DeclaredLayout::resolve(&layers)).transpose()?;
        let layout = layout.unwrap_or_default();
        let style = layout.style();
        let usual = if style == Style::Golden { Comparison::EXACT } else { Comparison::default() };
        let mut comparison = comparison::resolve(&layers, usual)?;
        let objective = Objective::resolve(&layers)?;
        let is_raw = layers
            .top(|layer| layer.raw_input)
            .unwrap_or(style == Style::Golden || comparison.mode == CompareMode::Exact);
        let of_helpers = bundle.map(|bundle| bundle.helper_limits).unwrap_or_default();
        let limits = Limits::resolve(&layers, of_helpers, style);
        let invocation = Invocation::resolve(&layers, bundle, &layout, limits.stack())?;
        let judging = Judging::resolve(&layers);
        let chosen_policy = layers.top(|layer| layer.answers);
        let inline = layers.inline().to_vec();
        let is_stated = inline.iter().any(InlineRule::states_an_expectation);
        // Commands often check their own output, and then nobody has named files for it.
        let may_check_itself = inline.iter().any(|rule| rule.command.is_some())
            && layers.top(|layer| layer.expected.clone()).is_none();
        // An answer that has a value is one of many, so it is compared only on request.
        let is_compared = is_stated || layers.0.iter().any(|layer| layer.asks_to_compare());
        if objective.is_some() && !is_compared {
            comparison.form = OutputForm::Unjudged;
        }
        let answers = match chosen_policy {
            _ if is_stated => MissingAnswerPolicy::Empty,
            None if may_check_itself => MissingAnswerPolicy::Empty,
            Some(MissingAnswerPolicy::Empty) => MissingAnswerPolicy::Empty,
            _ if !judging.uses_a_program() => MissingAnswerPolicy::Required,
            Some(chosen) => chosen,
            None if suite_has_answers && objective.is_none() => MissingAnswerPolicy::Required,
            None => MissingAnswerPolicy::Optional,
        };
        let engines =
            layers.top(|layer| Some(layer.engine.clone()).filter(|named| !named.is_empty()));
        let rules = Self {
            engines: engines.into_iter().flatten().map(|named| invocation.engine(named)).collect(),
            limits: if invocation.build.is_debug { limits.for_debugging() } else { limits },
            input_form: if is_raw { InputForm::Raw } else { InputForm::Normalised },
            folds_line_ends: IS_WINDOWS
                && layers.top(|layer| layer.compare) != Some(CompareChoice::Exact),
            has_stdin_file: layout.stdin.is_some(),
            invocation,
            reads_directives: layers.top(|layer| layer.directives) == Some(true),
            exit: layers.top(|layer| layer.exit_code).unwrap_or_default(),
            stderr: StderrRule::resolve(&layers, &inline)?,
            inline,
            substitutions: layers
                .0
                .iter()
                .rev()
                .flat_map(|layer| layer.substitute.clone())
                .collect(),
            retries: layers.top(|layer| layer.retries).unwrap_or(0),
            passes_needed: layers.top(|layer| layer.repeat).map_or(1, u32::from),
            redactions: layers.all(|layer| &layer.redact),
            validator: layers.top(|layer| layer.validator.clone()),
            is_answer_policy_inferred: judging.uses_a_program() && chosen_policy.is_none(),
            is_stderr_limited: layers.0.iter().any(|layer| layer.is_stderr_limited),
            more_checkers: layers
                .top(|layer| layer.checker.as_ref().map(|_| layer.more_checkers.clone()))
                .filter(|_| judging.checker().is_some())
                .unwrap_or_default(),
            judging,
            comparison,
            inline_comparison: comparison::resolve(&layers, Comparison::default())?,
            objective,
            protocol: layers.top(|layer| layer.protocol).unwrap_or_default(),
            checker_args: layers.top(|layer| layer.checker_args.clone()).unwrap_or_default().0,
            max_passes: layers.top(|layer| layer.max_passes).map_or(MOST_PASSES, u32::from),
            answers,
        };
        rules.check()?;
        Ok(rules)
    }

    /// The text with LF, if it has CRLF and that is to be taken for LF.
    pub fn folded(&self, text: &Content) -> io::Result<Option<Content>> {
        if self.folds_line_ends { encoding::with_lf(text) } else { Ok(None) }
    }

    /// How an output is compared with an answer, which may be held by no file.
    pub fn comparison_with(&self, answer_file: Option<&Path>) -> &Comparison {
        let is_stated = answer_file.is_none() && self.has_stated_answers();
        if is_stated { &self.inline_comparison } else { &self.comparison }
    }

    /// The same for a file that the program writes. JSON, numbers and `none` are only about its streams.
    pub fn comparison_of_files(&self) -> &Comparison {
        let is_for_any_text = matches!(
            self.comparison.form,
            OutputForm::Text | OutputForm::Pattern | OutputForm::Contains
        );
        if is_for_any_text { &self.comparison } else { &Comparison::EXACT }
    }

    /// Whether inputs may say what their programs must do.
    pub fn has_stated_answers(&self) -> bool {
        self.inline.iter().any(InlineRule::states_an_expectation)
    }

    pub fn has_stated_commands(&self) -> bool {
        self.inline.iter().any(|rule| rule.command.is_some())
    }

    /// Those of a case whose own commands take the place of the engine and its arguments.
    pub fn for_stated_commands(&self) -> Self {
        let invocation =
            Invocation { through_shell: true, arguments: Vec::new(), ..self.invocation.clone() };
        Self { invocation, ..self.clone() }
    }

    /// Whether anything looks at what the program prints.
    pub fn judges_output(&self) -> bool {
        self.comparison.form != OutputForm::Unjudged || self.judging.uses_a_program()
    }

    /// Whether stdout is compared as JSON.
    pub fn compares_json(&self) -> bool {
        self.comparison.form == OutputForm::Json && !self.judging.uses_a_program()
    }

    /// The objective, if the value is read from what the program itself prints on stderr.
    pub fn objective_in_stderr(&self) -> Option<&Objective> {
        self.objective.as_ref().filter(|_| !self.judging.uses_a_program())
    }

    fn check(&self) -> Result<()> {
        if self.judging.interactor().is_some()
            && (self.has_stated_answers() || self.has_stated_commands())
        {
            fail!("an interactor judges the program, so it cannot go with [[inline]] rules");
        }
        if self.judging.interactor().is_some() && self.stderr != StderrRule::Unjudged {
            fail!("an interactor cannot go with expected-stderr or merge-stderr");
        }
        if self.protocol == Protocol::Scorer
            && (self.judging.interactor().is_some() || self.objective.is_none())
        {
            fail!(
                "protocol scorer is for a checker that prints a value, so it needs --maximize or --minimize, and no interactor"
            );
        }
        if self.judging.interactor().is_some() && self.has_stdin_file {
            fail!("an interactor writes the program's stdin, so it cannot go with --stdin");
        }
        if self.invocation.io_files.is_some() && self.stderr == StderrRule::Merged {
            fail!("with io-files stdout is not judged, so it cannot go with merge-stderr");
        }
        if self.judging.interactor().is_some() && self.invocation.io_files.is_some() {
            fail!("an interactor talks through stdin and stdout, so it cannot go with io-files");
        }
        if self.judging.interactor().is_some() && self.invocation.works_on_a_folder() {
            fail!("an interactor cannot go with expected-files, or with an input that is a folder");
        }
        if self.invocation.starts_from_a_copy
            && (self.validator.is_some() || self.invocation.io_files.is_some())
        {
            fail!("an input that is a folder cannot go with a validator or with io-files");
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

impl StderrRule {
    fn resolve(layers: &Layers, inline: &[InlineRule]) -> Result<Self> {
        let is_stated = inline.iter().any(|rule| rule.template(Stream::Stderr).is_some());
        let is_merged = layers.top(|layer| layer.merge_stderr) == Some(true);
        Ok(match layers.top(|layer| layer.expected_stderr.clone()) {
            Some(_) if is_merged => {
                fail!("merge-stderr cannot go with expected-stderr; drop one of them")
            }
            Some(_) => Self::Judged,
            None if is_merged => Self::Merged,
            None if is_stated => Self::Judged,
            None => Self::Unjudged,
        })
    }
}
