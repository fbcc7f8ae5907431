//! Joining the score groups of a run's packages into one list.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::package::Package;
use crate::cases::Gathered;
use crate::config::Settings;
use crate::features::scoring::{NamedGraders, ScorePart, StoredGroups, has_points};
use crate::model::{Location, Notice, NoticeKind};
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::paths::Shown;
use crate::support::text::Printable;

pub fn add_groups(
    gathered: &mut Gathered,
    _: &[PathBuf],
    settings: &Settings,
    _: &Cancel,
) -> Result<()> {
    let Gathered { found, bundles, extras } = gathered;
    let packages = Vec::from_iter(bundles.all().filter_map(|bundle| Package::of(bundle)));
    if has_points(settings) {
        let with_cases: HashSet<&Path> =
            found.cases.iter().filter_map(|case| case.bundle.as_deref()).collect();
        let scored = packages.iter().filter(|package| {
            !package.score_groups.is_empty() && with_cases.contains(&*package.root)
        });
        let overridden = Vec::from_iter(scored.map(|package| overridden(package, settings)));
        found.notices.extend(overridden);
        return Ok(());
    }
    let (mut groups, mut graders, mut offsets) = (Vec::new(), Vec::new(), HashMap::new());
    for package in &packages {
        let offset = groups.len();
        offsets.insert(&*package.root, offset);
        for mut group in package.score_groups.iter().cloned() {
            group.members.iter_mut().chain(&mut group.requires).for_each(|index| *index += offset);
            if bundles.all().count() > 1 {
                let root = settings.project.relative(&package.root);
                group.name = Printable::of(format!("{}/{}", root.shown(), group.name));
            }
            let grader = package.grader.clone().filter(|_| group.grader_arguments.is_some());
            graders.extend(grader.map(|grader| (groups.len(), grader)));
            groups.push(group);
        }
    }
    let ruling_root =
        bundles.ruling_case(settings).and_then(|ruling| ruling.case.bundle.as_deref());
    for case in &mut found.cases {
        if let Some(part) = case.score_part()
            && let Some(offset) =
                ruling_root.or(case.bundle.as_deref()).and_then(|root| offsets.get(root))
        {
            case.set_score_part(Some(ScorePart { group: part.group + offset, ..part }));
        }
    }
    extras.store(StoredGroups { score_groups: groups });
    extras.set(NamedGraders(graders));
    Ok(())
}

fn overridden(package: &Package, settings: &Settings) -> Notice {
    let name = settings.project.relative(&package.root);
    let cause =
        format!("the suites' points take the place of the scores of the package {}", name.shown());
    Location::Setting(settings.config_path(), None).notice(NoticeKind::OVERRIDE, cause)
}
