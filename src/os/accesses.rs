//! What the system saw a program do with paths, on any system.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::files::{self, Stamp};
use crate::support::digest::digest;
use crate::support::files::entries_of;
use crate::support::paths::{self, Shown};
use crate::support::project::STATE_FOLDER;

/// Where Python keeps compiled modules, and the JVM its counters. Both come and go as programs run, and
/// hold nothing that a program's other files do not.
const RUNTIME_CACHES: [&str; 2] = ["__pycache__", "hsperfdata_"];

/// The report on one program and its descendants.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Accesses {
    /// The first of each kind to each path, in order.
    pub list: Vec<Access>,
    pub gap: Option<Gap>,
    pub hindrance: Hindrance,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Access {
    /// Absolute, and with its links and its `..` as the program spelled them.
    pub path: PathBuf,
    pub way: Way,
    /// Of what was there just before.
    pub glance: Glance,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Way {
    /// It asked only what kind of thing is there.
    Tested,
    /// It asked for the size and the times too, and may go by those in place of the content.
    Measured,
    Read,
    Listed,
    Written,
}

/// Why a list of what was read is not complete.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Gap {
    NoReport,
    /// It reached files in a way that cannot be followed, or reached too many.
    Untraceable,
    Talked,
    /// What a suite's steps or its earlier cases have done may bear on it.
    InASuite,
    Wrote(PathBuf),
    Changed(PathBuf),
    /// The run that counts was made without observing.
    Repeated,
}

/// How being observed may have changed what a program did, from the mildest up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Hindrance {
    #[default]
    None,
    /// It handles a signal that could interrupt a call which is waiting to be noted.
    Interruptible,
    /// It made so many calls that the waits add up.
    Slowed,
    /// It asked for something that an observed program cannot have.
    Refused,
}

/// All that can be told of a path without reading a file. It changes whenever the file does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Glance {
    pub found: Found,
    /// What a link says, or the real path of a folder that is reached through one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Found {
    Nothing,
    /// With its mode. One that was only tested has no stamp.
    File(u32, Option<Stamp>),
    /// With its mode, and a digest of its entries if it was listed.
    Folder(u32, Option<String>),
    /// A named pipe or a socket.
    Channel,
    Device,
}

impl Access {
    /// With a glance at what is there now.
    pub fn now(path: PathBuf, way: Way) -> Self {
        Self { glance: Glance::at(&path, way), path, way }
    }

    pub fn is_current(&self) -> bool {
        self.glance == Glance::at(&self.path, self.way)
    }

    /// That of the file, if its content counts.
    pub fn stamp(&self) -> Option<&Stamp> {
        match &self.glance.found {
            Found::File(_, stamp) => stamp.as_ref(),
            _ => None,
        }
    }
}

impl Glance {
    pub fn at(path: &Path, way: Way) -> Self {
        let Ok(entry) = path.symlink_metadata() else {
            return Self { found: Found::Nothing, link: None };
        };
        let mut link = entry.is_symlink().then(|| path.read_link().unwrap_or_default());
        let found = match if link.is_some() { path.metadata() } else { Ok(entry) } {
            Err(_) => Found::Nothing,
            Ok(file) if file.is_file() => Found::File(
                files::mode_of(&file),
                (way != Way::Tested).then(|| Stamp::of_found(path, &file)).flatten(),
            ),
            Ok(folder) if folder.is_dir() => {
                // What is opened from within a folder is known only by the folder's real path.
                link = paths::canonical(path).ok().filter(|real| *real != paths::tidy(path));
                Found::Folder(files::mode_of(&folder), (way == Way::Listed).then(|| listing(path)))
            }
            Ok(other) if files::is_channel(&other) => Found::Channel,
            Ok(_) => Found::Device,
        };
        Self { found, link: link.map(|target| target.to_string_lossy().into_owned()) }
    }
}

fn listing(folder: &Path) -> String {
    let counts = |name: &Path| name != Path::new(STATE_FOLDER) && !is_in_a_runtime_cache(name);
    let described = |entry: std::fs::DirEntry| {
        let kind = entry.file_type().ok()?;
        let mut name = Some(entry.file_name()).filter(|name| counts(name.as_ref()))?;
        name.push(if kind.is_dir() {
            "/"
        } else if kind.is_symlink() {
            "/>"
        } else {
            ""
        });
        Some(name.into_encoded_bytes())
    };
    let mut entries = Vec::from_iter(entries_of(folder).filter_map(described));
    entries.sort_unstable();
    digest([entries.join(&0)])
}

pub fn is_in_a_runtime_cache(path: &Path) -> bool {
    let is_a_cache =
        |name: &[u8]| RUNTIME_CACHES.iter().any(|cache| name.starts_with(cache.as_bytes()));
    path.iter().any(|name| is_a_cache(name.as_encoded_bytes()))
}

/// It follows the name of a program.
impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoReport => {
                write!(f, "has no `depends-on`, and this system does not report what it reads")
            }
            Self::Untraceable => write!(f, "reached files in a way that cannot be followed"),
            Self::InASuite => write!(f, "ran in a suite with `serial`, `setup` or `teardown`"),
            Self::Talked => write!(f, "talked to another process"),
            Self::Wrote(path) => write!(f, "wrote {}", path.shown()),
            Self::Changed(path) => write!(f, "read {}, which changed meanwhile", path.shown()),
            Self::Repeated => write!(f, "had to run again without being observed"),
        }
    }
}
