//! Presentation only: each module turns data into text.

pub mod bench;
pub mod blessing;
pub mod console;
pub mod failure;
pub mod frames;
pub mod github;
pub mod html;
pub mod junit;
pub mod listing;
pub mod markdown;
pub mod player;
pub mod progress;
pub mod style;
pub mod terminal;

use crate::units::grouped;

/// A figure, or nothing where it is unknown.
fn shown(figure: Option<impl ToString>) -> String {
    figure.map(|figure| figure.to_string()).unwrap_or_default()
}

/// `a, b, c and 12 more`.
fn some_of(ids: &[String], most: usize) -> String {
    let names: Vec<_> =
        ids.iter().take(most).map(|id| crate::text::Printable::of(id).to_string()).collect();
    let rest = if ids.len() > most {
        format!(" and {} more", grouped(ids.len() - most))
    } else {
        String::new()
    };
    names.join(", ") + &rest
}
