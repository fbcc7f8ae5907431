//! JUnit XML, in the subset that GitLab reads and Jenkins xUnit's `junit-10.xsd` allows.

use std::collections::BTreeMap;
use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::style::unpainted;
use super::{bench, failure};
use crate::summary::{CaseResult, Summary};
use crate::text::Printable;
use crate::units::Nanos;
use crate::verdict::Verdict;

struct Test {
    name: String,
    time: Nanos,
    problem: Option<Problem>,
}

struct Problem {
    element: &'static str,
    kind: String,
    message: String,
    detail: String,
}

/// Every string here has been through [`Printable`], which leaves nothing that XML forbids.
pub fn write(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let mut suites: BTreeMap<String, Vec<Test>> = BTreeMap::new();
    for case in &summary.cases {
        let folder = Printable::of(case.id.rsplit_once('/').map_or("cases", |(folder, _)| folder));
        let test = Test {
            name: case.name().to_string(),
            time: case.wall_ns.unwrap_or_default(),
            problem: problem(case, summary),
        };
        suites.entry(folder.to_string()).or_default().push(test);
    }
    // What fails a run must fail its report, even when no one case is to blame.
    let warnings = summary
        .warnings
        .iter()
        .filter(|_| summary.strict)
        .map(|warning| (warning.to_string(), warning.to_string()));
    let nothing_compared =
        summary.bench.as_ref().filter(|bench| bench.base.is_some() && bench.compared == 0);
    let speed = bench::suite_slowdown(summary)
        .or(nothing_compared.map(|_| "no case could be compared".into()));
    for (name, message) in warnings.chain(speed.map(|message| ("suite speed".into(), message))) {
        let problem =
            Problem { element: "failure", kind: "suite".into(), detail: message.clone(), message };
        suites.entry("caserun".into()).or_default().push(Test {
            name,
            time: Nanos(0),
            problem: Some(problem),
        });
    }
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let all = Vec::from_iter(suites.values().flatten());
    xml.create_element("testsuites")
        .with_attributes(pairs(&counts("caserun", &all)).filter(|(name, _)| *name != "skipped"))
        .write_inner_content(|xml| {
            suites.iter().try_for_each(|(name, tests)| {
                let suite = xml
                    .create_element("testsuite")
                    .with_attributes(pairs(&counts(name, &Vec::from_iter(tests))));
                suite
                    .write_inner_content(|xml| {
                        tests.iter().try_for_each(|test| write_test(xml, name, test))
                    })
                    .map(drop)
            })
        })?;
    xml.get_mut().write_all(b"\n")
}

fn problem(case: &CaseResult, summary: &Summary) -> Option<Problem> {
    let element = match case.verdict {
        Verdict::Accepted => {
            return bench::slowdown(case).map(|message| Problem {
                element: "failure",
                kind: "slower".into(),
                detail: message.clone(),
                message,
            });
        }
        Verdict::Skipped => "skipped",
        verdict if verdict.blames_engine() => "failure",
        _ => "error",
    };
    let logs = summary
        .failed_builds
        .iter()
        .filter(|build| build.engine == case.engine)
        .map(|build| failure::quoted("", &build.log));
    let detail = unpainted(&(failure::whole(case) + &String::from_iter(logs)));
    Some(Problem {
        element,
        kind: case.verdict.to_string(),
        message: case.message().into(),
        detail,
    })
}

fn seconds(time: Nanos, decimals: usize) -> String {
    format!("{:.decimals$}", time.duration().as_secs_f64())
}

fn counts(name: &str, tests: &[&Test]) -> [(&'static str, String); 6] {
    let count = |element| {
        tests
            .iter()
            .filter(|test| test.problem.as_ref().is_some_and(|problem| problem.element == element))
            .count()
            .to_string()
    };
    let time = Nanos(tests.iter().fold(0, |sum, test| sum.saturating_add(test.time.0)));
    [
        ("name", name.into()),
        ("tests", tests.len().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
        ("time", seconds(time, 3)),
    ]
}

fn pairs<'a>(attributes: &'a [(&'static str, String)]) -> impl Iterator<Item = (&'a str, &'a str)> {
    attributes.iter().map(|(name, value)| (*name, value.as_str()))
}

fn write_test(xml: &mut Writer<&mut dyn Write>, suite: &str, test: &Test) -> io::Result<()> {
    let attributes = [("classname", suite), ("name", &test.name), ("time", &seconds(test.time, 6))];
    let element = xml.create_element("testcase").with_attributes(attributes);
    let Some(problem) = &test.problem else { return element.write_empty().map(drop) };
    let explain = |xml: &mut Writer<&mut dyn Write>| {
        let element =
            xml.create_element(problem.element).with_attribute(("message", &*problem.message));
        match problem.element {
            "skipped" => element.write_empty().map(drop),
            _ => element
                .with_attribute(("type", &*problem.kind))
                .write_text_content(BytesText::new(&problem.detail))
                .map(drop),
        }
    };
    element.write_inner_content(explain).map(drop)
}
