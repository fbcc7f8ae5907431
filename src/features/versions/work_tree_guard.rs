//! Refusing an earlier version of a program that is known to use code in the work tree.
//!
//! It goes by paths that are written out, and by what a compiler or the loader reports. Where a
//! script's own commands lead cannot be known without running it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::config::{Cwd, Invocation, PrepareCode};
use crate::os::files::{is_compiled, loaded_libraries};
use crate::program::{BUILD_VARIABLES, Executable, ROOT_VARIABLE, shell};
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::paths::{extension, real_path};
use crate::support::search::is_hidden;

/// For each kind of file, the variable that says where its imports are looked for.
const SEARCH_PATHS: [(&str, &str); 3] =
    [("py", "PYTHONPATH"), ("js", "NODE_PATH"), ("class", "CLASSPATH")];

pub struct WorkTreeGuard<'a> {
    folder: &'a Path,
}

impl<'a> WorkTreeGuard<'a> {
    pub fn at(folder: &'a Path) -> Self {
        Self { folder }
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
        if let Some(file) = inputs.iter().find(|file| real_path(file).starts_with(self.folder)) {
            fail!("its build reads {}, which is today's", file.display());
        }
        Ok(())
    }

    pub fn check_program(&self, program: &Executable, cancel: &Cancel) -> Result<()> {
        for word in program.argv.iter().skip(1).map(|word| word.to_string_lossy()) {
            if !program.own_paths.iter().any(|path| word.contains(&*path.to_string_lossy())) {
                self.check_word(&word)?;
            }
        }
        for file in program.own_files(cancel)? {
            self.check_file(&file)?;
            for (_, variable) in SEARCH_PATHS.iter().filter(|(kind, _)| *kind == extension(&file)) {
                self.check_variable(variable)?;
            }
        }
        Ok(())
    }

    /// For a step whose folder is that of the earlier version.
    pub fn check_preparation(&self, code: &PrepareCode, invocation: &Invocation) -> Result<()> {
        if matches!(invocation.cwd, Some(Cwd::Case | Cwd::Folder(_)))
            && !code.text.contains(ROOT_VARIABLE)
        {
            fail!(
                "with that cwd, its `prepare` would run today's files; reach them by ${ROOT_VARIABLE}"
            );
        }
        self.check_word(&code.text)?;
        let names = code.text.split_whitespace().filter(|word| !word.contains('/'));
        if let Some(tool) =
            names.filter_map(|name| which::which(name).ok()).find(|tool| self.holds_a_build(tool))
        {
            fail!(
                "its `prepare` finds {} on PATH, which is today's; reach it by ${ROOT_VARIABLE}",
                tool.display()
            );
        }
        shell::files_named_in(&code.text, &code.folder)
            .iter()
            .try_for_each(|file| self.check_file(file))
    }

    /// A hidden folder holds tools, such as a virtual environment, and not the program.
    fn holds_a_build(&self, tool: &Path) -> bool {
        real_path(tool).strip_prefix(self.folder).is_ok_and(|way| !way.iter().any(is_hidden))
    }

    /// Whether the text holds the work tree's path, and not that of a folder with a longer name.
    fn is_named_in(&self, text: &str) -> bool {
        let folder = self.folder.to_string_lossy();
        let ends_the_name =
            |rest: &str| rest.is_empty() || rest.starts_with(['/', ':', ' ', '"', '\'', '\n']);
        text.split(&*folder).skip(1).any(ends_the_name)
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
        if is_compiled(file) {
            if self.is_named_in(&loaded_libraries(file)) {
                fail!("{name} loads a library under {folder}, which is today's");
            }
        } else if fs::read_to_string(file).is_ok_and(|text| self.is_named_in(&text)) {
            fail!("{name} names a path under {folder}, which is today's; use a relative path");
        }
        Ok(())
    }
}
