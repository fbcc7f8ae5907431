//! `caserun init`

use std::path::{Path, PathBuf};

use super::session::Session;
use crate::builtin::{self, Budget, Builtin};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::files::{self, Creation};
use crate::summary::Status;

const EXAMPLE_SEED: u64 = 5;
const EXAMPLE_SIZE: usize = 8;

pub fn run(session: &Session) -> Result<Status> {
    let mut wanted: Vec<(PathBuf, Vec<u8>)> = Vec::new();
    // A new caserun.toml would hide a config.toml that is in use.
    if Config::load(None)?.path.is_none() {
        wanted.push(("caserun.toml".into(), include_bytes!("../config/starter.toml").into()));
    }
    for simulation in builtin::ALL {
        let input = simulation.generate(EXAMPLE_SEED, EXAMPLE_SIZE, None).map_err(Error::Failed)?;
        let naive: Builtin =
            format!("{}:naive", simulation.name()).parse().map_err(Error::Failed)?;
        let answer = naive
            .solve(&input, &mut Budget::default())
            .map_err(|halt| Error::Failed(halt.to_string()))?;
        let pair = [("example.in", input), ("example.out", answer)]
            .map(|(name, bytes)| (Path::new("cases").join(simulation.name()).join(name), bytes));
        // Half of our pair would be wrong for the other half of the user's.
        if pair.iter().all(|(path, _)| path.symlink_metadata().is_err()) {
            wanted.extend(pair);
        }
    }
    for (path, bytes) in &wanted {
        if files::create(path, |out| out.write_all(bytes))? == Creation::Created {
            session.console.print(&format!("created {}\n", path.display()));
        }
    }
    let lead = if wanted.is_empty() { "nothing to add; " } else { "" };
    session.console.print(&format!(
        "{lead}`caserun` runs the cases, and `caserun FOLDER -e sol.cpp` judges your own program\n"
    ));
    Ok(Status::Passed)
}
