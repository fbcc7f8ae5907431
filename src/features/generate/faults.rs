//! What a run says of cases that their recipes have not made yet, or would make differently.

use std::collections::HashSet;
use std::path::Path;

use super::freshness::Freshness;
use super::record::Record;
use crate::cases::SelectedCases;
use crate::features::packages::{Package, Recipe, Step, absent_cases};
use crate::model::{Location, NoticeKind};
use crate::program::{Resolver, Standing};
use crate::run::FileDigests;
use crate::support::error::Result;
use crate::support::paths::Shown;
use crate::support::units::counted;

/// A package's reader speaks of its absent cases itself.
pub fn add_faults(selected: &mut SelectedCases, resolver: Resolver) -> Result<()> {
    if selected.searched.is_empty() {
        return Ok(());
    }
    let settings = resolver.settings;
    let project = &settings.project;
    let configured = Recipe::configured(settings)?;
    let of_packages = selected
        .bundles
        .all()
        .filter_map(|bundle| Package::of(bundle))
        .flat_map(|package| &package.recipe)
        .flatten();
    let mut faults = Vec::new();
    for recipe in of_packages.chain(&configured) {
        let causes = stale_cases(recipe, selected, resolver)?;
        let place = Location::Setting(project.relative(&recipe.file), None);
        faults.extend(causes.map(|cause| place.notice(NoticeKind::STALE, cause)));
    }
    if let Some(recipe) = &configured {
        let searched = Vec::from_iter(selected.searched.iter().map(|path| project.absolute(path)));
        let is_searched = |step: &&Step| {
            let input = project.absolute(step.input());
            searched.iter().any(|folder| input.starts_with(folder))
        };
        let cause = absent_cases(recipe.steps.iter().filter(is_searched), project);
        faults.extend(
            cause.map(|cause| Location::Setting(settings.config_path(), None).absent(cause)),
        );
    }
    selected.notices.extend(faults);
    Ok(())
}

/// Without a record, as in a fresh clone, only `generate --check` can tell.
fn stale_cases(
    recipe: &Recipe,
    selected: &SelectedCases,
    resolver: Resolver,
) -> Result<Option<String>> {
    let project = &resolver.settings.project;
    let record = Record::read(recipe);
    if record.cases.is_empty() {
        return Ok(None);
    }
    let digests = FileDigests::load(project)?;
    let freshness = Freshness::new(recipe, record, &digests, resolver)?;
    if let Some(path) = freshness.stale_fixed_file() {
        return Ok(Some(format!(
            "{} is stale; run `caserun generate`",
            project.relative(path).shown()
        )));
    }
    let steps = recipe.steps.iter();
    let fresh_or_unknown: HashSet<&Path> = steps
        .filter(|step| freshness.state(step).whole() != Standing::Changed)
        .map(Step::input)
        .collect();
    let record = &freshness.record;
    let inputs = selected.groups.iter().flat_map(|group| &group.cases).map(|case| &*case.input);
    let stale = Vec::from_iter(inputs.filter(|input| {
        !fresh_or_unknown.contains(input) && record.cases.contains_key(&project.absolute(input))
    }));
    digests.save();
    Ok(stale.first().map(|first| {
        let (count, verb) =
            (counted(stale.len(), "case"), if stale.len() == 1 { "is" } else { "are" });
        format!("{count} {verb} stale, first {}; run `caserun generate`", first.shown())
    }))
}
