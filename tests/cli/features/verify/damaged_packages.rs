//! A package that is damaged in one place fails `verify --strict`, or is checked as fully as before.
//!
//! The programs here misbehave in the way that the variable `FAULT` names. So a check is known to be
//! made if `verify` fails with its fault.

use std::ops::Range;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::problems::POLYGON;
use crate::test_project::*;

const RIGHT: &str = "read n; [ $FAULT = wrong-on-$n ] || echo $((2 * n))";
const WRONG: &str = "read n; case $FAULT-$n in never-wrong-*) ;; \
                     wrong-early-1 | *-3) n=0;; esac; echo $((2 * n))";
const SHARED_FAULTS: [&str; 8] = [
    "wrong-on-1", "wrong-on-2", "wrong-on-3", "never-wrong", "refuses-1", "refuses-3",
    "refuses-arguments", "checker-refuses",
];

#[derive(Debug)]
struct Package {
    files: &'static [(&'static str, &'static str)],
    own_faults: &'static [&'static str],
    /// Nothing else names these, so without one it is simply another valid package.
    optional: &'static [&'static str],
}

const ICPC: Package = Package {
    files: &[
        (
            "problem.yaml",
            "problem_format_version: 2025-09\ntype: scoring\nlimits:\n  time_limit: 1\n  output: 1\n",
        ),
        ("data/sample/1.in", "1\n"),
        ("data/sample/1.ans", "2\n"),
        ("data/secret/small/2.in", "2\n"),
        ("data/secret/small/2.ans", "4\n"),
        ("data/secret/small/test_group.yaml", "max_score: 40\n"),
        ("data/secret/large/3.in", "3\n"),
        ("data/secret/large/3.ans", "6\n"),
        (
            "data/secret/large/test_group.yaml",
            "max_score: 60\ninput_validator_args:\n  digit: [large]\n",
        ),
        ("data/invalid_input/ten.in", "10\n"),
        ("data/invalid_output/odd.in", "4\n"),
        ("data/invalid_output/odd.ans", "8\n"),
        ("data/invalid_output/odd.out", "7\n"),
        ("data/valid_output/wordy.in", "5\n"),
        ("data/valid_output/wordy.ans", "10\n"),
        ("data/valid_output/wordy.out", "10 indeed\n"),
        (
            "input_validators/digit.sh",
            "read n; case $FAULT-$# in refuses-$n-* | refuses-arguments-1) exit 43;; \
             accepts-all-*) exit 42;; esac; ! read more && [ $n -le 9 ] && exit 42; exit 43",
        ),
        (
            "output_validator/check.sh",
            r#"read word rest; case $FAULT-$word in checker-refuses-* | checker-is-strict-10) exit 43;;
               checker-is-lax-7) exit 42;; esac; [ "$word" = $(cat "$2") ] && exit 42; exit 43"#,
        ),
        ("submissions/accepted/right.sh", RIGHT),
        ("submissions/wrong_answer/wrong.sh", WRONG),
        (
            "submissions/submissions.yaml",
            "wrong_answer/wrong.sh:\n  score: 40\n  sample:\n    permitted: [AC]\n  \
             secret/large:\n    required: [WA]\n",
        ),
    ],
    own_faults: &["wrong-early", "accepts-all", "checker-is-lax", "checker-is-strict"],
    optional: &[
        "data/invalid_input",
        "data/invalid_input/ten.in",
        "data/invalid_output",
        "data/valid_output",
        "submissions/submissions.yaml",
    ],
};

