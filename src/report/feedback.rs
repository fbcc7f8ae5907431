//! What one student may be told.
//!
//! It is drawn from that student's results alone. Of a hidden case it has only the verdict and the
//! marks: a message, an exit code or a time could carry out what the program was given.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::failure;
use super::style::Ink;
use super::table::{out_of, points};
use crate::model::summary::{Evidence, JobResult, Solution, Summary};
use crate::model::{Mismatch, Verdict};
use crate::support::project::Project;
use crate::support::text::{Content, Printable, encoding, head_lines, shortened};
use crate::support::units::counted;

const INPUT_LINES: usize = 30;
const INPUT_BYTES: u64 = 8 << 10;
/// A file's name may have 255 bytes, and a character takes up to four.
const LONGEST_NAME: usize = 56;

/// The start of each visible input on which somebody failed, by the case's id.
pub struct Inputs(HashMap<String, Vec<Printable>>);

pub struct Feedback<'a> {
    pub solution: &'a Solution,
    results: Vec<&'a JobResult>,
    build_log: &'a [Printable],
    summary: &'a Summary,
}

pub struct CaseFeedback {
    pub title: String,
    pub verdict: Verdict,
    /// Its verdict, and for a visible failure what went wrong.
    pub text: String,
}

impl Inputs {
    /// The summary has only the shortest inputs. One that is not here any more is passed over.
    pub fn of(summary: &Summary, project: &Project) -> Self {
        let failed = summary.results.iter().filter(|own| !own.hidden && own.verdict.is_failure());
        let start = |id: &String| {
            let whole = encoding::decode(&Content::open(&project.absolute(id)).ok()?).ok()?;
            let mut lines = head_lines(&whole.read(0..INPUT_BYTES).ok()?, INPUT_LINES);
            if whole.len() > INPUT_BYTES {
                lines.truncate(INPUT_LINES);
                lines
                    .push(format!("(the whole input has {})", counted(whole.len(), "byte")).into());
            }
            Some((id.clone(), lines))
        };
        Self(
            HashSet::<_>::from_iter(failed.map(|own| &own.id))
                .into_iter()
                .filter_map(start)
                .collect(),
        )
    }
}

impl<'a> Feedback<'a> {
    pub fn all_of(summary: &'a Summary) -> Vec<Self> {
        let logs = summary.build_logs();
        let mut results: HashMap<_, _> = summary.results_by_engine().into_iter().collect();
        let feedback = |solution: &'a Solution| Self {
            solution,
            results: results.remove(&*solution.engine).unwrap_or_default(),
            build_log: logs.get(&*solution.engine).copied().unwrap_or_default(),
            summary,
        };
        summary.solutions.iter().map(feedback).collect()
    }

    /// The whole of the student's file.
    pub fn text(&self, inputs: &Inputs) -> String {
        let cases = self.cases(inputs).into_iter().map(|case| case.text);
        // Where there is no program, every case would only say so again.
        let cases = cases.filter(|_| self.build_log.is_empty());
        format!("{}\n{}", self.heading(), String::from_iter(cases))
    }

    /// The name, the score by suite, and how the program was built.
    pub fn heading(&self) -> String {
        let Solution { engine, student, score, max_score, groups, .. } = self.solution;
        let name = student.as_ref().map_or(engine, |student| &student.name);
        let id = student.as_ref().and_then(|student| student.id.as_ref());
        let mut text = id.map_or(format!("{name}\n"), |id| format!("{name} ({id})\n"));
        if self.solution.is_scored() {
            text += &format!("Score: {}\n", out_of(*score, *max_score));
        }
        for group in groups {
            let points = out_of(group.score, group.max_score);
            text += &format!("  {}: {points}{}\n", group.name, self.condition_of(&group.name));
        }
        text += &format!("Passed: {} of {}\n", self.passed(), counted(self.results.len(), "case"));
        if !self.is_whole() {
            text += "Only some of the cases were run.\n";
        }
        if let Some(student) = student.as_ref().filter(|own| self.build_log != [own.built.clone()])
        {
            text += &format!("Program: {}\n", student.built);
        }
        if !self.build_log.is_empty() {
            text +=
                &format!("It could not be built:\n{}", failure::quoted(self.build_log, Ink::Plain));
        }
        text
    }

    /// Without this, a suite whose cases pass could have no points for no reason that is given.
    fn condition_of(&self, suite: &str) -> String {
        let all = &self.summary.score_groups;
        let required = all.iter().filter(|own| &*own.name == suite).flat_map(|own| &own.requires);
        let names = Vec::from_iter(required.filter_map(|&place| Some(&*all.get(place)?.name)));
        match &names[..] {
            [] => String::new(),
            _ => format!(" (counts only if all of {} passes)", names.join(" and ")),
        }
    }

    pub fn is_whole(&self) -> bool {
        !self.summary.partial && !self.summary.interrupted && self.summary.shard.is_none()
    }

    pub fn passed(&self) -> usize {
        self.results.iter().filter(|result| result.verdict.is_pass()).count()
    }

    pub fn cases(&self, inputs: &Inputs) -> Vec<CaseFeedback> {
        let mut hidden_so_far = 0;
        let case = |result: &&JobResult| {
            hidden_so_far += usize::from(result.hidden);
            let suite = result.share.and_then(|share| self.summary.score_groups.get(share.group));
            // A case's name often says what is in it.
            let title = match suite {
                _ if !result.hidden => result.name().to_string(),
                Some(suite) => format!("hidden case {hidden_so_far} ({})", suite.name),
                None => format!("hidden case {hidden_so_far}"),
            };
            let part = result.score.filter(|share| 0.0 < *share && *share < 1.0);
            let part =
                part.map(|share| format!(", for {}% of its marks", points(Some(share * 100.0))));
            let verdict = result.verdict;
            let mut text = format!("{title}: {}{}\n", in_words(verdict), part.unwrap_or_default());
            if !result.hidden && verdict.is_failure() && self.build_log.is_empty() {
                text += &what_went_wrong(result, inputs);
            }
            CaseFeedback { title, verdict, text }
        };
        self.results.iter().map(case).collect()
    }
}

