//! Refusing an earlier version of a program that is known to use code in the work tree.
//!
//! It goes by paths that are written out, and by what a compiler or the loader reports. Where a
//! script's own commands lead cannot be known without running it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::config::{Cwd, Invocation, Judging, PrepareCode, Settings};
use crate::judge::CaseJudge;
use crate::os::files::{is_compiled, is_program, loaded_libraries};
use crate::program::{BUILD_VARIABLES, Executable, Executor, ROOT_VARIABLE, shell};
use crate::run::Job;
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::paths::{self, Shown};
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
            fail!("its build reads {}, which is today's", file.shown());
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
        if self.is_named_in(&code.text) {
            fail!(
                "its `prepare` has the project's full path, which is today's; write ${ROOT_VARIABLE} in its place"
            );
        }

        shell::files_named_in(&code.text, &code.folder)
            .iter()
            .try_for_each(|file| self.check_file(file))
    }

    /// Runs one job of an earlier version, and looks at what that opens. Where shell code leads cannot be told from its text.
    pub fn check_run(&self, job: &Job, settings: &Settings, cancel: &Cancel) -> Result<()> {
        // The checker and its like are rightly today's.
        let judge = CaseJudge {
            judging: Judging::Comparison,
            more_checkers: Vec::new(),
            validator: None,
            ..CaseJudge::clone(&job.judge)
        };
        let (_, reads) = Job { judge: judge.into(), suite: None, ..job.passing_once() }
            .observe(&mut Executor::new(&settings.project, 1), cancel)?;
        let folder = real_path(self.folder);
        let is_todays_tool = |path: &PathBuf| {
            let is_a_script = settings
                .catalog
                .language_of(path)
                .is_some_and(|language| language.build.is_empty());
            // A hidden folder holds tools, such as a virtual environment, and not the program.
            let is_todays = path.strip_prefix(&folder).is_ok_and(|way| !way.iter().any(is_hidden));
            let is_like_a_case = job.case.paths().any(|own| {
                own.file_name() == path.file_name()
                    || own.extension().is_some() && own.extension() == path.extension()
            });
            is_todays && !is_like_a_case && (is_a_script || is_program(path))
        };
        if let Some(tool) = reads.users_files(&folder).map(real_path).find(is_todays_tool) {
            fail!(
                "on {} it runs {}, which is today's; reach that by ${ROOT_VARIABLE}",
                job.case.id(),
                tool.shown()
            );
        }
        Ok(())
    }

    /// Whether the text holds the work tree's path, and not that of a folder with a longer name.
    fn is_named_in(&self, text: &str) -> bool {
        let (folder, text) = (self.folder.to_string_lossy(), paths::slashed(text));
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
            fail!("{variable} leads into {}, which is today's", self.folder.shown());
        }
        Ok(())
    }

    fn check_file(&self, file: &Path) -> Result<()> {
        let name = file.file_name().unwrap_or_default().display();
        let folder = self.folder.shown();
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
