//! Presentation only: each module turns data into one format.

pub mod assessment;
pub mod blessing;
pub mod board;
pub mod console;
mod csv;
pub mod failure;
pub mod format;
pub mod github;
pub mod grid;
pub mod html;
pub mod json;
mod junit;
pub mod markdown;
pub mod progress;
pub mod sheet;

pub mod style;
pub mod table;
pub mod terminal;
pub mod wording;
