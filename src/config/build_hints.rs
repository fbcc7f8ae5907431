//! What a package, or `--include`, says of how one program is built.

use std::path::PathBuf;

use super::constants::Constants;
use crate::support::units::ByteSize;

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct BuildHints {
    /// Where it is the linker that sets a program's stack, and the cases say how large that is.
    pub stack: Option<ByteSize>,
    /// The name of its language, in place of the one that its extension shows.
    pub language: Option<String>,
    /// The file that starts a program of several files, from the program's folder.
    pub entry: Option<PathBuf>,
    /// The year of a C++ standard, such as `17`.
    pub cpp_standard: Option<&'static str>,
    /// Where a C or C++ compiler looks for headers too. They are absolute.
    pub header_folders: Vec<PathBuf>,
    /// The jars of a Java program, and its folders of resources, from the program's folder.
    pub java_libraries: Vec<PathBuf>,
    /// The interpreter to use in place of `python3`.
    pub python: Option<&'static str>,
    /// For a package's own program, which may be built from a copy with these filled in.
    pub constants: Option<Constants>,
    /// A later one replaces the files of an earlier one.
    pub includes: Vec<Include>,
    /// Whether a program that is a folder finds a copy of its files where it runs.
    pub runs_among_its_files: bool,
    /// Whether it is built from a copy even if nothing is to be changed in it.
    pub is_built_from_a_copy: bool,
}

/// Files that are laid over a solution before it is built, such as a grader.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Include {
    /// A file or a folder of files. It is absolute.
    pub path: PathBuf,
    pub audience: Audience,
    pub constants: Constants,
}

/// The solutions that an include is for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Audience {
    All,
    /// Those in the language of this name.
    Language(String),
    /// Those in a language that has no include of its own.
    OtherLanguages,
}

impl BuildHints {
    pub fn includes_for(&self, language: &str) -> Vec<Include> {
        let wanted = Audience::Language(language.into());
        let has_own = self.includes.iter().any(|include| include.audience == wanted);
        let applies = |include: &&Include| match &include.audience {
            Audience::All => true,
            Audience::OtherLanguages => !has_own,
            audience => *audience == wanted,
        };
        self.includes.iter().filter(applies).cloned().collect()
    }
}
