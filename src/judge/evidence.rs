//! From an outcome to the result that is kept, with the few lines that help to mend a failure.

use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use super::case_judge::CaseJudge;
use super::crash::Crash;
use super::last_words::end_of;
use super::outcome::Outcome;
use crate::config::{InputForm, Protocol};
use crate::model::summary::{Evidence, JobResult};
use crate::model::{DiffSize, JobId, OutputForm, Stream, Verdict};
use crate::os::{self, Captured, Ending};
use crate::program::{Execution, Program, ProgramSource};
use crate::support::paths;
use crate::support::text::{Content, Printable, encoding, head_lines, tail_lines, whole_lines};
use crate::support::units::ByteSize;

const SHORT_INPUT_LINES: u64 = 10;
const SHORT_INPUT_BYTES: u64 = 400;
/// A longer stream is shown by this many lines of each end.
const LINES_AT_EACH_END: usize = 5;
const LINES_AT_EACH_END_IN_A_LOG: usize = 100;
const WHOLE_BYTES: u64 = 1 << 20;
const START_BYTES: u64 = 16 << 10;
/// What a program says when a file that it opens is not there.
const ABSENT_FILE_SIGNS: [&str; 3] =
    ["FileNotFoundError", "FileNotFoundException", "ENOENT: no such file"];
/// What a source holds if it reads the keyboard and not stdin.
const TERMINAL_SIGNS: [&str; 3] = [os::files::TERMINAL_DEVICE, "getpass", "System.console()"];

/// What comes before the name of a library that was not found, with the variable that says where to look.
const ABSENT_LIBRARY_SIGNS: [(&str, &str); 4] = [
    ("No module named '", "PYTHONPATH"),
    ("Cannot find module '", "NODE_PATH"),
    ("error while loading shared libraries: ", "LD_LIBRARY_PATH"),
    ("cannot load such file -- ", "RUBYLIB"),
];

const REFUSAL_SIGNS: [&str; 2] = ["Permission denied", "Operation not permitted"];

static SCRATCH_FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(\b[A-Z]:)?[/\\][^\s"']*[/\\]caserun-\w+[/\\]work[/\\](\./)?"#)
        .expect("the pattern is valid")
});

static REOPENED_INPUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)^[^/\n]*freopen\s*\(\s*"([\w.-]+)"\s*,\s*"r"#).expect("the pattern is valid")
});

impl CaseJudge {
    /// The part of an outcome that is worth keeping once the case is over.
    pub fn result(&self, case_id: &str, outcome: &Outcome) -> JobResult {
        let job = JobId { engine: &self.engine.name, case: case_id };
        // A built-in that refuses its input has not been timed on it.
        let usage = outcome.usage().filter(|_| outcome.verdict() != Verdict::Invalid);
        let figures = JobResult {
            wall_ns: usage.map(|usage| usage.wall),
            // A coarse clock reads 0 for a short run.
            cpu_ns: usage.and_then(|usage| usage.cpu).filter(|cpu| cpu.0 > 0),
            peak_memory_bytes: usage.and_then(|usage| usage.peak_memory),
            input_bytes: outcome.input.as_ref().map(|input| ByteSize(input.content.len())),
            time_limit_ns: Some(self.rules.limits.time),
            flaky: outcome.verdict().is_pass() && !outcome.failed_runs.is_empty(),
            failed_runs: outcome.failed_runs.clone(),
            ..JobResult::new(job, &outcome.judgement.ruling)
        };
        if outcome.verdict().is_pass() {
            return figures;
        }
        let diff = |stream| outcome.judgement.difference_in(stream)?.diff.clone().map(Box::new);
        let stderr_mismatch = diff(Stream::Stderr);
        let execution =
            outcome.execution.as_ref().filter(|_| outcome.verdict() != Verdict::Invalid);
        let evidence = execution.map(|execution| self.evidence(outcome, execution));
        let result = JobResult {
            stderr: if stderr_mismatch.is_some() { Vec::new() } else { self.stderr_lines(outcome) },
            team_message: outcome
                .team_message
                .as_ref()
                .filter(|_| outcome.verdict() == Verdict::WrongAnswer)
                .map(Printable::of),
            mismatch: diff(Stream::Stdout),
            stderr_mismatch,
            files: outcome.judgement.files.clone(),
            input_line: outcome.judgement.input_line,
            dialogue: execution.map(|execution| execution.dialogue.clone()).unwrap_or_default(),
            evidence: evidence.filter(|evidence| *evidence != Evidence::default()).map(Box::new),
            ..figures
        };
        self.with_crash_explained(result, outcome)
    }

