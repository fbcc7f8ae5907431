//! Noticing that the user has changed something.
//!
//! This compares snapshots rather than listening for events. So it works on any file system, an
//! editor that saves by renaming is nothing special, and files that are not listed cannot set it off.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::JobList;
use crate::cases::{SelectedCases, load_settings};
use crate::config::{
    CONFIG_NAMES, ConfigSearch, Flags, PrepareCode, Settings, personal_config_path,
};
use crate::os::files::{Stamp, is_compiled, is_executable, is_installed, is_own_output};
use crate::os::{Access, FolderContents, Gap, Glance, Way};
use crate::program::{CodeFiles, Dependencies, ProgramCache, Reads, Resolver, Solvers, shell};
use crate::support::cancel::Cancel;
use crate::support::digest::digest;
use crate::support::error::Result;
use crate::support::paths::{real_path, real_place};
use crate::support::project::Project;

const POLL: Duration = Duration::from_millis(150);
const CANCEL_POLL: Duration = Duration::from_millis(30);
/// A huge suite is looked at less often, so that watching takes at most a tenth of a core.
const REST_PER_LOOK: u32 = 10;

pub struct Watcher<'a> {
    pub project: &'a Project,
    pub flags: &'a Flags,
    pub solvers: &'a Solvers,
    pub interrupt: &'a Cancel,
    /// What the engines of the last run were made from.
    pub dependencies: Vec<Dependencies>,
    /// What the builds and the jobs of the last run read.
    pub reads: Reads,
}

#[derive(Default, PartialEq)]
pub struct Snapshot {
    /// Sources, cases and the config. An edit to one counts even while the cases run.
    edited: BTreeMap<PathBuf, Option<Stamp>>,
    /// Other files that a program may read. It may also write them, as it does its logs.
    nearby: BTreeMap<PathBuf, Option<Stamp>>,
    /// The digests of code that a build step may write again unchanged, which is no edit.
    regenerated: BTreeMap<PathBuf, String>,
    /// What is now at each path that the last run looked at.
    read: Vec<Glance>,
}

