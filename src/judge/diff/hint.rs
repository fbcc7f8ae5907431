//! Naming the flag that would accept an output which is only nearly right.

use std::io;

use super::excerpt::Excerpt;
use crate::judge::compare::Both;
use crate::model::{CompareMode, Comparison, Dialect, Letters, Tolerance};
use crate::support::text::Content;

/// Tries comparisons that are looser than `strict`, and describes the first that accepts the output.
pub fn find(
    strict: &Comparison,
    texts: &Both<Content>,
    first: &Both<Excerpt>,
) -> io::Result<Option<String>> {
    if strict.dialect != Dialect::Own {
        // The problem has chosen its comparison, so a looser one is no remedy.
        return Ok(None);
    }
    // Earlier lines are equal already, so they need no second pass.
    let rest = texts.zip(first).map(|&(text, excerpt)| text.skip(excerpt.line_start));
    let mode = if strict.mode == CompareMode::Exact { CompareMode::Lines } else { strict.mode };
    let tokens = Comparison { mode: CompareMode::Tokens, ..*strict };
    let letters = Letters::AnyCase;
    let tolerance = strict.tolerance.or(Some(Tolerance { absolute: 1e-6, relative: 1e-6 }));
    let ignore_case_flags =
        if mode == strict.mode { "--ignore-case" } else { "--compare lines --ignore-case" };
    let looser = [
        (
            Comparison { mode, ..*strict },
            "line ends, trailing blanks or the answer's encoding differ",
            "--compare lines",
        ),
        (tokens, "whitespace differs", "--compare tokens"),
        (Comparison { mode, letters, ..*strict }, "letter case differs", ignore_case_flags),
        (
            Comparison { letters, ..tokens },
            "whitespace and letter case differ",
            "--compare tokens --ignore-case",
        ),
        (
            Comparison { tolerance, ..tokens },
            "the rounding or spelling of numbers differs",
            "--tolerance 1e-6",
        ),
    ];
    for (comparison, what, flags) in looser {
        // An exact comparison has not decoded the texts, and decoding needs their first bytes.
        // After a comparison of tokens, the earlier lines need not hold the same tokens.
        let texts = if strict.mode == CompareMode::Lines { &rest } else { texts };
        if comparison != *strict && comparison.accepts(texts)? {
            return Ok(Some(format!("only {what}; {flags} would accept it")));
        }
    }
    Ok(None)
}
