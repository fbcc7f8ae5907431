//! A package's solutions, and what their tags say of them.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use roxmltree::Node;

use super::xml::{Reader, listed};
use crate::features::packages::case_set::{CaseSet, Members};
use crate::features::packages::package_case::PackageCase;
use crate::features::packages::solutions::{DeclaredSolution, ExpectedVerdicts, TimingRole};
use crate::model::Notice;
use crate::model::Verdict::*;
use crate::support::error::Result;

const NOT_RUN: &str = "do-not-run";

/// The test set that is run.
struct Tests<'a> {
    name: &'a str,
    all: Vec<PathBuf>,
    by_group: HashMap<&'a str, Vec<PathBuf>>,
}

impl Reader<'_> {
    /// `cases` are all that the test set declares.
    pub fn solutions(
        &self,
        assets: Node,
        testset: Node,
        cases: &[PackageCase],
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<DeclaredSolution>> {
        let mut tests = Tests {
            name: testset.attribute("name").unwrap_or_default(),
            all: cases.iter().map(|declared| declared.case.input.clone()).collect(),
            by_group: HashMap::new(),
        };
        for (test, input) in listed(testset, "tests", "test").zip(&tests.all) {
            let group = test.attribute("group").unwrap_or_default();
            tests.by_group.entry(group).or_default().push(input.clone());
        }
        let nodes = listed(assets, "solutions", "solution");
        let to_run = nodes.filter(|node| node.attribute("tag") != Some(NOT_RUN));
        to_run.map(|node| self.solution(node, &tests, notices)).collect()
    }

    fn solution(
        &self,
        node: Node,
        tests: &Tests,
        notices: &mut Vec<Notice>,
    ) -> Result<DeclaredSolution> {
        let (label, mut overall) = self.tag(node)?;
        let mut expectations = Vec::new();
        let mut tagged = HashSet::new();
        for extra in listed(node, "extra-tags", "extra-tag") {
            let group = extra.attribute("group").filter(|name| !name.is_empty());
            let inputs = group.map_or(Some(&tests.all), |name| tests.by_group.get(name));
            let is_run =
                extra.attribute("testset").is_none_or(|name| name.is_empty() || name == tests.name);
            let Some(inputs) = inputs.filter(|_| is_run) else {
                notices.push(self.place(extra).unverified("this tag is for no test that is run"));
                continue;
            };
            let name = group
                .map_or(format!("the test set {}", tests.name), |name| format!("the group {name}"));
            let cases = Some(CaseSet { name, members: Members::Inputs(inputs[..].into()) });
            expectations.push(ExpectedVerdicts { cases, ..self.tag(extra)?.1 });
            tagged.extend(inputs);
        }
        // The main solution is right everywhere, whatever else is said of it.
        let is_main = node.attribute("tag") == Some("main");
        if !tagged.is_empty() && !is_main {
            // A group's tag says what is permitted there, in place of the solution's own.
            let others = tests.all.iter().filter(|input| !tagged.contains(input)).cloned();
            let cases = CaseSet {
                name: "the other tests".into(),
                members: Members::Inputs(others.collect()),
            };
            expectations.push(ExpectedVerdicts {
                cases: Some(cases),
                permitted: overall.permitted.take(),
                timing: overall.timing,
                ..ExpectedVerdicts::default()
            });
        }
        expectations.insert(0, overall);
        Ok(DeclaredSolution {
            engine: self.program(node)?,
            label: label.into(),
            expectations,
            is_main,
            impossibility: None,
        })
    }

    /// The label and the expectation that an element's tag stands for.
    fn tag(&self, node: Node) -> Result<(&'static str, ExpectedVerdicts)> {
        Ok(match node.attribute("tag").unwrap_or_default() {
            "main" | "accepted" => ("AC", ExpectedVerdicts::accepted()),
            "rejected" => ("rejected", ExpectedVerdicts::rejected()),
            "wrong-answer" | "presentation-error" => {
                ("WA", ExpectedVerdicts::failing_with(&[WrongAnswer]))
            }
            "time-limit-exceeded" => ("TLE", ExpectedVerdicts::failing_with(&[TimeLimit])),
            "memory-limit-exceeded" => ("MLE", ExpectedVerdicts::failing_with(&[MemoryLimit])),
            "time-limit-exceeded-or-memory-limit-exceeded" => {
                ("TLE or MLE", ExpectedVerdicts::failing_with(&[TimeLimit, MemoryLimit]))
            }
            "time-limit-exceeded-or-accepted" => (
                "AC or TLE",
                ExpectedVerdicts {
                    required: Vec::new(),
                    ..ExpectedVerdicts::failing_with(&[TimeLimit])
                },
            ),
            "failed" => (
                "JE",
                ExpectedVerdicts {
                    timing: TimingRole::Unused,
                    ..ExpectedVerdicts::failing_with(&[JudgeError])
                },
            ),
            NOT_RUN => ("anything", ExpectedVerdicts::default()),
            other => return Err(self.error(node, format!("the tag `{other}` is not supported"))),
        })
    }
}
