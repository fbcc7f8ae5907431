//! Removing the files that `generate` wrote, and that their recipe no longer names.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::account::{Account, Change, Mode};
use super::freshness::Freshness;
use super::installing::{is_own, keep_a_copy, remove};
use super::record::CaseEntry;
use crate::model::{Location, NoticeKind};
use crate::support::error::Result;

/// A case goes as a whole or not at all.
pub fn remove_unnamed_files(
    freshness: &Freshness,
    mode: Mode,
    account: &mut Account,
) -> Result<()> {
    for files in unnamed_files(freshness) {
        if let Some(edited) = files.iter().find(|path| !is_own(path, freshness)) {
            let cause = "is no longer in the recipe, but was edited since, so its case is left; move or delete it";
            account.notices.push(Location::file(edited).notice(NoticeKind::HOUSEKEEPING, cause));
            continue;
        }
        for path in files.iter().filter(|_| mode == Mode::Write) {
            keep_a_copy(path, freshness)?;
            remove(path)?;
            // This stops at the first folder that is not empty.
            let mut folders =
                path.ancestors().skip(1).take_while(|path| *path != freshness.recipe.root);
            let _ = folders.try_for_each(std::fs::remove_dir);
        }
        account.changes.push((freshness.project().relative(files[0]), Change::Removed));
    }
    Ok(())
}

/// Those of one case are together, with its input first.
fn unnamed_files<'a>(freshness: &'a Freshness) -> Vec<Vec<&'a PathBuf>> {
    let Freshness { recipe, record, .. } = freshness;
    let inputs = Vec::from_iter(recipe.steps.iter().map(|step| freshness.input_of(step)));
    let of_cases =
        inputs.iter().filter_map(|input| record.cases.get(input)).flat_map(CaseEntry::files);
    let declared = recipe.steps.iter().flat_map(|step| step.case.case.paths());
    let declared = Vec::from_iter(declared.map(|path| freshness.project().absolute(path)));
    let fixed = recipe.fixed_files.iter().map(|(path, _)| path);
    let named: HashSet<&Path> =
        of_cases.chain(&declared).chain(fixed).map(PathBuf::as_path).collect();
    let is_unnamed =
        |path: &&PathBuf| !named.contains(path.as_path()) && path.symlink_metadata().is_ok();
    let mut unnamed: BTreeSet<&PathBuf> = record.written.keys().filter(is_unnamed).collect();
    let mut groups: Vec<Vec<&PathBuf>> = Vec::new();
    for (input, entry) in &record.cases {
        let files = [input].into_iter().chain(entry.files());
        groups.push(files.filter_map(|path| unnamed.take(&path)).collect());
    }
    groups.extend(unnamed.into_iter().map(|path| vec![path]));
    groups.retain(|group| !group.is_empty());
    groups.sort();
    groups
}
