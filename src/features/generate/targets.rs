//! The recipes at the paths that `generate` is given.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::options::generate_tables;
use crate::config::Settings;
use crate::features::packages::{Package, Recipe, package_above, packages_under, read_package};
use crate::model::{Location, Notice};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result};
use crate::support::paths::Shown;

#[derive(Default)]
pub struct Recipes {
    /// One that cannot be read stops no other.
    pub packages: Vec<Result<Arc<Package>>>,
    pub configured: Option<Recipe>,
    /// Only the config's cases under these absolute paths are wanted. With none, all are.
    pub configured_places: Vec<PathBuf>,
    pub notices: Vec<Notice>,
}

impl Recipes {
    /// There is at least one.
    pub fn at(paths: &[PathBuf], settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let project = &settings.project;
        let mut recipes = Self::default();
        let mut roots = BTreeSet::new();
        let here = [PathBuf::from(".")];
        for path in if paths.is_empty() { &here } else { paths } {
            let place = project.absolute(path);
            let is_configured = generate_tables(settings).iter().any(|table| {
                paths.is_empty() || table.to.starts_with(&place) || place.starts_with(&table.to)
            });
            if is_configured {
                recipes.configured = Recipe::configured(settings)?;
                recipes.configured_places.extend((!paths.is_empty()).then(|| place.clone()));
            } else {
                place.metadata().context(|| format!("cannot open {}", path.shown()))?;
            }
            if let Some(root) = package_above(&place) {
                roots.insert(root.to_owned());
            } else if !is_configured {
                let (found, notices) = packages_under(&place, settings, cancel)?;
                recipes.notices.extend(notices);
                if found.is_empty() && paths.len() > 1 {
                    recipes.notices.push(Location::file(path).unused("holds no recipe"));
                }
                roots.extend(found);
            }
        }
        for root in roots {
            let package = read_package(&root, project, cancel).map(Arc::new);
            if package.as_ref().is_ok_and(|package| package.recipe.is_none()) {
                let root = project.relative(root);
                recipes.notices.push(Location::file(root).unused("is a package with no recipe"));
            } else {
                recipes.packages.push(package);
            }
        }
        match &recipes.packages[..] {
            [] if recipes.configured.is_none() => Err(Error::NoCases(
                "there is no recipe; generate needs a generators/generators.yaml, a problem.xml, \
                 an info.toml, or a config with [[generate]] tables"
                    .into(),
            )),
            [Err(error)] => Err(error.clone()),
            [Ok(only)] if let Some(Err(error)) = &only.recipe => Err(error.clone()),
            _ => Ok(recipes),
        }
    }
}
