//! The format's languages: how judges build each, and the files that a package includes for it.

use std::path::Path;

use bstr::ByteSlice;

use super::folders::{INCLUDE_FOLDER, visible_entries};
use crate::config::{Audience, BuildHints, Constants, Include};
use crate::model::{Location, Notice};
use crate::support::error::Result;
use crate::support::paths;
use crate::support::search::is_dangling_link;
use crate::support::text::Content;

const CODES: &[&str] = &[
    "ada", "algol68", "apl", "bash", "c", "cgmp", "cobol", "cpp", "cppgmp", "crystal", "csharp",
    "d", "dart", "elixir", "erlang", "forth", "fortran", "fsharp", "gerbil", "go", "haskell",
    "java", "javaalgs4", "javascript", "julia", "kotlin", "lisp", "lua", "modula2", "nim",
    "objectivec", "ocaml", "octave", "odin", "pascal", "perl", "php", "prolog", "python2",
    "python3", "python3numpy", "racket", "ruby", "rust", "scala", "simula", "smalltalk", "snobol",
    "swift", "typescript", "visualbasic", "zig",
];
/// The codes of the languages that caserun builds with no set-up, by their extensions.
const CODES_BY_EXTENSION: [(&str, &[&str]); 13] = [
    ("c", &["c"]),
    ("cpp", &["cc", "cpp", "cxx", "c++", "C"]),
    ("python3", &["py", "py3"]),
    ("java", &["java"]),
    ("kotlin", &["kt"]),
    ("rust", &["rs"]),
    ("go", &["go"]),
    ("pascal", &["pas"]),
    ("javascript", &["js"]),
    ("bash", &["sh"]),
    ("ruby", &["rb"]),
    ("csharp", &["cs"]),
    ("haskell", &["hs"]),
];
/// Judges build C++23, and more compilers know it by this name.
const CPP_STANDARD: &str = "2b";

/// For any of a package's own programs.
pub fn program_hints(constants: &Constants) -> BuildHints {
    BuildHints {
        cpp_standard: Some(CPP_STANDARD),
        constants: Some(constants.clone()),
        ..BuildHints::default()
    }
}

/// `code` is the solution's language, if that is declared. `python` is the interpreter for Python 3.
pub fn solution_hints(
    solution: &Path,
    code: Option<&str>,
    python: Option<&'static str>,
    constants: &Constants,
) -> BuildHints {
    let is_python_2 = code.map_or_else(|| is_python_2(solution), |code| code == "python2");
    let name = if is_python_2 { Some("python") } else { code.map(name_of) };
    BuildHints {
        language: name.map(String::from),
        python: if is_python_2 { Some("python2") } else { python },
        runs_among_its_files: true,
        ..program_hints(constants)
    }
}

/// The code of a solution's language, as far as its name shows that.
pub fn code_of(solution: &Path) -> Option<&'static str> {
    let has_it =
        |(_, extensions): &&(&str, &[&str])| extensions.contains(&paths::extension(solution));
    let code = CODES_BY_EXTENSION.iter().find(has_it).map(|(code, _)| *code);
    if is_python_2(solution) { Some("python2") } else { code }
}

/// What caserun calls the language that has this code. One with a library is built as one without.
fn name_of(code: &str) -> &str {
    match code {
        "python3" | "python3numpy" => "python",
        "bash" => "sh",
        "cgmp" => "c",
        "cppgmp" => "cpp",
        "javaalgs4" => "java",
        same => same,
    }
}

fn is_python_2(source: &Path) -> bool {
    let start = || Content::open(source).and_then(|file| file.read(0..80).map(Vec::from));
    let asks_for_it = |line: &[u8]| line.starts_with(b"#!") && line.contains_str("python2");
    match paths::extension(source) {
        "py" => start().unwrap_or_default().lines().next().is_some_and(asks_for_it),
        other => other == "py2",
    }
}

pub fn includes(
    root: &Path,
    constants: &Constants,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Include>> {
    let mut includes: Vec<Include> = Vec::new();
    for path in visible_entries(&root.join(INCLUDE_FOLDER))? {
        let code = path.file_name().unwrap_or_default().to_string_lossy();
        let audience = match &*code {
            "default" if path.is_dir() => Audience::OtherLanguages,
            code if path.is_dir() && CODES.contains(&code) => {
                Audience::Language(name_of(code).into())
            }
            _ if is_dangling_link(&path) => {
                notices.push(Location::Judging(path).dangling());
                continue;
            }
            _ => {
                let cause = "is not included, since it is not a language's folder, such as `cpp`, nor `default`";
                notices.push(Location::Judging(path).unused(cause));
                continue;
            }
        };
        // `cpp` comes before `cppgmp`, and is the one for a solution that does not say otherwise.
        if includes.iter().all(|earlier| earlier.audience != audience) {
            includes.push(Include { path, audience, constants: constants.clone() });
        }
    }
    Ok(includes)
}
