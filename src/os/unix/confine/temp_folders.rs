//! The folders that stand in for `/tmp` and `/dev/shm`, for one confined program.

use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::os::{Confinement, Launch, files};
use crate::support::files::entries_of;
use crate::support::paths::real_path;

/// The system's folders, each with the name of the one that stands in for it.
const SHARED: [(&str, &str); 2] = [("/tmp", "own-tmp"), ("/dev/shm", "own-shm")];

/// How a program gets them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum TempFolders {
    /// They are like any other folders. This needs a user namespace.
    Mounted,
    /// The warden makes its calls for it, so it can neither enter a folder nor run a file there.
    Redirected,
    /// It has none, and is stopped as soon as it tries to make something there.
    Withheld,
}

pub struct StandIns {
    /// The warden's scratch folder, where they lie.
    home: PathBuf,
    /// The program's other paths. Those that lie in the system's folders must stay in reach.
    needed: Vec<PathBuf>,
    /// Those of the system's folders whose entries it may read.
    readable_tops: Vec<&'static str>,
}

impl StandIns {
    pub fn new(home: &Path, launch: &Launch, confinement: &Confinement) -> Self {
        let Confinement { installed, readable, writable, .. } = confinement;
        let needed = installed.iter().chain(readable).chain(writable).chain([&launch.folder]);
        let tops = SHARED.into_iter().map(|(shared, _)| shared);
        let readable_tops = tops.filter(|top| readable.iter().any(|path| path == top)).collect();
        Self { home: home.into(), needed: needed.map(PathBuf::from).collect(), readable_tops }
    }

    /// Each of the system's folders, with its stand-in.
    pub fn pairs(&self) -> [(&'static Path, PathBuf); 2] {
        SHARED.map(|(shared, name)| (Path::new(shared), self.home.join(name)))
    }

    pub fn readable_entries(&self) -> Vec<OsString> {
        self.readable_tops
            .iter()
            .flat_map(|top| entries_of(top.as_ref()))
            .map(|entry| entry.path().into())
            .collect()
    }

    /// Returns them, with nothing left of the last program.
    pub fn make_empty(&self) -> io::Result<Vec<PathBuf>> {
        let make = |(_, folder): (_, PathBuf)| {
            files::make_empty(&folder)
                .map(|()| folder)
                .map_err(|error| io::Error::other(error.to_string()))
        };
        self.pairs().into_iter().map(make).collect()
    }

    /// Where an absolute path of the program's leads, if that is to a stand-in.
    pub fn place_of(&self, path: &Path) -> Option<PathBuf> {
        let (shared, name) = SHARED.into_iter().find(|(shared, _)| path.starts_with(shared))?;
        let rest = path.strip_prefix(shared).ok()?;
        let is_the_systems = match rest.components().next() {
            Some(Component::Normal(first)) => self.is_needed(&Path::new(shared).join(first)),
            other => other.is_some(),
        };
        (!is_the_systems).then(|| self.home.join(name).join(rest))
    }

    fn is_needed(&self, entry: &Path) -> bool {
        let is_on_a_way = |entry: &Path| self.needed.iter().any(|path| path.starts_with(entry));
        let leads_into_one =
            |target: &Path| self.needed.iter().any(|path| target.starts_with(path));
        self.home.starts_with(entry)
            || is_on_a_way(entry)
            || entry.exists() && self.readable_tops.iter().any(|top| entry.starts_with(top))
            || entry.is_symlink()
                && Some(real_path(entry))
                    .is_some_and(|target| is_on_a_way(&target) || leads_into_one(&target))
    }
}
