//! Which engine writes the answers of which case.

use std::collections::HashMap;

use super::job_list::JobList;
use crate::cases::{Bundle, CaseGroup, SelectedCases};
use crate::config::{ProgramRef, Settings};
use crate::program::ProgramCache;
use crate::support::error::Result;

/// The engine that is known to be right, which writes answers where no other is named.
pub struct RightEngine(pub fn(&Settings) -> Option<ProgramRef>);

impl JobList {
    /// Like [`Self::select`]. Where no engine is named, a bundle's own solution or the [`RightEngine`] takes its place.
    pub fn select_to_answer(cache: &mut ProgramCache) -> Result<Self> {
        let selected = SelectedCases::find(cache.settings(), cache.resolver().cancel)?;
        let right_engine = cache
            .settings()
            .seams
            .all::<RightEngine>()
            .find_map(|RightEngine(of)| of(cache.settings()));
        let mut chosen = HashMap::new();
        for group in selected.groups.iter().filter(|group| group.rules.engines.is_empty()) {
            if let Some(bundle) = &group.bundle
                && !chosen.contains_key(&bundle.root)
            {
                chosen.insert(bundle.root.clone(), usable_solution(bundle, group, cache)?);
            }
        }
        let choose = |group: &CaseGroup| match &group.bundle {
            Some(bundle) if group.rules.engines.is_empty() => {
                Vec::from_iter(chosen[&bundle.root].clone())
            }
            None if group.rules.engines.is_empty() => Vec::from_iter(right_engine.clone()),
            _ => group.rules.engines.clone(),
        };
        Self::with_engines(selected, choose, cache)?.narrowed(cache.settings())
    }
}

/// The best of the bundle's right solutions that can be run here, or else the best of all.
fn usable_solution(
    bundle: &Bundle,
    group: &CaseGroup,
    cache: &mut ProgramCache,
) -> Result<Option<ProgramRef>> {
    let solutions = bundle.right_programs.as_ref().map_err(Clone::clone)?;
    let usable = solutions.iter().find(|solution| {
        let engine = group.rules.invocation.engine(ProgramRef::clone(solution));
        cache.program(&engine, &group.folder).is_ok_and(|built| built.unusable().is_none())
    });
    Ok(usable.or(solutions.first()).cloned())
}
