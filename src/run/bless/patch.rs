//! What `bless --all` would do, as a patch. Git writes it, from the old and the new files in two folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::proposal::{Blessing, NewAnswer, Proposal, Scope};
use super::{Blesser, Effect};
use crate::config::Settings;
use crate::model::summary::{JobResult, Summary};
use crate::model::{Notice, Verdict};
use crate::os::{self, FolderContents, Item};
use crate::program::ProgramCache;
use crate::run::observer::Observer;
use crate::run::plan::RunPlan;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result, fail};
use crate::support::paths::Shown;
use crate::support::text::Content;
use crate::support::{files, paths};

/// Git passes over any text before the first file, and this tells our patches from the user's own.
pub const PATCH_HEADING: &str = "Made by caserun, for `git apply`.";
const SIDES: [&str; 2] = ["a", "b"];

pub struct PatchDraft {
    /// Where the patch's paths start from, which for `git apply` is the top of the repository.
    top: PathBuf,
    folder: TempDir,
}

/// Among a summary's extras: the patch for that run.
pub struct Patch {
    /// Empty if nothing is to change.
    pub text: Result<Vec<u8>>,
    /// How many of the run's failures it leaves as they are.
    pub unmended: usize,
}

impl PatchDraft {
    pub fn new(settings: &Settings) -> Result<Self> {
        let config_folder = paths::real_path(&settings.catalog.folder);
        let repository = config_folder.ancestors().find(|above| above.join(".git").exists());
        let top =
            repository.map_or_else(|| paths::real_path(settings.project.root()), PathBuf::from);
        Ok(Self { top, folder: os::files::scratch_folder()? })
    }

    /// `path` is the proposal's, in full.
    pub(super) fn add(
        &self,
        path: &Path,
        Proposal { blessing, new, .. }: &Proposal,
        cancel: &Cancel,
    ) -> Result<()> {
        let place = paths::real_place(path);
        let Ok(way) = place.strip_prefix(&self.top) else {
            fail!("{} lies outside {}, so no patch can change it", path.shown(), self.top.shown());
        };
        let [before, after] = SIDES.map(|side| self.folder.path().join(side).join(way));
        let file = |content| Item::File {
            content,
            is_executable: !path.is_symlink() && os::files::is_executable(path),
        };
        if let Ok(target) = path.read_link() {
            Item::Link(target).write_at(&before)?;
        } else if path.is_dir() {
            FolderContents::read(path, cancel)?.write_to(&before)?;
        } else if path.exists() {
            file(Content::open(path).context(|| format!("cannot read {}", path.shown()))?)
                .write_at(&before)?;
        }
        match new {
            _ if matches!(blessing, Blessing::Removed(_)) => Ok(()),
            NewAnswer::Text(text) => file(text.clone()).write_at(&after),
            NewAnswer::Folder(contents) => contents.write_to(&after),
        }
    }

    pub fn finish(self) -> Result<Vec<u8>> {
        if files::entries_of(self.folder.path()).next().is_none() {
            return Ok(Vec::new());
        }
        SIDES.iter().try_for_each(|side| files::make_folder(&self.folder.path().join(side)))?;
        let mut git = Command::new("git");
        // No setting of the user's may change the form of the patch, or the line ends in it.
        git.env_clear()
            .envs(
                ["PATH", "SystemRoot"]
                    .into_iter()
                    .filter_map(|name| Some((name, std::env::var_os(name)?))),
            )
            .env("GIT_CONFIG_NOSYSTEM", "1");
        git.env("GIT_CEILING_DIRECTORIES", paths::folder_of(self.folder.path()))
            .current_dir(self.folder.path());
        git.args(["diff", "--no-index", "--binary", "--no-prefix", "--no-renames", "--"])
            .args(SIDES);
        let output = git.output().context(|| "--patch needs git, which cannot be run")?;
        match output.status.code() {
            Some(0) => Ok(Vec::new()),
            Some(1) if !output.stdout.is_empty() => {
                Ok([PATCH_HEADING.as_bytes(), b"\n", &output.stdout].concat())
            }
            _ => fail!(
                "git could not make the patch: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            ),
        }
    }
}

impl Patch {
    /// Runs the failures of a finished run again, as `bless` would.
    pub fn after(
        summary: &Summary,
        plan: &RunPlan,
        cache: &ProgramCache,
        observer: &mut dyn Observer,
    ) -> Self {
        let may_be_mended = |result: &JobResult| {
            result.is_new_failure()
                && matches!(
                    result.verdict,
                    Verdict::WrongAnswer | Verdict::RuntimeError | Verdict::Missing
                )
        };
        let (failed, others): (Vec<_>, Vec<_>) =
            (0..plan.jobs.len()).partition(|&index| may_be_mended(&summary.results[index]));
        // The other cases of a serial suite may be what a failure builds on.
        let serial_suite = |&index: &usize| plan.jobs[index].judge.rules.invocation.serial_suite();
        let failed_suites: HashSet<_> = failed.iter().filter_map(serial_suite).collect();
        let only_to_run = Vec::from_iter(others.into_iter().filter(|index| {
            serial_suite(index).is_some_and(|suite| failed_suites.contains(&suite))
        }));
        let mut unmended = summary.totals.failed - failed.len();
        let mut make = || {
            let draft = PatchDraft::new(cache.settings())?;
            let mut blesser =
                Blesser::new(Scope::All, Effect::DryRun, plan, cache)?.drafting(Some(&draft));
            blesser.proposer.only_to_run =
                only_to_run.iter().map(|&index| &*plan.jobs[index].case.input).collect();
            let blessed = blesser.bless(
                &[&failed[..], &only_to_run].concat(),
                &plan.pool_to_bless(cache.settings())?,
                observer,
            )?;
            cache.resolver().cancel.check()?;
            unmended +=
                blessed.files.iter().filter(|(_, blessing)| blessing.leaves_a_failure()).count();
            blessed
                .notices
                .into_iter()
                .find(Notice::is_fault)
                .map_or_else(|| draft.finish(), |fault| Err(fault.into()))
        };
        let text = if failed.is_empty() { Ok(Vec::new()) } else { make() };
        Self { text, unmended }
    }
}
