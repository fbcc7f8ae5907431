//! The part of a line around one place in a text, usually where it differs from the other text.

use std::io;

use crate::judge::compare::{Both, is_space};
use crate::model::{CompareMode, Comparison};
use crate::support::text::{Content, Printable, first_char, starts_char};

/// Bytes kept on each side of the place: more than any row shows.
pub const CONTEXT_BYTES: u64 = 512;
/// A message quotes about this many characters of a token on each side of the place.
const QUOTED_EACH_SIDE: usize = 20;

/// A line split in two at a place of interest. Lines and columns count from 1.
pub struct Excerpt {
    pub line: u64,
    pub column: u64,
    /// The offset in the text at which the line starts.
    pub line_start: u64,
    /// The part of the line that leads up to the place.
    pub before: Vec<u8>,
    /// From the place on, without the line end and any blanks that the comparison forgives.
    pub after: Vec<u8>,
    /// Whether the text ends on this line, with no line end after it.
    pub ends_text: bool,
}

/// The start of a line. Counting lines on from there spares a pass over all that lies before it.
#[derive(Debug, Clone, Copy, Default)]
pub struct LineStart {
    lines_before: u64,
    offset: u64,
}

impl Excerpt {
    /// The excerpt of each text at its offset in `spot`. `reached` is not after that, and moves on to its line.
    pub fn pair(
        texts: &Both<Content>,
        spot: &Both<u64>,
        reached: &mut Both<LineStart>,
        comparison: &Comparison,
    ) -> io::Result<Both<Self>> {
        let spot = &past_long_agreement(texts, spot, comparison)?;
        let mut pair = Both {
            expected: Self::around(
                &texts.expected, spot.expected, &mut reached.expected, comparison,
            )?,
            actual: Self::around(&texts.actual, spot.actual, &mut reached.actual, comparison)?,
        };
        // A text that has run out is wrong on the line that it lacks, not on its last one.
        let line = pair.expected.line.max(pair.actual.line);
        for (excerpt, text) in
            [(&mut pair.expected, &texts.expected), (&mut pair.actual, &texts.actual)]
        {
            if excerpt.line < line && comparison.mode != CompareMode::Tokens {
                excerpt.line = line;
                excerpt.column = 1;
                excerpt.line_start = text.len() + 1;
                excerpt.before.clear();
            }
        }
        Ok(pair)
    }

    fn around(
        text: &Content,
        at: u64,
        reached: &mut LineStart,
        comparison: &Comparison,
    ) -> io::Result<Self> {
        let at = start_of_character(text, at)?;
        let (line, column, line_start) = text.skip(reached.offset).locate(at - reached.offset)?;
        let (line, line_start) = (reached.lines_before + line, reached.offset + line_start);
        *reached = LineStart { lines_before: line - 1, offset: line_start };
        let before = text.read(line_start.max(at.saturating_sub(CONTEXT_BYTES))..at)?.into_owned();
        let ahead = text.read(at..at + CONTEXT_BYTES)?;
        let newline = memchr::memchr(b'\n', &ahead);
        let ends_text = newline.is_none() && at + CONTEXT_BYTES >= text.len();
        let after = trim(&ahead[..newline.unwrap_or(ahead.len())], comparison).to_vec();
        Ok(Self { line, column, line_start, before, after, ends_text })
    }

    /// A line that is already in memory, split at `at`.
    pub fn of_line(line: u64, bytes: &[u8], mut at: usize) -> Self {
        while at > 0 && bytes.get(at).is_some_and(|&byte| !starts_char(byte)) {
            at -= 1;
        }
        let before = bytes[at.saturating_sub(CONTEXT_BYTES as usize)..at].to_vec();
        let after = bytes[at..bytes.len().min(at + CONTEXT_BYTES as usize)].to_vec();
        Self { line, column: 1, line_start: 0, before, after, ends_text: false }
    }

    /// The part of the token at the place that comes before it, and the rest.
    fn token_halves(&self) -> (&[u8], &[u8]) {
        let start = self.before.rsplit(|&byte| is_space(byte)).next().unwrap_or_default();
        (start, self.after.split(|&byte| is_space(byte)).next().unwrap_or_default())
    }

    /// The token that the place is in.
    pub fn token(&self) -> Vec<u8> {
        let (start, rest) = self.token_halves();
        [start, rest].concat()
    }

    fn is_inside_a_token(&self) -> bool {
        let (start, rest) = self.token_halves();
        !start.is_empty() && !rest.is_empty()
    }

    /// What stands at the place, in words. `other` is the same place in the other text.
    pub fn describe(&self, other: &Self) -> String {
        let (start, rest) = self.token_halves();
        // `12` against `123` is a difference of tokens, though one of them has ended.
        if !rest.is_empty() || !start.is_empty() && other.is_inside_a_token() {
            let start = Vec::from_iter(Printable::of(start).chars());
            let shown = String::from_iter(&start[start.len().saturating_sub(QUOTED_EACH_SIDE)..]);
            let lead = if start.len() > QUOTED_EACH_SIDE { "…" } else { "" };
            let room = 2 * QUOTED_EACH_SIDE - shown.chars().count();
            return format!("'{lead}{shown}{}'", Printable::of(rest).clipped(room));
        }
        match &self.after[..] {
            [] if self.ends_text => "end of output".into(),
            [] => "end of line".into(),
            space => format!("'{}'", Printable::of(first_char(space))),
        }
    }
}

/// A comparison of tokens gives the place where they start. Of two long ones, it is more use to see
/// where they part.
fn past_long_agreement(
    texts: &Both<Content>,
    spot: &Both<u64>,
    comparison: &Comparison,
) -> io::Result<Both<u64>> {
    if comparison.mode != CompareMode::Tokens {
        return Ok(*spot);
    }
    let mut cursors = texts.map(Content::cursor);
    cursors.expected.advance(spot.expected as usize);
    cursors.actual.advance(spot.actual as usize);
    let mut agreed = 0;
    loop {
        let ahead = cursors.actual.peek()?;
        let shared = &ahead[..comparison.shared_start(cursors.expected.peek()?, ahead)];
        let len = shared.iter().take_while(|&&byte| !is_space(byte)).count();
        if len == 0 {
            return Ok(
                spot.map(|at| if agreed > QUOTED_EACH_SIDE as u64 { at + agreed } else { *at })
            );
        }
        agreed += len as u64;
        cursors.advance(len);
    }
}

/// Moves `at` back to the start of the UTF-8 character that it is inside, since two characters can
/// differ in their last byte alone. A byte that belongs to no character stays where it is.
fn start_of_character(text: &Content, at: u64) -> io::Result<u64> {
    let before = text.read(at.saturating_sub(3)..at)?;
    let Some(start) = before.iter().rposition(|&byte| starts_char(byte)) else { return Ok(at) };
    let distance = before.len() - start;
    // The leading ones of a character's first byte give its length.
    let is_inside = before[start].leading_ones() as usize > distance;
    Ok(if is_inside { at - distance as u64 } else { at })
}

/// The line without the trailing blanks that the comparison forgives.
pub fn trim<'a>(line: &'a [u8], comparison: &Comparison) -> &'a [u8] {
    &line[..line.iter().rposition(|&byte| !comparison.is_blank(byte)).map_or(0, |last| last + 1)]
}