    /// A debug build's report is long, so its reason and its line take its place.
    fn with_crash_explained(&self, mut result: JobResult, outcome: &Outcome) -> JobResult {
        let may_have_a_report =
            self.rules.invocation.build.is_debug && result.verdict == Verdict::RuntimeError;
        let crash =
            may_have_a_report.then(|| Crash::in_stderr(&outcome.stderr().start, &self.engine));
        let Some(Crash { reason, line, own_stderr }) = crash.flatten() else { return result };
        result.message = Some(format!("{}: {reason}", result.message()).into());
        if line.is_some() {
            result.stderr = both_ends(&own_stderr, &end_of(&own_stderr), None, self.diff_size);
            result.evidence.get_or_insert_default().source_line = line;
        }
        result
    }

    /// All that was kept of it, for somebody who has asked to see everything.
    pub fn whole_stderr(&self, outcome: &Outcome) -> Vec<Printable> {
        let Captured { start, end } = outcome.stderr();
        let mut lines = whole_lines(&start.read(0..WHOLE_BYTES).unwrap_or_default());
        if start.len() > WHOLE_BYTES {
            lines.push(Printable::of("⋮"));
            lines.extend(tail_lines(end, LINES_AT_EACH_END));
        }
        self.without_own_folders(lines)
    }

    /// A sanitizer names the fault first, and a traceback names it last.
    pub fn stderr_lines(&self, outcome: &Outcome) -> Vec<Printable> {
        let source = self.engine.source.main_file();
        let name = source.as_deref().and_then(Path::file_name).map(|name| name.to_string_lossy());
        self.without_own_folders(both_ends(
            &outcome.stderr().start,
            &outcome.stderr().end,
            name.as_deref(),
            self.diff_size,
        ))
    }

    /// The folder of a copy means nothing to the author of the files in it.
    fn without_own_folders(&self, lines: Vec<Printable>) -> Vec<Printable> {
        let copy = self.engine.executable().and_then(|program| program.copy.as_ref());
        let Some(copy) = copy else { return lines };
        let shortened = |line: &Printable| {
            SCRATCH_FOLDER.replace_all(&paths::without_folder(line, copy), "").into_owned()
        };
        lines.iter().map(|line| shortened(line).into()).collect()
    }

    fn evidence(&self, outcome: &Outcome, execution: &Execution) -> Evidence {
        let is_short = |input: &&Content| {
            input.len() <= SHORT_INPUT_BYTES
                && input.count_lines().is_ok_and(|lines| lines <= SHORT_INPUT_LINES)
        };
        let input = outcome.input.iter().map(|input| &input.content).filter(is_short);
        let input = input.flat_map(|input| input.bytes().ok());
        let has_diff = outcome.judgement.differences.iter().any(|wrong| wrong.diff.is_some());
        let printed = &execution.output;
        // A diff of the numbers alone does not show what they stood among, nor does a line that was sought in vain.
        let has_diff =
            has_diff && matches!(self.rules.comparison.form, OutputForm::Text | OutputForm::Json);
        let hint = refusal(&self.engine, execution)
            .or_else(|| absent_library(&self.engine, execution))
            .or_else(|| self.usual_slip(execution))
            .or_else(|| self.reopened_input())
            .or_else(|| self.misused_scorer(outcome))
            .or_else(|| self.as_saved(outcome, execution))
            .or_else(|| debugging_advice(&self.engine, execution));
        Evidence {
            input: input.flat_map(|bytes| head_lines(&bytes, usize::MAX)).collect(),
            output: if has_diff {
                Vec::new()
            } else {
                both_ends(printed, &end_of(printed), None, self.diff_size)
            },
            source_line: None,
            hint: hint.map(Printable::from),
            kept: Vec::new(),
        }
    }

    /// A program that does this in vain goes on with no input, and may print anything.
    fn reopened_input(&self) -> Option<String> {
        let ProgramSource::File(file) = &self.engine.source else { return None };
        let text =
            encoding::read(&file.path).ok().filter(|_| self.rules.invocation.io_files.is_none())?;
        let text = String::from_utf8_lossy(&text);
        // Under a condition it is most likely for the author's own machine.
        let name =
            REOPENED_INPUT.captures(&text).filter(|_| !text.contains("#if"))?.extract::<1>().1[0];
        Some(format!(
            "it reads {name} by freopen, but the input is on stdin; give --io-files {name},-"
        ))
    }

    fn misused_scorer(&self, outcome: &Outcome) -> Option<String> {
        let is_a_scorer = self.rules.objective.is_some()
            && self.judging.checker().is_some()
            && self.rules.protocol == Protocol::Testlib;
        (is_a_scorer && outcome.message().to_lowercase().contains("usage:")).then(|| "the checker was given three files; for one that takes INPUT and OUTPUT, give --protocol scorer".into())
    }

