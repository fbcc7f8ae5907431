//! A command line that is ready to run, and the files behind it.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::cache::digest;
use super::sources;
use crate::builtin::Builtin;
use crate::error::{Context, Result};
use crate::files;

/// Makes `caserun solve` print its own time to stderr. Saved binaries are called with it for ever.
pub const TIMED_FLAG: &str = "--timed";

#[derive(Clone)]
pub struct Program {
    /// May still hold `{input}` and the stack placeholders.
    pub(super) argv: Vec<OsString>,
    pub(super) workdir: Workdir,
    /// The absolute paths of the files and folders that make it this program and not another.
    pub(super) roots: Vec<PathBuf>,
    /// Keeps a temporary copy of those in being.
    pub(super) home: Option<Arc<TempDir>>,
}

#[derive(Clone)]
pub(super) enum Workdir {
    /// An empty folder, so that opening `x.out` cannot overwrite an answer.
    Scratch,
    /// The current folder, with the command's own paths starting from `paths_from`.
    Current { paths_from: PathBuf },
    /// A copy of the folder where it used to run, from which today's files are out of reach.
    Copy(PathBuf),
}

impl Program {
    /// A built-in as run by the caserun binary at `executable`.
    pub fn solving(builtin: Builtin, executable: PathBuf) -> Self {
        let argv = vec![executable.clone().into(), "solve".into(), builtin.to_string().into()];
        Self { argv, workdir: Workdir::Scratch, roots: vec![executable], home: None }
    }

    pub(super) fn files(&self) -> BTreeSet<PathBuf> {
        let expand = |root: &PathBuf| match root.is_dir() {
            true => sources::project_files(root).collect(),
            false => sources::reachable(root, &[]),
        };
        self.roots.iter().flat_map(expand).collect()
    }

    /// Whether the two are the same bytes, called in the same way.
    pub fn is_identical(&self, other: &Self) -> bool {
        let traits = |program: &Self| {
            let digests = program
                .files()
                .into_iter()
                .map(|file| std::fs::read(file).ok().map(|bytes| digest([bytes])));
            let is_root = |word: &&OsString| {
                program.roots.iter().any(|root| Path::new(word).starts_with(root))
            };
            let words: Vec<_> =
                program.argv.iter().filter(|word| !is_root(word)).cloned().collect();
            (digests.collect::<BTreeSet<_>>(), words)
        };
        traits(self) == traits(other)
    }
}

/// Finds a command's first word as a shell would, or failing that in `folder` itself.
pub(super) fn locate(program: &OsStr, folder: &Path) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")
        .filter(|_| !program.as_bytes().contains(&b'/'))
        .unwrap_or_default();
    let folders = std::env::split_paths(&path)
        .filter(|folder| folder.is_absolute())
        .chain([folder.to_owned()]);
    folders
        .map(|folder| files::absolute(&folder.join(program)))
        .find(|path| files::is_executable(path))
}

pub(super) fn current_executable() -> Result<PathBuf> {
    std::env::current_exe().context(|| "cannot find caserun's own binary")
}

/// Replaces each placeholder in one sweep, so that a value is never taken for another placeholder.
pub(super) fn fill(
    word: impl AsRef<OsStr>,
    values: &[(impl AsRef<OsStr>, impl AsRef<OsStr>)],
) -> OsString {
    let (mut rest, mut filled) = (word.as_ref().as_bytes(), Vec::new());
    while let Some(&byte) = rest.first() {
        match values.iter().find(|(name, _)| rest.starts_with(name.as_ref().as_bytes())) {
            Some((name, value)) => {
                filled.extend(value.as_ref().as_bytes());
                rest = &rest[name.as_ref().len()..];
            }
            None => {
                filled.push(byte);
                rest = &rest[1..];
            }
        }
    }
    OsString::from_vec(filled)
}
