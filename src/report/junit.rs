//! JUnit XML, in the subset that GitLab reads and Jenkins xUnit's `junit-10.xsd` allows.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::style::Ink;
use super::{bench, failure};
use crate::model::summary::{JobResult, Summary};
use crate::model::{Notice, NoticeKind, Verdict};
use crate::support::text::{Printable, path_text};
use crate::support::units::Nanos;

type Xml<'a> = Writer<&'a mut dyn Write>;

struct Test {
    name: String,
    time: Nanos,
    is_reused: bool,
    problem: Option<TestProblem>,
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
pub fn write(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let suites = suites(summary);
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let totals = counts("caserun", &Vec::from_iter(suites.values().flatten()));
    // The schema has no count of skipped tests on the root.
    let root = xml
        .create_element("testsuites")
        .with_attributes(borrowed(&totals).filter(|(name, _)| *name != "skipped"));
    root.write_inner_content(|xml| {
        suites.iter().try_for_each(|(name, tests)| write_suite(xml, name, tests))
    })?;
    xml.get_mut().write_all(b"\n")
}

fn suites(summary: &Summary) -> BTreeMap<String, Vec<Test>> {
    let mut suites: BTreeMap<String, Vec<Test>> = BTreeMap::new();
    let reused = summary.results.iter().filter(|result| result.reused);
    let with_reused: BTreeSet<&Printable> = reused.map(|result| &result.engine).collect();
    for solution in
        summary.solutions.iter().filter(|solution| solution.as_expected() != Some(false))
    {
        let Some(check) = &solution.check else { continue };
        let skipped = |why: &Printable| TestProblem {
            element: Element::Skipped,
            ..TestProblem::failure("", why.to_string())
        };
        let test = Test {
            name: solution.engine.to_string(),
            time: Nanos(0),
            is_reused: with_reused.contains(&solution.engine),
            problem: check.remark.as_ref().map(skipped),
        };
        suites.entry("caserun".into()).or_default().push(test);
    }
    let logs = summary.build_logs();
    // In a verification each solution is a test, since many of the cases are meant to fail.
    for result in summary.results.iter().filter(|_| !summary.kind.has_expectations()) {
        let folder = if summary.kind.is_table() {
            result.engine.clone()
        } else {
            Printable::of(result.id.rsplit_once('/').map_or("cases", |(folder, _)| folder))
        };
        let time = result.wall_ns.unwrap_or_default();
        let test = Test {
            name: result.name().to_string(),
            time,
            is_reused: result.reused,
            problem: problem(result, logs.get(&*result.engine).copied()),
        };
        suites.entry(folder.to_string()).or_default().push(test);
    }
    for (name, message) in run_failures(summary) {
        let test = Test {
            name,
            time: Nanos(0),
            is_reused: false,
            problem: Some(TestProblem::failure("suite", message)),
        };
        suites.entry("caserun".into()).or_default().push(test);
    }
    suites
}

/// What fails a run must fail its report, even when no one case is to blame. Each is a name and a message.
fn run_failures(summary: &Summary) -> Vec<(String, String)> {
    let named = |notice: Notice| match notice.place.path() {
        // A solution is one test, whether it passes or not.
        Some(solution) if notice.kind == NoticeKind::NOT_AS_FILED => {
            (path_text(solution), Printable::of(&notice.message).to_string())
        }
        _ => (notice.text().to_string(), notice.text().to_string()),
    };
    let slowdown = bench::suite_slowdown(summary).map(|message| ("suite speed".into(), message));
    summary.failing_notices().into_iter().map(named).chain(slowdown).collect()
}

impl TestProblem {
    fn failure(kind: &str, message: String) -> Self {
        Self { element: Element::Failure, kind: kind.into(), detail: message.clone(), message }
    }
}

fn problem(result: &JobResult, build_log: Option<&[Printable]>) -> Option<TestProblem> {
    let element = match result.verdict {
        Verdict::Accepted => {
            return bench::slowdown(result).map(|message| TestProblem::failure("slower", message));
        }
        Verdict::Skipped => Element::Skipped,
        verdict if result.known => {
            let message = format!("known failure, {verdict}: {}", result.message());
            return Some(TestProblem {
                element: Element::Skipped,
                ..TestProblem::failure("", message)
            });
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

fn borrowed<'a>(
    attributes: &'a [(&'static str, String)],
) -> impl Iterator<Item = (&'a str, &'a str)> {
    attributes.iter().map(|(name, value)| (*name, value.as_str()))
}

fn write_suite(xml: &mut Xml, name: &str, tests: &[Test]) -> io::Result<()> {
    let totals = counts(name, &Vec::from_iter(tests));
    let suite = xml.create_element("testsuite").with_attributes(borrowed(&totals));
    suite
        .write_inner_content(|xml| tests.iter().try_for_each(|test| write_test(xml, name, test)))?;
    Ok(())
}

fn write_test(xml: &mut Xml, suite: &str, test: &Test) -> io::Result<()> {
    let attributes = [("classname", suite), ("name", &test.name), ("time", &seconds(test.time, 6))];
    let element = xml.create_element("testcase").with_attributes(attributes);
    if test.problem.is_none() && !test.is_reused {
        return element.write_empty().map(drop);
    }
    element.write_inner_content(|xml| {
        test.problem.iter().try_for_each(|problem| write_problem(xml, problem))?;
        if test.is_reused {
            let remark = BytesText::new("reused from an earlier run");
            xml.create_element("system-out").write_text_content(remark)?;
        }
        Ok(())
    })?;
    Ok(())
}

fn write_problem(xml: &mut Xml, problem: &TestProblem) -> io::Result<()> {
    let name = match problem.element {
        Element::Failure => "failure",
        Element::Error => "error",
        Element::Skipped => "skipped",
    };
    let element = xml.create_element(name).with_attribute(("message", &*problem.message));
    if problem.element == Element::Skipped {
        element.write_empty()?;
    } else {
        element
            .with_attribute(("type", &*problem.kind))
            .write_text_content(BytesText::new(&problem.detail))?;
    }
    Ok(())
}
