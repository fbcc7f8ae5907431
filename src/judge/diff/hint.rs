//! Naming the flag that would accept an output which is only nearly right.

use std::io;

use super::excerpt::Excerpt;
use crate::judge::compare::{Both, PROMPT_ENDS};
use crate::model::{CompareMode, Comparison, Dialect, Letters, OutputForm, Tolerance};
use crate::support::text::Content;

const PROMPT_BYTES: u64 = 200;
/// A longer output is not worth a second reading.
const LONGEST_WITH_PROMPTS: u64 = 1 << 20;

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
    prompt(strict, texts)
}

fn prompt(strict: &Comparison, texts: &Both<Content>) -> io::Result<Option<String>> {
    let start = texts.actual.read(0..PROMPT_BYTES)?;
    let before_its_end = start.split(|byte| PROMPT_ENDS.contains(byte)).next().unwrap_or_default();
    let starts_with_one = before_its_end.len() < start.len()
        && !before_its_end.iter().any(u8::is_ascii_digit)
        && !texts.expected.read(0..PROMPT_BYTES)?.starts_with(before_its_end);
    if strict.form != OutputForm::Text
        || !starts_with_one
        || texts.actual.len() > LONGEST_WITH_PROMPTS
    {
        return Ok(None);
    }
    let of_numbers = strict.of_numbers();
    let is_accepted = of_numbers.accepts(&of_numbers.reduced(texts)?.texts)?;
    Ok(is_accepted.then(|| "it seems to print a prompt; --compare numbers would accept it".into()))
}
