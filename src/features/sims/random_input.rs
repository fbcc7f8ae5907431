//! `caserun gen`

use super::builtin::Builtin;
use crate::model::summary::Status;
use crate::session::state::Session;
use crate::support::error::{Error, Result};

/// Print a random input for a built-in, within the contest's limits
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun gen dust --seed 7
  caserun gen stones --size max --shape zigzag > cases/stones/big.in

Shapes:
  stones  open, column, walls, zigzag, dense
  disks   wide, narrow, close, few
  dust    dense, sparse, faint; and edge, which is outside the contest's limits")]
pub struct Args {
    /// stones, disks or dust
    builtin: Builtin,
    /// The same seed gives the same input in every release
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The most rows or columns; `max` puts everything at the contest's limit
    #[arg(long, value_name = "N|max", default_value = "10", value_parser = size)]
    size: usize,
    /// What the input stresses [default: chosen by the seed]
    #[arg(long, value_name = "NAME")]
    shape: Option<String>,
}

fn size(text: &str) -> Result<usize, String> {
    let size = if text == "max" { Some(usize::MAX) } else { text.parse().ok() };
    size.filter(|&size| size > 0).ok_or_else(|| "give a number from 1, or `max`".into())
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let input = args.builtin.simulation.generate(args.seed, args.size, args.shape.as_deref());
    session.console.emit(&input.map_err(Error::Failed)?);
    Ok(Status::Passed)
}