const FROM_POLYGON: Package = Package {
    files: &[
        ("problem.xml", POLYGON),
        ("tests/01", "1\n"),
        ("tests/01.a", "2\n"),
        ("tests/02", "2\n"),
        ("tests/02.a", "4\n"),
        ("tests/03", "3\n"),
        ("tests/03.a", "6\n"),
        (
            "files/val.sh",
            "read n; ! read more && [ $n -le 9 -a $FAULT != refuses-$n -a $FAULT-$4 != refuses-arguments-2 ]",
        ),
        ("files/check.sh", r#"[ $FAULT != checker-refuses ] && cmp -s "$2" "$3""#),
        ("solutions/right.sh", RIGHT),
        ("solutions/wrong.sh", WRONG),
    ],
    own_faults: &[],
    optional: &[],
};

#[derive(Debug, Clone)]
enum Damage {
    Remove(&'static Path),
    Rename { path: &'static Path, name: String },
    Rewrite { path: &'static str, text: String },
}

impl Package {
    fn write(&self) -> TestProject {
        let project = TestProject::new();
        for (path, text) in self.files {
            project.write(format!("p/{path}"), text);
        }
        project
    }

    fn faults(&self) -> impl Iterator<Item = &str> {
        SHARED_FAULTS.iter().chain(self.own_faults).copied()
    }

    fn files_and_folders(&self) -> Vec<&'static Path> {
        let paths = self.files.iter().flat_map(|(path, _)| Path::new(*path).ancestors());
        let paths = std::collections::BTreeSet::from_iter(paths);
        paths.into_iter().filter(|path| path.file_name().is_some()).collect()
    }

    /// Each word of its metadata, with the path and the text of its file.
    fn words(&self) -> Vec<(&'static str, &'static str, Range<usize>)> {
        let word = regex::Regex::new("[A-Za-z_-]{2,}").unwrap();
        let metadata = self.files.iter().filter(|(path, _)| path.ends_with("ml"));
        let words_of = |&(path, text): &(&'static str, &'static str)| {
            word.find_iter(text).map(move |found| (path, text, found.range()))
        };
        metadata.flat_map(words_of).collect()
    }

    fn damages(&'static self) -> impl Strategy<Value = (&'static Self, Damage)> {
        let mut needed = self.files_and_folders();
        needed.retain(|path| !self.optional.iter().any(|optional| Path::new(optional) == *path));
        let rename = |(path, at): (&'static Path, Index)| {
            let name = path.file_name().unwrap().to_str().unwrap();
            Damage::Rename { path, name: misspelt(name, at) }
        };
        let misspell = |((path, text, word), at): ((_, &str, Range<usize>), Index)| {
            let mut text = text.to_owned();
            text.replace_range(word.clone(), &misspelt(&text[word], at));
            Damage::Rewrite { path, text }
        };
        let damages = prop_oneof![
            1 => select(needed).prop_map(Damage::Remove),
            2 => (select(self.files_and_folders()), any::<Index>()).prop_map(rename),
            2 => (select(self.words()), any::<Index>()).prop_map(misspell),
        ];
        damages.prop_map(move |damage| (self, damage))
    }
}

fn misspelt(word: &str, at: Index) -> String {
    let at = at.index(word.len());
    format!("{}q{}", &word[..at], &word[at + 1..])
}

impl Damage {
    fn apply(&self, project: &TestProject) {
        match self {
            Self::Remove(path) => project.shell(&format!("rm -r p/{}", path.display())),
            Self::Rename { path, name } => {
                let new = path.with_file_name(name);
                project.shell(&format!("mv p/{} p/{}", path.display(), new.display()))
            }
            Self::Rewrite { path, text } => {
                project.write(".new", text).shell(&format!("mv .new p/{path}"))
            }
        }
        .exits(0);
    }
}

fn is_green(project: &TestProject, fault: &str) -> bool {
    let ran = project.shell(&format!("FAULT={fault} caserun verify p --strict"));
    assert!(matches!(ran.code, Some(0 | 1 | 2 | 4)), "{}", ran.text());
    ran.code == Some(0)
}

#[test]
fn a_whole_package_is_green_and_each_fault_is_caught() {
    for package in [ICPC, FROM_POLYGON] {
        let project = package.write();
        project.shell("FAULT=none caserun verify p --strict").exits(0);
        for fault in package.faults() {
            assert!(!is_green(&project, fault), "{fault}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_damaged_package_is_not_green_with_fewer_checks(
        (package, damage) in prop_oneof![ICPC.damages(), FROM_POLYGON.damages()],
    ) {
        let project = package.write();
        damage.apply(&project);
        if is_green(&project, "none") {
            prop_assert_eq!(project.column("verdict").len(), 6, "{:?}", damage);
            for fault in package.faults() {
                prop_assert!(!is_green(&project, fault), "{fault} goes unseen after {damage:?}");
            }
        }
    }
}
