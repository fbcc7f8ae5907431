//! `caserun shrink`

use std::path::PathBuf;

use super::hunt::{self, Hunt, SHRINKING_TIME};
use super::session::Session;
use crate::cancel::Cancel;
use crate::engine::Workshop;
use crate::error::{Context, Result};
use crate::files;
use crate::judge::open_input;
use crate::summary::Status;

/// Make an input on which the engine and a reference disagree as small as it will go
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun shrink big.in -e dust.cpp --reference dust
  caserun shrink big.in -e sol.cpp --reference brute.py --validator valid.py")]
pub struct Args {
    /// The failing input, which is never changed
    input: PathBuf,
    #[command(flatten)]
    hunt: hunt::Args,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let config = session.start(&args.hunt.file)?;
    let path = files::relative(&args.input);
    let hunt = Hunt::prepare(
        &args.hunt,
        Some(&path),
        &config,
        &mut Workshop::new(&config, &|text| session.console.note(text)),
    )?;
    let input = open_input(&path, &hunt.duel.plan.rules)?
        .bytes()
        .context(|| format!("cannot read {}", path.display()))?
        .into_owned();
    let Some(failure) = hunt.duel.failure_on(&mut hunt.crew.caller(), input, &Cancel::default())?
    else {
        session.console.print(
            "the engine and the reference agree on this input, so there is nothing to shrink\n",
        );
        return Ok(Status::Passed);
    };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    hunt.conclude(&failure, &stem, hunt.duration.unwrap_or(SHRINKING_TIME), session)
}
