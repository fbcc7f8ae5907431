//! Recognising the suites of other runners by their files, and the config that would run each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::support::paths::extension;
use crate::support::project::Project;
use crate::support::text::{Content, path_text};

/// The starts of this many files are read, and this much of each.
const FILES_SAMPLED: usize = 1000;
const BYTES_SAMPLED: u64 = 16 << 10;
const ENGINE_LINE: &str = "# engine = \"./your-tool {case.path}\"\n";

static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^[ \t]*(//|#|;+|--|%)?[ \t]*RUN:").expect("the pattern is valid")
});
static EXPECTATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)(//|#|;|--) expect: ").expect("the pattern is valid"));

pub struct Shape {
    /// What the files look like, such as `folders of files`.
    pub description: &'static str,
    /// Whether it beats any `.in` and `.out` pairs among the files, which are then only data.
    pub beats_pairs: bool,
    /// The deepest folder that holds all its cases.
    folder: PathBuf,
    keys: String,
}

impl Shape {
    /// `files` start from the project's root.
    pub fn among(files: &BTreeSet<PathBuf>, project: &Project) -> Option<Self> {
        let by_names =
            of_folders(files).or_else(|| of_command_files(files)).or_else(|| of_two_folders(files));
        by_names
            .or_else(|| of_stated_commands(files, project))
            .or_else(|| of_stated_answers(files, project))
    }

    /// `keys` are those that would pair the inputs with their answers.
    pub fn of_pairs(keys: &[(&str, String)], files: &BTreeSet<PathBuf>) -> Option<Self> {
        let ending = keys.first()?.1.trim_start_matches('*');
        let inputs = Vec::from_iter(
            files.iter().filter(|file| path_text(file).ends_with(ending)).map(PathBuf::as_path),
        );
        let lines = keys
            .iter()
            .map(|(key, pattern)| format!("{key} = {}\n", toml::Value::from(&**pattern)));
        Self::of(
            "pairs of inputs and answers",
            &inputs,
            ENGINE_LINE.to_owned() + &String::from_iter(lines),
        )
    }

    pub fn config(&self) -> String {
        let folder =
            if self.folder.as_os_str().is_empty() { ".".into() } else { path_text(&self.folder) };
        format!("cases = {}\n{}", toml::Value::from(folder), self.keys)
    }

    /// Absent if there are no `inputs`.
    fn of(description: &'static str, inputs: &[&Path], keys: String) -> Option<Self> {
        let holds_all = |folder: &&Path| inputs.iter().all(|input| input.starts_with(folder));
        let folder = inputs.first()?.ancestors().skip(1).find(holds_all)?.into();
        Some(Self { description, beats_pairs: false, folder, keys })
    }
}

fn of_folders(files: &BTreeSet<PathBuf>) -> Option<Shape> {
    let inputs = files
        .iter()
        .filter_map(|file| file.ancestors().skip(1).find(|folder| extension(folder) == "in"));
    let keys = "# engine = \"./your-tool\"\ninput = \"*.in/\"\nexpected-files = \"*.out/\"\n";
    Some(Shape {
        beats_pairs: true,
        ..Shape::of("folders of files", &Vec::from_iter(inputs), keys.into())?
    })
}

/// `1.run` holds a command, and `1.rc` its exit code.
fn of_command_files(files: &BTreeSet<PathBuf>) -> Option<Shape> {
    let has = |file: &Path, kind| files.contains(&file.with_extension(kind));
    let inputs = Vec::from_iter(
        files
            .iter()
            .filter(|file| extension(file) == "run" && has(file, "rc"))
            .map(PathBuf::as_path),
    );
    let stderr = if inputs.iter().all(|input| has(input, "err")) {
        "expected-stderr = \"*.err\"\n"
    } else {
        ""
    };
    let keys = format!(
        "input = \"*.run\"\nexpected = \"*.out\"\n{stderr}expected-exit = \"*.rc\"\n\n[[inline]]\npattern = '(.+)'\ncommand = \"$1\"\n"
    );
    Some(Shape { beats_pairs: true, ..Shape::of("commands with their exit codes", &inputs, keys)? })
}

/// `sql/join.sql` has its answer in `expected/join.out`.
fn of_two_folders(files: &BTreeSet<PathBuf>) -> Option<Shape> {
    let answer_to = |input: &Path| {
        Some(
            input
                .parent()?
                .with_file_name("expected")
                .join(input.file_name()?)
                .with_extension("out"),
        )
    };
    let is_answered = |input: &&PathBuf| {
        answer_to(input)
            .is_some_and(|answer| answer.parent() != input.parent() && files.contains(&answer))
    };
    let inputs = Vec::from_iter(files.iter().filter(is_answered).map(PathBuf::as_path));
    let (folder, kind) = (inputs.first()?.parent()?, extension(inputs[0]));
    let pattern =
        toml::Value::from(format!("{}/*.{kind}", path_text(folder.file_name()?.as_ref())));
    Shape::of(
        "inputs and answers in two folders",
        &[folder],
        format!("{ENGINE_LINE}input = {pattern}\nexpected = \"expected/*.out\"\n"),
    )
}

fn of_stated_commands(files: &BTreeSet<PathBuf>, project: &Project) -> Option<Shape> {
    let (pattern, inputs, _) = inputs_with(&COMMAND, files, project)?;
    let keys = format!(
        "input = {pattern}\ncompare = \"none\"  # the commands check the output themselves\n\
         substitute = [[\"%s\", \"{{input}}\"], [\"%S\", \"{{case.dir}}\"], [\"%t\", \"{{scratch}}/t\"]]\n\n\
         [[inline]]\npattern = 'RUN:(.*)'\ncommand = \"$1\"\n"
    );
    Shape::of("tests with `RUN:` lines", &inputs, keys)
}

fn of_stated_answers(files: &BTreeSet<PathBuf>, project: &Project) -> Option<Shape> {
    let (pattern, inputs, sign) = inputs_with(&EXPECTATION, files, project)?;
    let keys = format!(
        "{ENGINE_LINE}input = {pattern}\n\n[[inline]]\npattern = '{sign}(.*)'\nstdout = \"$1\"\n"
    );
    Shape::of("tests with `expect:` comments", &inputs, keys)
}

/// The kind of file that most often has the sign: its pattern, those files, and the sign as the first spells it.
fn inputs_with<'a>(
    sign: &Regex,
    files: &'a BTreeSet<PathBuf>,
    project: &Project,
) -> Option<(toml::Value, Vec<&'a Path>, String)> {
    let mut by_kind: BTreeMap<&str, (Vec<&Path>, String)> = BTreeMap::new();
    let sample = files.iter().step_by(files.len().div_ceil(FILES_SAMPLED).max(1));
    for file in sample.filter(|file| !["", "md", "rst", "toml"].contains(&extension(file))) {
        let start = Content::open(&project.absolute(file))
            .and_then(|text| text.read(0..BYTES_SAMPLED).map(Vec::from))
            .unwrap_or_default();
        if let Some(found) = sign.find(&start) {
            let spelling = String::from_utf8_lossy(found.as_bytes()).into();
            by_kind.entry(extension(file)).or_insert((Vec::new(), spelling)).0.push(file);
        }
    }
    let (kind, (inputs, spelling)) =
        by_kind.into_iter().max_by_key(|(_, (inputs, _))| inputs.len())?;
    Some((format!("*.{kind}").into(), inputs, spelling))
}
