//! What git says of the commits between two.

use std::fmt;

use crate::features::versions::git::Repository;
use crate::support::error::{Error, Result, fail};
use crate::support::text::Printable;

const SHORT_HASH: usize = 10;

/// A full hash. It is shown short.
#[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Commit(pub String);

impl fmt::Display for Commit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.0.get(..SHORT_HASH).unwrap_or(&self.0))
    }
}

pub struct History(pub Repository);

impl History {
    /// It may be spelled as `--base` takes it.
    pub fn commit(&self, revision: &str) -> Result<Commit> {
        Ok(Commit(
            self.0
                .id_of("commit", revision.strip_prefix("git:").unwrap_or(revision))?
                .to_string_lossy()
                .into(),
        ))
    }

    /// `bad` and those of its ancestors that no good commit has. The one that best halves them comes first.
    pub fn suspects(&self, bad: &Commit, good: &[Commit]) -> Result<Vec<Commit>> {
        self.commits(
            &[&["rev-list", "--bisect-all", &bad.0, "--not"], &hashes(good)[..], &["--"]].concat(),
        )
    }

    /// The same, with each after its parents.
    pub fn suspects_in_order(&self, bad: &Commit, good: &[Commit]) -> Result<Vec<Commit>> {
        self.commits(
            &[
                &["rev-list", "--topo-order", "--reverse", &bad.0, "--not"],
                &hashes(good)[..],
                &["--"],
            ]
            .concat(),
        )
    }

    /// Where the two went their own ways. It is `good` itself if that is an ancestor.
    pub fn forks(&self, good: &Commit, bad: &Commit) -> Result<Vec<Commit>> {
        match self.commits(&["merge-base", "--all", &good.0, &bad.0]) {
            Err(Error::Failed(_)) => fail!(
                "{good} and {bad} have no commit in common; a shallow clone may need to fetch more"
            ),
            found => found,
        }
    }

    pub fn parents(&self, commit: &Commit) -> Result<Vec<Commit>> {
        self.commits(&["rev-parse", &format!("{}^@", commit.0)])
    }

    /// Its short hash and its subject.
    pub fn title(&self, commit: &Commit) -> Result<String> {
        Ok(format!("{commit} {}", self.show(commit, "%s")?))
    }

    pub fn author_and_date(&self, commit: &Commit) -> Result<Printable> {
        self.show(commit, "%an, %as")
    }

    fn show(&self, commit: &Commit, format: &str) -> Result<Printable> {
        self.0
            .ask(&[
                "log",
                "-1",
                "--no-show-signature",
                "--encoding=UTF-8",
                &format!("--format={format}"),
                &commit.0,
                "--",
            ])
            .map(Printable::of)
    }

    fn commits(&self, arguments: &[&str]) -> Result<Vec<Commit>> {
        let listed = self.0.ask(arguments)?;
        Ok(listed
            .lines()
            .filter_map(|line| line.split(' ').next())
            .map(|hash| Commit(hash.into()))
            .collect())
    }
}

fn hashes(commits: &[Commit]) -> Vec<&str> {
    commits.iter().map(|commit| &*commit.0).collect()
}
