//! What one student may be told.
//!
//! It is drawn from that student's results alone. Of a hidden case it has only the verdict and the
//! marks: a message, an exit code or a time could carry out what the program was given.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::features::scoring::score::points;
use crate::features::scoring::{ScoreGroup, out_of};
use crate::model::summary::{Evidence, JobResult, Solution, Summary};
use crate::model::{Mismatch, Verdict};
use crate::report::failure;
use crate::report::style::Ink;
use crate::support::project::Project;
use crate::support::text::{Content, Printable, encoding, head_lines, shortened};
use crate::support::units::counted;

const INPUT_LINES: usize = 30;
const INPUT_BYTES: u64 = 8 << 10;
/// A file's name may have 255 bytes, and a character takes up to four.
const LONGEST_NAME: usize = 56;
const LONGEST_ID: usize = 18;

/// The start of each visible input on which somebody failed, by the case's id.
pub struct Inputs(HashMap<String, Vec<Printable>>);

pub struct Feedback<'a> {
    pub solution: &'a Solution,
    results: Vec<&'a JobResult>,
    build_log: &'a [Printable],
    summary: &'a Summary,
    /// The name under which the student knows each of the score groups.
    group_names: Vec<String>,
    /// Whether what the program and its build printed may be shown.
    has_program_text: bool,
}

pub struct CaseFeedback {
    pub title: String,
    pub verdict: Verdict,
    pub is_hidden: bool,
    /// Its verdict, and for a visible failure what went wrong.
    pub text: String,
}

impl Inputs {
    /// The summary has only the shortest inputs. One that is not here any more is passed over.
    pub fn of(summary: &Summary, project: &Project) -> Self {
        let failed = summary
            .results
            .iter()
            .filter(|result| !result.is_hidden() && result.verdict.is_failure());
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
            HashSet::<_>::from_iter(failed.map(|result| &result.id))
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
        let has_program_text = summary.coverage().for_students || summary.is_of_a_class();
        let feedback = |solution: &'a Solution| {
            let results = results.remove(&*solution.engine).unwrap_or_default();
            let build_log = logs.get(&*solution.engine).copied().unwrap_or_default();
            Self {
                solution,
                group_names: public_names(summary.score_groups(), &results),
                results,
                build_log,
                summary,
                has_program_text,
            }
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
        [self.name(), self.marks(), self.program()].concat()
    }

    pub fn heading_without_marks(&self) -> String {
        self.name() + &self.program()
    }

    fn name(&self) -> String {
        let student = self.solution.student();
        let name = student.map_or(&self.solution.engine, |student| &student.name);
        let id = student.and_then(|student| student.id.as_ref());
        id.map_or(format!("{name}\n"), |id| format!("{name} ({id})\n"))
    }

    fn marks(&self) -> String {
        let (score, mut text) = (self.solution.score(), String::new());
        if score.is_scored() {
            text += &format!("Score: {}\n", score.text());
        }
        for group in &score.groups {
            let points = out_of(group.score, group.max_score);
            text += &format!(
                "  {}: {points}{}\n",
                self.name_of(&group.name),
                self.condition_of(&group.name)
            );
        }
        text += &format!("Passed: {} of {}\n", self.passed(), counted(self.results.len(), "case"));
        if !self.is_whole() {
            text += "Only some of the cases were run.\n";
        }
        text
    }

    fn program(&self) -> String {
        let mut text = String::new();
        if let Some(student) =
            self.solution.student().filter(|student| self.build_log != [student.built.clone()])
        {
            text += &format!("Program: {}\n", student.built);
        }
        if !self.build_log.is_empty() {
            let log = if self.has_program_text { self.build_log } else { &[] };
            text += &format!("It could not be built:\n{}", failure::quoted(log, Ink::Plain));
        }
        text
    }

    /// What the student is to call the score group of this name.
    pub fn name_of(&self, group: &str) -> &str {
        let place = self.summary.score_groups().iter().position(|other| &*other.name == group);
        place.map_or("hidden group", |place| &self.group_names[place])
    }

