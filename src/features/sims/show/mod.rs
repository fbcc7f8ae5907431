//! Showing a simulation's frames: as text, as JSON, and as a page that plays them.

pub mod json;
pub mod player;
pub mod text;
