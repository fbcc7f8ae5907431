//! `--compare numbers`: blanking out all of a text but its numbers.

use super::Both;
use std::io;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::model::{CompareMode, Comparison, Tolerance};
use crate::support::text::{Content, Spool, starts_char};

/// The text is worked through in pieces of about this size, which keeps memory bounded.
const PIECE_BYTES: usize = 1 << 20;

/// Words are matched too, so that the digit of `num1` is not taken for a number. So are rows of dots.
/// A currency may stand between a sign and its digits, as in `-$5` and `-R$5`.
static WORD_OR_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let sign = r"(\B-|(?u:−))([A-Z]{0,3}(?u:\p{Sc}))?";
    let digits = r"(\d+(\.\d+)?|\B\.\d+)([eE][-+]?\d+)?";
    Regex::new(&format!(r"(?-u)[A-Za-z_]\w*|\.\.+|(?<sign>{sign})?(?<digits>{digits})"))
        .expect("the pattern is valid")
});
/// Prompts are looked for only in this much of an output.
const PROMPTS_BYTES: u64 = 1024;
const PROMPT_ENDS: &[u8] = b":?>";

static COLOUR_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[A-Za-z]").expect("the pattern is valid"));

impl Comparison {
    /// How what is left of two texts is compared. With no tolerance, `3.50` still equals `3.5`.
    pub fn of_numbers(&self) -> Self {
        let tolerance = self.tolerance.or(Some(Tolerance { absolute: 0.0, relative: 0.0 }));
        Self { mode: CompareMode::Tokens, tolerance, ..*self }
    }

    /// The texts, with the output's prompts left out if what follows them is the answer.
    pub fn without_prompts(&self, texts: Both<Content>) -> io::Result<Both<Content>> {
        let start = texts.actual.read(0..PROMPTS_BYTES)?.into_owned();
        for (after, _) in (1..).zip(start).filter(|(_, byte)| PROMPT_ENDS.contains(byte)) {
            let rest = Both { actual: texts.actual.skip(after), ..texts.clone() };
            if self.accepts(&rest)? {
                return Ok(rest);
            }
        }
        Ok(texts)
    }
}

/// Each number keeps its line and its column, so that a mismatch names the true place.
pub fn only_numbers(text: &Content) -> io::Result<Content> {
    let mut numbers = Spool::default();
    let mut piece = Vec::new();
    text.for_each_chunk(|chunk| {
        piece.extend(chunk);
        if piece.len() >= PIECE_BYTES {
            let is_a_break = |byte: &u8| {
                byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_.+-$".contains(byte)
            };
            let whole = piece.iter().rposition(is_a_break).map_or(piece.len(), |at| at + 1);
            numbers.push(&blanked(&piece[..whole]))?;
            piece.drain(..whole);
        }
        Ok(())
    })?;
    numbers.push(&blanked(&piece))?;
    numbers.finish()
}

fn blanked(text: &[u8]) -> Vec<u8> {
    let text = COLOUR_CODE.replace_all(text, |code: &Captures| vec![b' '; code[0].len()]);
    let blanks = |other: &[u8]| {
        let characters = other.iter().filter(|&&byte| starts_char(byte));
        Vec::from_iter(characters.map(|&byte| if byte == b'\n' { byte } else { b' ' }))
    };
    let mut kept = Vec::with_capacity(text.len());
    let mut done = 0;
    for found in WORD_OR_NUMBER.captures_iter(&text) {
        let Some(digits) = found.name("digits") else { continue };
        kept.extend(blanks(&text[done..digits.start()]));
        if found.name("sign").is_some() {
            kept.pop();
            kept.push(b'-');
        }
        kept.extend(digits.as_bytes());
        done = digits.end();
    }
    kept.extend(blanks(&text[done..]));
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_places_and_all_else_goes() {
        for (text, numbers) in [
            ("Enter num1: Sum=-12.", "                -12 "),
            ("\x1b[32m-4\x1b[0m", "     -4    "),
            ("3-4, x-5 (-.5) 1e-3", "3 4    5  -.5  1e-3"),
            ("합은7cm\nwait...5 1.2.3", "  7  \n       5 1.2 3"),
        ] {
            assert_eq!(String::from_utf8(blanked(text.as_bytes())).unwrap(), numbers);
        }
    }

    #[test]
    fn no_number_is_cut_in_two_in_a_long_line() {
        let text = "1234567,".repeat(400_000);
        let numbers = only_numbers(&text.as_bytes()[1..].to_vec().into()).unwrap();
        assert!(*numbers.bytes().unwrap() == *text[1..].replace(',', " ").as_bytes());
    }
}
