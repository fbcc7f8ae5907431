//! A package's constants, which stand as `{{name}}` in its programs and settings.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use regex::bytes::{Captures, Regex};

/// The value of each name.
pub type Constants = Arc<BTreeMap<String, String>>;

static CONSTANT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{([^{}]+)\}\}").expect("the pattern is valid"));

/// Fills in each constant in one sweep, so that a value is never taken for another constant. There
/// is no text if it would have more than `most_bytes`.
pub fn with_constants(text: &[u8], constants: &Constants, most_bytes: u64) -> Option<Vec<u8>> {
    let value_of = |found: &Captures| constants.get(str::from_utf8(&found[1]).ok()?);
    let mut filled = Vec::new();
    let mut copied = 0;
    for found in CONSTANT.captures_iter(text) {
        let Some(value) = value_of(&found) else { continue };
        let place = found.get(0)?;
        filled.extend(&text[copied..place.start()]);
        filled.extend(value.bytes());
        copied = place.end();
        if filled.len() as u64 > most_bytes {
            return None;
        }
    }
    filled.extend(&text[copied..]);
    (filled.len() as u64 <= most_bytes).then_some(filled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constants_value_is_not_searched_for_constants() {
        let constants =
            Arc::new([("a", "{{b}}"), ("b", "2")].map(|(a, b)| (a.into(), b.into())).into());
        let filled = |most| with_constants(b"{{{a}}} {{b}} {{c}}", &constants, most);
        assert_eq!(filled(15).unwrap(), b"{{{b}}} 2 {{c}}");
        assert_eq!(filled(14), None);
    }
}
