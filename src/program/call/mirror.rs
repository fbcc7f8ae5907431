//! Giving a program a copy of its input, which it may change, with the input's neighbours still beside it.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::os;
use crate::support::files;
use crate::support::paths::{self, folder_of};
use crate::support::project::Project;

/// A tree of folders like the user's, in which every entry is a link to the real one, but for one
/// copy. So an input can still import `util.src` or `../lib/util.src`.
#[derive(Default)]
pub struct Mirror {
    /// The real folders that have been mirrored.
    folders: HashSet<PathBuf>,
    /// The file that is a copy at present, with the copy's path.
    copied: Option<(PathBuf, PathBuf)>,
}

impl Mirror {
    /// Returns the path of the copy. `file` is absolute, and `home` is where the tree lies.
    pub fn copy(&mut self, file: &Path, home: &Path, project: &Project) -> io::Result<PathBuf> {
        if let Some((original, copy)) = self.copied.take() {
            os::files::remove_tree(&copy)?;
            os::files::link_to(&original, &copy)?;
        }
        let file = paths::real_place(file);
        let top = top_above(folder_of(&file), project);
        let place_of = |path: &Path| paths::path_under(home, path);
        let way =
            Vec::from_iter(file.ancestors().skip(1).take_while(|folder| folder.starts_with(top)));
        // A link on the way down would lead into the user's own folders.
        for folder in Vec::from_iter(file.ancestors().skip(1)).into_iter().rev() {
            let place = place_of(folder);
            if place.is_symlink() {
                fs::remove_file(&place)?;
            }
            if way.contains(&folder) && self.folders.insert(folder.into()) {
                link_entries(folder, &place)?;
            }
        }
        let copy = place_of(&file);
        os::files::remove_tree(&copy)?;
        fs::copy(&file, &copy)?;
        self.copied = Some((file, copy.clone()));
        Ok(copy)
    }
}

/// As far up as an input may be expected to reach.
fn top_above<'a>(folder: &'a Path, project: &Project) -> &'a Path {
    let above = |is_top: &dyn Fn(&Path) -> bool| folder.ancestors().find(|above| is_top(above));
    let repository = above(&|above| above.join(".git").exists());
    repository.or_else(|| above(&|above| project.root().starts_with(above))).unwrap_or(folder)
}

fn link_entries(folder: &Path, place: &Path) -> io::Result<()> {
    fs::create_dir_all(place)?;
    for entry in files::entries_of(folder) {
        let link = place.join(entry.file_name());
        if link.symlink_metadata().is_err() {
            os::files::link_to(&entry.path(), &link)?;
        }
    }
    Ok(())
}