    /// Without this, a suite whose cases pass could have no points for no reason that is given.
    fn condition_of(&self, suite: &str) -> String {
        let all = self.summary.score_groups();
        let required =
            all.iter().filter(|group| &*group.name == suite).flat_map(|group| &group.requires);
        let names =
            Vec::from_iter(required.filter_map(|&place| Some(&**self.group_names.get(place)?)));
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
            hidden_so_far += usize::from(result.is_hidden());
            let suite = result.score_part().and_then(|share| self.group_names.get(share.group));
            // A case's name often says what is in it.
            let title = match suite {
                _ if !result.is_hidden() => result.name().to_string(),
                Some(suite) => format!("hidden case {hidden_so_far} ({suite})"),
                None => format!("hidden case {hidden_so_far}"),
            };
            let part = result.score.filter(|share| 0.0 < *share && *share < 1.0);
            let part =
                part.map(|share| format!(", for {}% of its marks", points(Some(share * 100.0))));
            let verdict = result.verdict;
            let words = if result.was_refused() {
                "not judged, since the sandbox refused what it tried to do"
            } else {
                in_words(verdict)
            };
            let mut text = format!("{title}: {words}{}\n", part.unwrap_or_default());
            let is_the_students_failure = verdict.is_failure() && verdict.is_about_the_engine();
            if !result.is_hidden() && is_the_students_failure && self.build_log.is_empty() {
                text += &if self.has_program_text {
                    what_went_wrong(result, inputs)
                } else {
                    input_of(result, inputs)
                };
            }
            CaseFeedback { title, verdict, is_hidden: result.is_hidden(), text }
        };
        self.results.iter().map(case).collect()
    }
}

/// A name that comes from a path is shown only if every case of its group is known to be visible.
fn public_names(groups: &[ScoreGroup], results: &[&JobResult]) -> Vec<String> {
    let mut visible = vec![0; groups.len()];
    for share in
        results.iter().filter(|result| !result.is_hidden()).filter_map(|result| result.score_part())
    {
        visible.get_mut(share.group).into_iter().for_each(|count| *count += 1);
    }
    let mut hidden_so_far = 0;
    let name = |(group, visible): (&ScoreGroup, usize)| {
        if group.has_public_name || visible > 0 && visible == group.cases {
            return group.name.to_string();
        }
        hidden_so_far += usize::from(group.members.is_empty());
        format!("hidden group {hidden_so_far}")
    };
    groups.iter().zip(visible).map(name).collect()
}

/// One for each, in order. No two are the same, even where letter case does not count.
pub fn file_names(all: &[Feedback]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |feedback: &Feedback| {
        let (engine, student) = (&feedback.solution.engine, feedback.solution.student());
        let own_name = Path::new(&**engine).file_name().unwrap_or_default().to_string_lossy();
        let name = student.map_or(&*own_name, |student| &student.name);
        let is_safe = |c: char| c.is_alphanumeric() || " .-_'".contains(c) || !c.is_ascii();
        let name = shortened(name, LONGEST_NAME).replace(|c| !is_safe(c), "_");
        let mut stem = name.trim_start_matches(['.', '-', ' ']).to_owned();
        stem.extend(
            student
                .iter()
                .flat_map(|student| &student.id)
                .map(|id| format!("_{}", shortened(id, LONGEST_ID).replace(|c| !is_safe(c), "_"))),
        );
        let numbered = (2..).map(|number| format!("{stem} {number}.txt"));
        let mut choices = [format!("{stem}.txt")].into_iter().chain(numbered);
        choices.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default()
    };
    all.iter().map(name).collect()
}

fn input_of(result: &JobResult, inputs: &Inputs) -> String {
    let lines =
        inputs.0.get(&result.id).or(result.evidence.as_ref().map(|evidence| &evidence.input));
    lines.map(|lines| failure::titled("input", lines, Ink::Plain)).unwrap_or_default()
}

/// Without the hints and the paths, which are for whoever runs caserun.
fn what_went_wrong(result: &JobResult, inputs: &Inputs) -> String {
    let without_hint = |mismatch: &Option<Box<Mismatch>>| {
        mismatch.clone().map(|mismatch| Box::new(Mismatch { hint: None, ..*mismatch }))
    };
    let Evidence { output, .. } = result.evidence.as_deref().cloned().unwrap_or_default();
    let shown = JobResult {
        mismatch: without_hint(&result.mismatch),
        stderr_mismatch: without_hint(&result.stderr_mismatch),
        evidence: Some(Box::new(Evidence { output, ..Evidence::default() })),
        ..result.clone()
    };
    let input = input_of(result, inputs);
    let legend = if shown.mismatch.is_some() { "    expected (-) and yours (+):\n" } else { "" };
    let message = result.team_message.as_deref().unwrap_or(result.message());
    let message = if message.is_empty() { String::new() } else { format!("    {message}\n") };
    format!("{message}{input}{legend}{}\n", failure::detail(&shown, Ink::Plain))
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
