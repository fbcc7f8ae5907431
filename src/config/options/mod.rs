//! Each option, declared once as both a flag and a config key.

pub mod engine_ref;
pub mod environment;
pub mod exclude_pattern;
pub mod inline_rule;
pub mod redaction;
pub mod values;
pub mod words;

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::path::{Path, PathBuf};

use clap::Args;
use engine_ref::EngineRef;
use environment::{Cwd, PrepareCode, Variable, table_of_variables};
use exclude_pattern::{ExcludePattern, exclude_patterns};
use inline_rule::InlineRule;
use redaction::Redaction;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use values::{
    CompareChoice, IoFiles, MissingAnswerPolicy, NamePattern, NonNegative, Percent, Protocol,
    Shard, ValuePattern, as_seconds, as_size, like_flag,
};
use words::{Words, list_of_choices, one_or_many};

use crate::model::ExpectedExit;
use crate::model::summary::Measure;
use crate::support::paths;
use crate::support::project::Project;
use crate::support::units::{ByteSize, Nanos};

/// What was typed on the command line.
#[derive(Clone, Default)]
pub struct Flags {
    pub config: Option<PathBuf>,
    pub paths: Vec<PathBuf>,
    pub rules_of: Option<PathBuf>,
    /// Whether the reports that the config names are left unwritten.
    pub no_reports: bool,
    pub hide: Vec<PathBuf>,
    pub options: Options,
}

/// The flags of any command, or the top level of a config file. What was not given is `None`.
#[derive(Clone, Default)]
pub struct Options {
    pub case: CaseOptions,
    pub select: SelectOptions,
    pub jobs: JobOptions,
    pub fail_fast: FailFastOptions,
    pub reuse: ReuseOptions,
    pub strict: StrictOptions,
    pub report: ReportOptions,
    pub screen: ScreenOptions,
    pub bench: BenchOptions,
    pub search: SearchOptions,
    pub stress: StressOptions,
}

