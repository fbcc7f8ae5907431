//! What a package holds or declares that the rest of this reader passes over.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use roxmltree::Node;

use super::test_set::PERCENT_ATTRIBUTE;
use super::xml::{Reader, children, listed};
use crate::cases::has_case_name;
use crate::features::packages::package_case::PackageCase;
use crate::model::{Location, Notice, NoticeKind};
use crate::support::search::is_hidden;
use crate::support::units::counted;
use crate::support::{files, paths};

/// The elements that bear on verdicts, each with the children and the attributes that it may have.
const KNOWN: [(&str, &[&str], &[&str]); 17] = [
    (
        "judging",
        &["testset"],
        &["input-file", "output-file", "run-count", "cpu-name", "cpu-speed", PERCENT_ATTRIBUTE],
    ),
    (
        "testset",
        &[
            "time-limit", "memory-limit", "test-count", "input-path-pattern",
            "output-path-pattern", "answer-path-pattern", "tests", "groups",
        ],
        &["name"],
    ),
    ("tests", &["test"], &[]),
    (
        "test",
        &[],
        &[
            "method", "cmd", "from-file", "sample", "description", "points", "group", "verdict",
            "testset",
        ],
    ),
    ("groups", &["group"], &[]),
    ("group", &["dependencies"], &["name", "points", "points-policy", "feedback-policy"]),
    ("dependencies", &["dependency"], &[]),
    ("assets", &["checker", "interactor", "validators", "solutions", "programs"], &[]),
    ("checker", &["source", "binary", "copy", "testset"], &["name", "type"]),
    ("interactor", &["source", "binary"], &[]),
    ("validators", &["validator"], &[]),
    ("validator", &["source", "binary", "testset"], &[]),
    ("solutions", &["solution"], &[]),
    ("solution", &["source", "binary", "extra-tags"], &["tag", "note"]),
    ("extra-tags", &["extra-tag"], &[]),
    ("extra-tag", &[], &["tag", "group", "testset"]),
    ("source", &[], &["path", "type"]),
];
/// Polygon puts these beside each solution's source.
const BYPRODUCT_EXTENSIONS: [&str; 4] = ["exe", "jar", "class", "desc"];

impl Reader<'_> {
    /// `used` is the one test set that is run.
    pub fn unread_elements(&self, problem: Node, used: Node) -> Vec<Notice> {
        let mut notices = Vec::new();
        for node in problem.descendants().filter(Node::is_element) {
            notices.extend(self.unknown_in(node));
            notices.extend(self.not_obeyed(node, used));
        }
        notices
    }

    fn unknown_in(&self, node: Node) -> Vec<Notice> {
        let name = node.tag_name().name();
        // A resource has <assets> too, which are read with it.
        if node.ancestors().any(|above| above.has_tag_name("resources")) {
            return Vec::new();
        }
        let Some((_, elements, attributes)) = KNOWN.iter().find(|(known, ..)| *known == name)
        else {
            return Vec::new();
        };
        let mut notices = Vec::new();
        for child in node.children().filter(Node::is_element) {
            let name = child.tag_name().name();
            if !elements.contains(&name) {
                notices.push(self.place(child).unobeyed(format!("<{name}> is not understood")));
            }
        }
        for attribute in
            node.attributes().filter(|attribute| !attributes.contains(&attribute.name()))
        {
            let cause =
                format!("the attribute `{}` of <{name}> is not understood", attribute.name());
            notices.push(self.place(node).unobeyed(cause));
        }
        notices
    }

    fn not_obeyed(&self, node: Node, used: Node) -> Option<Notice> {
        let place = || self.place(node);
        let has = |name| children(node, name).next().is_some();
        let count = || children(node, "test-count").next()?.text()?.trim().parse::<usize>().ok();
        let tests = || listed(node, "tests", "test");
        let parent = node.parent_element()?.tag_name().name();
        Some(match node.tag_name().name() {
            "testset" if node == used && has("tests") && Some(tests().count()) != count() => {
                place().unobeyed(format!(
                    "it lists {}, but only its test-count of {} is used",
                    counted(tests().count(), "test"),
                    count()?
                ))
            }
            "testset"
                if node == used
                    && tests().count() > 0
                    && tests().all(|test| test.attribute("sample") == Some("true")) =>
            {
                place().notice(
                    NoticeKind::SKIPPED_CHECK,
                    "there is no secret test, since every test is a sample",
                )
            }
            "testset" if node == used || count() == Some(0) => return None,
            "testset" if parent == "judging" => {
                let name = node.attribute("name").unwrap_or_default();
                // Pretests give a first answer during a round, and have no part in the final verdict.
                let kind = if name == "pretests" {
                    NoticeKind::IDLE_SETTING
                } else {
                    NoticeKind::SKIPPED_CHECK
                };
                place().notice(kind, format!("the test set `{name}` is not run"))
            }
            "assets" if parent == "problem" && !has("checker") => {
                place().unused("there is no <checker>, so outputs are compared line by line")
            }
            _ => return None,
        })
    }

    /// Tests and solutions that lie among the declared ones. `named` are the files that `problem.xml` names.
    pub fn undeclared_files(&self, cases: &[PackageCase], named: &[PathBuf]) -> Vec<Notice> {
        let of_cases = cases
            .iter()
            .flat_map(|declared| declared.case.paths())
            .map(|path| self.project.absolute(path));
        let of_cases: HashSet<PathBuf> = of_cases.collect();
        let named: HashSet<&PathBuf> = named.iter().collect();
        let entries = |folder: &Path| {
            let visible = files::entries_of(folder).filter(|entry| !is_hidden(&entry.file_name()));
            visible.map(|entry| entry.path())
        };
        let test_folders: HashSet<&Path> =
            of_cases.iter().map(|path| paths::folder_of(path)).collect();
        let tests = test_folders
            .into_iter()
            .flat_map(entries)
            .filter(|path| !of_cases.contains(path) && path.is_file() && has_case_name(path));
        let solutions = entries(&self.root.join("solutions")).filter(|path| {
            !named.contains(path) && !BYPRODUCT_EXTENSIONS.contains(&paths::extension(path))
        });
        let cause = "is not in problem.xml, so it was not run";
        let mut notices = Vec::from_iter(tests.map(|path| Location::File(path).unused(cause)));
        notices.extend(solutions.map(|path| Location::File(path).unverified(cause)));
        notices.sort();
        notices
    }
}
