//! Working with paths.

use std::path::{Component, Path, PathBuf};

/// The folder that holds `path`, which for a bare name is `.`.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Empty if there is none.
pub fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

/// The way from one absolute, tidy path to another. It is empty if they are the same.
pub fn path_between(from: &Path, to: &Path) -> PathBuf {
    pathdiff::diff_paths(to, from).unwrap_or_else(|| to.to_owned())
}

/// A path that stays true when the root is moved. A system's file, which shares no folder with the
/// root, does not move with it.
pub fn path_from(root: &Path, path: &Path) -> PathBuf {
    let top = |path: &Path| path.components().nth(1).map(Component::as_os_str).map(PathBuf::from);
    match path.strip_prefix(root) {
        Ok(inside) => inside.into(),
        Err(_) if top(root) == top(path) => path_between(root, path),
        Err(_) => path.into(),
    }
}

/// Drops `.`, and each `..` that undoes a real folder. After a link, `..` leads elsewhere.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() && !tidied.is_symlink() => {
                tidied.pop();
            }
            _ => tidied.push(part),
        }
    }
    tidied
}

/// Where `path` leads from `folder`.
pub fn resolve(folder: &Path, path: impl AsRef<Path>) -> PathBuf {
    tidy(&folder.join(path))
}

/// An absolute path with no link among its folders. Its last name is kept, and need not exist.
pub fn real_place(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => real_path(folder).join(name),
        _ => path.to_owned(),
    }
}

/// Where an absolute path really leads, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| real_place(path))
}

/// Where a copy of `path` goes under `folder`, keeping as much of the path as stays inside it.
pub fn path_under(folder: &Path, path: &Path) -> PathBuf {
    let mut inside = folder.to_owned();
    for part in path.components() {
        match part {
            Component::Normal(name) => inside.push(name),
            Component::ParentDir => inside.push("__"),
            _ => {}
        }
    }
    inside
}

/// Bytes that sort as people would: each number is led by its length, so 2 comes before 10.
pub fn natural_key(path: &Path) -> Vec<u8> {
    let text = path.as_os_str().as_encoded_bytes();
    let mut key = Vec::with_capacity(text.len() + 8);
    for run in text.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            let leading_zeros = run.iter().take_while(|&&digit| digit == b'0').count();
            key.extend([b'0', (run.len() - leading_zeros) as u8]);
            key.extend(&run[leading_zeros..]);
        } else {
            // A name sorts before the longer names that begin with it.
            key.extend(run.iter().map(|&byte| match byte {
                b'/' => 0,
                b'.' => 1,
                _ => byte,
            }));
        }
    }
    key
}

/// The way to `folder` from the top of its checkout: GitHub's workspace, or git's.
pub fn place_in_checkout(folder: &Path) -> PathBuf {
    let workspace =
        std::env::var_os("GITHUB_WORKSPACE").and_then(|path| std::fs::canonicalize(path).ok());
    let repository =
        || folder.ancestors().find(|above| above.join(".git").exists()).map(PathBuf::from);
    workspace.or_else(repository).map(|top| path_between(&top, folder)).unwrap_or_default()
}
