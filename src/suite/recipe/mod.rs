//! How a problem's cases are made, whatever the format that says so.

mod command;
mod steps;

pub use command::{GeneratorCommand, GeneratorOutput, SEED, words_of};
pub use steps::{
    Answerer, CaseSource, FileSource, ListedDigests, NewInput, Recipe, Step, absent_cases, sibling,
};
