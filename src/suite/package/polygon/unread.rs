//! What a package holds or declares that the rest of this reader passes over.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use roxmltree::Node;

use super::test_set::PERCENT_ATTRIBUTE;
use super::xml::{Reader, children, listed};
use crate::suite::layout::has_case_name;
use crate::suite::omission::{Location, Omission};
use crate::suite::package::package_case::PackageCase;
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
    pub fn unread_elements(&self, problem: Node, used: Node) -> Vec<Omission> {
        let mut omissions = Vec::new();
        for node in problem.descendants().filter(Node::is_element) {
            omissions.extend(self.unknown_in(node));
            omissions.extend(self.not_obeyed(node, used));
        }
        omissions
    }

    fn unknown_in(&self, node: Node) -> Vec<Omission> {
        let name = node.tag_name().name();
        // A resource has <assets> too, which are read with it.
        if node.ancestors().any(|above| above.has_tag_name("resources")) {
            return Vec::new();
        }
        let Some((_, elements, attributes)) = KNOWN.iter().find(|(known, ..)| *known == name)
        else {
            return Vec::new();
        };
        let mut omissions = Vec::new();
        for child in node.children().filter(Node::is_element) {
            let name = child.tag_name().name();
            if !elements.contains(&name) {
                omissions.push(self.place(child).unused(format!("<{name}> is not understood")));
            }
        }
        for attribute in
            node.attributes().filter(|attribute| !attributes.contains(&attribute.name()))
        {
            let cause =
                format!("the attribute `{}` of <{name}> is not understood", attribute.name());
            omissions.push(self.place(node).unused(cause));
        }
        omissions
    }

    fn not_obeyed(&self, node: Node, used: Node) -> Option<Omission> {
        let place = || self.place(node);
        let has = |name| children(node, name).next().is_some();
        let count = || children(node, "test-count").next()?.text()?.trim().parse::<usize>().ok();
        let tests = || listed(node, "tests", "test");
        let parent = node.parent_element()?.tag_name().name();
        Some(match node.tag_name().name() {
            "testset" if node == used && has("tests") && Some(tests().count()) != count() => {
                place().unused(format!(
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
                place().absent("there is no secret test, since every test is a sample")
            }
            "testset" if node == used || count() == Some(0) => return None,
            "testset" if parent == "judging" => place().unused(format!(
                "the test set `{}` is not run",
                node.attribute("name").unwrap_or_default()
            )),
            "assets" if parent == "problem" && !has("checker") => {
                place().unused("there is no <checker>, so outputs are compared line by line")
            }
            _ => return None,
        })
    }

    /// Tests and solutions that lie among the declared ones. `named` are the files that `problem.xml` names.
    pub fn undeclared_files(&self, cases: &[PackageCase], named: &[PathBuf]) -> Vec<Omission> {
        let of_cases =
            cases.iter().flat_map(|own| own.case.paths()).map(|path| self.project.absolute(path));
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
        let mut omissions = Vec::from_iter(tests.map(|path| Location::File(path).unused(cause)));
        omissions.extend(solutions.map(|path| Location::File(path).unverified(cause)));
        omissions.sort();
        omissions
    }
}
