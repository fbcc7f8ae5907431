//! The tests of a package's validators and of its checker.

use std::path::PathBuf;

use roxmltree::Node;

use super::test_set::MOST_TESTS;
use super::xml::{Reader, children, listed};
use crate::features::packages::package::{Probe, ProbeKind};
use crate::features::packages::package_case::{AnswerRole, PackageCase};
use crate::model::{Case, ExpectedFile, Location, Notice, NoticeKind, Verdict};
use crate::support::error::Result;

/// Makes the probe of one `<test>`, from that, its test set and its number.
type ReadProbe<'a> = fn(&Reader<'a>, Node, Node, usize) -> Result<Option<Probe>>;

impl<'a> Reader<'a> {
    pub fn probes(&self, assets: Node, notices: &mut Vec<Notice>) -> Result<Vec<Probe>> {
        let mut probes = Vec::new();
        for validator in listed(assets, "validators", "validator") {
            probes.extend(self.tests_of(validator, Self::validator_test, notices)?);
        }
        for checker in children(assets, "checker") {
            probes.extend(self.tests_of(checker, Self::checker_test, notices)?);
        }
        Ok(probes)
    }

    fn tests_of(
        &self,
        program: Node,
        read: ReadProbe<'a>,
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<Probe>> {
        let mut probes = Vec::new();
        for testset in children(program, "testset") {
            let count = self.number_in(testset, "test-count", 0.0..=MOST_TESTS)? as usize;
            let tests = Vec::from_iter(listed(testset, "tests", "test"));
            if tests.len() != count {
                let cause = format!("its test-count is {count}, but it lists {}", tests.len());
                notices.push(self.place(testset).unverified(cause));
            }
            for (number, test) in (1..).zip(tests) {
                let Some(probe) = read(self, test, testset, number)? else {
                    let verdict = test.attribute("verdict").unwrap_or_default();
                    let cause = format!(
                        "the verdict `{verdict}` is not understood, so this test is not run"
                    );
                    notices.push(self.place(test).notice(NoticeKind::SKIPPED_CHECK, cause));
                    continue;
                };
                let absent = probe.files().find(|path| !self.project.absolute(path).exists());
                match absent.map(PathBuf::from) {
                    Some(path) => notices.push(
                        Location::File(path).notice(NoticeKind::SKIPPED_CHECK, "does not exist"),
                    ),
                    None => probes.push(probe),
                }
            }
        }
        Ok(probes)
    }

    fn validator_test(&self, test: Node, testset: Node, number: usize) -> Result<Option<Probe>> {
        let is_valid = match test.attribute("verdict") {
            Some("valid") => true,
            Some("invalid") => false,
            _ => return Ok(None),
        };
        let input = self.numbered(self.child(testset, "input-path-pattern")?, number)?;
        let mut case =
            PackageCase::plain(Case::with_streams(input, Vec::new()), AnswerRole::ForChecker);
        for name in ["testset", "group"] {
            if let Some(value) = test.attribute(name).filter(|value| !value.is_empty()) {
                case.input_validator_arguments.for_all.extend([format!("--{name}"), value.into()]);
            }
        }
        Ok(Some(Probe { kind: ProbeKind::Input, case, is_input_valid: Some(is_valid) }))
    }

    fn checker_test(&self, test: Node, testset: Node, number: usize) -> Result<Option<Probe>> {
        let verdict = match test.attribute("verdict") {
            Some("ok") => Verdict::Accepted,
            Some("wrong-answer" | "presentation-error") => Verdict::WrongAnswer,
            Some("crashed" | "fail" | "failed") => Verdict::JudgeError,
            _ => return Ok(None),
        };
        let file = |pattern| self.numbered(self.child(testset, pattern)?, number);
        let answer = ExpectedFile::at(file("answer-path-pattern")?, self.project.root());
        Ok(Some(Probe {
            kind: ProbeKind::Output(file("output-path-pattern")?, verdict),
            case: PackageCase::plain(
                Case::new(file("input-path-pattern")?, answer),
                AnswerRole::ForChecker,
            ),
            is_input_valid: None,
        }))
    }
}
