//! The seams by which a feature has its say on which jobs there are.

use crate::cases::SelectedCases;
use crate::config::ProgramRef;
use crate::program::Resolver;
use crate::support::error::Result;

/// The cases have their rules, and no engine has been chosen yet.
pub struct AfterSelecting(pub fn(&mut SelectedCases, Resolver) -> Result<()>);

/// Gives the engines that run every case, in place of those that the rules name, if it has any.
pub struct Lineup(pub fn(&mut SelectedCases, Resolver) -> Result<Option<Vec<ProgramRef>>>);

/// Has its say on what an engine that the user has named stands for.
pub struct Renaming(pub fn(ProgramRef, Resolver) -> ProgramRef);
