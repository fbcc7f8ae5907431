//! From the words of a command to a program.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::os::Launch;

/// Finds a command's first word as a shell in `folder` would.
pub fn find_program(name: &OsStr, folder: &Path) -> Option<PathBuf> {
    let find = |name: &OsStr| which::which_in(name, std::env::var_os("PATH"), folder).ok();
    let found = find(name);
    // Apple's `g++` is Clang, and contest programs are written for GCC.
    let is_apples = cfg!(target_os = "macos")
        && name == "g++"
        && found.as_deref().is_none_or(|path| path.starts_with("/usr/bin"));
    is_apples.then(|| names_of_gcc().find_map(|name| find(name.as_ref()))).flatten().or(found)
}

/// As Homebrew and MacPorts install it, the newest first.
fn names_of_gcc() -> impl Iterator<Item = String> {
    (10..30).rev().flat_map(|version| [format!("g++-{version}"), format!("g++-mp-{version}")])
}

/// It has none of the bounds.
pub fn command_for(launch: &Launch) -> io::Result<Command> {
    let (program, arguments) = launch.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&launch.folder).envs(launch.env.iter().cloned());
    Ok(command)
}

/// One that does nothing.
pub fn idle_command() -> Vec<OsString> {
    vec!["true".into()]
}

/// The shell has done that.
pub fn with_wildcards_expanded(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths
}

/// Every Unix has the shell that caserun asks for.
pub fn advice_on_absent(_program: &OsStr) -> Option<&'static str> {
    None
}
