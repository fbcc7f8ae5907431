//! The file that lists the cases which are known to fail: reading it, and writing it anew.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::config::{KnownFailuresPath, Settings};
use crate::model::summary::JobResult;
use crate::model::{Location, Notice, NoticeKind, Verdict};
use crate::support::error::{Context, Error, Result, fail};
use crate::support::paths::{Shown, natural_key, path_between};
use crate::support::project::Project;
use crate::support::text::{encoding, path_text, position_after};

/// A verdict, an id that is bare or a JSON string, and perhaps a comment.
static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r##"^\s*(\S+)\s+("(?:[^"\\]|\\.)*"|[^#\s].*?)(\s+#.*|\s*)$"##)
        .expect("the pattern is valid")
});
/// An id that would not be read back if it were written bare.
static NEEDS_QUOTES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r##"^["#\s]|\s#|\s$|\p{Cc}"##).expect("the pattern is valid"));

#[derive(Clone)]
pub struct KnownFailures {
    pub path: KnownFailuresPath,
    pub exists: bool,
    /// Each with its own line end, as the file has it.
    lines: Vec<String>,
    /// By the id that results have, which starts from the project's root.
    entries: HashMap<String, KnownFailure>,
}

#[derive(Clone, Copy)]
pub struct KnownFailure {
    pub verdict: Verdict,
    /// Whether it may also pass, which a `?` after the verdict says.
    pub is_flaky: bool,
    /// From 1.
    pub line: usize,
}

/// A difference between the file and a run. A verdict that is absent stands for no entry.
pub struct ListChange {
    pub id: String,
    pub old: Option<Verdict>,
    pub new: Option<Verdict>,
}

impl KnownFailures {
    /// Absent if no option names a file. One that does not exist lists nothing.
    pub fn read(settings: &Settings) -> Result<Option<Self>> {
        let Some(path) = settings.selection.known_failures.clone() else { return Ok(None) };
        let file = settings.project.absolute(&path.file);
        let exists = file.symlink_metadata().is_ok();
        let bytes = if exists { encoding::read(&file) } else { Ok(Vec::new()) };
        let bytes = bytes.context(|| format!("cannot read {}", path.file.shown()))?;
        let text = str::from_utf8(&bytes).map_err(|error| {
            let (line, _) = position_after(&bytes[..error.valid_up_to()]);
            Error::Failed(format!("{}:{line}: this line is not UTF-8", path.file.shown()))
        })?;
        let lines = text.split_inclusive('\n').map(String::from).collect();
        let mut known = Self { path, exists, lines, entries: HashMap::new() };
        for line in 1..=known.lines.len() {
            if let Err(why) = known.add_entry(line, &settings.project) {
                fail!("{}:{line}: {why}", known.path.file.shown());
            }
        }
        Ok(Some(known))
    }

    fn add_entry(&mut self, line: usize, project: &Project) -> Result<(), String> {
        let text = self.lines[line - 1].trim();
        if text.is_empty() || text.starts_with('#') {
            return Ok(());
        }
        let Some((_, [word, written_id, _])) = ENTRY.captures(text).map(|found| found.extract())
        else {
            return Err("expected a verdict and a case, as in `WA tests/1.in`".into());
        };
        let is_flaky = word.ends_with('?');
        let verdict = verdict_named(word.strip_suffix('?').unwrap_or(word))?;
        let written_id = if written_id.starts_with('"') {
            serde_json::from_str(written_id)
                .map_err(|_| "an id that starts with `\"` must be a JSON string")?
        } else {
            written_id.to_owned()
        };
        let id = path_text(&project.relative(self.path.ids_from.join(&written_id)));
        match self.entries.insert(id, KnownFailure { verdict, is_flaky, line }) {
            Some(first) => Err(format!("{written_id} is already listed, on line {}", first.line)),
            None => Ok(()),
        }
    }

    pub fn of_case(&self, id: &str) -> Option<KnownFailure> {
        self.entries.get(id).copied()
    }

    /// Whether it is a pass that shows nothing, since the case fails only at times.
    pub fn is_a_chance_pass(&self, result: &JobResult) -> bool {
        result.verdict.is_pass()
            && (result.flaky || self.of_case(&result.id).is_some_and(|entry| entry.is_flaky))
    }

    /// The ids of its entries, in the file's order.
    pub fn ids(&self) -> Vec<&str> {
        let mut ids = Vec::from_iter(self.entries.keys().map(String::as_str));
        ids.sort_by_key(|id| self.entries[*id].line);
        ids
    }

    /// The fault in the entry for `id`. `but` says what is so instead, as in `it passes`.
    pub fn fault(&self, id: &str, but: &str) -> Option<Notice> {
        let KnownFailure { verdict, line, .. } = self.of_case(id)?;
        let place = Location::Setting(self.path.file.clone(), Some(line));
        Some(
            place.notice(
                NoticeKind::WRONGLY_LISTED,
                format!("{id} is listed as {verdict}, but {but}"),
            ),
        )
    }

    /// The file's text after these changes. Every other line stays as it is, and new entries go at
    /// the end.
    pub fn text_after(&self, changes: &[ListChange], project: &Project) -> String {
        let mut lines = self.lines.clone();
        let has_crlf = lines.first().is_some_and(|line| line.ends_with("\r\n"));
        let end = if has_crlf { "\r\n" } else { "\n" };
        let mut added = Vec::new();
        for ListChange { id, new, .. } in changes {
            match (self.of_case(id), new) {
                (Some(old), _) => lines[old.line - 1] = changed(&lines[old.line - 1], *new, end),
                (None, Some(new)) => added.push((PathBuf::from(id), new)),
                (None, None) => {}
            }
        }
        let mut text = lines.concat();
        if !text.is_empty() && !text.ends_with('\n') {
            text += end;
        }
        added.sort_by_cached_key(|(id, _)| natural_key(id));
        for (id, verdict) in added {
            text += &format!("{verdict} {}{end}", self.written_id(&id, project));
        }
        text
    }

    fn written_id(&self, id: &Path, project: &Project) -> String {
        let id =
            path_text(&path_between(&project.absolute(&self.path.ids_from), &project.absolute(id)));
        if NEEDS_QUOTES.is_match(&id) { serde_json::Value::from(id).to_string() } else { id }
    }
}

fn verdict_named(word: &str) -> Result<Verdict, String> {
    let named = Verdict::LISTABLE_FAILURES
        .into_iter()
        .find(|verdict| verdict.to_string().eq_ignore_ascii_case(word));
    named.ok_or_else(|| {
        let all = Verdict::LISTABLE_FAILURES.map(|verdict| verdict.to_string()).join(", ");
        format!("`{word}` is no verdict that can be listed; a line starts with one of {all}")
    })
}

/// An entry's line with another verdict, or with the entry taken out. Its comment stays either way.
fn changed(line: &str, verdict: Option<Verdict>, end: &str) -> String {
    let Some(found) = ENTRY.captures(line.trim_end()) else { return line.into() };
    let (_, [word, id, comment]) = found.extract();
    let mark = if word.ends_with('?') { "?" } else { "" };
    match verdict {
        Some(verdict) => format!("{verdict}{mark} {id}{comment}{end}"),
        None if comment.is_empty() => String::new(),
        None => format!("{}{end}", comment.trim_start()),
    }
}
