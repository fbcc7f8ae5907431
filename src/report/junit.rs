//! JUnit XML, in the subset that GitLab reads and Jenkins xUnit's `junit-10.xsd` allows.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};

use super::assessment::Assessment;
use super::board::BoardRow;
use super::failure;
use super::style::Ink;
use super::wording::escape;
use crate::model::summary::{JobResult, LeftOutCase, RunKind};
use crate::model::{Location, Notice, Verdict};
use crate::support::text::Printable;
use crate::support::units::Nanos;

struct Test {
    name: String,
    time: Nanos,
    is_reused: bool,
    problem: Option<TestProblem>,
    /// The failures of its other runs.
    other_runs: Vec<TestProblem>,
}

struct TestProblem {
    element: Element,
    kind: String,
    message: String,
    detail: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    /// The engine is at fault.
    Failure,
    /// Something else is.
    Error,
    Skipped,
}

/// Every string here has been through [`Printable`], which leaves nothing that XML forbids.
pub fn write(assessment: &Assessment, out: &mut dyn Write) -> io::Result<()> {
    let suites = suites(assessment);
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    let mut totals = Vec::from(counts("caserun", &Vec::from_iter(suites.values().flatten())));
    // The schema has no count of skipped tests on the root.
    totals.retain(|(name, _)| *name != "skipped");
    writeln!(out, "<testsuites{}>", attributes(&totals))?;
    for (name, tests) in &suites {
        writeln!(out, "  <testsuite{}>", attributes(&counts(name, &Vec::from_iter(tests))))?;
        tests.iter().try_for_each(|test| write_test(out, name, test))?;
        writeln!(out, "  </testsuite>")?;
    }
    writeln!(out, "</testsuites>")
}

fn suites(assessment: &Assessment) -> BTreeMap<String, Vec<Test>> {
    let summary = assessment.summary;
    let mut suites: BTreeMap<String, Vec<Test>> = BTreeMap::new();
    let logs = summary.build_logs();
    // Where cases are meant to fail, the engines are the tests.
    for result in summary.results.iter().filter(|_| summary.kind.expects_passes()) {
        let folder = match summary.kind {
            RunKind::Single => folder_of(&result.id),
            _ => result.engine.clone(),
        };
        let slower = assessment
            .slower_jobs
            .get(&result.job())
            .map(|why| TestProblem::failure("slower", why.clone()));
        suites.entry(folder.to_string()).or_default().push(Test {
            name: result.name().to_string(),
            time: result.wall_ns.unwrap_or_default(),
            is_reused: result.reused,
            problem: problem(result, logs.get(&*result.engine).copied()).or(slower),
            other_runs: result
                .failed_runs
                .iter()
                .filter(|_| !result.known)
                .filter_map(|run| problem(run, None))
                .collect(),
        });
    }
    for LeftOutCase { id, line } in &summary.left_out {
        let problem = Some(TestProblem::skipped(format!("its line {line} says to skip it")));
        let test = Test {
            name: Printable::of(id).to_string(),
            time: Nanos(0),
            is_reused: false,
            problem,
            other_runs: Vec::new(),
        };
        suites.entry(folder_of(id).to_string()).or_default().push(test);
    }
    for test in tests_of_the_run(assessment) {
        suites.entry("caserun".into()).or_default().push(test);
    }
    suites
}

fn folder_of(id: &str) -> Printable {
    Printable::of(id.rsplit_once('/').map_or("cases", |(folder, _)| folder))
}

/// One for each engine that has a check, and one for all else that fails the run though no case is to blame.
fn tests_of_the_run(assessment: &Assessment) -> Vec<Test> {
    let failing = |name: String, message: String| Test {
        name,
        time: Nanos(0),
        is_reused: false,
        problem: Some(TestProblem::failure("suite", message)),
        other_runs: Vec::new(),
    };
    let mut tests = Vec::new();
    let mut checked = HashSet::new();
    for (row, check) in assessment.rows().filter_map(|row| Some((row, row.check.as_ref()?))) {
        checked.insert(Location::Setting((*row.solution.engine).into(), None));
        let name = row.solution.engine.to_string();
        tests.push(match row.complaint() {
            Some(why) => failing(name, why.into()),
            None => Test {
                name,
                time: Nanos(0),
                is_reused: row.reused() > 0,
                problem: check.remark.clone().map(TestProblem::skipped),
                other_runs: Vec::new(),
            },
        });
    }
    let complaints: HashSet<_> = assessment.rows().filter_map(BoardRow::complaint).collect();
    let is_a_row =
        |notice: &&Notice| checked.contains(&notice.place) && complaints.contains(&*notice.message);
    let others = assessment.failing_notices().filter(|notice| !is_a_row(notice));
    tests
        .extend(others.map(|notice| failing(notice.text().to_string(), notice.text().to_string())));
    tests.extend(assessment.slowdown.clone().map(|message| failing("suite speed".into(), message)));
    tests
}

