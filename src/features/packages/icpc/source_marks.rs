//! What a solution's own comments say of it, such as `@EXPECTED_RESULTS@: TIMELIMIT`.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::usual_verdicts::{expectation, verdicts_named};
use crate::features::packages::case_set::CaseSet;
use crate::features::packages::solutions::{ExpectedVerdicts, TimingRole};
use crate::model::Verdict::Accepted;
use crate::model::{Location, Notice, NoticeKind};
use crate::support::cancel::Cancel;
use crate::support::search::files_under;
use crate::support::text::Content;
use crate::support::units::counted;

/// DOMjudge's mark, which overrides a solution's folder.
const RESULTS_MARK: &str = "@EXPECTED_RESULTS@";
/// The olympiads' mark, which has a verdict for each secret group.
const GRADES_MARK: &str = "@EXPECTED_GRADES@";
const MARK_WITHIN_BYTES: u64 = 1 << 20;

/// Any mark, even a misspelled one, with the rest of its line.
static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)(@EXPECT\w+@?)(:?)(.*)").expect("the pattern is valid"));

/// The verdicts after the first mark of each kind, as they are written.
#[derive(Default)]
pub struct SourceMarks {
    results: Vec<String>,
    grades: Vec<String>,
}

/// One mark as it stands in a file.
struct Mark {
    name: String,
    has_colon: bool,
    words: Vec<String>,
    file: PathBuf,
}

impl SourceMarks {
    /// Any mark that is not understood becomes a notice.
    pub fn of(solution: &Path, notices: &mut Vec<Notice>, cancel: &Cancel) -> Self {
        let all = marks_in(solution, cancel);
        let mut marks = Self::default();
        let mut mentions = Vec::new();
        for mark in &all {
            let (known, unknown): (Vec<String>, Vec<String>) =
                mark.words.iter().cloned().partition(|word| verdicts_named(word).is_some());
            let (kept, is_meant) = match &*mark.name {
                RESULTS_MARK => (&mut marks.results, mark.has_colon),
                GRADES_MARK => (&mut marks.grades, !known.is_empty()),
                _ => {
                    notices.push(mark.unchecked(format!("`{}` is not checked", mark.name)));
                    continue;
                }
            };
            if !is_meant || mark.words.is_empty() {
                mentions.push(mark);
                continue;
            }
            if let Some(word) = unknown.first() {
                notices
                    .push(mark.unchecked(format!("`{word}` after `{}` is no verdict", mark.name)));
            }
            if kept.is_empty() {
                *kept = known;
            } else if *kept != known {
                notices.push(mark.unchecked(format!("only the first `{}` is checked", mark.name)));
            }
        }
        // A comment may speak of a mark that the solution also has.
        for mark in mentions {
            let kept = if mark.name == RESULTS_MARK { &marks.results } else { &marks.grades };
            let cause =
                format!("`{}` is not checked, since no list of verdicts follows it", mark.name);
            notices.extend(kept.is_empty().then(|| mark.unchecked(cause)));
        }
        marks
    }

    /// The label and the expectation that take the place of the folder's.
    pub fn results(&self) -> Option<(String, ExpectedVerdicts)> {
        let listed = self.results.join(" ");
        let required = if self.may_pass() { "" } else { &listed };
        let mut expected = expectation(&format!("AC {listed}"), required);
        if !expected.demands_a_pass() {
            expected.timing = TimingRole::Unused;
        }
        (!self.results.is_empty()).then(|| (self.results.join(" or "), expected))
    }

    /// Whether none of the results that it lists would do for a solution of that folder.
    pub fn contradicts(&self, folder: &ExpectedVerdicts) -> bool {
        let mut listed = self.results.iter().filter_map(|word| verdicts_named(word)).flatten();
        let would_do = |verdict| {
            folder.permits(verdict)
                && (folder.required.is_empty() || folder.required.contains(&verdict))
        };
        !self.results.is_empty() && !listed.any(|&verdict| would_do(verdict))
    }

    /// Its grades as a label.
    pub fn grades_label(&self) -> Option<String> {
        (!self.grades.is_empty()).then(|| self.grades.join(" "))
    }

    /// One for each of the secret `groups`, or why the grades do not fit those.
    pub fn grades(&self, groups: &[CaseSet]) -> Result<Vec<ExpectedVerdicts>, String> {
        if !self.grades.is_empty() && self.grades.len() != groups.len() {
            let (verdicts, groups) =
                (counted(self.grades.len(), "verdict"), counted(groups.len(), "secret group"));
            return Err(format!("its {GRADES_MARK} has {verdicts} for {groups}"));
        }
        let expected = |(word, group): (&String, &CaseSet)| ExpectedVerdicts {
            cases: Some(group.clone()),
            grade: verdicts_named(word).unwrap_or_default().into(),
            timing: TimingRole::Unused,
            ..ExpectedVerdicts::default()
        };
        Ok(self.grades.iter().zip(groups).map(expected).collect())
    }

    fn may_pass(&self) -> bool {
        self.results.iter().any(|word| verdicts_named(word) == Some(&[Accepted]))
    }
}

impl Mark {
    fn unchecked(&self, cause: String) -> Notice {
        Location::Setting(self.file.clone(), None).notice(NoticeKind::SKIPPED_CHECK, cause)
    }
}

/// A solution that cannot be read has none, and fails when it is built.
fn marks_in(solution: &Path, cancel: &Cancel) -> Vec<Mark> {
    let mut marks = Vec::new();
    for file in files_under(solution, cancel).unwrap_or_default() {
        let start =
            Content::open(&file).and_then(|text| text.read(0..MARK_WITHIN_BYTES).map(Vec::from));
        for found in MARK.captures_iter(&start.unwrap_or_default()) {
            let name = found[1].to_str_lossy().into_owned();
            marks.push(Mark {
                words: listed_words(&name, &found[3].to_str_lossy()),
                name,
                has_colon: !found[2].is_empty(),
                file: file.clone(),
            });
        }
    }
    marks
}

/// The words after a mark, in capitals. Prose may follow the grades, but a word that is written in
/// capitals was surely meant as one of them.
fn listed_words(mark: &str, rest_of_line: &str) -> Vec<String> {
    let text = rest_of_line.replace('_', "-");
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
    let is_listed = |word: &&str| {
        let capitals = word.to_uppercase();
        let is_in_capitals = word.len() > 1 && *word == capitals;
        mark != GRADES_MARK || is_in_capitals || verdicts_named(&capitals).is_some()
    };
    let words = words.filter(|word| word.contains(char::is_alphabetic));
    words.take_while(is_listed).map(str::to_uppercase).collect()
}
