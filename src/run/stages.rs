//! The seams by which a feature has its say as a run goes on.

use crate::engine::Resolver;
use crate::suite::SelectedCases;
use crate::support::error::Result;

/// The cases have their rules, and no engine has been chosen yet.
pub struct AfterSelecting(pub fn(&mut SelectedCases, Resolver) -> Result<()>);
