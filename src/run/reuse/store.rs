//! The file of results that may be reused.
//!
//! Each line has a key, a checksum and a value, with the most recently used first. The file is
//! replaced whole, and a line that is damaged is passed over.

use std::collections::{HashMap, HashSet};

use crate::os;
use crate::support::cancel::Cancel;
use crate::support::digest::digest;
use crate::support::error::Result;
use crate::support::files;
use crate::support::project::Project;
use crate::support::text::Content;
use crate::support::units::ByteSize;

const FILE_NAME: &str = "results";
pub const LARGEST: ByteSize = ByteSize::mib(32);

pub struct Store {
    /// By key, each value with its checksum.
    entries: HashMap<String, (String, String)>,
}

impl Store {
    pub fn load(project: &Project) -> Self {
        let entry = |line: &str| {
            let (key, rest) = line.split_once(' ')?;
            let (checksum, value) = rest.split_once(' ')?;
            Some((key.into(), (checksum.into(), value.into())))
        };
        Self { entries: text(project).lines().filter_map(entry).collect() }
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let (checksum, value) = self.entries.get(key)?;
        (*checksum == digest([key, value])).then_some(value)
    }
}

/// Puts these keys and values first, before whatever other runs have saved by now.
pub fn save<'a>(newest: impl Iterator<Item = (&'a str, &'a str)>, project: &Project) -> Result<()> {
    let path = project.writable_state_path(FILE_NAME)?;
    // An interrupted run keeps its results too, so nothing may cancel this wait.
    let _lock = files::lock(&path.with_extension("lock"), &Cancel::default())?;
    let newest = newest.map(|(key, value)| format!("{key} {} {value}", digest([key, value])));
    let older = text(project);
    let mut keys = HashSet::new();
    let mut kept = String::new();
    for line in newest.chain(older.lines().map(String::from)) {
        let is_first = line.split_once(' ').is_some_and(|(key, _)| keys.insert(key.to_owned()));
        if is_first && ((kept.len() + line.len()) as u64) < LARGEST.0 {
            kept += &(line + "\n");
        }
    }
    os::files::replace(&path, &|out| out.write_all(kept.as_bytes()))
}

fn text(project: &Project) -> String {
    let read = |path: std::path::PathBuf| Content::open(&path)?.read(0..LARGEST.0).map(Vec::from);
    let bytes = project.state_path(FILE_NAME).and_then(|path| read(path).ok());
    String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
}
