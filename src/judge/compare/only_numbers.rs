//! `--compare numbers`: blanking out all of a text but its numbers.

use super::Both;
use std::io;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use crate::model::{CompareMode, Comparison, Tolerance};
use crate::support::text::{Content, Spool, starts_char};

/// The text is worked through in pieces of about this size, which keeps memory bounded.
const PIECE_BYTES: usize = 1 << 20;

/// It may stand between a sign and its digits, as in `-$5` and `-R$5`.
static CURRENCY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[A-Z]{0,3}\p{Sc}").expect("the pattern is valid"));
const MINUS_SIGN: &[u8] = "−".as_bytes();

/// Prompts are looked for only in this much of an output.
const PROMPTS_BYTES: u64 = 1024;
pub const PROMPT_ENDS: &[u8] = b":?>";

static COLOUR_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*[A-Za-z]").expect("the pattern is valid"));

/// What `--compare numbers` compares.
pub struct Reduced {
    pub texts: Both<Content>,
    /// Whether the answer has words and no number. Any output without a number would pass, so its words count.
    pub has_only_words: bool,
}

impl Comparison {
    /// How what is left of two texts is compared. With no tolerance, `3.50` still equals `3.5`.
    pub fn of_numbers(&self) -> Self {
        let tolerance = self.tolerance.or(Some(Tolerance { absolute: 0.0, relative: 0.0 }));
        Self { mode: CompareMode::Tokens, tolerance, ..*self }
    }

    pub fn reduced(&self, texts: &Both<Content>) -> io::Result<Reduced> {
        let texts = self.prepare(texts)?;
        let numbers = texts.try_map(only_numbers)?;
        let has_only_words =
            texts.expected.len() > 0 && self.prepare(&numbers)?.expected.len() == 0;
        let texts = if has_only_words { self.without_prompts(texts)? } else { numbers };
        Ok(Reduced { texts, has_only_words })
    }

    /// The texts, with the output's prompts left out if what follows them is the answer.
    fn without_prompts(&self, texts: Both<Content>) -> io::Result<Both<Content>> {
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
fn only_numbers(text: &Content) -> io::Result<Content> {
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
    let mut kept = Vec::with_capacity(text.len());
    let mut done = 0;
    while done < text.len() {
        let rest = &text[done..];
        let follows_a_word = done > 0 && is_of_a_word(text[done - 1]);
        // Most of a large output is digits and spaces, which stay as they are.
        let plain = run_of(rest, |byte| byte.is_ascii_digit() | (byte == b' ') | (byte == b'\n'));
        if plain > 0 {
            let len =
                plain + if rest[plain - 1].is_ascii_digit() { tail_len(&rest[plain..]) } else { 0 };
            kept.extend_from_slice(&rest[..len]);
            done += len;
            continue;
        }
        let sign = sign_len(rest, follows_a_word);
        let number = number_len(&rest[sign..], follows_a_word && sign == 0);
        let blank = if number > 0 { sign } else { word_len(rest) };
        kept.extend(rest[..blank].iter().filter(|&&byte| starts_char(byte)).map(|_| b' '));
        if number > 0 && sign > 0 {
            kept.pop();
            kept.push(b'-');
        }
        kept.extend_from_slice(&rest[blank..blank + number]);
        done += blank + number;
    }
    kept
}

fn is_of_a_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn run_of(text: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !belongs(byte)).unwrap_or(text.len())
}

/// A word goes whole, so that the digit of `num1` is not taken for a number. So does a row of dots.
fn word_len(text: &[u8]) -> usize {
    run_of(text, is_of_a_word).max(run_of(text, |byte| byte == b'.')).max(1)
}

/// The dash of `3-4` and of `x-5` is no sign.
fn sign_len(text: &[u8], follows_a_word: bool) -> usize {
    let sign = match text {
        [b'-', ..] if !follows_a_word => 1,
        _ if text.starts_with(MINUS_SIGN) => MINUS_SIGN.len(),
        _ => return 0,
    };
    let is_bare = text.get(sign).is_some_and(u8::is_ascii_digit);
    sign + if is_bare { 0 } else { CURRENCY.find(&text[sign..]).map_or(0, |found| found.len()) }
}

/// That of a number with no sign, or 0 if the text does not start with one.
fn number_len(text: &[u8], follows_a_word: bool) -> usize {
    let whole = run_of(text, |byte| byte.is_ascii_digit());
    let is_a_number =
        whole > 0 || !follows_a_word && digits_after(text, 1, text.starts_with(b".")) > 0;
    if is_a_number { whole + tail_len(&text[whole..]) } else { 0 }
}

/// That of a fraction and an exponent, either of which may be absent.
fn tail_len(text: &[u8]) -> usize {
    let fraction = digits_after(text, 1, text.starts_with(b"."));
    let rest = &text[fraction..];
    let lead = if matches!(rest.get(1), Some(b'-' | b'+')) { 2 } else { 1 };
    fraction + digits_after(rest, lead, matches!(rest.first(), Some(b'e' | b'E')))
}

/// The length of a lead and its digits, or 0 unless the text has both.
fn digits_after(text: &[u8], lead: usize, has_the_lead: bool) -> usize {
    let digits = if has_the_lead { run_of(&text[lead..], |byte| byte.is_ascii_digit()) } else { 0 };
    if digits > 0 { lead + digits } else { 0 }
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed};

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

    /// The rule as one pattern, which is plain to read and many times slower.
    static WORD_OR_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let sign = r"(\B-|(?u:−))([A-Z]{0,3}(?u:\p{Sc}))?";
        let digits = r"(\d+(\.\d+)?|\B\.\d+)([eE][-+]?\d+)?";
        Regex::new(&format!(r"(?-u)[A-Za-z_]\w*|\.\.+|(?<sign>{sign})?(?<digits>{digits})"))
            .unwrap()
    });

    proptest::proptest! {
        #![proptest_config(Config { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_finds_what_the_pattern_does(text in "[-−+.$€eRx_12 \n,합]{0,9}") {
            let mut expected = Vec::from_iter(text.chars().map(|letter| if letter == '\n' { b'\n' } else { b' ' }));
            for found in WORD_OR_NUMBER.captures_iter(text.as_bytes()) {
                let Some(digits) = found.name("digits") else { continue };
                let column = text[..digits.start()].chars().count();
                expected[column..][..digits.len()].copy_from_slice(digits.as_bytes());
                if found.name("sign").is_some() {
                    expected[column - 1] = b'-';
                }
            }
            proptest::prop_assert_eq!(blanked(text.as_bytes()), expected);
        }
    }

    #[test]
    fn no_number_is_cut_in_two_in_a_long_line() {
        let text = "1234567,".repeat(400_000);
        let numbers = only_numbers(&text.as_bytes()[1..].to_vec().into()).unwrap();
        assert!(*numbers.bytes().unwrap() == *text[1..].replace(',', " ").as_bytes());
    }
}
