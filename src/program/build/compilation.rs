//! One source that is to be compiled, and the command for that.

use std::path::{Path, PathBuf};

use crate::config::Settings;
use crate::program::source::java::JavaSource;
use crate::program::source::named::SourceFile;
use crate::support::IS_WINDOWS;
use crate::support::paths;

/// The values of a language's placeholders.
pub type Placeholders = Vec<(&'static str, PathBuf)>;

pub struct Compilation<'a> {
    pub name: &'a str,
    pub source: &'a SourceFile,
    /// The source's text.
    pub text: &'a [u8],
    pub java: &'a JavaSource,
    pub settings: &'a Settings,
}

impl Compilation<'_> {
    /// The placeholders that stand for places in a build's folder.
    pub fn build_placeholders(&self, folder: &Path) -> Placeholders {
        vec![
            ("{dir}", folder.to_owned()),
            ("{exe}", self.program_in(folder)),
            ("{class_source}", folder.join(self.java.file_name())),
        ]
    }

    pub fn program_in(&self, folder: &Path) -> PathBuf {
        let name = &self.source.program_name;
        if !IS_WINDOWS {
            return folder.join(name);
        }
        // A file that is yet to be made has no short name by which an old linker could take it.
        let plain = name.to_string_lossy().replace(|letter: char| !letter.is_ascii(), "_");
        paths::resolve(folder, plain + ".exe")
    }

    pub fn source_placeholders(&self) -> Placeholders {
        vec![
            ("{source}", self.source.path.clone()),
            ("{source_dir}", paths::folder_of(&self.source.path).to_owned()),
            ("{class}", self.java.main_class().into()),
        ]
    }

    pub fn command(&self) -> &[String] {
        &self.source.language.build
    }

    /// Where the compiler runs.
    pub fn folder(&self) -> &Path {
        &self.source.setup.folder
    }

    pub fn uses(&self, placeholder: &str) -> bool {
        self.command().iter().any(|word| word.contains(placeholder))
    }
}
