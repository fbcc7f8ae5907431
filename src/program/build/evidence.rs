//! What a compilation read: by the system's report, or else by the toolchain's, or else by the user's word.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::compilation::Compilation;
use super::lookups::{Lookups, SearchPlaces};
use super::precompiled::PrecompiledHeader;
use super::steps::StepRunner;
use super::toolchain::{self, BUILD_VARIABLES, FilesRead, Toolchain};
use crate::os::files::{Stamp, is_script};
use crate::os::{Access, Way};
use crate::program::command::dependencies::{self, Dependencies};
use crate::program::command::executable::locate;
use crate::program::command::placeholders::fill;
use crate::program::reads::list::Reads;
use crate::program::reads::variables::Variables;
use crate::support::error::Result;
use crate::support::paths;

pub struct Evidence<'a> {
    pub observed: Reads,
    pub said: FilesRead,
    pub header: Option<PrecompiledHeader>,
    /// Those that the build made for itself.
    pub own_folders: [&'a Path; 2],
    pub began: Stamp,
}

impl Compilation<'_> {
    pub fn reads(&self, evidence: Evidence, steps: &mut StepRunner) -> Result<Reads> {
        let Evidence { mut observed, said, header, own_folders, began } = evidence;
        let toolchain = Toolchain::of(&self.command()[0]);
        let declared = self.declared();
        let mut files = declared.list_certain(steps.cancel).files;
        files.extend([&self.source.path].into_iter().chain(&self.source.others).cloned());
        let mut places = Vec::new();
        if let Some(header) = &header {
            files.extend(header.made_from.iter().cloned());
            // A new header in one of these could take the place of one that it stands for.
            places.extend(self.named().1.into_iter().map(|folder| (folder, Way::Listed)));
        }
        // A toolchain may have spelled a name in a code page, and that file's changes would go unseen.
        let is_all_said = || {
            said.is_complete
                && self.users_files(&said, own_folders).all(|file| {
                    !file.to_string_lossy().contains(['\u{FFFD}', '?']) || file.exists()
                })
        };
        if observed.gap.is_some() && (is_all_said() || declared.is_declared(steps.cancel)) {
            let (named_files, named_folders) = self.named();
            files.extend(self.users_files(&said, own_folders).chain(named_files));
            files.extend(named_folders.iter().flat_map(|path| dependencies::libraries_in(path)));
            files.retain(|path| {
                header.as_ref().is_none_or(|header| !path.starts_with(&header.folder))
            });
            places.extend(self.lookups(&files, steps)?.places(&files, &self.search_places()));
            // What the system did see still counts, since a toolchain does not report all.
            observed.gap = None;
        }
        if toolchain.measures_what_it_lists() {
            let measured =
                observed.accesses.iter_mut().filter(|access| access.way == Way::Measured);
            measured.for_each(|access| *access = Access::now(access.path.clone(), Way::Tested));
        }
        let paths = files.into_iter().map(|file| (file, Way::Read)).chain(places);
        observed.add(Reads::reported(paths, self.name, &began));
        let is_wrapped =
            locate(self.command()[0].as_ref(), self.folder()).is_some_and(|path| is_script(&path));
        observed.variables =
            if is_wrapped { Variables::All } else { toolchain.variables(said.variables) };
        Ok(observed)
    }

    /// Only what `depends-on` names.
    pub fn declared(&self) -> Dependencies {
        Dependencies { declared: self.source.declared(), ..Dependencies::default() }
    }

    pub fn dependencies(&self, reads: Reads) -> Dependencies {
        let mut dependencies = self.declared();
        if reads.gap.is_some() {
            dependencies.surroundings = self.search_places().folders;
        }
        dependencies.known.extend(self.named().0.into_iter().chain([self.source.path.clone()]));
        dependencies.add_build(reads, self.settings.project.root());
        dependencies
    }

    /// The reported files as absolute paths, without those that the build made for itself.
    fn users_files(
        &self,
        said: &FilesRead,
        own_folders: [&Path; 2],
    ) -> impl Iterator<Item = PathBuf> {
        let resolve = move |reported: &PathBuf| {
            let path = paths::resolve(self.folder(), reported);
            // Java may have reached the user's folder through a link in one of the build's.
            let [_, notes] = own_folders;
            if let Ok(inner) = path.strip_prefix(self.java.link_in(notes)) {
                Some(paths::resolve(paths::folder_of(&self.source.path), inner))
            } else if own_folders.iter().any(|file| path.starts_with(file)) {
                paths::canonical(&path).ok()
            } else {
                Some(path)
            }
        };
        let real_folders = own_folders.map(paths::real_path);
        let is_users =
            move |path: &PathBuf| !real_folders.iter().any(|file| path.starts_with(file));
        said.files.iter().filter_map(resolve).filter(is_users)
    }

    /// The files and the folders that the build command names.
    fn named(&self) -> (Vec<PathBuf>, Vec<PathBuf>) {
        let filled =
            |word: &String| fill(word, &self.source_placeholders()).to_string_lossy().into_owned();
        let words: Vec<String> = self.command().iter().map(filled).collect();
        let named = dependencies::named_by_build(&words, self.folder());
        named.into_iter().partition(|path| path.is_file())
    }

    fn lookups(&self, inputs: &BTreeSet<PathBuf>, steps: &mut StepRunner) -> Result<Lookups> {
        let compiler = &self.command()[0];
        let mut lookups = Lookups::default();
        if let Some(query) = Toolchain::of(compiler).search_path_query(compiler) {
            let answer = steps.run_once(&query, self.folder(), self.name)?;
            lookups.system_folders = toolchain::search_path(&answer.printed);
            lookups.add_tested_headers(inputs);
        }
        Ok(lookups)
    }

    fn search_places(&self) -> SearchPlaces<'_> {
        let (_, mut folders) = self.named();
        folders.push(paths::folder_of(&self.source.path).to_owned());
        let variables =
            BUILD_VARIABLES.into_iter().filter(|name| name.ends_with("PATH") && *name != "GOPATH");
        for paths in variables.filter_map(std::env::var_os) {
            folders.extend(
                std::env::split_paths(&paths).map(|path| paths::resolve(self.folder(), path)),
            );
        }
        SearchPlaces { source: &self.source.path, folders }
    }
}
