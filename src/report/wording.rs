//! Phrases that several formats share.

use crate::support::text::{Printable, shortened};
use crate::support::units::grouped;

const COMMAND_CHARS: usize = 32;

/// An engine's name for a row. A path is kept whole, since its end tells it from others.
pub fn short_command(engine: &str) -> String {
    if engine.contains(' ') { shortened(engine, COMMAND_CHARS) } else { engine.into() }
}

/// A figure, or nothing where it is unknown.
pub fn shown(figure: Option<impl ToString>) -> String {
    figure.map(|figure| figure.to_string()).unwrap_or_default()
}

/// `a, b, c and 12 more`.
pub fn some_of(items: &[String], most: usize) -> String {
    let named: Vec<_> =
        items.iter().take(most).map(|item| Printable::of(item).to_string()).collect();
    match items.len().saturating_sub(most) {
        0 => named.join(", "),
        more => format!("{} and {} more", named.join(", "), grouped(more)),
    }
}

/// A whole number as it is, and any other to about seven digits.
pub fn value_text(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if !(1e-4..1e18).contains(&size) => format!("{value:.4e}"),
        size => {
            let decimals = (6.0 - size.log10().floor()).max(1.0) as usize;
            format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.').into()
        }
    }
}

/// The text as it stands in XML or HTML, between tags or in an attribute.
pub fn escape(text: impl AsRef<str>) -> String {
    let signs = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('\'', "&apos;"), ('"', "&quot;")];
    signs
        .into_iter()
        .fold(text.as_ref().to_owned(), |text, (sign, entity)| text.replace(sign, entity))
}
