//! Filling in a program's command for one case.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::execution::Call;
use crate::config::{IoFiles, PrepareCode};
use crate::os::files::STDIN_DEVICE;
use crate::os::{Bounds, Launch};
use crate::program::command::executable::{Executable, Workdir};
use crate::program::command::placeholders::{
    CASE_ARGUMENTS, CASE_DIR, CASE_PATH, CASE_STEM, INPUT, ROOT_VARIABLE, SCRATCH, fill,
    is_used_in, variable_of,
};
use crate::program::command::script::COMMANDS_LEFT_VARIABLE;
use crate::program::command::shell;
use crate::support::paths;

/// The absolute paths of one run. A file's is empty if the command has no use for it.
#[derive(Clone)]
pub struct RunPaths {
    /// Where the program runs.
    pub folder: PathBuf,
    /// Its home if it is confined, where it may write.
    pub scratch: PathBuf,
    /// The input as the program should see it.
    pub input: PathBuf,
    /// The input as it is stored.
    pub case: PathBuf,
    pub case_folder: PathBuf,
    /// The value of `{scratch}`.
    pub empty_folder: PathBuf,
    /// Where a script of several commands says how far it has got.
    pub commands_left: PathBuf,
}

const INTERPRETERS: [&str; 15] = [
    "py", "sh", "bash", "dash", "zsh", "python", "pypy", "node", "ruby", "perl", "php", "lua",
    "java", "tclsh", "Rscript",
];

type Variables = Vec<(OsString, OsString)>;

/// `made` are those of the [`local_files`] that `--prepare` has just made. They beat any older file
/// of the same name in the project.
pub fn launch(program: &Executable, call: &Call, paths: &RunPaths, made: &[PathBuf]) -> Launch {
    let values = values(call, paths);
    let joined = joined(&values);
    let mut env = environment(program, call);
    let words = program.words(call.invocation);
    env.extend(variables_named_in(&words, &joined));
    let own_variables = [
        (ROOT_VARIABLE, program.workdir.paths_from()),
        (COMMANDS_LEFT_VARIABLE, Some(&paths.commands_left)),
    ];
    for (name, path) in own_variables.into_iter().filter(|(name, _)| program.uses(name)) {
        env.extend(path.map(|path| (name.into(), path.into())));
    }
    let io_files = io_files(call);
    let is_io_file = |word: &OsStr| {
        io_files.as_ref().is_some_and(|names| *word == *names.input || *word == *names.output)
    };
    let is_made = |path: &Path| made.iter().any(|file| file == path);
    // Away from a copy of its own files, a tree's `main.py` could be somebody else's.
    let of_tree = program.copy.as_deref().filter(|_| {
        call.program.reference.tree.is_some() && !program.runs_in_scratch(call.invocation)
    });
    let paths_from = program.workdir.paths_from().or(of_tree).filter(|from| *from != paths.folder);
    let script = script_among(&words);
    // Such a program is often told the names of the files to work on, which the project may have too.
    let is_its_work = |word: &OsString| {
        let is_the_users = script == Some(word) || is_spelled_as_path(word);
        call.invocation.works_on_a_folder() && (!is_the_users || paths.folder.join(word).exists())
    };
    let mut argv = Vec::new();
    for (position, word) in words.iter().enumerate() {
        if position == shell::CODE_POSITION && program.is_shell_command() {
            argv.push(shell::with_references(word, &values, &mut env));
        } else if word == CASE_ARGUMENTS {
            argv.extend(call.case_arguments.iter().map(OsString::from));
        } else if let Some(from) = paths_from.filter(|from| {
            !is_io_file(word)
                && is_path(word, from)
                && !is_made(word.as_ref())
                && !is_its_work(word)
        }) {
            // A program that runs away from the folder of its paths is given them in full.
            argv.push(paths::resolve(from, word).into());
        } else {
            argv.push(fill(word, &joined));
        }
    }
    if let Some((from, executable)) = paths_from.zip(argv.first_mut())
        && let Ok(as_written) = Path::new(executable).strip_prefix(from)
        && is_made(as_written)
    {
        *executable = paths.folder.join(as_written).into();
    }
    if call.invocation.appends_arguments
        && !words.iter().any(|word| is_used_in(&word.to_string_lossy(), CASE_ARGUMENTS))
    {
        argv.extend(call.case_arguments.iter().map(OsString::from));
    }
    if call.program.sandbox.is_some()
        && argv.first().is_some_and(|first| Path::new(first).ends_with("java"))
    {
        // Java does not go by TMPDIR.
        argv.insert(
            1,
            [OsStr::new("-Djava.io.tmpdir="), paths.scratch.as_os_str()].into_iter().collect(),
        );
    }
    let argv = [&program.wrapper[..], &argv, &call.arguments].concat();
    in_its_place(argv, env, call.limits.bounds(), call, paths)
}