    /// What a diff does not make plain of the bytes that the program was given, or that it printed.
    fn as_saved(&self, outcome: &Outcome, execution: &Execution) -> Option<String> {
        let input = outcome.input.as_ref()?.content.slice(0..START_BYTES);
        let has_crlf = input.contains(b"\r\n").unwrap_or(false);
        if encoding::has_a_mark(&execution.output) && outcome.verdict() == Verdict::WrongAnswer {
            Some(
                "its output starts with a byte-order mark, and an output is never converted".into(),
            )
        } else if !has_crlf && !encoding::has_a_mark(&input) {
            None
        } else if self.rules.input_form == InputForm::Raw {
            Some("its input has CRLF or a byte-order mark, and was passed on as it is; --no-raw-input converts it".into())
        } else {
            Some("its input has CRLF or a byte-order mark, and was passed on as it is, since it is not UTF-8 or UTF-16 text".into())
        }
    }

    /// Why a program printed nothing, if it shows the signs of a common mistake.
    fn usual_slip(&self, execution: &Execution) -> Option<String> {
        if execution.output.len() > 0
            || execution.is_failed_preparation()
            || self.judging.interactor().is_some()
        {
            return None;
        }
        if let Some(name) = &execution.left_file {
            return Some(format!(
                "it printed nothing, and wrote {name}; if it uses named files, give them with --io-files IN,OUT"
            ));
        }
        let stderr = &execution.record.stderr.end;
        let has_sign =
            |text: &[u8], signs: &[&str]| signs.iter().any(|sign| text.contains_str(sign));
        let source_reads_terminal = || {
            let source =
                self.engine.source.main_file().filter(|path| !os::files::is_compiled(path));
            let text = source.and_then(|path| encoding::read(&path).ok());
            text.is_some_and(|text| has_sign(&text, &TERMINAL_SIGNS))
        };
        let has_complained = execution.failure.is_some() || !stderr.is_empty();
        if has_crashed(execution)
            && self.rules.invocation.io_files.is_none()
            && has_sign(stderr, &ABSENT_FILE_SIGNS)
        {
            Some("the input is on stdin; if the program reads it from a named file, give --io-files IN,OUT".into())
        } else if has_sign(stderr, &TERMINAL_SIGNS) || has_complained && source_reads_terminal() {
            Some("it seems to read the terminal, but the input is on stdin".into())
        } else {
            None
        }
    }
}

fn has_crashed(execution: &Execution) -> bool {
    execution.failure.as_ref().is_some_and(|failure| failure.verdict == Verdict::RuntimeError)
}

fn refusal(engine: &Program, execution: &Execution) -> Option<String> {
    let has_a_sign =
        REFUSAL_SIGNS.iter().any(|sign| execution.record.stderr.end.contains_str(sign));
    (engine.sandbox.is_some() && has_a_sign).then(|| {
        "the sandbox may have refused something; a program may write only where it runs and in /tmp".into()
    })
}

fn absent_library(engine: &Program, execution: &Execution) -> Option<String> {
    let stderr = String::from_utf8_lossy(&execution.record.stderr.end);
    let name_after = |(sign, variable): &(&str, &'static str)| {
        Some((stderr.split_once(sign)?.1.split(['\'', ':', ' ', '\n']).next()?, *variable))
    };
    let (name, variable) =
        ABSENT_LIBRARY_SIGNS.iter().find_map(name_after).filter(|_| has_crashed(execution))?;
    let opening = if engine.sandbox.is_some() { " --allow-read DIR" } else { "" };
    Some(format!(
        "{name} was not found; install it, or if it lies in DIR give --env {variable}=DIR{opening}"
    ))
}

/// A signal says nothing of where the program was.
fn debugging_advice(engine: &Program, execution: &Execution) -> Option<String> {
    let ProgramSource::File(file) = &engine.source else { return None };
    let was_killed = has_crashed(execution) && matches!(execution.record.ending, Ending::Killed(_));
    (was_killed && file.language.has_unused_debug_build())
        .then(|| "add --debug to see the line".into())
}

/// `end` is the stream's true end, which `start` may not reach. The first line to name a place in
/// `source` is kept too, since in a stack trace that is the one to look at.
fn both_ends(start: &Content, end: &[u8], source: Option<&str>, size: DiffSize) -> Vec<Printable> {
    let at_each_end = size.choose(LINES_AT_EACH_END, LINES_AT_EACH_END_IN_A_LOG);
    let start_bytes = start.read(0..START_BYTES).unwrap_or_default();
    let mut lines = tail_lines(&start_bytes, usize::MAX);
    if start.len() <= START_BYTES && lines.len() <= 2 * at_each_end + 1 {
        return lines;
    }
    let middle = lines.split_off(lines.len().min(at_each_end));
    let last = tail_lines(end, at_each_end);
    let names_source =
        |line: &Printable| source.is_some_and(|name| line.contains(&format!("{name}:")));
    let gap = Printable::of("⋮");
    if let Some(place) = middle
        .into_iter()
        .find(names_source)
        .filter(|_| !lines.iter().chain(&last).any(names_source))
    {
        lines.extend([gap.clone(), place]);
    }
    [lines, vec![gap], last].concat()
}