/// One for each, in order. No two are the same, even where letter case does not count.
pub fn file_names(all: &[Feedback]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |feedback: &Feedback| {
        let Solution { engine, student, .. } = feedback.solution;
        let own_name = Path::new(&**engine).file_name().unwrap_or_default().to_string_lossy();
        let name = student.as_ref().map_or(&*own_name, |student| &student.name);
        let is_safe = |c: char| c.is_alphanumeric() || " .-_'".contains(c) || !c.is_ascii();
        let name = shortened(name, LONGEST_NAME).replace(|c| !is_safe(c), "_");
        let mut stem = name.trim_start_matches(['.', '-', ' ']).to_owned();
        stem.extend(
            student
                .iter()
                .flat_map(|own| &own.id)
                .map(|id| format!("_{}", id.replace(|c| !is_safe(c), "_"))),
        );
        let numbered = (2..).map(|number| format!("{stem} {number}.txt"));
        let mut choices = [format!("{stem}.txt")].into_iter().chain(numbered);
        choices.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    all.iter().map(name).collect()
}

/// Without the hints and the paths, which are for whoever runs caserun.
fn what_went_wrong(result: &JobResult, inputs: &Inputs) -> String {
    let without_hint = |mismatch: &Option<Box<Mismatch>>| {
        mismatch.clone().map(|own| Box::new(Mismatch { hint: None, ..*own }))
    };
    let Evidence { input, output, .. } = result.evidence.as_deref().cloned().unwrap_or_default();
    let shown = JobResult {
        mismatch: without_hint(&result.mismatch),
        stderr_mismatch: without_hint(&result.stderr_mismatch),
        evidence: Some(Box::new(Evidence { output, ..Evidence::default() })),
        ..result.clone()
    };
    let input = failure::titled("input", inputs.0.get(&result.id).unwrap_or(&input), Ink::Plain);
    let legend = if shown.mismatch.is_some() { "    expected (-) and yours (+):\n" } else { "" };
    format!("    {}\n{input}{legend}{}\n", result.message(), failure::detail(&shown, Ink::Plain))
}

fn in_words(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Accepted => "passed",
        Verdict::WrongAnswer => "wrong answer",
        Verdict::TimeLimit => "too slow",
        Verdict::MemoryLimit => "too much memory",
        Verdict::OutputLimit => "too much output",
        Verdict::RuntimeError => "crashed",
        Verdict::BuildFailed => "not built",
        Verdict::Missing | Verdict::Invalid | Verdict::JudgeError | Verdict::Skipped => {
            "not judged"
        }
    }
}
