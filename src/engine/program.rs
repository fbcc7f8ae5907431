//! A command line that is ready to run, and the files behind it.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::cache::digest;
use super::dependencies::{Dependencies, project_files};
use crate::builtin::Builtin;
use crate::error::{Context, Result};
use crate::files;

/// Makes `caserun solve` print its own time to stderr. Saved binaries are called with it for ever.
pub const TIMED_FLAG: &str = "--timed";

pub const INPUT_PLACEHOLDER: &str = "{input}";

#[derive(Clone)]
pub struct Program {
    /// May still hold `{input}` and the placeholders of the limits.
    pub(super) argv: Vec<OsString>,
    pub(super) workdir: Workdir,
    /// The absolute paths of the files and folders that make it this program and not another.
    pub(super) roots: Vec<PathBuf>,
    /// What it may load while it runs.
    pub(super) loads: Dependencies,
    /// Keeps temporary copies of its files in being.
    pub(super) homes: Vec<Arc<TempDir>>,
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
        Self::in_scratch(argv, vec![executable])
    }

    pub(super) fn in_scratch(argv: Vec<OsString>, roots: Vec<PathBuf>) -> Self {
        let loads = Dependencies::default();
        Self { argv, workdir: Workdir::Scratch, roots, loads, homes: Vec::new() }
    }

    pub fn is_given_the_input_path(&self) -> bool {
        self.argv.iter().any(|word| word.to_string_lossy().contains(INPUT_PLACEHOLDER))
    }

    /// The files that the command names, with those in the folders that it names.
    pub(super) fn own_files(&self) -> BTreeSet<PathBuf> {
        self.roots.iter().flat_map(|root| project_files(root)).collect()
    }

    /// Its own files, and those that it may load.
    pub(super) fn files(&self) -> BTreeSet<PathBuf> {
        self.own_files().into_iter().chain(self.loads.list().files).collect()
    }

    /// Whether the two are the same bytes, called in the same way.
    pub fn is_identical(&self, other: &Self) -> bool {
        let digests = |files: BTreeSet<PathBuf>| -> BTreeSet<_> {
            files.iter().map(|file| std::fs::read(file).ok().map(|bytes| digest([bytes]))).collect()
        };
        self.plain_words() == other.plain_words()
            && digests(self.own_files()) == digests(other.own_files())
            && digests(self.files()) == digests(other.files())
    }

    /// The command without the paths of its own files, which differ between copies.
    fn plain_words(&self) -> Vec<&OsString> {
        let is_own =
            |word: &&OsString| self.roots.iter().any(|root| Path::new(word).starts_with(root));
        self.argv.iter().filter(|word| !is_own(word)).collect()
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
