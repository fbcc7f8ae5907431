//! Commands that are shell code.
//!
//! A value is never written into the code. It goes into an environment variable, and the code
//! refers to that, so no file name or argument can be run, however its placeholder is quoted.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use bstr::ByteVec;

use super::placeholders::{ROOT_VARIABLE, VARIABLES, variable_of};
use super::quoting::{Place, Quoting, places};

use crate::support::paths;

const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];
/// The place of the code in a command such as `sh -c CODE`.
pub const CODE_POSITION: usize = 2;
/// From here on a shell's exit code says that a command was not found, or was killed.
pub const FIRST_OWN_EXIT_CODE: i32 = 126;

pub const NOT_FOUND_EXIT_CODE: i32 = 127;

pub const BROKEN_PIPE_EXIT_CODE: i32 = 141;

pub fn command(code: &str) -> Vec<String> {
    vec!["sh".into(), "-c".into(), code.into()]
}

pub fn is_shell_command(words: &[impl AsRef<OsStr>]) -> bool {
    let [program, flag, _, ..] = words else { return false };
    let name = Path::new(program).file_name().unwrap_or_default();
    let flag = flag.as_ref().to_string_lossy();
    SHELLS.iter().any(|shell| name.to_string_lossy().trim_end_matches(".exe") == *shell)
        && flag.starts_with('-')
        && !flag.starts_with("--")
        && flag.ends_with('c')
}

/// The files from `folder` that the code names, but for those that it redirects output to.
pub fn files_named_in(code: &str, folder: &Path) -> Vec<PathBuf> {
    let words =
        shell_words::split(&from_the_root(code).replace(['|', ';', '&', '<', '(', ')'], " "))
            .unwrap_or_default();
    let is_written = |at: usize| at > 0 && words[at - 1].ends_with('>');
    let named =
        (0..words.len()).filter(|&at| !is_written(at)).map(|at| paths::resolve(folder, &words[at]));
    named.filter(|path| path.is_file()).collect()
}

/// The same code for the folder that the root's variable names.
fn from_the_root(code: &str) -> String {
    code.replace(&format!("${ROOT_VARIABLE}"), ".").replace(&format!("${{{ROOT_VARIABLE}}}"), ".")
}

/// The words of each simple command in the code, as far as that can be told without a grammar.
fn simple_commands(code: &str) -> impl Iterator<Item = Vec<String>> {
    code.split(['|', ';', '&', '(', ')', '\n']).filter_map(|part| shell_words::split(part).ok())
}

/// The files from `folder` that the code runs as programs.
pub fn programs_run_by(code: &str, folder: &Path) -> Vec<PathBuf> {
    let code = from_the_root(code);
    let first_words = simple_commands(&code).filter_map(|words| words.into_iter().next());
    first_words.map(|word| paths::resolve(folder, word)).filter(|path| path.is_file()).collect()
}

/// Whether the code hands a file of this name to some command, or redirects output to it.
pub fn may_write(code: &str, file: &Path) -> bool {
    let names_it = |word: &String| {
        let named = word.rsplit(['>', '=']).next().unwrap_or_default();
        Path::new(named).file_name() == file.file_name()
    };
    simple_commands(code).any(|words| words.iter().skip(1).any(names_it))
}

/// Refuses code that has a case's placeholder where no reference could be relied on.
pub fn check(code: &str) -> Result<(), String> {
    for Place { name, quoting, .. } in places(code.as_bytes(), &VARIABLES.map(|(name, _)| name)) {
        let within = match quoting {
            Quoting::HereDocument => "a here-document",
            Quoting::Arithmetic => "$(( ))",
            Quoting::WithEscapes => "$' '",
            _ => continue,
        };
        let variable = variable_of(name).unwrap_or_default();
        let is_document = quoting == Quoting::HereDocument;
        let condition = if is_document { ", with no quotes round the word after <<" } else { "" };
        return Err(format!(
            "{name} cannot be put safely into {within}; use ${variable} instead{condition}"
        ));
    }
    Ok(())
}

/// Replaces each placeholder by references to its words, whose variables are added to `env`.
pub fn with_references(
    code: &OsStr,
    values: &[(&str, Vec<OsString>)],
    env: &mut Vec<(OsString, OsString)>,
) -> OsString {
    let code = code.as_encoded_bytes();
    let names = Vec::from_iter(values.iter().map(|(name, _)| *name));
    let mut filled = Vec::new();
    let mut done = 0;
    for Place { offset, name, quoting } in places(code, &names) {
        let words = values.iter().filter(|(text, _)| *text == name).flat_map(|(_, words)| words);
        let references = words.map(|word| match variable_of(name) {
            Some(_) => reference(word, quoting, env),
            // The others are the figures of limits, which are safe anywhere.
            None => word.to_string_lossy().into_owned(),
        });
        filled.extend(&code[done..offset]);
        filled.extend(Vec::from_iter(references).join(" ").bytes());
        done = offset + name.len();
    }
    filled.extend(&code[done..]);
    filled.into_os_string_lossy()
}

fn reference(word: &OsStr, quoting: Quoting, env: &mut Vec<(OsString, OsString)>) -> String {
    let name = format!("CASERUN_WORD_{}", env.len());
    env.push((name.clone().into(), word.into()));
    match quoting {
        Quoting::Double => format!("${{{name}}}"),
        Quoting::Single => format!("'\"${{{name}}}\"'"),
        _ => format!("\"${{{name}}}\""),
    }
}
