//! The settings of a command, whose config may lie with cases that only those settings lead to.

use super::places::Places;
use crate::config::{Flags, Settings};
use crate::support::error::Result;
use crate::support::project::Project;

pub fn load_settings(project: &Project, flags: &Flags) -> Result<Settings> {
    let settings = Settings::load(project.clone(), flags)?;
    if settings.catalog.file.is_some() || !flags.paths.is_empty() || flags.config_near.is_some() {
        return Ok(settings);
    }
    // As in `caserun hw/a.cpp`, which names the cases that lie beside the source.
    let Ok(Places { paths, .. }) = Places::of(&settings) else { return Ok(settings) };
    Settings::load(project.clone(), &Flags { config_near: Some(paths), ..flags.clone() })
}