fn in_its_place(
    argv: Vec<OsString>,
    env: Variables,
    bounds: Bounds,
    call: &Call,
    paths: &RunPaths,
) -> Launch {
    let launch = Launch::new(argv, &paths.folder, env, bounds);
    let Some(sandbox) = &call.program.sandbox else { return launch };
    let is_a_file = |path: &&Path| !path.as_os_str().is_empty() && *path != Path::new(STDIN_DEVICE);
    let given = Vec::from_iter([&*paths.input, &*paths.case].into_iter().filter(is_a_file));
    let writable = [
        &*paths.scratch,
        &paths.empty_folder,
        paths.commands_left.parent().unwrap_or(&paths.commands_left),
    ];
    sandbox.confine(launch, &given, &Vec::from_iter(writable.into_iter().filter(is_a_file)))
}

/// The command's words as paths from the folder where it runs. Any of them may name a file that
/// `--prepare` makes there.
pub fn local_files(program: &Executable, call: &Call, paths: &RunPaths) -> Vec<PathBuf> {
    let Some(from) = program.workdir.paths_from() else { return Vec::new() };
    let joined = joined(&values(call, paths));
    let is_a_case_file = |word: &&OsString| [INPUT, CASE_PATH].iter().any(|text| *word == text);
    let words = program.argv.iter().filter(|word| !is_a_case_file(word));
    let words = words.map(|word| PathBuf::from(fill(word, &joined)));
    let words = words.map(|path| path.strip_prefix(from).map(PathBuf::from).unwrap_or(path));
    words.filter(|path| path.is_relative()).collect()
}

/// The shell that runs `--prepare` for this call.
pub fn preparation(code: &PrepareCode, call: &Call, paths: &RunPaths) -> Launch {
    let values = values(call, paths);
    let mut argv = Vec::from_iter(shell::command(&code.text).into_iter().map(OsString::from));
    let mut env = vec![(ROOT_VARIABLE.into(), code.folder.clone().into())];
    env.extend(chosen_variables(call).chain(variables_named_in(&argv, &joined(&values))));
    argv[shell::CODE_POSITION] = shell::with_references(code.text.as_ref(), &values, &mut env);
    in_its_place(argv, env, call.limits.for_preparing().bounds(), call, paths)
}

fn environment(program: &Executable, call: &Call) -> Variables {
    let mut env = Variables::new();
    if matches!(program.workdir, Workdir::Scratch) && !call.invocation.build.is_for_no_judge {
        // Interpreted languages have no other place where contest templates can look for it.
        env.push(("ONLINE_JUDGE".into(), "1".into()));
    }
    if call.invocation.has_its_folder_judged && program.working_files.is_some() {
        // Python would leave what it has compiled of the program's own files among those that are judged.
        env.push(("PYTHONDONTWRITEBYTECODE".into(), "1".into()));
    }
    env.extend(chosen_variables(call));
    if let Some((name, first)) = &program.search_first {
        let set_for_the_case = env.iter().rfind(|(other, _)| other == name).map(|(_, list)| list);
        let list = set_for_the_case
            .cloned()
            .or_else(|| std::env::var_os(name).filter(|_| call.program.sandbox.is_none()));
        let folders =
            [first.clone()].into_iter().chain(list.iter().flat_map(std::env::split_paths));
        env.extend(std::env::join_paths(folders).map(|list| (name.into(), list)));
    }
    env
}

