//! Working with paths.
//!
//! Windows takes a slash as well as a backslash. So paths have slashes on every system, and mean the
//! same in a report wherever that was made.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf, is_separator};

use super::IS_WINDOWS;

/// On Windows, the same path with slashes, and without the `\\?\` that compilers refuse.
pub fn with_slashes(path: PathBuf) -> PathBuf {
    match path.to_str().filter(|_| IS_WINDOWS).map(slashed) {
        Some(Cow::Owned(text)) => text.into(),
        _ => path,
    }
}

/// The same for a path or a pattern that is text.
pub fn slashed(text: &str) -> Cow<'_, str> {
    if !IS_WINDOWS || !text.contains('\\') {
        return text.into();
    }
    let plain = match text.strip_prefix(r"\\?\") {
        Some(rest) => rest.strip_prefix("UNC").map_or(rest.into(), |share| format!(r"\{share}")),
        None => text.to_owned(),
    };
    plain.replace('\\', "/").into()
}

pub trait Shown {
    /// As a message names it.
    fn shown(&self) -> String;
}

impl Shown for Path {
    fn shown(&self) -> String {
        slashed(&self.to_string_lossy()).into()
    }
}

/// Whether a word is spelled as a path, and not as a bare name.
pub fn has_separator(word: impl AsRef<OsStr>) -> bool {
    word.as_ref().as_encoded_bytes().iter().any(|&byte| is_separator(byte.into()))
}

/// Where a path that exists really leads.
#[expect(clippy::disallowed_methods, reason = "this is what the others are to call")]
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = with_slashes(path.canonicalize()?);
    let is_a_share =
        |path: &Path| IS_WINDOWS && path.as_os_str().as_encoded_bytes().starts_with(b"//");
    if !is_a_share(&real) {
        return Ok(real);
    }
    // Users know a mapped drive by its letter, and `cmd` cannot start in the share behind it.
    let spelled = with_slashes(std::path::absolute(path)?);
    Ok(if is_a_share(&spelled) { real } else { spelled })
}

/// The spelling by which Windows's own calls take a path of any length. `std` sees to that itself.
#[expect(clippy::disallowed_methods, reason = "it adds the prefix for that")]
pub fn of_any_length(path: &Path) -> PathBuf {
    let prefixed = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    IS_WINDOWS.then(prefixed).flatten().unwrap_or_else(|| path.into())
}

/// Each way in which the paths under an absolute folder may start in a message. The top of a disk has none.
pub fn prefixes_of(folder: &Path) -> Vec<String> {
    let text = slashed(&folder.to_string_lossy()).into_owned();
    let mut prefixes = vec![format!("{text}/")];
    if IS_WINDOWS {
        prefixes.extend([format!(r"{text}\"), format!(r"{}\", text.replace('/', r"\"))]);
    }
    prefixes.retain(|_| folder.parent().is_some());
    prefixes
}

/// A message with the paths under this folder made relative to it.
pub fn without_folder(message: &str, folder: &Path) -> String {
    prefixes_of(folder).iter().fold(message.into(), |message, prefix| message.replace(prefix, ""))
}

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
    let is_on_another_disk = from.is_absolute()
        && to.is_absolute()
        && from.components().next() != to.components().next();
    with_slashes(
        pathdiff::diff_paths(to, from)
            .filter(|_| !is_on_another_disk)
            .unwrap_or_else(|| to.to_owned()),
    )
}

/// A path that stays true when the root is moved. A system's file, which shares no folder with the
/// root, does not move with it.
pub fn path_from(root: &Path, path: &Path) -> PathBuf {
    let top = |path: &Path| {
        path.ancestors().filter(|above| above.parent().is_some()).last().map(PathBuf::from)
    };
    match path.strip_prefix(root) {
        Ok(inside) => with_slashes(inside.into()),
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
    with_slashes(tidied)
}

/// Where `path` leads from `folder`.
pub fn resolve(folder: &Path, path: impl AsRef<Path>) -> PathBuf {
    tidy(&folder.join(path))
}

/// An absolute path with no link among its folders. Its last name is kept, and need not exist.
pub fn real_place(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => with_slashes(real_path(folder).join(name)),
        _ => path.to_owned(),
    }
}

/// Where an absolute path really leads, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    canonical(path).unwrap_or_else(|_| real_place(path))
}

/// Where a copy of `path` goes under `folder`, keeping as much of the path as stays inside it.
pub fn path_under(folder: &Path, path: &Path) -> PathBuf {
    let mut inside = folder.to_owned();
    for part in path.components() {
        match part {
            Component::Normal(name) if IS_WINDOWS => {
                inside.push(legal_on_windows(&name.to_string_lossy()))
            }
            Component::Normal(name) => inside.push(name),
            Component::ParentDir => inside.push("__"),
            _ => {}
        }
    }
    with_slashes(inside)
}

/// A name such as `C:x` would lead to another folder, and one such as `con` to a device.
fn legal_on_windows(name: &str) -> String {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_a_device = match stem.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
        "COM" | "LPT" => stem.len() == 4,
        _ => ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&&*stem),
    };
    let name = name.replace(|letter: char| letter < ' ' || "<>:\"|?*".contains(letter), "_");
    let (start, end) =
        (if is_a_device { "_" } else { "" }, if name.ends_with(['.', ' ']) { "_" } else { "" });
    format!("{start}{name}{end}")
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
                _ if is_separator(byte.into()) => 0,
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
        std::env::var_os("GITHUB_WORKSPACE").and_then(|path| canonical(path.as_ref()).ok());
    let repository =
        || folder.ancestors().find(|above| above.join(".git").exists()).map(PathBuf::from);
    workspace.or_else(repository).map(|top| path_between(&top, folder)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_windows_would_take_for_something_else_is_changed() {
        for (name, legal) in [
            ("C:sol.cpp", "C_sol.cpp"),
            ("git:HEAD", "git_HEAD"),
            ("a | b*", "a _ b_"),
            ("aux.c", "_aux.c"),
            ("COM1", "_COM1"),
            ("x.", "x._"),
            ("com10", "com10"),
            ("console.c", "console.c"),
            ("시험.in", "시험.in"),
        ] {
            assert_eq!(legal_on_windows(name), legal);
        }
    }
}
