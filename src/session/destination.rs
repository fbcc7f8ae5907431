//! A file that the user asked for a report to be written to, or stdout.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::cases::{BundleFormat, bundle_above, is_case_file, is_declared_case_file};
use crate::config::{CONFIG_NAMES, Report, Settings};
use crate::os;
use crate::os::files::FileId;
use crate::program::CodeFiles;
use crate::report::console::Console;
use crate::report::format::{Format, JSON};
use crate::report::github;
use crate::support::error::{Context, Result, fail};
use crate::support::paths::Shown;
use crate::support::seams::Seams;
use crate::support::{files, paths};

pub const SUMMARY_FILE: &str = "summary.json";

pub struct Destination {
    pub format: &'static Format,
    pub path: PathBuf,
}

/// Says what the file at this real path is, if no report may replace it.
pub struct ProtectedFiles(pub fn(&Path, &Settings) -> Option<&'static str>);

impl Destination {
    /// Absent if no feature writes that format.
    pub fn of(report: &Report, seams: Seams) -> Option<Self> {
        let format = Format::all(seams).into_iter().find(|format| format.key == report.format)?;
        Some(Self { format, path: report.path.clone() })
    }

    /// Refuses to overwrite anything of the user's, and finds out now whether each can be written.
    pub fn check_all<'a>(
        destinations: impl IntoIterator<Item = &'a Self> + Clone,
        files_read: impl IntoIterator<Item = PathBuf>,
        settings: &Settings,
        console: &Console,
    ) -> Result<()> {
        let id_of = |path: &Path| FileId::of(&settings.project.absolute(path));
        // Looking at every file of a large run takes time, and a new report can replace none.
        let any_exists =
            destinations.clone().into_iter().any(|to| settings.project.absolute(&to.path).exists());
        let files_read = files_read.into_iter().take_while(|_| any_exists);
        let files_read: HashSet<FileId> = files_read.filter_map(|path| id_of(&path)).collect();
        let mut taken = HashSet::new();
        for destination in destinations {
            let (flag, path) = (destination.format.flag(), destination.path.shown());
            let target = if destination.is_stdout() {
                "-".into()
            } else {
                real(&destination.path, settings)
            };
            if !taken.insert(target.clone()) && !target.ends_with(os::files::NULL_DEVICE) {
                fail!("{flag} {path} is where another report goes");
            }
            if let Some(what) = settings.reserved_at(&target).filter(|_| !destination.is_stdout()) {
                fail!("{flag} {path} would lie among {what}");
            } else if let Some(extension) = destination.format.folder_of {
                destination.check_folder(&target, extension, &files_read, settings)?;
            } else if destination.is_stdout() {
                console.give_up_stdout();
            } else if let Some(what) =
                destination.what_it_would_overwrite(&target, &files_read, settings)
            {
                fail!(
                    "{flag} {path} would overwrite {what}; {flag} takes the path of the report to write"
                );
            } else {
                files::check_writable(&destination.path)?;
            }
        }
        Ok(())
    }

    /// `name` is the file's, where the destination is a folder.
    pub fn write(&self, name: Option<&str>, console: &Console, fill: files::Fill) -> Result<()> {
        if let Some(name) = name {
            return os::files::replace_entry(&self.path.join(name), fill);
        }
        if !self.is_stdout() {
            return os::files::replace(&self.path, fill);
        }
        let mut bytes = Vec::new();
        fill(&mut bytes).context(|| format!("cannot write {}", self.format.flag()))?;
        console.emit(
            github::defused(&String::from_utf8_lossy(&bytes), self.format.stand_in).as_bytes(),
        );
        Ok(())
    }

    /// Any file with this extension may be replaced, since the names of the report's files are not known yet.
    fn check_folder(
        &self,
        folder: &Path,
        extension: &str,
        files_read: &HashSet<FileId>,
        settings: &Settings,
    ) -> Result<()> {
        let (flag, path) = (self.format.flag(), self.path.shown());
        if self.is_stdout() || folder.exists() && !folder.is_dir() {
            fail!("{flag} takes a folder, and {path} is not one");
        }
        let files = files::entries_of(folder).map(|entry| entry.path());
        let is_read = |file: &PathBuf| FileId::of(file).is_some_and(|id| files_read.contains(&id));
        if let Some(file) = files.filter(|file| paths::extension(file) == extension).find(is_read) {
            let file = settings.project.relative(file);
            fail!(
                "{flag} {path} could overwrite {}, which this command reads; give it a folder of its own",
                file.shown()
            );
        }
        files::check_writable(&self.path.join(self.format.key).with_extension(extension))
    }

    pub fn is_stdout(&self) -> bool {
        self.path == Path::new("-") || self.path == Path::new(os::files::STDOUT_DEVICE)
    }

    /// `target` is where the path really leads.
    fn what_it_would_overwrite(
        &self,
        target: &Path,
        files_read: &HashSet<FileId>,
        settings: &Settings,
    ) -> Option<&'static str> {
        let is_target = |path: &PathBuf| real(path, settings) == target;

        // JSON may take the place of a summary, as the next one.
        let is_json = self.format.key == JSON.key;
        let project = &settings.project;
        let describes_a_bundle =
            settings.seams.all::<BundleFormat>().any(|format| target.ends_with(format.file_name))
                && target.is_file()
                && bundle_above(target, settings.seams).is_some();
        if is_case_file(&self.path, project)
            || is_case_file(target, project)
            || is_declared_case_file(target, settings)
        {
            Some("a case file")
        } else if !is_json && project.state_path(SUMMARY_FILE).iter().any(is_target) {
            Some("the summary")
        } else if settings.catalog.file.iter().any(is_target)
            || CONFIG_NAMES.iter().any(|name| self.path.ends_with(name))
        {
            Some("the config")
        } else if describes_a_bundle {
            Some("a package's settings")
        } else if settings.catalog.language_of(target).is_some()
            || target.exists() && CodeFiles::of(&settings.catalog).contains(target)
            || os::files::is_program(target)
        {
            Some("a program or its source")
        } else if let Some(what) =
            settings.seams.all::<ProtectedFiles>().find_map(|protect| protect.0(target, settings))
        {
            Some(what)
        } else if FileId::of(target).is_some_and(|id| files_read.contains(&id))
            || !is_json && settings.baseline.iter().any(is_target)
        {
            Some("a file that this command reads")
        } else {
            None
        }
    }
}

fn real(path: &Path, settings: &Settings) -> PathBuf {
    paths::real_path(&settings.project.absolute(path))
}