// What a suite may set. (A doc comment here would become a command's help.)
#[derive(Debug, Clone, Default, Args, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct CaseOptions {
    /// A built-in, a source file, a command, a configured name, or `auto`; may be repeated
    #[arg(short, long, help_heading = "Run")]
    #[serde(deserialize_with = "one_or_many")]
    pub engine: Vec<EngineRef>,
    /// Build with symbols, sanitizers and checked containers, and relax the limits
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Run")]
    pub debug: Option<bool>,
    /// More flags for a source's compiler
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "Run")]
    pub build_flags: Option<Words>,
    /// Lay this folder's files, such as a grader, over each solution before it is built
    #[arg(long, value_name = "DIR", help_heading = "Run")]
    pub include: Option<PathBuf>,
    /// Pass inputs on byte for byte, with any BOM, UTF-16 or CRLF
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Run")]
    pub raw_input: Option<bool>,
    /// The program reads and writes these files, in a scratch folder
    #[arg(long, value_name = "IN,OUT", help_heading = "Run")]
    #[serde(deserialize_with = "like_flag")]
    pub io_files: Option<IoFiles>,

    /// Confine the engine and its build to their own files [default with --submissions]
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
    /// Stack size [default: the memory limit, at most 1GiB]
    #[arg(long, value_name = "SIZE", help_heading = "Limits")]
    #[serde(deserialize_with = "like_flag", serialize_with = "as_size")]
    pub stack_limit: Option<ByteSize>,

    /// How output is compared [default: lines]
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
    #[arg(long, value_name = "ENGINE", help_heading = "Judge")]
    pub checker: Option<EngineRef>,
    /// A program that talks to the engine
    #[arg(long, value_name = "ENGINE", help_heading = "Judge")]
    pub interactor: Option<EngineRef>,
    /// How the checker and interactor are called [default: testlib]
    #[arg(long, help_heading = "Judge")]
    pub protocol: Option<Protocol>,
    /// More arguments for the checker, an ICPC interactor or `--compare icpc`
    #[arg(long, value_name = "ARGS", allow_hyphen_values = true, help_heading = "Judge")]
    pub checker_args: Option<Words>,
    /// How often an ICPC checker or interactor may have the program run [default: 100]
    #[arg(long, value_name = "N", help_heading = "Judge")]
    pub max_passes: Option<NonZeroU32>,
    /// What an absent expected file means [default: required, unless a checker's cases have none]
    #[arg(long, help_heading = "Judge")]
    pub answers: Option<MissingAnswerPolicy>,
    /// Give each case the number that this finds in the checker's output, or else in stderr; more is better
    #[arg(long, value_name = "REGEX", conflicts_with = "minimize", help_heading = "Judge")]
    #[serde(deserialize_with = "like_flag")]
    pub maximize: Option<ValuePattern>,
    /// The same, where less is better
    #[arg(long, value_name = "REGEX", help_heading = "Judge")]
    #[serde(deserialize_with = "like_flag")]
    pub minimize: Option<ValuePattern>,
    /// Accept a value of 0, which scorers print for an invalid output
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Judge")]
    pub allow_zero: Option<bool>,
    /// Reads an input and accepts it by exiting 0 or 42
    #[arg(long, value_name = "ENGINE", help_heading = "Judge")]
    pub validator: Option<EngineRef>,

    /// The inputs' names, such as '*.sql', in place of the built-in layouts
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
    /// Judge stdout and stderr as one stream
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Golden files")]
    pub merge_stderr: Option<bool>,
    /// The right exit code [default: 0]
    #[arg(long, value_name = "N|any", help_heading = "Golden files")]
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
    /// Set a variable for the program; may be repeated
    #[arg(long, value_name = "KEY=VALUE", help_heading = "Golden files")]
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
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Select")]
pub struct SelectOptions {
    /// Only cases whose path, or a whole part of it, matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    #[serde(deserialize_with = "one_or_many")]
    pub filter: Vec<String>,
    /// Leave out the files and folders that match; may be repeated
    #[arg(long, value_name = "GLOB")]
    #[serde(deserialize_with = "exclude_patterns")]
    pub exclude: Vec<ExcludePattern>,
    /// Only cases whose last verdict was not a pass
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub failed: Option<bool>,
    /// Only every Nth case, starting with the Kth
    #[arg(long, value_name = "K/N")]
    #[serde(deserialize_with = "like_flag")]
    pub shard: Option<Shard>,
    /// Lines of `VERDICT ID` for the cases that are known to fail
    #[arg(long, value_name = "FILE", help_heading = "Golden files")]
    pub known_failures: Option<PathBuf>,
    /// Ignore any problem.yaml, problem.xml or info.toml
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub no_package: Option<bool>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
pub struct JobOptions {
    /// Cases to run at once [default: one a core]
    #[arg(short, long, value_name = "N", help_heading = "Run")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Run")]
pub struct FailFastOptions {
    /// Stop at the first failure
    #[arg(long, num_args = 0, default_missing_value = "true")]
    pub fail_fast: Option<bool>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
pub struct ReuseOptions {
    /// Take a job's result from an earlier run, if nothing that it comes from has changed
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Run")]
    pub reuse: Option<bool>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
pub struct StrictOptions {
    /// Exit 1 on a warning
    #[arg(long, num_args = 0, default_missing_value = "true", help_heading = "Run")]
    pub strict: Option<bool>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Report")]
pub struct ReportOptions {
    /// Write the summary as JSON; `-` is stdout
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write Markdown
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write a spreadsheet with a row for each engine
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// List what has changed since this summary
    #[arg(long, value_name = "SUMMARY.json")]
    pub baseline: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Screen")]
pub struct ScreenOptions {
    /// When to use colour [default: auto, which honours NO_COLOR]
    #[arg(long, value_name = "WHEN", global = true)]
    pub color: Option<Colour>,
    /// Show every case and every failure
    #[arg(
        short,
        long,
        global = true,
        num_args = 0,
        default_missing_value = "true",
        conflicts_with = "quiet"
    )]
    pub verbose: Option<bool>,
    /// Show only failures, warnings and the last line
    #[arg(short, long, global = true, num_args = 0, default_missing_value = "true")]
    pub quiet: Option<bool>,
}

#[derive(Debug, Clone, Copy, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Colour {
    Auto,
    Always,
    Never,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Bench")]
pub struct BenchOptions {
    /// What to compare with: any engine, `saved:NAME` or `git:REV`
    #[arg(long, value_name = "ENGINE")]
    pub base: Option<EngineRef>,
    /// The smallest change that counts [default: 5]
    #[arg(long, value_name = "PERCENT")]
    #[serde(deserialize_with = "like_flag")]
    pub threshold: Option<Percent>,
    /// Time to spend on cases still in doubt [default: a few more runs of each]
    #[arg(long, value_name = "TIME")]
    #[serde(deserialize_with = "like_flag")]
    pub budget: Option<Nanos>,
    /// What gates, with commas between; `instructions` needs valgrind, and `score` --maximize or --minimize [default: cpu]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[serde(deserialize_with = "list_of_choices")]
    pub measure: Vec<Measure>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Search")]
pub struct SearchOptions {
    /// The engine that is right: any engine, `saved:NAME` or `git:REV`
    #[arg(long, value_name = "ENGINE")]
    pub reference: Option<EngineRef>,
    /// Stop searching after this long [default for shrinking: 60s]
    #[arg(long, value_name = "TIME")]
    #[serde(deserialize_with = "like_flag")]
    pub duration: Option<Nanos>,
    /// Where failing cases are saved [default: .caserun/found]
    #[arg(long, value_name = "DIR")]
    pub save_to: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Search")]
pub struct StressOptions {
    /// Takes a seed as its last argument and prints an input
    #[arg(long = "gen", value_name = "ENGINE")]
    #[serde(rename = "gen")]
    pub generator: Option<EngineRef>,
    /// Inputs to try [default: 1000, or no limit with --duration]
    #[arg(long, value_name = "N")]
    pub runs: Option<NonZeroU64>,
    /// The first seed [default: 1]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

/// The long flags of a group, which are its config keys.
pub fn keys_of<Group: Args>() -> Vec<String> {
    let command = Group::augment_args(clap::Command::new(""));
    command.get_arguments().filter_map(|flag| flag.get_long().map(String::from)).collect()
}

impl CaseOptions {
    pub fn keys() -> Vec<String> {
        [keys_of::<Self>(), vec!["redact".into(), "inline".into()]].concat()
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

impl ReportOptions {
    pub fn names_a_report(&self) -> bool {
        let Self { json, junit, markdown, html, csv, baseline: _ } = self;
        [json, junit, markdown, html, csv].into_iter().any(Option::is_some)
    }
}

impl Options {
    /// Every key that the top level of a config can have as an option.
    pub fn keys() -> Vec<String> {
        let groups = [
            CaseOptions::keys(),
            keys_of::<SelectOptions>(),
            keys_of::<JobOptions>(),
            keys_of::<FailFastOptions>(),
            keys_of::<ReuseOptions>(),
            keys_of::<StrictOptions>(),
            keys_of::<ReportOptions>(),
            keys_of::<ScreenOptions>(),
            keys_of::<BenchOptions>(),
            keys_of::<SearchOptions>(),
            keys_of::<StressOptions>(),
        ];
        groups.concat()
    }

    /// Notes that these options' paths start from `folder`. Those of files then start from the project's root.
    pub fn start_paths_from(&mut self, folder: &Path, project: &Project) {
        let Self { case, report, bench, search, stress, .. } = self;
        case.start_paths_from(folder);
        for named in
            [&mut bench.base, &mut search.reference, &mut stress.generator].into_iter().flatten()
        {
            named.folder = folder.into();
        }
        let ReportOptions { json, junit, markdown, html, csv, baseline } = report;
        for path in
            [json, junit, markdown, html, csv, baseline, &mut search.save_to].into_iter().flatten()
        {
            if path.is_relative() && path.as_os_str() != "-" {
                *path = project.relative(folder.join(&path));
            }
        }
    }
}
