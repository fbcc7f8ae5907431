//! Replacing one case's answer and nothing else, whatever links and patterns there are.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::cases::is_case_file;
use crate::model::ExpectedFile;
use crate::os;
use crate::os::FolderContents;
use crate::program::ProgramCache;
use crate::run::job::Job;
use crate::run::plan::RunPlan;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result, fail};
use crate::support::paths::Shown;
use crate::support::project::{Project, STATE_FOLDER, name_for_this_run};
use crate::support::text::Content;
use crate::support::{files, locked, paths};

pub struct AnswerWriter<'a> {
    project: &'a Project,
    /// Where replaced answers are kept.
    pub backups: PathBuf,
    /// The real paths of the inputs, the programs and all else that is read and is no answer.
    protected: BTreeSet<PathBuf>,
    /// The links that lead to each answer. It is locked while an answer is replaced.
    links: Mutex<HashMap<PathBuf, Vec<PathBuf>>>,
}

impl<'a> AnswerWriter<'a> {
    /// Fails if a file that it `may_write` is not one case's own.
    pub fn new(
        plan: &RunPlan,
        may_write: impl Fn(&ExpectedFile) -> bool,
        cache: &ProgramCache<'a>,
    ) -> Result<Self> {
        let project = &cache.settings().project;
        let read = plan
            .files_besides_answers()
            .chain(cache.files_read())
            .map(|path| project.absolute(path));
        let both_ends = |path: PathBuf| [paths::real_place(&path), paths::real_path(&path)];
        let writer = Self {
            project,
            backups: project.root().join(STATE_FOLDER).join("replaced").join(name_for_this_run()),
            protected: read.flat_map(both_ends).collect(),
            links: Mutex::new(links_beside_answers(&plan.jobs, project)),
        };
        let mut taken = HashSet::new();
        for job in &plan.jobs {
            for file in job.case.expectation.files() {
                let is_shared = !taken.insert(file.path());
                if may_write(file) {
                    writer.check(file.path(), is_shared, job)?;
                }
            }
        }
        writer.check_folders(&plan.jobs, may_write)?;
        Ok(writer)
    }

    /// `is_shared` says that another case or stream has the same expected file.
    fn check(&self, answer: &Path, is_shared: bool, job: &Job) -> Result<()> {
        let path = self.project.absolute(answer);
        let why = if self.protected.contains(&paths::real_place(&path)) {
            "this run reads it as an input, a program or a setting"
        } else if is_shared {
            "it is the expected file of another case or stream too"
        } else if let Some(root) = &job.case.bundle
            && !paths::real_path(&path).starts_with(paths::real_path(root))
        {
            "it lies outside its package"
        } else {
            return Ok(());
        };
        fail!("cannot write {} for {}: {why}", answer.shown(), job.case.id())
    }

    /// A folder is replaced with all that it holds, so that must be nothing else of the run's.
    fn check_folders(&self, jobs: &[Job], may_write: impl Fn(&ExpectedFile) -> bool) -> Result<()> {
        let folders = Vec::from_iter(
            jobs.iter()
                .flat_map(|job| &job.case.expectation.folder)
                .filter(|folder| may_write(folder)),
        );
        if folders.is_empty() {
            return Ok(());
        }
        let place_of = |file: &ExpectedFile| paths::real_place(&self.project.absolute(file.path()));
        let mut used = self.protected.clone();
        used.extend(jobs.iter().flat_map(|job| job.case.expectation.files()).map(place_of));
        for folder in folders {
            let place = place_of(folder);
            let mut later = used.range::<PathBuf, _>((Bound::Excluded(&place), Bound::Unbounded));
            if let Some(held) = later.next().filter(|path| path.starts_with(&place)) {
                fail!(
                    "cannot write {}: it holds {}, which this run has another use for",
                    folder.path().shown(),
                    self.project.relative(held).shown()
                );
            }
        }
        Ok(())
    }

    /// `path` is absolute. A link there is replaced itself, and the old folder is kept among the backups.
    pub fn write_folder(
        &self,
        path: &Path,
        contents: &FolderContents,
        cancel: &Cancel,
    ) -> Result<()> {
        let doing = || format!("cannot write {}", path.shown());
        files::make_folder(paths::folder_of(path))?;
        // Hidden, so that a draft left by a kill is never taken for a case.
        let draft = tempfile::Builder::new()
            .prefix(".caserun-")
            .tempdir_in(paths::folder_of(path))
            .context(doing)?;
        let [new, old] = ["new", "old"].map(|name| draft.path().join(name));
        contents.write_to(&new)?;
        if path.is_dir() {
            FolderContents::read(path, cancel)?.write_to(&self.place_of_backup(path)?)?;
            files::rename(path, &old).context(doing)?;
        }
        files::rename(&new, path).inspect_err(|_| drop(files::rename(&old, path))).context(doing)
    }

    /// `path` is absolute. Any other case that links to it keeps the old answer.
    pub fn remove(&self, path: &Path, cancel: &Cancel) -> Result<()> {
        if path.is_symlink() {
            self.back_up(path, cancel)?;
        } else {
            self.replace(path, &Content::default(), cancel)?;
        }
        std::fs::remove_file(path).context(|| format!("cannot remove {}", path.shown()))
    }

    fn back_up(&self, path: &Path, cancel: &Cancel) -> Result<()> {
        files::copy_tree(path, &self.place_of_backup(path)?, cancel)
    }

    fn place_of_backup(&self, path: &Path) -> Result<PathBuf> {
        // A library's suite keeps no other state, but it too must not lose an answer.
        Project::at(self.project.root()).writable_state_path("replaced")?;
        Ok(paths::path_under(&self.backups, &self.project.relative(path)))
    }

    /// `path` is absolute.
    pub fn replace(&self, path: &Path, output: &Content, cancel: &Cancel) -> Result<()> {
        let mut links = locked(&self.links);
        self.back_up(path, cancel)?;
        let cannot_read = || format!("cannot read {}", path.shown());
        let target = paths::canonical(path).context(cannot_read)?;
        let is_shared =
            links.get(&target).is_some_and(|links| links.iter().any(|link| link != path));
        let is_anothers =
            || is_shared || self.protected.contains(&target) || is_case_file(&target, self.project);
        if path.is_symlink() && is_anothers() {
            return os::files::replace_entry(path, &|out| output.write_to(out));
        }
        if is_shared {
            let old = Content::open(path).context(cannot_read)?;
            for link in links.remove(&target).unwrap_or_default() {
                if link.is_symlink() && is_case_file(&link, self.project) {
                    os::files::replace_entry(&link, &|out| old.write_to(out))?;
                }
            }
        }
        os::files::replace(path, &|out| output.write_to(out))
    }
}

/// By the files that they lead to, whether or not the links' own cases were selected.
fn links_beside_answers(jobs: &[Job], project: &Project) -> HashMap<PathBuf, Vec<PathBuf>> {
    let answers = jobs.iter().flat_map(|job| job.case.expectation.files());
    let folders: BTreeSet<_> = answers.map(|answer| paths::folder_of(answer.path())).collect();
    let entries =
        folders.into_iter().flat_map(|folder| files::entries_of(&project.absolute(folder)));
    let mut links: HashMap<_, Vec<_>> = HashMap::new();
    for link in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink())) {
        if let Ok(target) = paths::canonical(&link.path()) {
            links.entry(target).or_default().push(link.path());
        }
    }
    links
}
