//! An engine with its rules and its helpers, and how it runs on one input.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::program_input::ProgramInput;
use super::redact::redact;
use super::validator::{InputValidator, Validity};
use crate::config::{Judging, Limits, ProgramRef, Rules, StderrRule};
use crate::model::{Case, DiffSize, Role};
use crate::os::Item;
use crate::os::{Ending, Stderr};
use crate::program::{
    Call, Document, Executable, Execution, Executor, Program, ProgramCache, shell,
};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail};
use crate::support::text::Content;

/// The engine, rules and helper programs that a group of cases shares.
#[derive(Clone)]
pub struct CaseJudge {
    pub engine: Arc<Program>,
    pub rules: Arc<Rules>,
    pub judging: Judging<Arc<Program>>,
    pub more_checkers: Vec<Arc<Program>>,
    pub validator: Option<InputValidator>,
    pub diff_size: DiffSize,
}

impl CaseJudge {
    /// Builds the programs that the rules name. `near` is the folder where `auto` starts looking.
    pub fn new(
        engine: Arc<Program>,
        rules: &Arc<Rules>,
        near: &Path,
        cache: &mut ProgramCache,
    ) -> Result<Self> {
        if let Some(code) = &rules.invocation.prepare {
            shell::check(&code.text).map_err(|why| Error::Failed(format!("in prepare, {why}")))?;
        }
        if engine.solver().is_some()
            && (!rules.invocation.arguments.is_empty() || rules.invocation.works_on_a_folder())
        {
            fail!(
                "{} only turns one text into another, so it cannot go with --args or with folders of files",
                engine.name
            );
        }
        let mut helper = |named: &ProgramRef, role| {
            let helper = cache.program(named, near)?;
            if helper.solver().is_some() && role != Role::Validator {
                fail!("the built-in {} cannot be the {role}", helper.name)
            }
            Ok(helper)
        };
        let judging = rules.judging.try_map(&mut helper)?;
        let more_checkers = rules.more_checkers.iter().map(|named| helper(named, Role::Checker));
        let more_checkers = more_checkers.collect::<Result<_>>()?;
        let validator = rules.validator.as_ref().map(|named| helper(named, Role::Validator));
        let validator = validator.transpose()?.map(InputValidator::named);
        let diff_size = cache.settings().diff_size();
        Ok(Self { engine, rules: rules.clone(), judging, more_checkers, validator, diff_size })
    }

    pub fn with_engine(&self, engine: Arc<Program>) -> Self {
        let mut rules = self.rules.clone();
        if engine.preparation.is_some() {
            Arc::make_mut(&mut rules).invocation.prepare.clone_from(&engine.preparation);
        }
        Self { engine, rules, ..self.clone() }
    }

    pub fn with_limits(&self, limits: Limits) -> Self {
        Self { rules: Arc::new(Rules { limits, ..(*self.rules).clone() }), ..self.clone() }
    }

    /// Whether the engine may write in a folder where its other cases run too.
    pub fn shares_its_folder(&self) -> bool {
        let is_shared = |program: &Executable| !program.runs_in_scratch(&self.rules.invocation);
        self.engine.sandbox.is_none() && self.engine.executable().is_some_and(is_shared)
    }

    /// The helpers, and the engine.
    pub fn programs(&self) -> impl Iterator<Item = &Arc<Program>> {
        let validator = self.validator.iter().map(|validator| &validator.program);
        self.judging.programs().chain(&self.more_checkers).chain(validator).chain([&self.engine])
    }

    /// The files that the checker's arguments or the case's own may name, from the project's root or
    /// from the case's folder. Most do not exist.
    pub fn files_named_by_arguments<'a>(&'a self, case: &'a Case) -> impl Iterator<Item = PathBuf> {
        let arguments = self
            .rules
            .checker_args
            .iter()
            .chain(&case.arguments)
            .chain(&self.rules.invocation.arguments);
        arguments.flat_map(|word| [PathBuf::from(word), case.input.with_file_name(word)])
    }

    /// With no validator, every input is valid.
    pub fn validate(
        &self,
        executor: &mut Executor,
        raw_input: &Document,
        cancel: &Cancel,
    ) -> Result<Validity> {
        let Some(validator) = &self.validator else { return Ok(Validity::Valid) };
        validator.check(raw_input, &[], None, &self.rules.limits, executor, cancel)
    }

    /// Runs the engine once, and redacts what it printed.
    pub(super) fn execute(
        &self,
        executor: &mut Executor,
        given: ProgramInput,
        cancel: &Cancel,
    ) -> Result<Execution> {
        let mut execution = executor.call(&self.call(given), cancel)?;
        self.check_started(&execution.record.ending)?;
        let redacted = |text: &Content| {
            let folded = self.rules.folded(text).context(|| "cannot read an output")?;
            redact(folded.as_ref().unwrap_or(text), &self.rules.redactions)
                .context(|| "cannot redact an output")
        };
        if execution.failure.is_none() {
            execution.output = redacted(&execution.output)?;
            if self.rules.stderr == StderrRule::Judged {
                execution.record.stderr.start = redacted(&execution.record.stderr.start)?;
            }
            for item in execution.files.0.values_mut() {
                if let Item::File { content, .. } = item
                    && !content.is_binary()
                {
                    *content = redacted(content)?;
                }
            }
        }
        Ok(execution)
    }

    pub(super) fn check_started(&self, ending: &Ending) -> Result<()> {
        let Ending::NotStarted(why) = ending else { return Ok(()) };
        let advice = "if it is a script, check its #! line";
        Err(Error::NotStarted(format!("{} could not start: {why}; {advice}", self.engine.name)))
    }

    pub fn call<'a>(&'a self, given: ProgramInput<'a>) -> Call<'a> {
        Call {
            program: &self.engine,
            input: given.input,
            stdin: given.stdin,
            files: given.files,
            case_input: given.input,
            case_arguments: given.arguments,
            arguments: Vec::new(),
            limits: self.rules.limits,
            invocation: &self.rules.invocation,
            stderr: match self.rules.stderr {
                StderrRule::Unjudged
                    if self.rules.is_stderr_limited
                        || self.rules.objective_in_stderr().is_some() =>
                {
                    Stderr::Whole
                }
                StderrRule::Unjudged => Stderr::Sampled,
                StderrRule::Judged => Stderr::Whole,
                StderrRule::Merged => Stderr::WithStdout,
            },
            exit: given.exit,
        }
    }
}
