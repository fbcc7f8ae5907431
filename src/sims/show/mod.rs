//! Showing a simulation's frames: as text, as JSON, and as a page that plays them.

mod json;
mod player;
pub mod text;

pub use json::JsonFrames;
pub use player::Player;
