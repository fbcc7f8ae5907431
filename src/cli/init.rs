//! `caserun init`

use std::path::{Path, PathBuf};

use super::starter;
use crate::cases::{SelectedCases, shape_of};
use crate::config::{CONFIG_NAMES, ConfigFile, ConfigSearch, Settings};
use crate::model::summary::Status;
use crate::program::{InputFormat, NamedSolver};
use crate::session::state::Session;
use crate::support::error::Result;
use crate::support::files::{self, Creation};
use crate::support::paths::Shown;
use crate::support::units::counted;

/// Write a config for the cases here, or start a few
#[derive(clap::Args)]
#[command(after_help = "Example:\n  caserun init && caserun")]
pub struct Args {}

pub fn run(_: Args, session: &mut Session) -> Result<Status> {
    let project = &session.project;
    let mut flags = session.flags();
    // A config in a folder above is another project's.
    let nearest = ConfigSearch::new(project, flags.seams)
        .from(project.root())
        .file
        .filter(|file| file.parent() == Some(project.root()));
    flags.config = flags.config.or(nearest);
    let settings = match flags.config {
        Some(_) => session.start(&flags)?,
        None => Settings::resolve(
            project.clone(),
            &flags,
            ConfigFile::found_at(None, project, flags.seams)?,
        )?,
    };
    let inputs = SelectedCases::all_inputs(&settings, &session.interrupt)?;
    let shape = if settings.catalog.file.is_none() {
        shape_of(&session.project, &session.interrupt)?
    } else {
        None
    };
    if let Some(shape) = shape.filter(|shape| inputs.is_empty() || shape.beats_pairs) {
        let config = shape.config();
        files::create(CONFIG_NAMES[0].as_ref(), &|out| out.write_all(config.as_bytes()))?;
        let advice =
            if config.contains("# engine") { "name your tool in it, and then " } else { "" };
        session.console.print(&format!(
            "created {} for {}\n{advice}`caserun list` shows each case\n",
            CONFIG_NAMES[0], shape.description
        ));
        return Ok(Status::Passed);
    }
    let mut wanted: Vec<(PathBuf, Vec<u8>)> = Vec::new();
    // A new caserun.toml would hide a config.toml that is in use.
    if settings.catalog.file.is_none() {
        let text = match &inputs[..] {
            [] => include_str!("starter.toml").into(),
            _ => starter::config_for(&inputs, session.programs(&settings).resolver()),
        };
        wanted.push((CONFIG_NAMES[0].into(), text.into()));
    }
    for NamedSolver { name, solver } in flags.seams.all().filter(|_| inputs.is_empty()) {
        let Some([input, answer]) = solver.input_format().and_then(InputFormat::example) else {
            continue;
        };
        let folder = Path::new("cases").join(name);
        let example = [(folder.join("example.in"), input), (folder.join("example.out"), answer)];
        // Half of our pair would be wrong for the other half of the user's.
        if example.iter().all(|(path, _)| path.symlink_metadata().is_err()) {
            wanted.extend(example);
        }
    }
    for (path, bytes) in &wanted {
        if files::create(path, &|out| out.write_all(bytes))? == Creation::Created {
            session.console.print(&format!("created {}\n", path.shown()));
        }
    }
    let lead = if wanted.is_empty() { "nothing to add; " } else { "" };
    let advice = match inputs.len() {
        0 => "`caserun` runs the cases, and `caserun FOLDER -e sol.cpp` judges your own program"
            .into(),
        count => {
            format!("found {}; `caserun list` shows each with its engine", counted(count, "case"))
        }
    };
    session.console.print(&format!("{lead}{advice}\n"));
    Ok(Status::Passed)
}
