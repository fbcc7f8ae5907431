//! Commands that are shell code.
//!
//! A value is never written into the code. It goes into an environment variable, and the code
//! refers to that, so no file name or argument can be run, however its placeholder is quoted.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use bstr::ByteVec;

use crate::support::paths;

const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];
/// The place of the code in a command such as `sh -c CODE`.
pub const CODE_POSITION: usize = 2;
/// From here on a shell's exit code says that a command was not found, or was killed.
pub const FIRST_OWN_EXIT_CODE: i32 = 126;

pub fn command(code: &str) -> Vec<String> {
    vec!["sh".into(), "-c".into(), code.into()]
}

pub fn is_shell_command(words: &[impl AsRef<OsStr>]) -> bool {
    let [program, flag, _, ..] = words else { return false };
    let name = Path::new(program).file_name().unwrap_or_default();
    let flag = flag.as_ref().to_string_lossy();
    SHELLS.iter().any(|shell| name == *shell)
        && flag.starts_with('-')
        && !flag.starts_with("--")
        && flag.ends_with('c')
}

/// The files from `folder` that the code names, but for those that it redirects output to.
pub fn files_named_in(code: &str, folder: &Path) -> Vec<PathBuf> {
    let words =
        shell_words::split(&code.replace(['|', ';', '&', '<', '(', ')'], " ")).unwrap_or_default();
    let is_written = |at: usize| at > 0 && words[at - 1].ends_with('>');
    let named =
        (0..words.len()).filter(|&at| !is_written(at)).map(|at| paths::resolve(folder, &words[at]));
    named.filter(|path| path.is_file()).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Bare,
    Single,
    Double,
    Comment,
}

/// Replaces each placeholder by references to its words, whose variables are added to `env`.
pub fn with_references(
    code: &OsStr,
    values: &[(&str, Vec<OsString>)],
    env: &mut Vec<(OsString, OsString)>,
) -> OsString {
    let mut rest = code.as_encoded_bytes();
    let mut filled = Vec::new();
    let mut nesting = Vec::new();
    while !rest.is_empty() {
        let quoting = nesting.last().copied().unwrap_or(Quoting::Bare);
        let len = match values.iter().find(|(name, _)| rest.starts_with(name.as_bytes())) {
            Some((name, words)) => {
                let references = words.iter().map(|word| reference(word, quoting, env));
                filled.extend(Vec::from_iter(references).join(" ").bytes());
                name.len()
            }
            None => {
                let starts_a_word = filled.last().is_none_or(u8::is_ascii_whitespace);
                let len = follow_quoting(rest, starts_a_word, &mut nesting);
                filled.extend(&rest[..len]);
                len
            }
        };
        rest = &rest[len..];
    }
    filled.into_os_string_lossy()
}

fn reference(word: &OsStr, quoting: Quoting, env: &mut Vec<(OsString, OsString)>) -> String {
    let name = format!("CASERUN_WORD_{}", env.len());
    env.push((name.clone().into(), word.into()));
    match quoting {
        Quoting::Bare | Quoting::Comment => format!("\"${{{name}}}\""),
        Quoting::Double => format!("${{{name}}}"),
        Quoting::Single => format!("'\"${{{name}}}\"'"),
    }
}

/// Updates `nesting` for the sign that `code` starts with, and returns that sign's length.
fn follow_quoting(code: &[u8], starts_a_word: bool, nesting: &mut Vec<Quoting>) -> usize {
    use Quoting::*;
    match (nesting.last().copied().unwrap_or(Bare), code) {
        (Single, [b'\'', ..])
        | (Double, [b'"', ..])
        | (Bare, [b')', ..])
        | (Comment, [b'\n', ..]) => {
            nesting.pop();
        }
        (Bare | Double, [b'\\', _, ..]) => return 2,
        (Double, [b'$', b'(', ..]) => {
            nesting.push(Bare);
            return 2;
        }
        (Bare, [b'(', ..]) => nesting.push(Bare),
        (Bare, [b'\'', ..]) => nesting.push(Single),
        (Bare, [b'"', ..]) => nesting.push(Double),
        (Bare, [b'#', ..]) if starts_a_word => nesting.push(Comment),
        _ => {}
    }
    1
}
