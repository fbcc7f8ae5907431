//! Finding the compilers and interpreters that are installed outside the system's folders.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::config::Catalog;
use crate::os::files::user_folder;
use crate::program::command::executable::locate;
use crate::support::files::entries_of;
use crate::support::paths::{folder_of, real_path, real_place};

/// Tools that no language's command starts with, and that a Makefile may use.
const BUILD_TOOLS: [&str; 6] = ["make", "cmake", "gcc", "clang", "cargo", "python"];
/// These say where a toolchain lies, or which version of it to use.
const KEPT_VARIABLES: [&str; 9] = [
    "JAVA_HOME", "KOTLIN_HOME", "GOROOT", "RUSTUP_TOOLCHAIN", "PYENV_ROOT", "PYENV_VERSION",
    "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH",
];
/// A program in a folder with one of these names was installed with the folders beside that.
const PROGRAM_FOLDERS: [&str; 2] = ["bin", "shims"];
/// These hold the user's own data and keys, besides programs.
const SHARED_PREFIXES: [&str; 2] = [".local", ".cargo"];
const PARTS_OF_A_PREFIX: [&str; 5] = ["bin", "lib", "lib64", "libexec", "include"];

/// What a confined program keeps of the runner's environment, but for `PATH`.
pub fn variables() -> Vec<(OsString, OsString)> {
    let kept = KEPT_VARIABLES.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    // rustup would look under the program's own home folder.
    let rustup = rustup_home().map(|folder| ("RUSTUP_HOME", folder.into()));
    let python = python_user_base().map(|folder| ("PYTHONUSERBASE", folder.into()));
    let all = kept
        .chain(rustup)
        .chain(python)
        .chain([("LANG", "C.UTF-8".into()), ("TERM", "xterm".into())]);
    all.map(|(name, value)| (name.into(), value)).collect()
}

/// The files and folders of every language's tools. `private` are the folders that must stay shut.
pub fn of_languages(catalog: &Catalog, private: &[PathBuf]) -> Vec<PathBuf> {
    let commands = catalog.languages.iter().flat_map(|language| [&language.build, &language.run]);
    let names = commands.filter_map(|words| Some(words.first()?.as_str())).chain(BUILD_TOOLS);
    let tools = BTreeSet::from_iter(names).into_iter();
    let tools = tools.filter_map(|name| locate(name.as_ref(), &catalog.folder));
    let homes = ["JAVA_HOME", "GOROOT"].into_iter().filter_map(std::env::var_os).map(PathBuf::from);
    tools
        .flat_map(|tool| installed_with(&tool, private))
        .chain(homes)
        .chain(rustup_home())
        .chain(python_user_base().iter().flat_map(|base| python_libraries(base)))
        .collect()
}

/// The tool may be a link, as in a virtual environment, and then both its ends count.
pub fn installed_with(tool: &Path, private: &[PathBuf]) -> Vec<PathBuf> {
    let installation = |file: PathBuf| {
        let folder = folder_of(&file);
        if !PROGRAM_FOLDERS.iter().any(|name| folder.ends_with(name)) {
            return vec![file];
        }
        let prefix = folder_of(folder);
        let is_shared = SHARED_PREFIXES.iter().any(|name| prefix.ends_with(name))
            || private.iter().any(|path| path.starts_with(prefix));
        if is_shared {
            PARTS_OF_A_PREFIX.map(|part| prefix.join(part)).into()
        } else {
            vec![prefix.into()]
        }
    };
    [real_place(tool), real_path(tool)].into_iter().flat_map(installation).collect()
}

fn rustup_home() -> Option<PathBuf> {
    let named = std::env::var_os("RUSTUP_HOME").map(PathBuf::from);
    named.or_else(|| Some(std::env::home_dir()?.join(".rustup"))).filter(|folder| folder.is_dir())
}

/// Where `pip install --user` has put libraries, if it has.
fn python_user_base() -> Option<PathBuf> {
    user_folder("PYTHONUSERBASE", ".local").filter(|base| !python_libraries(base).is_empty())
}

fn python_libraries(base: &Path) -> Vec<PathBuf> {
    let folders = entries_of(&base.join("lib")).map(|entry| entry.path().join("site-packages"));
    folders.filter(|folder| folder.is_dir()).collect()
}
