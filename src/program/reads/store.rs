//! The one file in which a project keeps its lists of what was read.
//!
//! A list is a tree of nodes, each on a line after its own digest, which is its name. Lists share
//! the nodes that they have in common, so a thousand runs of one interpreter cost little more than
//! one. Lines are only ever added, until the file is too large. A list that lacks a node, or has a
//! damaged one, is merely in doubt.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use serde::{Deserialize, Serialize};

use super::list::Reads;
use super::variables::Variables;
use crate::os::files::{Stamp, is_installed};
use crate::os::{self, Access, Found, Glance, Way};
use crate::support::digest::{digest, sha256_of};
use crate::support::locked;
use crate::support::paths::{folder_of, path_from, real_path};
use crate::support::project::Project;
use crate::support::text::Content;
use crate::support::units::ByteSize;

const FILE_NAME: &str = "reads";
const LARGEST: ByteSize = ByteSize::mib(16);
/// A larger file is known by its stamp alone. One outside the project is seldom written again unchanged.
const LARGEST_OWN: ByteSize = ByteSize::mib(256);
const LARGEST_FOREIGN: ByteSize = ByteSize::mib(1);
const DIGITS: usize = 24;

/// The name of a list in the store.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ReadsId(String);

/// How a list compares with what is there today.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Same,
    /// The work may come out otherwise: the list is not complete, or a folder has other entries, or
    /// the system or the environment is another.
    InDoubt,
    /// One of the user's files is another.
    Changed,
}

pub struct ReadStore {
    project: Project,
    /// Paths are kept from here, so that they stay true when the project is moved.
    root: PathBuf,
    /// Each node's JSON.
    nodes: OnceLock<Mutex<HashMap<ReadsId, String>>>,
    standings: Mutex<HashMap<ReadsId, Standing>>,
    digests: Mutex<HashMap<PathBuf, (Stamp, Option<String>)>>,
}

#[derive(Serialize, Deserialize)]
enum Node {
    Parts(Vec<ReadsId>),
    Paths(Vec<Entry>),
    /// With their digest.
    Variables(Variables, String),
    Gap,
}

/// The last is a digest of the file, so that one which is saved unchanged counts as the same.
#[derive(Serialize, Deserialize)]
struct Entry(PathBuf, Way, Glance, Option<String>);

impl ReadStore {
    /// Nothing is read until it is needed.
    pub fn of(project: &Project) -> Self {
        Self {
            project: project.clone(),
            root: real_path(project.root()),
            nodes: OnceLock::new(),
            standings: Mutex::default(),
            digests: Mutex::default(),
        }
    }

    /// If the file cannot be written, the list is only in doubt next time.
    pub fn keep(&self, reads: &Reads) -> ReadsId {
        let mut by_folder: BTreeMap<_, Vec<&Access>> = BTreeMap::new();
        for access in reads.accesses.iter().filter(|access| access.way != Way::Written) {
            by_folder.entry(folder_of(&access.path).as_os_str()).or_default().push(access);
        }
        let mut lines = String::new();
        // A list that differs from another in one folder then repeats few of the others' names.
        let mut shelves: BTreeMap<u8, Vec<ReadsId>> = BTreeMap::new();
        for (folder, mut accesses) in by_folder {
            accesses.sort_by_key(|access| (access.path.as_os_str(), access.way));
            accesses.dedup();
            let node = Node::Paths(accesses.into_iter().map(|access| self.entry(access)).collect());
            let shelf = folder.as_encoded_bytes().iter().fold(0, |sum, byte| sum ^ byte) % 8;
            shelves.entry(shelf).or_default().push(self.add(&node, &mut lines));
        }
        let variables = Node::Variables(reads.variables.clone(), reads.variables.digest());
        let parts = shelves.into_values().map(Node::Parts).chain([variables]);
        let parts = parts.chain(reads.gap.is_some().then_some(Node::Gap));
        let parts = parts.map(|node| self.add(&node, &mut lines)).collect();
        let id = self.add(&Node::Parts(parts), &mut lines);
        if !lines.is_empty()
            && let Ok(path) = self.project.writable_state_path(FILE_NAME)
        {
            let file = File::options().create(true).append(true).open(path);
            let _ = file.and_then(|mut file| file.write_all(lines.as_bytes()));
        }
        id
    }

    pub fn forget_standings(&self) {
        locked(&self.standings).clear();
    }

    /// What it finds for a node holds until it is told to forget that.
    pub fn standing(&self, id: &ReadsId) -> Standing {
        if let Some(&known) = locked(&self.standings).get(id) {
            return known;
        }
        let standing = match self.node(id) {
            Some(Node::Parts(parts)) => parts.iter().map(|part| self.standing(part)).max(),
            Some(Node::Paths(entries)) => entries.iter().map(|entry| self.check(entry).0).max(),
            Some(Node::Variables(variables, then)) if variables.digest() == then => None,
            _ => Some(Standing::InDoubt),
        };
        *locked(&self.standings).entry(id.clone()).or_insert(standing.unwrap_or(Standing::Same))
    }

    /// The list, if it is complete and all of it is still the same.
    pub fn recall(&self, id: &ReadsId) -> Option<Reads> {
        let mut reads = Reads::default();
        match self.node(id)? {
            Node::Parts(parts) => {
                for part in parts {
                    reads.add(self.recall(&part)?);
                }
            }
            Node::Paths(entries) => {
                for (standing, access) in entries.iter().map(|entry| self.check(entry)) {
                    reads.accesses.push(Some(access).filter(|_| standing == Standing::Same)?);
                }
            }
            Node::Variables(variables, then) if variables.digest() == then => {
                reads.variables = variables
            }
            Node::Variables(..) | Node::Gap => return None,
        }
        Some(reads)
    }