impl TestProblem {
    fn failure(kind: &str, message: String) -> Self {
        Self { element: Element::Failure, kind: kind.into(), detail: message.clone(), message }
    }

    fn skipped(message: String) -> Self {
        Self { element: Element::Skipped, ..Self::failure("", message) }
    }
}

fn problem(result: &JobResult, build_log: Option<&[Printable]>) -> Option<TestProblem> {
    let element = match result.verdict {
        Verdict::Accepted => return None,
        Verdict::Skipped => Element::Skipped,
        verdict if result.known => {
            let message = format!("known failure, {verdict}: {}", result.message());
            return Some(TestProblem::skipped(message));
        }
        verdict if verdict.blames_engine() => Element::Failure,
        _ => Element::Error,
    };
    let mut detail = failure::whole(result, Ink::Plain);
    detail.extend(build_log.map(|log| failure::quoted(log, Ink::Plain)));
    Some(TestProblem {
        element,
        kind: result.verdict.to_string(),
        message: result.message().into(),
        detail,
    })
}

fn seconds(time: Nanos, decimals: usize) -> String {
    format!("{:.decimals$}", time.duration().as_secs_f64())
}

fn counts(name: &str, tests: &[&Test]) -> [(&'static str, String); 6] {
    let problems = || tests.iter().filter_map(|test| test.problem.as_ref());
    let count =
        |element| problems().filter(|problem| problem.element == element).count().to_string();
    let time = Nanos(tests.iter().fold(0, |sum, test| sum.saturating_add(test.time.0)));
    [
        ("name", name.into()),
        ("tests", tests.len().to_string()),
        ("failures", count(Element::Failure)),
        ("errors", count(Element::Error)),
        ("skipped", count(Element::Skipped)),
        // The schema allows no more than three decimals here.
        ("time", seconds(time, 3)),
    ]
}

fn attributes(pairs: &[(&str, impl AsRef<str>)]) -> String {
    pairs.iter().map(|(name, value)| format!(r#" {name}="{}""#, escape(value))).collect()
}

fn write_test(out: &mut dyn Write, suite: &str, test: &Test) -> io::Result<()> {
    let start =
        attributes(&[("classname", suite), ("name", &test.name), ("time", &seconds(test.time, 6))]);
    if test.problem.is_none() && test.other_runs.is_empty() && !test.is_reused {
        return writeln!(out, "    <testcase{start}/>");
    }
    writeln!(out, "    <testcase{start}>")?;
    if let Some(TestProblem { element, kind, message, detail }) = &test.problem {
        let name = if *element == Element::Failure { "failure" } else { "error" };
        if *element == Element::Skipped {
            writeln!(out, "      <skipped{}/>", attributes(&[("message", message)]))?;
        } else {
            let about = attributes(&[("message", message), ("type", kind)]);
            writeln!(out, "      <{name}{about}>{}</{name}>", escape(detail))?;
        }
    }
    // These elements are Maven Surefire's, which cargo-nextest writes too.
    let name = if test.problem.is_none() { "flakyFailure" } else { "rerunFailure" };
    for TestProblem { kind, message, detail, .. } in &test.other_runs {
        let about = attributes(&[("message", message), ("type", kind)]);
        writeln!(out, "      <{name}{about}><stackTrace>{}</stackTrace></{name}>", escape(detail))?;
    }
    if test.is_reused {
        writeln!(out, "      <system-out>reused from an earlier run</system-out>")?;
    }
    writeln!(out, "    </testcase>")
}
