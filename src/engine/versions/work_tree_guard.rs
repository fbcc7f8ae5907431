//! Refusing an earlier version of a program if code in the work tree could stand in for any of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::engine::build::toolchain::BUILD_VARIABLES;
use crate::engine::command::program::Program;
use crate::os::files::{is_executable, is_script, loaded_libraries};
use crate::support::error::{Result, fail};
use crate::support::paths::{extension, folder_of};
use crate::support::text::Content;

/// For each kind of file, the variable that says where its imports are looked for.
const SEARCH_PATHS: [(&str, &str); 3] =
    [("py", "PYTHONPATH"), ("js", "NODE_PATH"), ("class", "CLASSPATH")];
const LARGEST_SOURCE: u64 = 8 << 20;

pub struct WorkTreeGuard {
    folder: PathBuf,
    /// The ways in which a script might write that folder.
    spellings: Vec<String>,
}

impl WorkTreeGuard {
    pub fn at(folder: &Path) -> Self {
        let mut spellings = vec![folder.display().to_string()];
        if let Some(below_home) =
            std::env::home_dir().and_then(|home| folder.strip_prefix(home).ok())
        {
            for home in ["~", "$HOME", "${HOME}"] {
                let spelling = Path::new(home).join(below_home).display().to_string();
                spellings.push(spelling.trim_end_matches('/').to_owned());
            }
        }
        Self { folder: folder.into(), spellings }
    }

    /// Before building: the build's command and its environment.
    pub fn check_build(&self, command: &[String]) -> Result<()> {
        if command.is_empty() {
            return Ok(());
        }
        command.iter().try_for_each(|word| self.check_word(word))?;
        BUILD_VARIABLES.into_iter().try_for_each(|variable| self.check_variable(variable))
    }

    /// The files that a build has read.
    pub fn check_inputs(&self, inputs: &BTreeSet<PathBuf>) -> Result<()> {
        let is_inside =
            |file: &&PathBuf| file.canonicalize().is_ok_and(|real| real.starts_with(&self.folder));
        if let Some(file) = inputs.iter().find(is_inside) {
            fail!("its build reads {}, which is today's", file.display());
        }
        Ok(())
    }

    /// The files that a build step of the user's own may read, where nothing can say which it does.
    pub fn check_possible_inputs(&self, inputs: &BTreeSet<PathBuf>) -> Result<()> {
        self.check_inputs(inputs)?;
        inputs.iter().try_for_each(|file| self.check_file(file))
    }

    pub fn check_program(&self, program: &Program) -> Result<()> {
        for word in program.argv.iter().skip(1).map(|word| word.to_string_lossy()) {
            if !program.own_paths.iter().any(|path| word.contains(&*path.to_string_lossy())) {
                self.check_word(&word)?;
            }
        }
        let own = program.own_files();
        let may_run = |file: &PathBuf| {
            own.contains(file) || own.iter().any(|script| may_import(script, file))
        };
        for file in program.files().into_iter().filter(may_run) {
            self.check_file(&file)?;
            for (_, variable) in SEARCH_PATHS.iter().filter(|(kind, _)| *kind == extension(&file)) {
                self.check_variable(variable)?;
            }
        }
        Ok(())
    }

    fn is_named_in(&self, text: &str) -> bool {
        let is_named = |spelling: &String| {
            text.match_indices(spelling).any(|(at, _)| {
                match text[at + spelling.len()..].chars().next() {
                    Some('/') => true,
                    // A lone `~` is more often an operator than a folder.
                    None | Some(':' | ' ' | '"' | '\'' | '\n') => spelling.len() > 1,
                    Some(_) => false,
                }
            })
        };
        self.spellings.iter().any(is_named)
    }

    fn check_word(&self, word: &str) -> Result<()> {
        if self.is_named_in(word) {
            fail!("its command names `{word}`, which is today's; use a relative path");
        }
        Ok(())
    }

    fn check_variable(&self, variable: &str) -> Result<()> {
        if std::env::var(variable).is_ok_and(|value| self.is_named_in(&value)) {
            fail!("{variable} leads into {}, which is today's", self.folder.display());
        }
        Ok(())
    }

    fn check_file(&self, file: &Path) -> Result<()> {
        let name = file.file_name().unwrap_or_default().display();
        let folder = self.folder.display();
        let Some(text) = text_of(file) else {
            if is_executable(file) && self.is_named_in(&loaded_libraries(file)) {
                fail!("{name} loads a library under {folder}, which is today's")
            }
            return Ok(());
        };
        if self.is_named_in(&text) {
            fail!("{name} names a path under {folder}, which is today's; use a relative path")
        }
        let is_shell_like = text.starts_with("#!") || extension(file) == "sh";
        if let Some(word) = is_shell_like.then(|| self.command_found_inside(&text)).flatten() {
            fail!(
                "{name} runs `{word}`, which PATH finds under {folder}, today's; use a relative path"
            );
        }
        Ok(())
    }

    /// A word of a script that PATH would find in the work tree.
    fn command_found_inside<'a>(&self, script: &'a str) -> Option<&'a str> {
        let words = script.split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c));
        // A virtual environment's interpreter is no part of the program.
        let commands = words.filter(|word| !word.contains('/') && !word.starts_with("python"));
        let mut seen = BTreeSet::new();
        let mut distinct = commands.filter(|word| seen.insert(*word));
        distinct.find(|word| which::which(word).is_ok_and(|found| found.starts_with(&self.folder)))
    }
}

/// A script imports files in its own language from under its own folder. Others are only copied.
fn may_import(script: &Path, file: &Path) -> bool {
    let language = |path| match extension(path) {
        "" if is_script(path) => "sh",
        other => other,
    };
    !language(file).is_empty()
        && language(file) == language(script)
        && file.starts_with(folder_of(script))
}

/// A file's text, unless it is binary or far too large to be source code.
fn text_of(file: &Path) -> Option<String> {
    let content = Content::open(file).ok().filter(|content| content.len() < LARGEST_SOURCE)?;
    let bytes = content.bytes().ok().filter(|bytes| !bytes.contains(&0))?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
