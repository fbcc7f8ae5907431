//! What a confined engine may read, and the environment that it gets. `os` enforces it.

mod toolchains;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use crate::config::{Limits, SandboxOptions, Settings};
use crate::os::{self, Confinement, Ending, Launch, Stderr, Supervisor};
use crate::support::cancel::Cancel;
use crate::support::digest::digest;
use crate::support::error::{Result, fail};
use crate::support::files;
use crate::support::paths::{canonical, real_path};
use crate::support::text::Content;

type Variables = Vec<(OsString, OsString)>;

/// A container may forbid what its kernel has, and then every program would seem to be at fault.
static OBSTACLE: LazyLock<Option<String>> =
    LazyLock::new(|| os::check_confinement().and_then(|()| try_a_program()).err());

/// All its paths are real ones, with no link in them.
#[derive(Clone)]
pub struct Sandbox {
    readable: BTreeSet<PathBuf>,
    /// Those of them that are the same for every engine.
    installed: BTreeSet<PathBuf>,
    /// The folders that must stay shut, even where they lie in one that is opened.
    private: Vec<PathBuf>,
    variables: Variables,
    /// Set once its program has been seen to write in `/tmp` or `/dev/shm`.
    needs_temp_folders: Arc<AtomicBool>,
}

impl Sandbox {
    /// Opens the system, the toolchains and what the options name. It fails if this system cannot
    /// confine a program.
    pub fn new(options: &SandboxOptions, settings: &Settings) -> Result<Self> {
        if let Some(why) = &*OBSTACLE {
            fail!(
                "the sandbox does not work here: {why}; --no-sandbox runs programs with your own rights"
            );
        }
        let mut sandbox = Self {
            readable: options.allow_read.iter().map(|path| real_path(path)).collect(),
            installed: BTreeSet::new(),
            private: private_folders(settings),
            variables: toolchains::variables(),
            needs_temp_folders: Arc::default(),
        };
        sandbox.open(os::system_paths());
        sandbox.open(toolchains::of_languages(&settings.catalog, &sandbox.private));
        sandbox.installed = sandbox.readable.clone();
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        // A shell would stop at a program that it can see and cannot read.
        let open = std::env::split_paths(&search_path).filter(|folder| sandbox.may_read(folder));
        let search_path = std::env::join_paths(open).unwrap_or_default();
        sandbox.variables.push(("PATH".into(), search_path));
        Ok(sandbox)
    }

    /// The same, with these open too.
    pub fn reading(&self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        let mut sandbox = self.clone();
        sandbox.open(paths);
        sandbox
    }

    /// The same, with an installed program open, and all that was installed with it.
    pub fn running(&self, tool: &Path) -> Self {
        if self.may_read(tool) {
            return self.clone();
        }
        self.reading(toolchains::installed_with(tool, &self.private))
    }

    pub fn may_read(&self, path: &Path) -> bool {
        real_path(path).ancestors().any(|above| self.readable.contains(above))
    }

    /// Equal for two that open the same paths.
    pub fn digest(&self) -> String {
        digest(self.readable.iter().map(|path| path.as_os_str().as_encoded_bytes()))
    }

    /// The program may also read the `given` files. Its home is the first of its `scratch` folders.
    pub fn confine(&self, launch: Launch, given: &[&Path], scratch: &[&Path]) -> Launch {
        let home = ["HOME", "TMPDIR"].map(|name| (name.into(), scratch[0].into()));
        let readable = self
            .readable
            .difference(&self.installed)
            .map(PathBuf::as_path)
            .chain(given.iter().copied());
        Launch {
            env: [&self.variables[..], &home, &launch.env].concat(),
            confinement: Some(Confinement {
                installed: self.installed.iter().map(OsString::from).collect(),
                readable: readable.map(OsString::from).collect(),
                writable: scratch.iter().map(OsString::from).collect(),
                may_lack_temp_folders: false,
            }),
            ..launch
        }
    }

    pub fn needs_temp_folders(&self) -> bool {
        self.needs_temp_folders.load(Ordering::Relaxed)
    }

    pub fn grant_temp_folders(&self) {
        self.needs_temp_folders.store(true, Ordering::Relaxed);
    }

    /// A rule cannot have an exception. So in place of a folder that holds a private one, its other
    /// entries are opened.
    fn open(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let mut pending =
            Vec::from_iter(paths.into_iter().filter_map(|path| canonical(&path).ok()));
        while let Some(path) = pending.pop() {
            if self.private.contains(&path) {
                continue;
            }
            if self.private.iter().any(|private| private.starts_with(&path)) {
                let entries = files::entries_of(&path).map(|entry| entry.path());
                pending.extend(entries.filter(|entry| !entry.is_symlink()));
            } else if !path.ancestors().any(|above| self.readable.contains(above)) {
                self.readable.insert(path);
            }
        }
    }
}

fn private_folders(settings: &Settings) -> Vec<PathBuf> {
    let Settings { project, catalog, selection, .. } = settings;
    let named = selection.named_paths.iter().chain(&selection.configured_paths);
    let of_cases = named.map(|path| project.absolute(path));
    let folders = [project.root().into(), catalog.folder.clone(), std::env::temp_dir()];
    let all = of_cases
        .chain(folders)
        .chain(selection.reserved.iter().map(|reserved| reserved.path.clone()))
        .chain(std::env::home_dir());
    Vec::from_iter(BTreeSet::from_iter(all.map(|path| real_path(&path))))
}

fn try_a_program() -> Result<(), String> {
    let supervisor = Supervisor::start(1).map_err(|error| error.to_string())?;
    let installed = os::system_paths().into_iter().map(OsString::from).collect();
    let confinement = Confinement {
        installed,
        readable: Vec::new(),
        writable: Vec::new(),
        may_lack_temp_folders: true,
    };
    let argv = ["/bin/sh", "-c", ""].map(OsString::from).into();
    let launch = Launch {
        confinement: Some(confinement),
        ..Launch::new(argv, supervisor.scratch(), Vec::new(), Limits::default().bounds())
    };
    let ran = supervisor.run(launch, &Content::default(), Stderr::Sampled, &Cancel::default());
    match ran.map_err(|error| error.to_string())?.0.ending {
        Ending::Exited(0) => Ok(()),
        ending => Err(format!("a confined shell {ending}")),
    }
}
