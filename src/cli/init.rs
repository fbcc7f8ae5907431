//! `caserun init`

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::session::Session;
use crate::config::CONFIG_NAMES;
use crate::config::{ConfigFile, ConfigSearch, Settings};
use crate::engine::{Budget, Solver};
use crate::model::summary::Status;
use crate::sims::{self, Builtin, Simulation};
use crate::suite::SelectedCases;
use crate::support::error::{Error, Result};
use crate::support::files::{self, Creation};
use crate::support::units::counted;
use crate::workflow::starter;

const EXAMPLE_SEED: u64 = 5;
const EXAMPLE_SIZE: usize = 8;

pub fn run(session: &mut Session) -> Result<Status> {
    let project = &session.project;
    let mut flags = session.flags();
    // A config in a folder above is another project's.
    let own = ConfigSearch::new(project)
        .from(project.root())
        .file
        .filter(|file| file.parent() == Some(project.root()));
    flags.config = flags.config.or(own);
    let settings = match flags.config {
        Some(_) => session.start(&flags)?,
        None => Settings::resolve(project.clone(), &flags, ConfigFile::found_at(None, project)?),
    };
    let inputs = SelectedCases::all_inputs(&settings, &session.interrupt)?;
    let mut wanted: Vec<(PathBuf, Vec<u8>)> = Vec::new();
    // A new caserun.toml would hide a config.toml that is in use.
    if settings.catalog.file.is_none() {
        let text = match &inputs[..] {
            [] => include_str!("starter.toml").into(),
            _ => starter::config_for(&inputs, session.engines(&settings).resolver()),
        };
        wanted.push((CONFIG_NAMES[0].into(), text.into()));
    }
    for simulation in sims::ALL.into_iter().filter(|_| inputs.is_empty()) {
        let example = example_case(simulation)?;
        // Half of our pair would be wrong for the other half of the user's.
        if example.iter().all(|(path, _)| path.symlink_metadata().is_err()) {
            wanted.extend(example);
        }
    }
    for (path, bytes) in &wanted {
        if files::create(path, &|out| out.write_all(bytes))? == Creation::Created {
            session.console.print(&format!("created {}\n", path.display()));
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

/// The answer comes from the naive form, so that the case is a real test of the tuned one.
fn example_case(simulation: &'static dyn Simulation) -> Result<[(PathBuf, Vec<u8>); 2]> {
    let input = simulation.generate(EXAMPLE_SEED, EXAMPLE_SIZE, None).map_err(Error::Failed)?;
    let answer = Builtin::naive(simulation).solve(Cow::from(&input), &mut Budget::default());
    let answer = answer.map_err(|halt| Error::Failed(halt.to_string()))?;
    let folder = Path::new("cases").join(simulation.name());
    Ok([(folder.join("example.in"), input), (folder.join("example.out"), answer)])
}
