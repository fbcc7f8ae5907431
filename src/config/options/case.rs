//! The options that say how a case is run and judged. A suite may set any of them.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use clap::Args;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::environment::{Cwd, PrepareCode, Variable, table_of_variables};
use super::inline_rule::InlineRule;
use super::program_ref::ProgramRef;
use super::redaction::Redaction;
use super::substitution::Substitution;
use super::values::{
    CompareChoice, IoFiles, MissingAnswerPolicy, NamePattern, NonNegative, Protocol, ValuePattern,
    as_seconds, as_size, like_flag,
};
use super::words::{Words, one_or_many};
use crate::model::ExpectedExit;
use crate::support::paths;
use crate::support::units::{ByteSize, Nanos};

// A doc comment here would become a command's help.
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct CaseOptions {
    /// A built-in, a source file, a command, a configured name, or `auto`; may be repeated
    #[arg(short, long, help_heading = "Run")]
    #[serde(deserialize_with = "one_or_many")]
    pub engine: Vec<ProgramRef>,
    /// Build with symbols, sanitizers and checked containers, and relax the limits
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Run")]
    pub debug: Option<bool>,
    /// More flags for a source's compiler
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "Run")]
    pub build_flags: Option<Words>,
    /// Lay this folder's files, such as a grader, over each solution before it is built
    #[arg(long, value_name = "DIR", help_heading = "Run")]
    pub include: Option<PathBuf>,
    /// Pass inputs on byte for byte, with any BOM, UTF-16 or CRLF [default with --input or --expected]
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Run")]
    pub raw_input: Option<bool>,
    /// More arguments for the program, which may hold placeholders
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true, help_heading = "Run")]
    pub args: Option<Words>,
    /// Run a case that fails up to N more times; one that then passes is reported as flaky
    #[arg(long, value_name = "N", help_heading = "Run")]
    pub retries: Option<u8>,
    /// Each case must pass N times
    #[arg(long, value_name = "N", help_heading = "Run")]
    pub repeat: Option<NonZeroU32>,
    /// The program reads and writes these files, in a scratch folder; one name twice is a file that it changes
    #[arg(long, value_name = "IN,OUT", help_heading = "Run")]
    #[serde(deserialize_with = "like_flag")]
    pub io_files: Option<IoFiles>,

    /// Confine the engine and its build to their own files [default where students are graded]
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Class")]
    pub sandbox: Option<bool>,
    /// Let a confined program read this too; may be repeated
    #[arg(long, value_name = "PATH", help_heading = "Class")]
    #[serde(deserialize_with = "one_or_many")]
    pub allow_read: Vec<PathBuf>,

    /// CPU time per case; a bare number is seconds [default: 10s]
    #[arg(short, long, value_name = "TIME", help_heading = "Limits")]
    #[serde(deserialize_with = "like_flag", serialize_with = "as_seconds")]
    pub time_limit: Option<Nanos>,
    /// Resident memory per case; a bare number is MiB [default: 2GiB]
    #[arg(short, long, value_name = "SIZE", help_heading = "Limits")]
    #[serde(deserialize_with = "like_flag", serialize_with = "as_size")]
    pub memory_limit: Option<ByteSize>,
    /// Output per case [default: 256MiB]
    #[arg(long, value_name = "SIZE", help_heading = "Limits")]
    #[serde(deserialize_with = "like_flag", serialize_with = "as_size")]
    pub output_limit: Option<ByteSize>,
    /// Stack size [default: the memory limit, at most 1GiB; your own with --input or --expected]
    #[arg(long, value_name = "SIZE", help_heading = "Limits")]
    #[serde(deserialize_with = "like_flag", serialize_with = "as_size")]
    pub stack_limit: Option<ByteSize>,

    /// How output is compared [default: lines; exact with --input or --expected]
    #[arg(long, value_name = "MODE", help_heading = "Judge")]
    pub compare: Option<CompareChoice>,
    /// Take ASCII upper and lower case as equal
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Judge")]
    pub ignore_case: Option<bool>,
    /// Accept numbers within E, absolute or relative
    #[arg(long, value_name = "E", help_heading = "Judge")]
    #[serde(deserialize_with = "like_flag")]
    pub tolerance: Option<NonNegative>,
    /// Accept numbers within E
    #[arg(long, value_name = "E", help_heading = "Judge")]
    #[serde(deserialize_with = "like_flag")]
    pub abs_tolerance: Option<NonNegative>,
    /// Accept numbers within E times the expected value
    #[arg(long, value_name = "E", help_heading = "Judge")]
    #[serde(deserialize_with = "like_flag")]
    pub rel_tolerance: Option<NonNegative>,
    /// A program that judges the output
    #[arg(long, value_name = "ENGINE", help_heading = "Checkers and interactors")]
    pub checker: Option<ProgramRef>,
    /// Programs that must accept the output too. Only a package has them.
    #[arg(skip)]
    #[serde(skip)]
    pub more_checkers: Vec<ProgramRef>,
    /// Whether the output limit holds for stderr too. Only a package says so.
    #[arg(skip)]
    #[serde(skip)]
    pub is_stderr_limited: bool,
    /// A program that talks to the engine
    #[arg(long, value_name = "ENGINE", help_heading = "Checkers and interactors")]
    pub interactor: Option<ProgramRef>,
    /// How the checker and interactor are called [default: testlib]
    #[arg(long, help_heading = "Checkers and interactors")]
    pub protocol: Option<Protocol>,
    /// More arguments for the checker, an ICPC interactor or `--compare icpc`
    #[arg(
        long,
        value_name = "ARGS",
        allow_hyphen_values = true,
        help_heading = "Checkers and interactors"
    )]
    pub checker_args: Option<Words>,
    /// How often an ICPC checker or interactor may have the program run [default: 100]
    #[arg(long, value_name = "N", help_heading = "Checkers and interactors")]
    pub max_passes: Option<NonZeroU32>,
    /// What an absent expected file means [default: required, unless a checker's cases have none]
    #[arg(long, help_heading = "Judge")]
    pub answers: Option<MissingAnswerPolicy>,
    /// Give each case the number that this finds in the checker's output, or else in stderr; more is better
    #[arg(
        long,
        value_name = "REGEX",
        conflicts_with = "minimize",
        help_heading = "Checkers and interactors"
    )]
    #[serde(deserialize_with = "like_flag")]
    pub maximize: Option<ValuePattern>,
    /// The same, where less is better
    #[arg(long, value_name = "REGEX", help_heading = "Checkers and interactors")]
    #[serde(deserialize_with = "like_flag")]
    pub minimize: Option<ValuePattern>,
    /// Accept a value of 0, which scorers print for an invalid output
    #[arg(
        long,
        num_args = 0,
        default_missing_value = "true",
        help_heading = "Checkers and interactors"
    )]
    pub allow_zero: Option<bool>,
    /// Reads an input and accepts it by exiting 0 or 42
    #[arg(long, value_name = "ENGINE", help_heading = "Checkers and interactors")]
    pub validator: Option<ProgramRef>,

    /// The inputs' names, such as '*.sql', in place of the built-in layouts; '*.in/' makes each case a folder
    #[arg(long = "input", value_name = "PATTERN", help_heading = "Golden files")]
    #[serde(rename = "input", deserialize_with = "like_flag")]
    pub input_pattern: Option<NamePattern>,
    /// The expected outputs' names, such as '*.sql.golden'
    #[arg(long, value_name = "PATTERN", help_heading = "Golden files")]
    #[serde(deserialize_with = "like_flag")]
    pub expected: Option<NamePattern>,
    /// Judge stderr too, against these files
    #[arg(long, value_name = "PATTERN", help_heading = "Golden files")]
    #[serde(deserialize_with = "like_flag")]
    pub expected_stderr: Option<NamePattern>,
    /// The files that go to stdin in place of the inputs, such as '*.in' beside '*.c'
    #[arg(long, value_name = "PATTERN", help_heading = "Golden files")]
    #[serde(deserialize_with = "like_flag")]
    pub stdin: Option<NamePattern>,
    /// The files that hold the right exit codes, such as '*.rc'; an absent one means 0
    #[arg(long, value_name = "PATTERN", help_heading = "Golden files")]
    #[serde(deserialize_with = "like_flag")]
    pub expected_exit: Option<NamePattern>,
    /// The folders, such as '*.out/', that the program's own folder must end up equal to
    #[arg(long, value_name = "PATTERN", help_heading = "Golden files")]
    #[serde(deserialize_with = "like_flag")]
    pub expected_files: Option<NamePattern>,
    /// Judge stdout and stderr as one stream
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Golden files")]
    pub merge_stderr: Option<bool>,
    /// The right exit code [default: 0]
    #[arg(long, value_name = "N|nonzero|any", help_heading = "Golden files")]
    #[serde(deserialize_with = "like_flag")]
    pub exit_code: Option<ExpectedExit>,
    /// Read `ARGS: ...` and `RETURN: N` lines in each input
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Golden files")]
    pub directives: Option<bool>,
    /// Run the command through `sh -c`
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Golden files")]
    pub shell: Option<bool>,
    /// Shell code to run, untimed, before each run of a case; its failure is CE
    #[arg(long, value_name = "CODE", help_heading = "Golden files")]
    pub prepare: Option<PrepareCode>,
    /// Set a variable for the program, or pass on your own; may be repeated
    #[arg(long, value_name = "KEY[=VALUE]", help_heading = "Golden files")]
    #[serde(deserialize_with = "table_of_variables")]
    pub env: Vec<Variable>,
    /// Where the program runs; `case` is its input's folder
    #[arg(long, value_name = "case|scratch|DIR", help_heading = "Golden files")]
    #[serde(deserialize_with = "like_flag")]
    pub cwd: Option<Cwd>,
    #[arg(skip)]
    #[serde(skip_serializing)]
    pub redact: Vec<Redaction>,
    #[arg(skip)]
    pub inline: Option<Vec<InlineRule>>,
    #[arg(skip)]
    pub substitute: Vec<Substitution>,
}

