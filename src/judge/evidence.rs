//! Choosing the few lines of a program's streams that help to mend a failure.

use bstr::ByteSlice;

use super::Outcome;
use crate::engine::{Engine, EngineSource};
use crate::model::Verdict;
use crate::model::summary::Evidence;
use crate::os::{self, Captured};
use crate::support::text::{Content, Printable, encoding, head_lines, tail_lines};

const SHORT_INPUT_LINES: u64 = 10;
const SHORT_INPUT_BYTES: u64 = 400;
/// A longer stream is shown by this many lines of each end.
const LINES_AT_EACH_END: usize = 5;
const START_BYTES: u64 = 16 << 10;
/// What a program says when a file that it opens is not there.
const ABSENT_FILE_SIGNS: [&str; 3] =
    ["FileNotFoundError", "FileNotFoundException", "ENOENT: no such file"];
/// What a source holds if it reads the keyboard and not stdin.
const TERMINAL_SIGNS: [&str; 3] = [os::files::TERMINAL_DEVICE, "getpass", "System.console()"];

impl Outcome {
    pub(super) fn evidence(&self) -> Evidence {
        let is_short = |input: &&Content| {
            input.len() <= SHORT_INPUT_BYTES
                && input.count_lines().is_ok_and(|lines| lines <= SHORT_INPUT_LINES)
        };
        let input = self.input.iter().filter(is_short).flat_map(|input| input.bytes().ok());
        let has_no_diff = self.mismatch.is_none() && self.stderr_mismatch.is_none();
        Evidence {
            input: input.flat_map(|bytes| head_lines(&bytes, usize::MAX)).collect(),
            output: if has_no_diff {
                both_ends(&self.printed, &end_of(&self.printed), None)
            } else {
                Vec::new()
            },
            hint: self.hint.as_deref().map(Printable::of),
            kept: self.kept.clone(),
        }
    }

    /// A sanitizer names the fault first, and a traceback names it last.
    pub fn stderr_lines(&self) -> Vec<Printable> {
        both_ends(&self.stderr.start, &self.stderr.end, self.source_name.as_deref())
    }

    /// A signal says nothing of where the program was.
    pub(super) fn advise_debugging(&mut self, engine: &Engine) {
        if matches!(&engine.source, EngineSource::File(file) if file.language.has_unused_debug_build())
        {
            self.hint.get_or_insert("add --debug to see the line".into());
        }
    }

    /// Names the usual slip behind a failure, if it shows the signs of one. `left_file` is one that
    /// the program wrote in its scratch folder.
    pub(super) fn find_hint(&mut self, engine: &Engine, left_file: Option<String>) {
        let source = engine.source.main_file();
        self.source_name = source
            .as_ref()
            .and_then(|path| path.file_name())
            .map(|name| name.to_string_lossy().into());
        let has_crashed = self.ruling.verdict == Verdict::RuntimeError;
        if self.printed.len() > 0
            || self.ruling.verdict.is_pass() && left_file.is_none() && self.stderr.end.is_empty()
        {
            return;
        }
        let has_sign =
            |text: &[u8], signs: &[&str]| signs.iter().any(|sign| text.contains_str(sign));
        let source_text = || {
            source
                .filter(|path| !os::files::is_compiled(path))
                .and_then(|path| encoding::read(&path).ok())
        };
        self.hint = if let Some(name) = left_file {
            Some(format!(
                "it printed nothing, and wrote {name}; if it uses named files, give them with --io-files IN,OUT"
            ))
        } else if has_crashed && has_sign(&self.stderr.end, &ABSENT_FILE_SIGNS) {
            Some("the input is on stdin; if the program reads it from a named file, give --io-files IN,OUT".into())
        } else if has_sign(&self.stderr.end, &TERMINAL_SIGNS)
            || source_text().is_some_and(|text| has_sign(&text, &TERMINAL_SIGNS))
        {
            Some("it seems to read the terminal, but the input is on stdin".into())
        } else {
            None
        };
    }
}

fn end_of(text: &Content) -> Vec<u8> {
    text.skip(text.len().saturating_sub(Captured::END_BYTES as u64))
        .bytes()
        .map(Vec::from)
        .unwrap_or_default()
}

/// `end` is the stream's true end, which `start` may not reach. The first line to name a place in
/// `source` is kept too, since in a stack trace that is the one to look at.
fn both_ends(start: &Content, end: &[u8], source: Option<&str>) -> Vec<Printable> {
    let start_bytes = start.read(0..START_BYTES).unwrap_or_default();
    let mut lines = tail_lines(&start_bytes, usize::MAX);
    if start.len() <= START_BYTES && lines.len() <= 2 * LINES_AT_EACH_END + 1 {
        return lines;
    }
    let middle = lines.split_off(lines.len().min(LINES_AT_EACH_END));
    let last = tail_lines(end, LINES_AT_EACH_END);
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
