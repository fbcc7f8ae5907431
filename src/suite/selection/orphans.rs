//! Many answers with no input are one mistake about the layout, and get one warning.

use std::collections::BTreeMap;
use std::path::Path;

use crate::suite::omission::{Location, Omission, OmissionKind};
use crate::support::text::shell_word;
use crate::support::units::grouped;

const MOST_NAMED_SINGLY: usize = 3;

pub fn fold(omissions: &mut Vec<Omission>) {
    let is_orphan = |omission: &Omission| omission.kind == OmissionKind::Orphan;
    if omissions.iter().filter(|omission| is_orphan(omission)).count() <= MOST_NAMED_SINGLY {
        return;
    }
    let orphans = Vec::from_iter(omissions.extract_if(.., |omission| is_orphan(omission)));
    let files = Vec::from_iter(orphans.iter().filter_map(Omission::file));
    let exclusion = match shared_ending(&files) {
        Some(ending) => format!("--exclude {}", shell_word(format!("*{ending}"))),
        None => "--exclude them".into(),
    };
    let cause = format!(
        "and {} more have no input; if their inputs have other names, give --input and --expected, and if they are no answers, {exclusion}",
        grouped(files.len() - 1)
    );
    omissions.push(Location::file(files[0]).orphan(cause));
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