/// The long flags of a group, which are its config keys.
pub fn keys_of<Group: Args>() -> Vec<String> {
    let command = Group::augment_args(clap::Command::new(""));
    command.get_arguments().filter_map(|flag| flag.get_long().map(String::from)).collect()
}

impl CaseOptions {
    pub fn keys() -> Vec<String> {
        [keys_of::<Self>(), ["redact", "inline", "substitute"].map(String::from).into()].concat()
    }

    /// The keys that have a value.
    pub fn given_keys(&self) -> Vec<String> {
        let Ok(Value::Object(values)) = serde_json::to_value(self) else { return Vec::new() };
        let is_given = |value: &Value| !value.is_null() && *value != Value::Array(Vec::new());
        let keys = values.into_iter().filter(|(_, value)| is_given(value)).map(|(key, _)| key);
        keys.chain((!self.redact.is_empty()).then(|| "redact".into())).collect()
    }

    /// Whether these name a mode, or a tolerance, which implies one.
    pub fn chooses_a_comparison(&self) -> bool {
        self.compare.is_some()
            || self.tolerance.or(self.abs_tolerance).or(self.rel_tolerance).is_some()
    }

    /// Whether these say anything of how output is compared.
    pub fn asks_to_compare(&self) -> bool {
        self.chooses_a_comparison() || self.ignore_case.is_some()
    }

    pub fn start_paths_from(&mut self, folder: &Path) {
        let helpers = [&mut self.checker, &mut self.interactor, &mut self.validator];
        for named in helpers.into_iter().flatten().chain(&mut self.engine) {
            named.folder = folder.into();
        }
        if let Some(code) = &mut self.prepare {
            code.folder = folder.into();
        }
        for path in self.include.iter_mut().chain(&mut self.allow_read) {
            *path = paths::resolve(folder, &path);
        }
        if let Some(Cwd::Folder(path)) = &mut self.cwd {
            *path = paths::resolve(folder, &path);
        }
    }
}
