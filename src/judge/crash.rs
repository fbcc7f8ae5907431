//! Reading the report that a debug build prints when it crashes.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::model::summary::SourceLine;
use crate::program::{Program, ProgramSource};
use crate::support::text::{Content, Printable, encoding, head_lines};

/// The report is at the end of stderr, after whatever the program printed itself.
const END_SEARCHED: u64 = 64 << 10;
const LONGEST_REASON: usize = 200;

/// The start of each kind of report, with the reason in its one group. The program's own last
/// line may be unfinished, so a report need not start a line.
const REPORTS: [&str; 7] = [
    // A checked container, whose reason is wrapped over several lines.
    r"^[^\n]*:\d+:\s+In function:(?s:.*?)\nError: ((?s:.*?))\.?\s*\n\r?\n",
    // The same from an old GCC, which is common on Windows.
    r"^[^\n]*/debug/[\w.]+:\d+:\s+error: ((?s:.*?))\.?\s*\n\r?\n",
    r"^[^\n]*: runtime error: (.*)",
    r"terminate called after throwing an instance of ('.*'(?:\s+what\(\):.*)?)",
    r"^[^\n]*: (Assertion .* failed)",
    r"(?:AddressSanitizer:DEADLYSIGNAL\n)?=+\n==\d+==ERROR: AddressSanitizer: (.*?)(?: on (?:unknown )?address.*| \(pc .*)?$",
    r"^thread '.*panicked at .*\n(.*)",
];

static REPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!("(?m){}", REPORTS.join("|"))).expect("the pattern is valid")
});

pub struct Crash {
    pub reason: Printable,
    /// The first line of the user's own that the report names.
    pub line: Option<SourceLine>,
    /// What the program printed on stderr before the report.
    pub own_stderr: Content,
}

impl Crash {
    pub fn in_stderr(stderr: &Content, engine: &Program) -> Option<Self> {
        let start = stderr.len().saturating_sub(END_SEARCHED);
        let end = stderr.read(start..stderr.len()).ok()?;
        let found = REPORT.captures(&end)?;
        let reason = String::from_utf8_lossy(found.iter().skip(1).flatten().next()?.as_bytes());
        let reason = Vec::from_iter(reason.split_whitespace()).join(" ");
        let report_start = found.get(0)?.start();
        Some(Self {
            reason: Printable::of(reason).clipped(LONGEST_REASON),
            line: first_line_named(&end[report_start..], engine),
            own_stderr: stderr.slice(0..start + report_start as u64),
        })
    }
}

fn first_line_named(report: &[u8], engine: &Program) -> Option<SourceLine> {
    let ProgramSource::File(source) = &engine.source else { return None };
    let first_place = |path: &PathBuf| {
        let name = path.file_name()?.to_string_lossy();
        let place = Regex::new(&format!(r"(?m)(?:^|[ /\\]){}:(\d+)", regex::escape(&name))).ok()?;
        let digits = place.captures(report)?.get(1)?;
        let number: usize = str::from_utf8(digits.as_bytes()).ok()?.parse().ok()?;
        let text = encoding::read(path).ok()?;
        let code = text.split(|&byte| byte == b'\n').nth(number.checked_sub(1)?)?;
        let code = head_lines(code.trim_ascii(), 1).pop()?;
        Some((digits.start(), SourceLine { place: format!("{name}:{number}").into(), code }))
    };
    let places = [&source.path].into_iter().chain(&source.others).filter_map(first_place);
    places.min_by_key(|(offset, _)| *offset).map(|(_, line)| line)
}
