//! Gradescope's `results.json`, which holds one student's feedback.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::feedback::{CaseFeedback, Feedback, Inputs};
use crate::model::summary::Summary;

/// Gradescope would otherwise be free to draw a student's output as HTML.
const AS_TEXT: &str = "text";

/// Gradescope's own words for when a test is shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all(serialize = "snake_case", deserialize = "kebab-case"))]
pub enum Release {
    #[default]
    Visible,
    AfterDueDate,
    AfterPublished,
    Hidden,
}

#[derive(Serialize)]
struct Results {
    /// Absent if a case was not judged, so that Gradescope reports a fault and not a low mark.
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    execution_time: u64,
    output: String,
    output_format: &'static str,
    test_output_format: &'static str,
    test_name_format: &'static str,
    /// caserun's own screen shows the hidden cases.
    stdout_visibility: &'static str,
    tests: Vec<Test>,
}

#[derive(Default, Serialize)]
struct Test {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    visibility: Option<Release>,
}

/// There is a test for each suite, and then one for each case. Where no suite has points, each
/// case is worth one. While a test is held back, Gradescope does not show the score either.
pub fn write(
    summary: &Summary,
    inputs: &Inputs,
    release: Release,
    out: &mut dyn Write,
) -> io::Result<()> {
    let all = Feedback::all_of(summary);
    let [feedback] = &all[..] else { return Err(io::Error::other("it is for one engine")) };
    let solution = feedback.solution.score();
    let cases = feedback.cases(inputs);
    let held_back = Some(release)
        .filter(|release| *release != Release::Visible && cases.iter().any(|case| case.is_hidden));
    let is_judged = |case: &CaseFeedback| case.verdict.is_about_the_engine();
    let count =
        (feedback.is_whole() && cases.iter().all(is_judged)).then(|| feedback.passed() as f64);
    let score = if solution.is_scored() { solution.points } else { count };
    let suites = solution.groups.iter().map(|group| Test {
        name: feedback.name_of(&group.name).into(),
        score: score.and(group.score),
        max_score: group.max_score,
        visibility: held_back,
        ..Test::default()
    });
    let case = |case: CaseFeedback| {
        let is_pass = case.verdict.is_pass();
        let has_a_point = !solution.is_scored() && score.is_some();
        Test {
            name: case.title,
            score: has_a_point.then_some(f64::from(u8::from(is_pass))),
            max_score: has_a_point.then_some(1.0),
            status: Some(if is_pass { "passed" } else { "failed" }),
            output: Some(case.text),
            visibility: held_back.filter(|_| case.is_hidden),
        }
    };
    let results = Results {
        score,
        execution_time: summary.wall_ns.duration().as_secs(),
        output: if held_back.is_some() {
            feedback.heading_without_marks()
        } else {
            feedback.heading()
        },
        output_format: AS_TEXT,
        test_output_format: AS_TEXT,
        test_name_format: AS_TEXT,
        stdout_visibility: "hidden",
        tests: suites.chain(cases.into_iter().map(case)).collect(),
    };
    serde_json::to_writer_pretty(&mut *out, &results)?;
    out.write_all(b"\n")
}
