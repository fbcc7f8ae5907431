//! All that a folder holds, as a value. A link is its text, and is never followed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};

use crate::os;
use crate::support::cancel::Cancel;
use crate::support::digest::{digest, sha256_of};
use crate::support::error::{Context, Result, fail};
use crate::support::paths::Shown;
use crate::support::search::search_without_links;
use crate::support::text::{Content, Spool};
use crate::support::units::{ByteSize, grouped};
use crate::support::{files, paths};

const MOST_ITEMS: usize = 10_000;
const LARGEST: ByteSize = ByteSize::mib(256);

/// By their paths from the top, so each folder comes before what it holds.
#[derive(Clone, Default)]
pub struct FolderContents(pub BTreeMap<PathBuf, Item>);

#[derive(Clone)]
pub enum Item {
    File { content: Content, is_executable: bool },
    Link(PathBuf),
    Folder,
}

impl FolderContents {
    /// It holds its own copy of each file, so it outlasts the folder.
    pub fn read(root: &Path, cancel: &Cancel) -> Result<Self> {
        let mut found = Vec::new();
        let mut bytes = 0;
        for entry in search_without_links(root, cancel) {
            let (path, metadata) = entry?;
            bytes += if metadata.is_file() { metadata.len() } else { 0 };
            if found.len() == MOST_ITEMS || bytes > LARGEST.0 {
                fail!(
                    "{} holds more than the limit of {} files and folders, or of {LARGEST}",
                    root.shown(),
                    grouped(MOST_ITEMS)
                );
            }
            found.push((path, metadata.file_type()));
        }
        // All files share one store, since each large one would otherwise hold a descriptor.
        let mut store = Spool::default();
        let mut lengths = Vec::new();
        for (path, _) in found.iter().filter(|(_, kind)| kind.is_file()) {
            let copied = File::open(path).and_then(|mut file| io::copy(&mut file, &mut store));
            lengths.push(copied.context(|| format!("cannot read {}", path.shown()))?);
        }
        let mut rest =
            store.finish().context(|| format!("cannot keep a copy of {}", root.shown()))?;
        let mut lengths = lengths.into_iter();
        let mut items = BTreeMap::new();
        for (path, kind) in found {
            let item = if kind.is_dir() {
                Item::Folder
            } else if kind.is_symlink() {
                Item::Link(path.read_link().context(|| format!("cannot read {}", path.shown()))?)
            } else if let Some(len) = kind.is_file().then(|| lengths.next()).flatten() {
                let content = rest.slice(0..len);
                rest = rest.skip(len);
                Item::File { content, is_executable: os::files::is_executable(&path) }
            } else {
                fail!("{} is neither a file, a folder nor a link", path.shown());
            };
            items.insert(paths::path_between(root, &path), item);
        }
        Ok(Self(items))
    }

    /// The paths of all that is under `root`, as far as it can be read and is within the limit.
    pub fn paths_under(root: &Path, cancel: &Cancel) -> Vec<PathBuf> {
        search_without_links(root, cancel)
            .map_while(Result::ok)
            .take(MOST_ITEMS)
            .map(|(path, _)| path)
            .collect()
    }

    /// Git keeps no empty folder, so only these say what a folder holds.
    pub fn files_and_links(&self) -> impl Iterator<Item = (&PathBuf, &Item)> {
        self.0.iter().filter(|(_, item)| !matches!(item, Item::Folder))
    }

    /// A link by which a program in a copy could reach beyond that copy. `root` is where this was read.
    pub fn link_leading_out(&self, root: &Path) -> Option<&Path> {
        let leads_out = |path: &Path, target: &Path| {
            let way = path.with_file_name(target);
            let depth = way.components().try_fold(0_usize, |depth, part| match part {
                Component::Normal(_) => Some(depth + 1),
                Component::CurDir => Some(depth),
                Component::ParentDir => depth.checked_sub(1),
                Component::RootDir | Component::Prefix(_) => None,
            });
            // Its way may also pass through other links.
            depth.is_none()
                || !paths::real_path(&root.join(way)).starts_with(paths::real_path(root))
        };
        let mut items = self.0.iter();
        items
            .find(|(path, item)| matches!(item, Item::Link(target) if leads_out(path, target)))
            .map(|(path, _)| &**path)
    }

    /// Whatever has one of its names under `root` is removed, unless both are folders.
    pub fn write_to(&self, root: &Path) -> Result<()> {
        files::make_folder(root)?;
        for (path, item) in &self.0 {
            let path = root.join(path);
            if !matches!(item, Item::Folder)
                || !path.symlink_metadata().is_ok_and(|found| found.is_dir())
            {
                os::files::remove_tree(&path)
                    .context(|| format!("cannot remove {}", path.shown()))?;
                item.write_at(&path)?;
            }
        }
        Ok(())
    }

    /// Equal for two that hold the same.
    pub fn digest(&self) -> io::Result<String> {
        let mut parts = Vec::new();
        for (path, item) in &self.0 {
            parts.push(match item {
                Item::File { content, is_executable } => {
                    format!("{path:?} {is_executable} {}", sha256_of(content)?)
                }
                Item::Link(target) => format!("{path:?} {target:?}"),
                Item::Folder => format!("{path:?}"),
            });
        }
        Ok(digest(parts))
    }
}

impl Item {
    /// Nothing may have that name yet.
    pub fn write_at(&self, path: &Path) -> Result<()> {
        files::make_folder(paths::folder_of(path))?;
        let written = match self {
            Self::File { content, is_executable } => {
                let written =
                    File::create_new(path).and_then(|mut file| content.write_to(&mut file));
                written.and_then(|()| {
                    if *is_executable { os::files::make_executable(path) } else { Ok(()) }
                })
            }
            Self::Link(target) => os::files::link_to(target, path),
            Self::Folder => fs::create_dir_all(path),
        };
        written.context(|| format!("cannot write {}", path.shown()))
    }
}