    fn entry(&self, access: &Access) -> Entry {
        let Access { path, way, glance } = access;
        Entry(path_from(&self.root, path), *way, glance.clone(), self.digest_of(access))
    }

    /// Also returns the access as it would be now.
    fn check(&self, Entry(path, way, then, content): &Entry) -> (Standing, Access) {
        let now = Access::now(self.absolute(path), *way);
        let standing = match (&then.found, &now.glance.found) {
            _ if *then == now.glance => Standing::Same,
            (Found::File(old_mode, _), Found::File(mode, _)) if content.is_some() => {
                let is_same_content = self.digest_of(&now) == *content;
                if is_same_content && (old_mode, &then.link) == (mode, &now.glance.link) {
                    Standing::Same
                } else if is_same_content || is_installed(&now.path, &self.root) {
                    Standing::InDoubt
                } else {
                    Standing::Changed
                }
            }
            (Found::File(..), Found::Nothing) | (Found::Nothing, Found::File(..))
                if now.path.starts_with(&self.root) =>
            {
                Standing::Changed
            }
            _ => Standing::InDoubt,
        };
        (standing, now)
    }

    /// There is none unless the file is still as the access found it.
    fn digest_of(&self, access: &Access) -> Option<String> {
        let stamp = access.stamp()?;
        if let Some((_, known)) =
            locked(&self.digests).get(&access.path).filter(|known| known.0 == *stamp)
        {
            return known.clone();
        }
        let largest =
            if access.path.starts_with(&self.root) { LARGEST_OWN } else { LARGEST_FOREIGN };
        let content = match stamp.size() {
            // A file that the kernel makes up claims to be empty, and may never end.
            0 => Some(Content::default()),
            size => (size <= largest.0).then(|| Content::open(&access.path).ok()).flatten(),
        };
        let mut found =
            content.and_then(|content| sha256_of(&content).ok()).filter(|_| access.is_current());
        found.iter_mut().for_each(|digits| digits.truncate(DIGITS));
        locked(&self.digests).insert(access.path.clone(), (stamp.clone(), found.clone()));
        found
    }

    /// Only a `..` at the start is the store's. A later one may follow a link, or a folder that is absent.
    fn absolute(&self, path: &Path) -> PathBuf {
        let ups = path.components().take_while(|part| *part == Component::ParentDir).count();
        let mut place = self.root.ancestors().nth(ups).unwrap_or("/".as_ref()).to_owned();
        place.extend(path.components().skip(ups));
        place
    }

    /// Adds the node's line to `lines`, if it is new. The line end comes first, so that a line which was
    /// cut short does not spoil the next.
    fn add(&self, node: &Node, lines: &mut String) -> ReadsId {
        // JSON cannot hold a path that is not UTF-8, and an empty node is a damaged one.
        let json = serde_json::to_string(node).unwrap_or_default();
        let id = ReadsId(digest([&json]));
        let mut nodes = locked(self.nodes());
        if nodes.get(&id) != Some(&json) {
            *lines += &format!("\n{} {json}", id.0);
            nodes.insert(id.clone(), json);
        }
        id
    }

    fn node(&self, id: &ReadsId) -> Option<Node> {
        let nodes = locked(self.nodes());
        serde_json::from_str(nodes.get(id).filter(|json| digest([json]) == id.0)?).ok()
    }

    fn nodes(&self) -> &Mutex<HashMap<ReadsId, String>> {
        self.nodes.get_or_init(|| {
            let Some(path) = self.project.state_path(FILE_NAME) else { return Mutex::default() };
            let bytes = Content::open(&path)
                .and_then(|content| content.read(0..2 * LARGEST.0).map(Vec::from));
            let bytes = bytes.unwrap_or_default();
            let mut text = String::from_utf8_lossy(&bytes);
            if text.len() as u64 > LARGEST.0 {
                text = newest_half(&text).into();
                let _ = os::files::replace(&path, &|out| out.write_all(text.as_bytes()));
            }
            Mutex::new(
                lines_of(&text).map(|(id, json)| (ReadsId(id.into()), json.into())).collect(),
            )
        })
    }
}

fn lines_of(text: &str) -> impl DoubleEndedIterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| line.split_once(' '))
}

/// The latest lines, with the older ones that they need.
fn newest_half(text: &str) -> String {
    let by_name: HashMap<_, _> = lines_of(text).collect();
    let mut pending = Vec::from_iter(lines_of(text).map(|(id, _)| id.to_owned()));
    let (mut seen, mut kept, mut bytes) = (HashSet::new(), Vec::new(), 0);
    while let Some(id) = pending.pop().filter(|_| bytes < LARGEST.0 / 2) {
        let Some(json) = by_name.get(&*id).filter(|_| seen.insert(id.clone())) else { continue };
        if let Ok(Node::Parts(parts)) = serde_json::from_str(json) {
            pending.extend(parts.into_iter().map(|part| part.0));
        }
        kept.push(format!("\n{id} {json}"));
        bytes += (id.len() + json.len()) as u64;
    }
    kept.into_iter().rev().collect()
}
