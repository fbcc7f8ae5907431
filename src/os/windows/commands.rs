//! From the words of a command to a program, by the names and the habits that Unix has taught users.

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::files::{for_old_tools, shebang_of};
use crate::os::Launch;
use crate::support::paths::{has_separator, natural_key, with_slashes};

const IDLE_ARGUMENT: &str = "--internal-idle";
const CODE_VARIABLE: &str = "CASERUN_SHELL_CODE";
const SHELLS: [&str; 2] = ["sh", "bash"];
/// What a tool is called here, the likeliest first. A virtual environment has no `python3`.
const OTHER_NAMES: [(&str, &[&str]); 4] = [
    ("python3", &["python", "python3", "py"]),
    ("cc", &["cc", "gcc", "clang"]),
    ("g++", &["g++", "clang++"]),
    ("make", &["make", "mingw32-make"]),
];
/// A process cannot start in a folder with a longer path.
const LONGEST_FOLDER: usize = 258;

/// Finds a command's first word as a shell in `folder` would.
pub fn find_program(name: &OsStr, folder: &Path) -> Option<PathBuf> {
    let all = |name: &OsStr| {
        Vec::from_iter(
            which::which_in_all(name, std::env::var_os("PATH"), folder).into_iter().flatten(),
        )
    };
    if SHELLS.iter().any(|shell| name == *shell) {
        // Windows's own `bash` starts WSL, where the paths mean nothing.
        let on_path = || {
            all(name)
                .into_iter()
                .find(|path| !is_in(path, "System32") && !is_in(path, "WindowsApps"))
        };
        return shell_of_git(name).or_else(on_path);
    }
    let names = OTHER_NAMES.iter().find(|(usual, _)| name == *usual).map(|(_, names)| names);
    let found = names.map_or_else(
        || all(name),
        |names| names.iter().flat_map(|name| all(name.as_ref())).collect(),
    );
    // Unless the Store has installed it, what lies there only offers to.
    found.into_iter().min_by_key(|path| is_in(path, "WindowsApps"))
}

fn is_in(program: &Path, folder: &str) -> bool {
    program.parent().and_then(Path::file_name).is_some_and(|name| name.eq_ignore_ascii_case(folder))
}

/// The one in Git's `bin` puts Git's other tools on its own `PATH`.
fn shell_of_git(name: &OsStr) -> Option<PathBuf> {
    let git = which::which("git").ok();
    let usual = std::env::var_os("ProgramFiles").map(|folder| Path::new(&folder).join("Git"));
    let mut homes =
        git.iter().flat_map(|git| git.ancestors().skip(2).take(2)).chain(usual.as_deref());
    homes.find_map(|home| {
        Some(home.join("bin").join(name).with_extension("exe")).filter(|shell| shell.is_file())
    })
}

/// It has none of the bounds.
pub fn command_for(launch: &Launch) -> io::Result<Command> {
    let folder = Path::new(&launch.folder);
    let (first, rest) = launch.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut program = if has_separator(first) && folder.join(first).is_file() {
        folder.join(first)
    } else {
        required(first, folder)?
    };
    let mut arguments = rest.to_vec();
    if let Some((interpreter, flags)) = shebang_of(&program) {
        arguments.splice(
            ..0,
            flags.into_iter().map(OsString::from).chain([with_slashes(program).into()]),
        );
        program = required(interpreter.as_ref(), folder)?;
    }
    // `cmd`, which runs a batch file, takes a slash for the start of a flag.
    let mut command = Command::new(std::path::absolute(&program)?);
    if program
        .file_stem()
        .is_some_and(|name| SHELLS.iter().any(|shell| name.eq_ignore_ascii_case(shell)))
    {
        move_code_to_a_variable(&mut arguments, &mut command);
        arguments.iter().for_each(|word| _ = command.raw_arg(quoted_for_msys(word)));
    } else {
        command.args(arguments);
    }
    // Python would write to a pipe in the system's code page, and cases are UTF-8.
    command.envs(std::env::var_os("PYTHONUTF8").is_none().then_some(("PYTHONUTF8", "1")));
    launch.unset.iter().for_each(|name| _ = command.env_remove(name));
    let start =
        if launch.folder.len() > LONGEST_FOLDER { for_old_tools(folder) } else { folder.into() };
    command.envs(launch.env.iter().cloned()).current_dir(std::path::absolute(start)?);
    Ok(command)
}

fn required(name: &OsStr, folder: &Path) -> io::Result<PathBuf> {
    find_program(name, folder).ok_or_else(|| {
        let advice = advice_on_absent(name).map(|advice| format!("; {advice}")).unwrap_or_default();
        io::Error::new(io::ErrorKind::NotFound, format!("there is no `{}`{advice}", name.display()))
    })
}

/// What to do about a program that was not found, if that is a shell.
pub fn advice_on_absent(program: &OsStr) -> Option<&'static str> {
    SHELLS
        .iter()
        .any(|shell| program == *shell)
        .then_some("install Git for Windows, which comes with it")
}

/// Git's shell cuts an argument at about 8,000 letters, and reads one that starts with a drive by other rules.
fn move_code_to_a_variable(arguments: &mut [OsString], command: &mut Command) {
    let takes_code = |word: &OsString| {
        word.to_str().is_some_and(|flag| {
            flag.starts_with('-') && !flag.starts_with("--") && flag.ends_with('c')
        })
    };
    if let [flag, code, ..] = arguments
        && takes_code(flag)
    {
        command.env(
            CODE_VARIABLE,
            std::mem::replace(code, format!("eval \"${CODE_VARIABLE}\"").into()),
        );
    }
}

/// Git's shell splits its command line by its own rules, and expands the wildcards that are not in quotes.
fn quoted_for_msys(word: &OsStr) -> String {
    format!("\"{}\"", word.to_string_lossy().replace('\\', r"\\").replace('"', "\\\""))
}

/// One that does nothing.
pub fn idle_command() -> Vec<OsString> {
    vec![std::env::current_exe().unwrap_or_default().into(), IDLE_ARGUMENT.into()]
}

/// Whether these arguments are those of [`idle_command`], which is all that caserun starts itself for here.
pub fn serve_if_warden(arguments: &[OsString]) -> bool {
    matches!(arguments, [_, mode] if mode == IDLE_ARGUMENT)
}

/// No shell here does that. Only paths are expanded, since PowerShell drops the quotes of `--input '*.sql'`.
pub fn with_wildcards_expanded(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let options = glob::MatchOptions {
        case_sensitive: false,
        require_literal_separator: true,
        require_literal_leading_dot: true,
    };
    let expand = |path: PathBuf| {
        // Brackets are common in names, and are no wildcards on Windows.
        let pattern = path
            .to_str()
            .filter(|text| text.contains(['*', '?']))
            .map(|text| text.replace('[', "[[]"));
        let found = pattern.and_then(|pattern| glob::glob_with(&pattern, options).ok());
        let mut found = Vec::from_iter(found.into_iter().flatten().flatten());
        found.sort_by_cached_key(|path| natural_key(path));
        if found.is_empty() { vec![path] } else { found }
    };
    paths.into_iter().flat_map(expand).map(with_slashes).collect()
}