impl Watcher<'_> {
    /// Whatever cannot be read now is left out, and so counts as a change once it can be.
    pub fn snapshot(&self) -> Snapshot {
        let read =
            self.users_accesses().map(|access| Glance::at(&access.path, access.way)).collect();
        let mut snapshot = Snapshot { read, ..Snapshot::default() };
        match &self.flags.config {
            Some(path) => snapshot.add_edited(self.project.absolute(path)),
            None => CONFIG_NAMES
                .iter()
                .for_each(|name| snapshot.add_edited(self.project.absolute(name))),
        }
        personal_config_path().into_iter().for_each(|path| snapshot.add_edited(path));
        // It is watched even while it cannot be read.
        let mut search = ConfigSearch::new(self.project, self.flags.seams);
        let found = search
            .from(self.project.root())
            .file
            .or_else(|| search.of_cases(&self.flags.paths).ok()?);
        found.into_iter().for_each(|path| snapshot.add_edited(path));
        if let Ok(settings) = load_settings(self.project, self.flags) {
            settings.catalog.file.iter().for_each(|path| snapshot.add_edited(path.clone()));
            // It is watched even while a bad line in it keeps the cases from being selected.
            if let Some(known) = &settings.selection.known_failures {
                snapshot.add_edited(self.project.absolute(&known.file));
            }
            // A program that is added or taken away changes the folder that holds it.
            settings
                .selection
                .reserved
                .iter()
                .for_each(|reserved| snapshot.add_edited(reserved.path.clone()));
            self.add_dependencies(&mut snapshot, &settings);
            let _ = self.add_jobs(&mut snapshot, &settings);
        }
        snapshot
    }

    /// Waits until the user has changed something since `before` was taken, and returns what things
    /// are like then. A run that started at `run_began` has just ended.
    pub fn wait_for_edit(
        &self,
        before: &Snapshot,
        run_began: &Stamp,
        announce: impl FnOnce(),
    ) -> Result<Snapshot> {
        let after_run = self.snapshot();
        announce();
        if after_run.shows_edit_since(before, run_began) || self.was_edited_once_read() {
            return Ok(after_run);
        }
        let mut previous = None;
        loop {
            let began = Instant::now();
            let now = self.snapshot();
            let has_changed = now != after_run;
            // An editor may save in several steps, so the change must have settled.
            if has_changed && previous.as_ref() == Some(&now) {
                return Ok(now);
            }
            previous = Some(now);
            let pause = if has_changed { POLL } else { POLL.max(began.elapsed() * REST_PER_LOOK) };
            let rest = self.interrupt.child_for(pause);
            while !rest.is_set() {
                std::thread::sleep(CANCEL_POLL);
            }
            self.interrupt.check()?;
        }
    }

    fn users_accesses(&self) -> impl Iterator<Item = &Access> {
        let counts = |access: &&Access| {
            access.way != Way::Written
                && !is_installed(&access.path, self.project.root())
                && !is_own_output(&access.path)
        };
        self.reads.accesses.iter().filter(counts)
    }

    /// What the run's own programs wrote is no edit.
    fn written(&self) -> HashSet<PathBuf> {
        let written = self.reads.accesses.iter().filter(|access| access.way == Way::Written);
        written.flat_map(|access| [real_place(&access.path), real_path(&access.path)]).collect()
    }

    fn was_edited_once_read(&self) -> bool {
        let written = self.written();
        let code = load_settings(self.project, self.flags)
            .map(|settings| CodeFiles::of(&settings.catalog));
        // A file that was only measured may be one of the run's own reports.
        let is_input = |access: &&Access| {
            access.way == Way::Read || code.as_ref().is_ok_and(|code| code.contains(&access.path))
        };
        let mut inputs =
            self.users_accesses().filter(|access| access.stamp().is_some()).filter(is_input);
        inputs.any(|access| !access.is_current() && !is_among(&access.path, &written))
    }

    fn add_dependencies(&self, snapshot: &mut Snapshot, settings: &Settings) {
        let code = CodeFiles::of(&settings.catalog);
        let preparations = settings.rulebook.preparations();
        for PrepareCode { text, folder } in &preparations {
            shell::programs_run_by(text, folder)
                .into_iter()
                .for_each(|path| snapshot.add_edited(path));
            shell::files_named_in(text, folder)
                .into_iter()
                .for_each(|path| snapshot.add_nearby(path));
        }
        // That it is made anew in each run is no edit.
        let written = self.written();
        let is_unobserved =
            matches!(self.reads.gap, Some((_, Gap::NoReport | Gap::Untraceable | Gap::InASuite)));
        let may_be_prepared = |path: &Path| {
            is_among(path, &written)
                || !preparations.is_empty() && (is_unobserved || is_compiled(path))
        };
        // Where the list has a gap, any file in the project may have been read.
        let whole_project =
            self.reads.gap.as_ref().map(|_| Dependencies::around(settings.catalog.folder.clone()));
        for dependencies in self.dependencies.iter().chain(&whole_project) {
            for path in dependencies
                .list(self.interrupt)
                .files
                .into_iter()
                .filter(|path| !is_own_output(path))
            {
                let is_code = code.contains(&path);
                if may_be_prepared(&path) {
                    snapshot.add_nearby(path);
                } else if dependencies.known.contains(&path) && (is_code || is_executable(&path)) {
                    snapshot.add_edited(path);
                } else if is_code {
                    snapshot.regenerated.insert(path.clone(), digest(std::fs::read(path)));
                } else {
                    snapshot.add_nearby(path);
                }
            }
        }
    }

    /// Also adds the file that each engine's spelling names, which may not exist yet.
    fn add_jobs(&self, snapshot: &mut Snapshot, settings: &Settings) -> Result<()> {
        // Which jobs last failed is changed by the run itself, so all of them are watched.
        let selected = SelectedCases::find(settings, self.interrupt)?;
        let resolver = Resolver { settings, solvers: self.solvers, cancel: self.interrupt };
        let mut cache = ProgramCache::new(resolver, Box::new(|_| {}));
        let list = JobList::of(selected, &mut cache)?;
        for named in list.programs(&mut cache)? {
            named.source.main_file().into_iter().for_each(|path| snapshot.add_nearby(path));
        }
        let of_cases =
            list.jobs.chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0)).flat_map(|jobs| jobs[0].0.paths());
        let with_folders = list
            .jobs
            .iter()
            .filter(|(_, index)| list.assignments[*index].rules.invocation.works_on_a_folder());
        for folder in with_folders.flat_map(|(case, _)| case.folders()) {
            FolderContents::paths_under(&self.project.absolute(folder), self.interrupt)
                .into_iter()
                .for_each(|path| snapshot.add_edited(path));
        }
        for path in of_cases.chain(list.describing_files.iter().map(PathBuf::as_path)) {
            snapshot.add_edited(self.project.absolute(path));
        }
        Ok(())
    }
}

impl Snapshot {
    fn add_edited(&mut self, path: PathBuf) {
        self.edited.entry(path).or_insert_with_key(|path| Stamp::of(path));
    }

    fn add_nearby(&mut self, path: PathBuf) {
        self.nearby.entry(path).or_insert_with_key(|path| Stamp::of(path));
    }

    /// The run may have found files that `before` did not know of, and those go by their times.
    fn shows_edit_since(&self, before: &Self, run_began: &Stamp) -> bool {
        let is_edited = |(path, stamp): (&PathBuf, &Option<Stamp>)| match before.edited.get(path) {
            Some(earlier) => earlier != stamp,
            None => stamp.as_ref().is_some_and(|stamp| run_began.is_older_than(stamp)),
        };
        let is_rewritten = |(path, digest): (&PathBuf, &String)| {
            before.regenerated.get(path).is_some_and(|earlier| earlier != digest)
        };
        self.edited.iter().any(is_edited) || self.regenerated.iter().any(is_rewritten)
    }
}

/// A folder that was `written` has been made or replaced, with all that it holds.
fn is_among(path: &Path, written: &HashSet<PathBuf>) -> bool {
    !written.is_empty()
        && [real_place(path), real_path(path)]
            .iter()
            .flat_map(|real| real.ancestors())
            .any(|above| written.contains(above))
}