fn chosen_variables(call: &Call) -> impl Iterator<Item = (OsString, OsString)> {
    call.invocation.env.iter().map(|set| (set.name.clone().into(), set.value.clone().into()))
}

/// No program is told of the case unless its command asks.
fn variables_named_in(words: &[OsString], values: &[(&str, OsString)]) -> Variables {
    let is_named = |name: &&str| words.iter().any(|word| word.to_string_lossy().contains(name));
    let variable = |(placeholder, value): &(&str, OsString)| {
        Some((variable_of(placeholder).filter(is_named)?.into(), value.clone()))
    };
    values.iter().filter_map(variable).collect()
}

fn joined<'a>(values: &[(&'a str, Vec<OsString>)]) -> Vec<(&'a str, OsString)> {
    values.iter().map(|(name, words)| (*name, words.join(OsStr::new(" ")))).collect()
}

/// The names in `--io-files`, for this case.
pub fn io_files(call: &Call) -> Option<IoFiles> {
    let IoFiles { input, output } = call.invocation.io_files.as_ref()?;
    let named = |name: &str| name.replace(CASE_STEM, &stem(call).to_string_lossy());
    Some(IoFiles { input: named(input), output: named(output) })
}

/// Each placeholder, with the words that it stands for.
fn values(call: &Call, paths: &RunPaths) -> Vec<(&'static str, Vec<OsString>)> {
    // The way to a folder is worked out only if it is wanted, since that takes system calls.
    let case_folder = call
        .program
        .uses(CASE_DIR, call.invocation)
        .then(|| as_argument(&paths.case_folder, &paths.folder));
    let case_folder = case_folder.unwrap_or(".".into());
    let mut values = vec![
        (CASE_DIR, vec![case_folder.into()]),
        (INPUT, vec![paths.input.clone().into()]),
        (SCRATCH, vec![paths.empty_folder.clone().into()]),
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
        Ok(inside) => paths::with_slashes(inside.into()),
        Err(_) if file.as_os_str().is_empty() => PathBuf::new(),
        // `..` leads to the parent of the real folder, and not to that of a link to it.
        Err(_) => paths::path_between(&paths::canonical(folder).unwrap_or(folder.into()), file),
    };
    if way.as_os_str().is_empty() && !file.as_os_str().is_empty() {
        ".".into()
    } else if way.as_os_str().as_encoded_bytes().starts_with(b"-") {
        Path::new(".").join(way)
    } else {
        way
    }
}

/// Whether an argument is a path from `folder`. Words such as `.` and `test` happen to name folders,
/// so a folder counts only when it is spelled as in `./classes`.
fn is_path(word: &OsStr, folder: &Path) -> bool {
    let path = folder.join(word);
    path.is_file() || is_spelled_as_path(word) && path.is_dir()
}

fn is_spelled_as_path(word: &OsStr) -> bool {
    let text = paths::slashed(&word.to_string_lossy()).into_owned();
    (text.starts_with("./") || text.starts_with("../")) && Path::new(word).file_name().is_some()
}

/// The word that an interpreter takes for its script, if the command starts with one.
fn script_among(words: &[OsString]) -> Option<&OsString> {
    let (program, arguments) = words.split_first()?;
    let name = Path::new(program)
        .file_name()?
        .to_str()?
        .trim_end_matches(".exe")
        .trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    arguments
        .iter()
        .find(|word| !word.as_encoded_bytes().starts_with(b"-"))
        .filter(|_| INTERPRETERS.contains(&name))
}
