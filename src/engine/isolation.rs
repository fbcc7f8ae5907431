//! Refusing an earlier version of a program if today's code could stand in for any of it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::program::{Program, locate};
use super::toolchain::BUILD_VARIABLES;
use crate::error::{Result, fail};
use crate::files;
use crate::text::Content;

const SEARCH_PATHS: [(&str, &str); 3] =
    [("py", "PYTHONPATH"), ("js", "NODE_PATH"), ("class", "CLASSPATH")];

/// The folder that holds today's code.
pub struct Today {
    folder: PathBuf,
    spellings: Vec<String>,
}

impl Today {
    pub fn at(folder: &Path) -> Self {
        let mut spellings = vec![folder.display().to_string()];
        if let Some(below) = std::env::home_dir().and_then(|home| folder.strip_prefix(home).ok()) {
            let from = |home| {
                Path::new(home).join(below).display().to_string().trim_end_matches('/').to_owned()
            };
            spellings.extend(["~", "$HOME", "${HOME}"].map(from));
        }
        Self { folder: folder.into(), spellings }
    }

    fn is_named_in(&self, text: &str) -> bool {
        self.spellings.iter().any(|spelling| {
            text.match_indices(spelling).any(|(at, _)| {
                match text[at + spelling.len()..].chars().next() {
                    Some('/') => true,
                    None | Some(':' | ' ' | '"' | '\'' | '\n') => spelling.len() > 1,
                    Some(_) => false,
                }
            })
        })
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
        let (name, folder) =
            (file.file_name().unwrap_or_default().display(), self.folder.display());
        match text_of(file) {
            Some(text) if self.is_named_in(&text) => {
                fail!("{name} names a path under {folder}, which is today's; use a relative path")
            }
            Some(text) if text.starts_with("#!") || files::extension(file) == "sh" => {
                // A virtual environment's interpreter is no part of the program.
                let mut words = text
                    .split(|c: char| !c.is_alphanumeric() && !"_-./".contains(c))
                    .filter(|word| !word.contains('/') && !word.starts_with("python"));
                let is_todays = |word: &&str| {
                    locate(word.as_ref(), Path::new("/dev/null"))
                        .is_some_and(|found| found.starts_with(&self.folder))
                };
                if let Some(word) = words.find(is_todays) {
                    fail!(
                        "{name} runs `{word}`, which PATH finds under {folder}, today's; use a relative path"
                    );
                }
            }
            None if files::is_executable(file) && self.is_named_in(&libraries(file)) => {
                fail!("{name} loads a library under {folder}, which is today's")
            }
            _ => {}
        }
        Ok(())
    }

    /// Before building: the build's commands and its environment.
    pub fn check_build(&self, commands: &[String]) -> Result<()> {
        if commands.is_empty() {
            return Ok(());
        }
        commands.iter().try_for_each(|word| self.check_word(word))?;
        BUILD_VARIABLES.into_iter().try_for_each(|variable| self.check_variable(variable))
    }

    /// The files that a build has read.
    pub fn check_inputs(&self, inputs: &BTreeSet<PathBuf>) -> Result<()> {
        let is_todays =
            |file: &&PathBuf| file.canonicalize().is_ok_and(|real| real.starts_with(&self.folder));
        if let Some(file) = inputs.iter().find(is_todays) {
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
        let is_own = |word: &&OsString| {
            program
                .roots
                .iter()
                .any(|root| word.to_string_lossy().contains(&*root.to_string_lossy()))
        };
        program
            .argv
            .iter()
            .skip(1)
            .filter(|word| !is_own(word))
            .try_for_each(|word| self.check_word(&word.to_string_lossy()))?;
        let own = program.own_files();
        // A script imports files in its own language, and other files nearby are only copied.
        let language = |file: &Path| {
            if files::is_script(file) && files::extension(file).is_empty() {
                "sh".to_owned()
            } else {
                files::extension(file).to_owned()
            }
        };
        let is_importable = |file: &PathBuf| {
            let is_kin = |script: &PathBuf| {
                language(script) == language(file) && file.starts_with(files::folder_of(script))
            };
            !language(file).is_empty() && own.iter().any(is_kin)
        };
        for file in
            program.files().into_iter().filter(|file| own.contains(file) || is_importable(file))
        {
            self.check_file(&file)?;
            let mut searched = SEARCH_PATHS
                .into_iter()
                .filter(|(extension, _)| *extension == files::extension(&file));
            searched.try_for_each(|(_, variable)| self.check_variable(variable))?;
        }
        Ok(())
    }
}

/// The paths of the shared libraries that a binary loads, where `ldd` can tell.
fn libraries(binary: &Path) -> String {
    let listing = std::process::Command::new("ldd")
        .arg(binary)
        .output()
        .map(|output| output.stdout)
        .unwrap_or_default();
    let text = String::from_utf8_lossy(&listing);
    Vec::from_iter(text.lines().filter(|line| line.contains("=>") || line.ends_with(')')))
        .join("\n")
}

/// A file's text, unless it is binary or far too large to be source code.
fn text_of(file: &Path) -> Option<String> {
    let content = Content::open(file).ok().filter(|content| content.len() < 8 << 20)?;
    let bytes = content.bytes().ok().filter(|bytes| !bytes.contains(&0))?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
