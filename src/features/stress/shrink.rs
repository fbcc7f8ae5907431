//! `caserun shrink`

use std::path::PathBuf;

use super::options::SearchSettings;
use super::search::{SHRINKING_TIME, Search, SearchFlags};
use crate::config::Flags;
use crate::model::summary::Status;
use crate::program::Origin;
use crate::session::state::Session;
use crate::support::error::{Context, Result};
use crate::support::paths::Shown;
use crate::support::text::Content;

/// Make a failing input as small as it will go
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun shrink big.in -e dust.cpp --reference dust
  caserun shrink big.in -e sol.cpp --reference brute.py --validator valid.py")]
pub struct Args {
    /// The failing input, which is never changed
    input: PathBuf,
    #[command(flatten)]
    search: SearchFlags,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let flags =
        Flags { config_near: Some(vec![args.input.clone()]), ..args.search.into_flags(session) };
    let settings = session.start(&flags)?;
    let path = settings.project.relative(&args.input);
    let search = Search::prepare(
        &path,
        Origin::StandIn(path.clone()),
        &mut session.programs(&settings),
        session,
    )?;
    let read = || Content::open(&settings.project.absolute(&path))?.bytes().map(Vec::from);
    let input = read().context(|| format!("cannot read {}", path.shown()))?;
    let found = search.differential.disagreement_on(
        &mut search.pool.executor(),
        input,
        &session.interrupt,
    )?;
    let Some(disagreement) = found else {
        session.console.print(
            "the engine and the reference agree on this input, so there is nothing to shrink\n",
        );
        return Ok(Status::Passed);
    };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let patience = SearchSettings::of(&settings).duration.unwrap_or(SHRINKING_TIME);
    search.conclude(&disagreement, &stem, Some(patience), session).map(|(status, _)| status)
}
