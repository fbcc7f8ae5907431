//! A command line that is ready to run, and the files behind it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::dependencies::{Dependencies, project_files};
use super::{placeholders, shell};
use crate::config::{Cwd, Invocation};
use crate::os;
use crate::os::files::is_executable;
use crate::support::cancel::Cancel;
use crate::support::digest::digest;
use crate::support::error::Result;
use crate::support::paths;
use crate::support::project::STATE_FOLDER;

/// Makes `caserun solve` print its own time to stderr. Saved binaries are called with it for ever.
pub const TIMED_FLAG: &str = "--timed";

/// All its paths are absolute.
#[derive(Clone)]
pub struct Executable {
    /// May still hold the placeholders of a case and of its limits.
    pub argv: Vec<OsString>,
    /// A command that is given the whole of `argv` to run, or nothing.
    pub wrapper: Vec<OsString>,
    pub workdir: Workdir,
    /// A folder whose files it finds where it runs, unless the user chooses that place.
    pub working_files: Option<PathBuf>,
    /// Whether its command reaches its files only through the folder where it runs, as `java Main` does.
    pub is_found_by_its_folder: bool,
    /// A variable that lists folders, and the folder to put first in it.
    pub search_first: Option<(&'static str, PathBuf)>,
    /// The files and folders that make it this program and not another.
    pub own_paths: Vec<PathBuf>,
    /// The copy of its sources that it was built from, if it was.
    pub copy: Option<PathBuf>,
    /// What it may load while it runs.
    pub loads: Dependencies,
    /// Those that hold some of its files, and must last as long as it does.
    pub temporary_folders: Vec<Arc<TempDir>>,
}

/// Where a program runs.
#[derive(Clone)]
pub enum Workdir {
    /// An empty folder, so that opening `x.out` cannot overwrite an answer.
    Scratch,
    /// A folder of the user's, with the command's own paths starting from `paths_from`.
    Project { folder: PathBuf, paths_from: PathBuf },
    /// A copy of the folder where it used to run, from which the work tree is out of reach.
    Copy(PathBuf),
}

impl Workdir {
    /// The folder that the command's own paths start from, if it has any.
    pub fn paths_from(&self) -> Option<&Path> {
        match self {
            Self::Scratch => None,
            Self::Project { paths_from: folder, .. } | Self::Copy(folder) => Some(folder),
        }
    }
}

impl Executable {
    /// The solver of this name, as run by the caserun binary at `executable`.
    pub fn solving(name: &str, executable: PathBuf) -> Self {
        let argv = vec![executable.clone().into(), "solve".into(), name.into()];
        Self::in_scratch(argv, vec![executable])
    }

    pub fn in_scratch(argv: Vec<OsString>, own_paths: Vec<PathBuf>) -> Self {
        Self {
            argv,
            wrapper: Vec::new(),
            workdir: Workdir::Scratch,
            working_files: None,
            is_found_by_its_folder: false,
            search_first: None,
            own_paths,
            copy: None,
            loads: Dependencies::default(),
            temporary_folders: Vec::new(),
        }
    }

    pub fn uses(&self, placeholder: &str) -> bool {
        self.argv.iter().any(|word| placeholders::is_used_in(&word.to_string_lossy(), placeholder))
    }

    /// Whether each run has a folder of its own.
    pub fn runs_in_scratch(&self, invocation: &Invocation) -> bool {
        let is_by_choice = match &invocation.cwd {
            Some(chosen) => *chosen == Cwd::Scratch,
            None => self.working_files.is_some() || matches!(self.workdir, Workdir::Scratch),
        };
        is_by_choice
            || invocation.works_on_a_folder()
            || invocation.io_files.is_some()
            || invocation.working_files.is_some()
    }

    pub fn is_shell_command(&self) -> bool {
        shell::is_shell_command(&self.argv)
    }

    /// Its words with those of `--args`, which in shell code go at the end of that code.
    pub fn words(&self, invocation: &Invocation) -> Cow<'_, [OsString]> {
        let mut words = Cow::from(&self.argv);
        for argument in &invocation.arguments {
            if invocation.through_shell && self.is_shell_command() {
                let quoted = if argument == placeholders::CASE_ARGUMENTS {
                    argument.into()
                } else {
                    shell_words::quote(argument)
                };
                let code = &mut words.to_mut()[shell::CODE_POSITION];
                *code = format!("{} {quoted}", code.to_string_lossy().trim_end()).into();
            } else {
                words.to_mut().push(argument.into());
            }
        }
        words
    }

    /// The files and folders that caserun has made for it, such as its build. They may have other
    /// paths next time.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        let is_private = |path: &&PathBuf| {
            path.iter().any(|name| name == STATE_FOLDER)
                || self.temporary_folders.iter().any(|folder| path.starts_with(folder.path()))
        };
        self.own_paths.iter().filter(is_private).chain(&self.copy).cloned().collect()
    }

    pub fn fleeting_folders(&self) -> Vec<PathBuf> {
        let temporary = self.temporary_folders.iter().map(|folder| folder.path().into());
        temporary.chain(self.private_paths()).collect()
    }

    /// The files that the command names, with those in the folders that it names.
    pub fn own_files(&self, cancel: &Cancel) -> Result<BTreeSet<PathBuf>> {
        // `prepare` may be yet to make one.
        self.own_paths
            .iter()
            .filter(|path| path.exists())
            .flat_map(|path| project_files(path, cancel))
            .collect()
    }

    /// Whether the two are the same bytes, called in the same way. Two scripts in different places may
    /// load different code.
    pub fn is_identical(&self, other: &Self, cancel: &Cancel) -> bool {
        let digests = |files: BTreeSet<PathBuf>| -> BTreeSet<_> {
            files.iter().map(|file| std::fs::read(file).ok().map(|bytes| digest([bytes]))).collect()
        };
        let contents = |program: &Self| program.own_files(cancel).ok().map(digests);
        let stand_alone = [self, other].iter().all(|program| program.loads.surroundings.is_empty());
        self.plain_words() == other.plain_words()
            && contents(self) == contents(other)
            && (stand_alone || self.own_paths == other.own_paths)
    }

    /// The command without the paths of its own files, which differ between copies.
    pub fn plain_words(&self) -> Vec<&OsString> {
        let is_own =
            |word: &&OsString| self.own_paths.iter().any(|path| Path::new(word).starts_with(path));
        self.argv.iter().filter(|word| !is_own(word)).collect()
    }
}

/// Finds a command's first word as a shell in `folder` would, or failing that in `folder` itself.
pub fn locate(program: &OsStr, folder: &Path) -> Option<PathBuf> {
    let found = os::find_program(program, folder);
    let path = paths::resolve(folder, found.as_deref().unwrap_or(program.as_ref()));
    Some(path).filter(|path| is_executable(path))
}
