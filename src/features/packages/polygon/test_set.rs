//! A test set's cases, and the groups that they are scored in.

use std::collections::HashMap;
use std::path::PathBuf;

use bstr::ByteSlice;
use roxmltree::Node;

use super::xml::{Reader, listed};
use crate::config::CaseSetup;
use crate::features::packages::package_case::{AnswerRole, PackageCase, ValidatorArguments};
use crate::features::scoring::{
    Combine, SCORE_SLACK, ScoreGroup, ScorePart, dependency_order, rounded,
};
use crate::model::{Case, ExpectedFile, Marking, Notice, NoticeKind};
use crate::support::error::Result;
use crate::support::text::{Printable, encoding};

pub const PERCENT_ATTRIBUTE: &str = "treat-points-from-checker-as-percent";
pub const MOST_TESTS: f64 = 100_000.0;

impl Reader<'_> {
    /// All that it declares, whether or not their files exist.
    pub fn cases(&self, testset: Node, answer_role: AnswerRole) -> Result<Vec<PackageCase>> {
        let count = self.number_in(testset, "test-count", 0.0..=MOST_TESTS)? as usize;
        let inputs = self.child(testset, "input-path-pattern")?;
        let answers = self.child(testset, "answer-path-pattern")?;
        let tests = Vec::from_iter(listed(testset, "tests", "test"));
        // An older testlib would take the group for the name of a file to write its verdict to.
        let testlib = encoding::read(&self.root.join("files/testlib.h"));
        let tells_the_checker =
            testlib.ok().is_none_or(|text| text.contains_str("checker.setGroup"));
        let case = |index: usize| {
            let answer = ExpectedFile::at(self.numbered(answers, index + 1)?, self.project.root());
            let mut for_all =
                vec!["--testset".into(), testset.attribute("name").unwrap_or("tests").into()];
            let attribute = |name| tests.get(index).and_then(|test| test.attribute(name));
            let mut setup = CaseSetup::default();
            if let Some(group) = attribute("group") {
                for_all.extend(["--group".into(), group.into()]);
                setup.checker_args.extend(for_all.iter().filter(|_| tells_the_checker).cloned());
            }
            let case = Case::new(self.numbered(inputs, index + 1)?, answer);
            Ok(PackageCase {
                is_sample: attribute("sample") == Some("true"),
                setup,
                input_validator_arguments: ValidatorArguments {
                    for_all,
                    ..ValidatorArguments::default()
                },
                ..PackageCase::plain(case, answer_role)
            })
        };
        (0..count).map(case).collect()
    }

    /// Fills in a pattern such as `tests/%02d`.
    pub fn numbered(&self, node: Node, number: usize) -> Result<PathBuf> {
        let pattern = node.text().unwrap_or_default().trim();
        let filled = || {
            let (before, rest) = pattern.split_once('%')?;
            let (width, after) = rest.split_once('d')?;
            let width = if width.is_empty() { 0 } else { usize::from(width.parse::<u8>().ok()?) };
            Some(self.project.relative(self.root.join(format!("{before}{number:0width$}{after}"))))
        };
        filled().ok_or_else(|| {
            self.error(node, format!("`{pattern}` is not a pattern such as tests/%02d"))
        })
    }

    /// Also gives each case its share. There are none if nothing is worth any points.
    pub fn score_groups(
        &self,
        testset: Node,
        cases: &mut [PackageCase],
        notices: &mut Vec<Notice>,
    ) -> Result<Vec<ScoreGroup>> {
        let mut groups: Vec<ScoreGroup> = Vec::new();
        let mut places: HashMap<&str, usize> = HashMap::new();
        let mut shares = Vec::new();
        for test in listed(testset, "tests", "test").take(cases.len()) {
            let name = test.attribute("group").unwrap_or("tests");
            let group = *places.entry(name).or_insert_with(|| {
                groups.push(ScoreGroup {
                    name: Printable::of(name),
                    combine: Combine::Sum,
                    is_subtask: true,
                    has_public_name: true,
                    ..ScoreGroup::default()
                });
                groups.len() - 1
            });
            let points = self.points_of(test)?.unwrap_or(0.0);
            groups[group].cases += 1;
            groups[group].max_score += points;
            shares.push(ScorePart { group, points, position: shares.len() });
        }
        for node in listed(testset, "groups", "group") {
            let name = node.attribute("name").unwrap_or_default();
            let Some(&index) = places.get(name) else {
                notices.push(self.place(node).unused(format!("no test is in the group `{name}`")));
                continue;
            };
            match node.attribute("points-policy") {
                None | Some("each-test") => {}
                Some("complete-group") => {
                    groups[index].combine = Combine::All;
                    let of_tests = rounded(groups[index].max_score);
                    let declared = self.points_of(node)?.unwrap_or(of_tests);
                    groups[index].max_score = declared;
                    if of_tests > 0.0 && (declared - of_tests).abs() > SCORE_SLACK {
                        notices.push(self.place(node).unverified(format!(
                            "the group `{name}` is worth {declared} points, but its tests come to {of_tests}"
                        )));
                    }
                }
                Some(other) => {
                    return Err(
                        self.error(node, format!("the points-policy `{other}` is not supported"))
                    );
                }
            }
            for dependency in listed(node, "dependencies", "dependency") {
                let name = dependency.attribute("group").unwrap_or_default();
                let required = places.get(name).copied().filter(|&other| other != index);
                groups[index].requires.push(required.ok_or_else(|| {
                    self.error(dependency, "no other group with tests has that name")
                })?);
            }
        }
        if let Some(index) =
            dependency_order(groups.len(), |index| groups[index].requires.clone()).cycle
        {
            let cause = format!(
                "the group `{}` depends on itself, so no score is known",
                groups[index].name
            );
            notices.push(self.place(testset).notice(NoticeKind::DOUBTFUL_SCORE, cause));
        }
        if groups.iter().all(|group| group.max_score == 0.0) {
            return Ok(Vec::new());
        }
        for (case, share) in cases.iter_mut().zip(shares) {
            case.case.set_score_part(Some(share));
        }
        Ok(groups)
    }
}

/// A checker's number is a test's points, unless the package says that it is a percentage of them.
pub fn set_markings(judging: Node, cases: &mut [PackageCase]) {
    let is_percent = judging.attribute(PERCENT_ATTRIBUTE) == Some("true");
    for PackageCase { case, .. } in cases {
        case.marking = match case.points {
            _ if is_percent => Marking::OutOf(100.0),
            Some(points) if points > 0.0 => Marking::OutOf(points),
            _ => Marking::AgainstAnswer,
        };
    }
}
