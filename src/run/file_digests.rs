//! The digests of files, each of which is read again only when it has changed.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::os;
use crate::os::files::Stamp;
use crate::support::digest::sha256_of;
use crate::support::error::Result;
use crate::support::locked;
use crate::support::project::Project;
use crate::support::text::Content;

const FILE_NAME: &str = "digests.json";
/// Beyond this many, only those that the last run used are kept.
const MOST_KEPT: usize = 50_000;

type Digests = HashMap<String, (Stamp, String)>;

pub struct FileDigests {
    project: Project,
    began: Stamp,
    /// From earlier runs.
    kept: Digests,
    /// Every file that this run has asked about, as it was when it was first read.
    used: Mutex<HashMap<PathBuf, (Stamp, String)>>,
}

impl FileDigests {
    pub fn load(project: &Project) -> Result<Self> {
        let text = project.state_path(FILE_NAME).and_then(|path| std::fs::read(path).ok());
        let kept = text.and_then(|text| serde_json::from_slice(&text).ok()).unwrap_or_default();
        Ok(Self { project: project.clone(), began: Stamp::now()?, kept, used: Mutex::default() })
    }

    /// The SHA-256 of the file at this absolute path, if it can be read.
    pub fn of(&self, path: &Path) -> Option<String> {
        let stamp = Stamp::of(path)?;
        let if_current = |known: &(Stamp, String)| (known.0 == stamp).then(|| known.1.clone());
        if let Some(digest) = locked(&self.used).get(path).and_then(if_current) {
            return Some(digest);
        }
        let kept = path.to_str().and_then(|path| self.kept.get(path)).and_then(if_current);
        let digest = kept.or_else(|| sha256_of(&Content::open(path).ok()?).ok())?;
        locked(&self.used).entry(path.into()).or_insert((stamp, digest.clone()));
        Some(digest)
    }

    /// Those that have changed since this run first read them.
    pub fn changed_files(&self) -> BTreeSet<PathBuf> {
        let used = locked(&self.used);
        let changed =
            used.iter().filter(|(path, (stamp, _))| Stamp::of(path).as_ref() != Some(stamp));
        changed.map(|(path, _)| path.clone()).collect()
    }

    /// Nothing is lost if this fails, so it does so in silence.
    pub fn save(&self) {
        let used = locked(&self.used);
        // A file that was written just now could change again and keep its stamp.
        let settled = used.iter().filter(|(_, (stamp, _))| stamp.is_older_than(&self.began));
        let settled = settled.filter_map(|(path, known)| Some((path.to_str()?, known)));
        if settled.clone().all(|(path, known)| self.kept.get(path) == Some(known)) {
            return;
        }
        let older = self.kept.iter().filter(|_| self.kept.len() <= MOST_KEPT);
        let all: HashMap<_, _> =
            older.map(|(path, known)| (&**path, known)).chain(settled).collect();
        let write =
            |path: PathBuf| os::files::replace(&path, &|out| Ok(serde_json::to_writer(out, &all)?));
        let _ = self.project.writable_state_path(FILE_NAME).and_then(write);
    }
}
