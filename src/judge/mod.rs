//! From an input to a verdict: run the engine, then compare or ask the checker.

mod case_files;
mod case_judge;
mod checker;
mod compare;
mod crash;
mod diff;
mod evidence;
mod folder;
pub mod last_words;
mod partial;

mod inline;
mod json;
mod originals;
mod outcome;
mod program_input;
mod protocol;
mod redact;
mod runs;
mod score_files;
#[cfg(test)]
mod tests;
mod validator;
mod value;

pub use case_files::{PreparedCase, files_agree};
pub use case_judge::CaseJudge;
pub use diff::edits;
pub use json::why_not_json;
pub use originals::{OnChange, Originals};
pub use outcome::{Judgement, Outcome};
pub use partial::update::updated_answer;
pub use program_input::{Answer, ProgramInput};
pub use validator::{Complaint, InputValidator, Validity};
