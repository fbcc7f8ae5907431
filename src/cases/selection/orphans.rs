//! Many answers with no input are one mistake about the layout, and get one warning.

use std::collections::BTreeMap;
use std::path::Path;

use crate::model::{Level, Location, Notice, NoticeKind};
use crate::support::text::shell_word;
use crate::support::units::grouped;

const MOST_NAMED_SINGLY: usize = 3;

pub fn fold(notices: &mut Vec<Notice>) {
    let is_orphan = |notice: &Notice| notice.kind == NoticeKind::ORPHAN;
    if notices.iter().filter(|notice| is_orphan(notice)).count() <= MOST_NAMED_SINGLY {
        return;
    }
    let orphans = Vec::from_iter(notices.extract_if(.., |notice| is_orphan(notice)));
    let files = Vec::from_iter(orphans.iter().filter_map(Notice::file));
    let exclusion = match shared_ending(&files) {
        Some(ending) => format!("--exclude {}", shell_word(format!("*{ending}"))),
        None => "--exclude them".into(),
    };
    let cause = format!(
        "and {} more have no input; if their inputs have other names, give --input and --expected, and if they are no answers, {exclusion}",
        grouped(files.len() - 1)
    );
    let level = orphans.iter().map(|orphan| orphan.level).fold(Level::Warning, Level::max);
    notices.push(Location::file(files[0]).notice(NoticeKind::ORPHAN, cause).at_level(level));
}

/// The double ending, such as `.linter.golden`, that most of the files have.
fn shared_ending<'a>(files: &[&'a Path]) -> Option<&'a str> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for name in files.iter().filter_map(|file| file.file_name()?.to_str()) {
        if let Some((dot, _)) = name.rmatch_indices('.').nth(1) {
            *counts.entry(&name[dot..]).or_default() += 1;
        }
    }
    counts.into_iter().find(|(_, count)| 2 * count > files.len()).map(|(ending, _)| ending)
}
