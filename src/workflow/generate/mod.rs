//! Making cases from their recipes.

mod account;
mod generation;
mod generator;
mod installing;
mod making;
mod programs;
mod targets;
mod unnamed;
mod worker;

pub use account::{Account, Change, Mode};
pub use generation::generate;
pub use generator::Generator;
pub use targets::Recipes;
