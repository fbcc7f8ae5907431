//! A program that is built in a private copy of its files.

use std::path::PathBuf;

use serde::Deserialize;

use super::options::words::CommandLine;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SourceTree {
    pub uploads: Vec<Upload>,
    /// Its one file, where that has its author's name or a service's, and not the program's.
    pub nameless_file: Option<PathBuf>,
    pub steps: TreeSteps,
    /// What is to be said of files that were passed over.
    pub remarks: Vec<String>,
    /// Why it is not to be built at all.
    pub obstacle: Option<Obstacle>,
}

impl SourceTree {
    /// `folder` is absolute.
    pub fn of_folder(folder: PathBuf, steps: TreeSteps) -> Self {
        let uploads = vec![Upload { path: folder, name: PathBuf::new() }];
        Self { uploads, nameless_file: None, steps, remarks: Vec::new(), obstacle: None }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Obstacle {
    /// It may not be its author's own work.
    Doubtful(String),
    /// A part of it could not be taken out of its archive.
    Damaged(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Upload {
    /// A file or a folder. It is absolute.
    pub path: PathBuf,
    /// The name that its author gave it. It is empty for a folder that holds the tree itself.
    pub name: PathBuf,
}

/// How a tree is built and run. What is left out is worked out from its files.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct TreeSteps {
    pub build: Option<CommandLine>,
    pub run: Option<CommandLine>,
    pub main: Option<PathBuf>,
}

impl TreeSteps {
    /// Whether one of its paths starts in a folder of this name, as `app/*.java` and `app.main` do.
    pub fn names_folder(&self, name: &str) -> bool {
        let commands = self.build.iter().chain(&self.run).flat_map(|command| &command.words);
        let paths =
            commands.map(String::as_str).chain(self.main.iter().filter_map(|main| main.to_str()));
        let mut rests = paths.filter_map(|path| path.trim_start_matches("./").strip_prefix(name));
        rests.any(|rest| rest.starts_with('/') || rest == ".main" || rest == ".Main")
    }
}
