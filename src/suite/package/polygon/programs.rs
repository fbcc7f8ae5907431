//! A package's checker, validators and solutions.

use roxmltree::Node;

use super::xml::Reader;
use crate::config::{BuildHints, EngineRef, InputForm};
use crate::model::Verdict::*;
use crate::suite::package::contents::Validator;
use crate::suite::solutions::{DeclaredSolution, ExpectedVerdicts, TimingRole};
use crate::support::error::Result;

impl Reader<'_> {
    /// Its `source`, and not its copy at the root, which cannot find `testlib.h`.
    pub fn program(&self, node: Node) -> Result<EngineRef> {
        let source = self.child(node, "source")?;
        let path =
            source.attribute("path").ok_or_else(|| self.error(source, "<source> has no path"))?;
        let language = source.attribute("type").unwrap_or_default();
        let year = ["11", "14", "17", "20", "23"]
            .into_iter()
            .find(|year| language.contains(&format!("++{year}")));
        let python = match language {
            "python.2" | "python.pypy2" => Some("python2"),
            _ if language.contains("pypy3") && which::which("pypy3").is_ok() => Some("pypy3"),
            _ => None,
        };
        let hints = BuildHints { cpp_standard: year, python, ..BuildHints::default() };
        Ok(EngineRef { hints, ..EngineRef::of_path(&self.root.join(path), self.project) })
    }

    /// Tests are made on Windows, and testlib anywhere else refuses their line ends.
    pub fn validator(&self, node: Node) -> Result<Validator> {
        Ok(Validator {
            names: Vec::new(),
            engine: self.program(node)?,
            acceptances: &[0],
            input_form: InputForm::Normalised,
        })
    }

    pub fn solution(&self, node: Node) -> Result<DeclaredSolution> {
        let (label, expectation) = match node.attribute("tag").unwrap_or_default() {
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
            other => return Err(self.error(node, format!("the tag `{other}` is not supported"))),
        };
        Ok(DeclaredSolution {
            engine: self.program(node)?,
            label: label.into(),
            expectations: vec![expectation],
        })
    }
}
