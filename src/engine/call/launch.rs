//! Filling in a program's command for one case.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::execution::Call;
use crate::config::IoFiles;
use crate::engine::command::placeholders::{CASE_ARGUMENTS, CASE_PATH, CASE_STEM, INPUT, fill};
use crate::engine::command::program::{Program, Workdir};
use crate::engine::command::shell;
use crate::os::Launch;
use crate::support::paths;

/// The absolute paths of one run. A file's is empty if the command has no use for it.
pub struct RunPaths {
    /// Where the program runs.
    pub folder: PathBuf,
    /// The input as the program should see it.
    pub input: PathBuf,
    /// The input as it is stored.
    pub case: PathBuf,
}

pub fn launch(program: &Program, call: &Call, paths: RunPaths) -> Launch {
    let mut env: Vec<(OsString, OsString)> = Vec::new();
    if matches!(program.workdir, Workdir::Scratch) {
        // Interpreted languages have no other place where contest templates can look for it.
        env.push(("ONLINE_JUDGE".into(), "1".into()));
    }
    env.extend(
        call.invocation.env.iter().map(|set| (set.name.clone().into(), set.value.clone().into())),
    );
    if let Some((name, first)) = &program.search_first {
        let set_for_the_case = env.iter().rfind(|(other, _)| other == name).map(|(_, list)| list);
        let list = set_for_the_case.cloned().or_else(|| std::env::var_os(name));
        let folders =
            [first.clone()].into_iter().chain(list.iter().flat_map(std::env::split_paths));
        env.extend(std::env::join_paths(folders).map(|list| (name.into(), list)));
    }
    let values = values(call, &paths);
    let joined =
        Vec::from_iter(values.iter().map(|(name, words)| (name, words.join(OsStr::new(" ")))));
    let io_files = io_files(call);
    let is_io_file = |word: &OsStr| {
        io_files.as_ref().is_some_and(|names| *word == *names.input || *word == *names.output)
    };
    let paths_from = program.workdir.paths_from().filter(|from| *from != paths.folder);
    let mut argv = program.wrapper.clone();
    for (position, word) in program.argv.iter().enumerate() {
        if position == shell::CODE_POSITION && program.is_shell_command() {
            argv.push(shell::with_references(word, &values, &mut env));
        } else if word == CASE_ARGUMENTS {
            argv.extend(call.case_arguments.iter().map(OsString::from));
        } else if let Some(from) =
            paths_from.filter(|from| !is_io_file(word) && is_path(word, from))
        {
            // A program that runs away from the folder of its paths is given them in full.
            argv.push(paths::resolve(from, word).into());
        } else {
            argv.push(fill(word, &joined));
        }
    }
    if call.invocation.appends_arguments && !program.uses(CASE_ARGUMENTS) {
        argv.extend(call.case_arguments.iter().map(OsString::from));
    }
    argv.extend(call.arguments.iter().cloned());
    Launch { argv, folder: paths.folder.into(), env, bounds: call.limits.bounds() }
}

/// The names in `--io-files`, for this case.
pub fn io_files(call: &Call) -> Option<IoFiles> {
    let IoFiles { input, output } = call.invocation.io_files.as_ref()?;
    let named = |name: &str| name.replace(CASE_STEM, &stem(call).to_string_lossy());
    Some(IoFiles { input: named(input), output: named(output) })
}

/// Each placeholder, with the words that it stands for.
fn values(call: &Call, paths: &RunPaths) -> Vec<(&'static str, Vec<OsString>)> {
    let mut values = vec![
        (INPUT, vec![paths.input.clone().into()]),
        (CASE_PATH, vec![as_argument(&paths.case, &paths.folder).into()]),
        (CASE_STEM, vec![stem(call).into()]),
        (CASE_ARGUMENTS, call.case_arguments.iter().map(OsString::from).collect()),
    ];
    values.extend(
        call.limits.placeholders().map(|(name, number)| (name, vec![number.to_string().into()])),
    );
    values
}

fn stem<'a>(call: &Call<'a>) -> &'a OsStr {
    call.case_input.path().and_then(Path::file_stem).unwrap_or("case".as_ref())
}

/// The way from `folder` to `file`, spelled so that no program takes it for a flag.
fn as_argument(file: &Path, folder: &Path) -> PathBuf {
    let way = match file.strip_prefix(folder) {
        Ok(inside) => inside.to_owned(),
        Err(_) if file.as_os_str().is_empty() => PathBuf::new(),
        // `..` leads to the parent of the real folder, and not to that of a link to it.
        Err(_) => paths::path_between(&folder.canonicalize().unwrap_or(folder.into()), file),
    };
    if way.as_os_str().as_encoded_bytes().starts_with(b"-") {
        Path::new(".").join(way)
    } else {
        way
    }
}

/// Whether an argument is a path from `folder`. Words such as `.` and `test` happen to name folders,
/// so a folder counts only when it is spelled as in `./classes`.
fn is_path(word: &OsStr, folder: &Path) -> bool {
    let path = folder.join(word);
    let text = word.to_string_lossy();
    let is_spelled_as_path = (text.starts_with("./") || text.starts_with("../"))
        && Path::new(word).file_name().is_some();
    path.is_file() || is_spelled_as_path && path.is_dir()
}
