//! Matching an output against an answer with wildcards. It never goes back in the output, since
//! the earliest match of each piece leaves the most room for those that follow.

use std::collections::BTreeMap;

use bstr::ByteSlice;

use super::Miss;

pub const ANY_TEXT: &[u8] = b"[..]";
pub const ANY_LINES: &[u8] = b"...";

/// A text that ends in a line end has an empty last line, so that its end must match too.
pub fn lines_of(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    text.split(|&byte| byte == b'\n')
}

/// A final `...` stands for the last line end as well.
pub fn lines_of_pattern(pattern: &[u8]) -> Vec<&[u8]> {
    let mut lines = Vec::from_iter(lines_of(pattern));
    if lines.ends_with(&[ANY_LINES, b""]) {
        lines.pop();
    }
    lines
}

/// One line of a pattern, as the fixed text around its wildcards.
pub struct LineMatcher<'a>(Vec<&'a [u8]>);

impl<'a> LineMatcher<'a> {
    pub fn of(line: &'a [u8]) -> Self {
        let mut pieces = Vec::from_iter(line.split_str(ANY_TEXT));
        // Wildcards in a row are one, or else each would cost a step on every line.
        pieces.dedup_by(|a, b| a.is_empty() && b.is_empty());
        if pieces.len() == 1 && pieces[0] != line {
            pieces.push(b"");
        }
        Self(pieces)
    }

    pub fn matches(&self, line: &[u8]) -> bool {
        let [first, middle @ .., last] = &self.0[..] else { return self.0 == [line] };
        let inside = line.strip_prefix(*first).and_then(|rest| rest.strip_suffix(*last));
        inside
            .and_then(|inside| {
                middle.iter().try_fold(inside, |rest, piece| after_first(piece, rest))
            })
            .is_some()
    }
}

fn after_first<'a>(piece: &[u8], text: &'a [u8]) -> Option<&'a [u8]> {
    // Getting ready to search takes time in proportion to the piece, however short the text is.
    let start = (piece.len() <= text.len()).then(|| text.find(piece))??;
    Some(&text[start + piece.len()..])
}

/// The lines of a pattern from one `...` to the next.
struct Block<'a> {
    /// The place of its first line in the pattern.
    start: usize,
    lines: &'a [&'a [u8]],
}

/// The lines of the output that no block has taken yet.
#[derive(Clone)]
struct Remaining<Lines> {
    lines: Lines,
    taken: usize,
}

pub(super) fn first_miss(pattern: &[u8], output: &[u8]) -> Option<Miss> {
    let lines = lines_of_pattern(pattern);
    let mut next_start = 0;
    let blocks = Vec::from_iter(lines.split(|line| *line == ANY_LINES).map(|lines| {
        let start = next_start;
        next_start += lines.len() + 1;
        Block { start, lines }
    }));
    let mut rest = Remaining { lines: lines_of(output), taken: 0 };
    let mut match_all = || {
        rest.take_next(&blocks[0])?;
        let [_, middle @ .., last] = &blocks[..] else { return rest.require_end(&lines) };
        middle.iter().try_for_each(|block| rest.take_through_first(block))?;
        rest.require_at_end(last)
    };
    match_all().err()
}

impl<'a, Lines: Iterator<Item = &'a [u8]> + Clone> Remaining<Lines> {
    fn miss(&self, answer_line: usize) -> Miss {
        Miss { answer_line, output_line: self.taken, was_sought: false }
    }

    fn take_next(&mut self, block: &Block) -> Result<(), Miss> {
        for (at, wanted) in (block.start..).zip(block.lines) {
            if !self.lines.next().is_some_and(|line| LineMatcher::of(wanted).matches(line)) {
                return Err(self.miss(at));
            }
            self.taken += 1;
        }
        Ok(())
    }

    fn require_end(&mut self, pattern: &[&[u8]]) -> Result<(), Miss> {
        // The pattern's empty last line is its end, and so was wrongly matched by a blank line.
        let wrongly_taken = usize::from(pattern.ends_with(&[b""]));
        let miss = Miss { output_line: self.taken - wrongly_taken, ..self.miss(pattern.len()) };
        self.lines.next().map_or(Ok(()), |_| Err(miss))
    }

    fn require_at_end(&self, block: &Block) -> Result<(), Miss> {
        let mut end = self.clone();
        for _ in block.lines.len()..self.lines.clone().count() {
            end.lines.next();
            end.taken += 1;
        }
        // A block that is nowhere at all is better explained by the place where most of it is.
        end.take_next(block)
            .map_err(|miss| self.clone().take_through_first(block).err().unwrap_or(miss))
    }

    fn take_through_first(&mut self, block: &Block) -> Result<(), Miss> {
        let mut search = BlockSearch::of(block.lines);
        let mut best = Miss { was_sought: true, ..self.miss(block.start) };
        while best.answer_line < block.start + block.lines.len() {
            let matched = search.add(self.lines.next().ok_or(best)?);
            self.taken += 1;
            if block.start + matched > best.answer_line {
                best = self.miss(block.start + matched);
            }
        }
        Ok(())
    }
}

/// Follows every partial match of a block at once, with a bit for each of the block's lines.
struct BlockSearch<'a> {
    /// For each 64 lines, the different ones among them, each with the bits of its places.
    words: Vec<Vec<(LineMatcher<'a>, u64)>>,
    /// The words in which a partial match ends, in order, each with the bits of the lines where one does.
    partial: Vec<(usize, u64)>,
}

impl<'a> BlockSearch<'a> {
    fn of(lines: &[&'a [u8]]) -> Self {
        let word = |lines: &[&'a [u8]]| {
            let mut places: BTreeMap<&[u8], u64> = BTreeMap::new();
            lines
                .iter()
                .enumerate()
                .for_each(|(at, line)| *places.entry(line).or_default() |= 1 << at);
            places.into_iter().map(|(line, bits)| (LineMatcher::of(line), bits)).collect()
        };
        Self { words: lines.chunks(64).map(word).collect(), partial: Vec::new() }
    }

    /// Returns how many lines the longest partial match has, once it ends with this one.
    fn add(&mut self, line: &[u8]) -> usize {
        let moved_on = self
            .partial
            .iter()
            .flat_map(|&(word, bits)| [(word, bits << 1), (word + 1, bits >> 63)]);
        let mut wanted = Vec::from_iter([(0, 1)].into_iter().chain(moved_on));
        wanted.dedup_by(|later, earlier| {
            earlier.1 |= if later.0 == earlier.0 { later.1 } else { 0 };
            later.0 == earlier.0
        });
        for (word, bits) in &mut wanted {
            let matchers = self.words.get(*word).into_iter().flatten();
            let matching =
                matchers.filter(|(matcher, places)| places & *bits != 0 && matcher.matches(line));
            *bits &= matching.fold(0, |all, (_, places)| all | places);
        }
        wanted.retain(|&(_, bits)| bits != 0);
        self.partial = wanted;
        self.partial.last().map_or(0, |&(word, bits)| 64 * word + bits.ilog2() as usize + 1)
    }
}
