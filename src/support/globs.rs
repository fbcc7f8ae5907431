//! Patterns of paths, singly and in long lists.

use super::paths::slashed;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use globset::{GlobBuilder, GlobSet};
use regex::Regex;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// A choice that has no class, escape or other choice before it or in it.
static FIRST_CHOICE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^([^\[{\\]*)\{([^\[{}\\]*)\}(.*)").expect("the pattern is valid")
});
/// A wildcard, a class, or all from a choice or an escape on.
static NOT_FIXED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)[*?]|\[[!^]?\]?[^\]]*\]|[{\\].*").expect("the pattern is valid")
});

/// Matches some paths, and everything below them. `*` stays within a name.
#[derive(Debug, Clone)]
pub struct PathPattern {
    /// Without a `./` before it or a `/` after it.
    text: String,
    /// What stands before the text in each glob.
    lead: &'static str,
    globs: GlobSet,
}

impl PathPattern {
    pub fn new(pattern: &str) -> Result<Self, String> {
        Self::after("", pattern)
    }

    /// Like [`Self::new`], but a pattern without a `/` matches at any depth.
    pub fn at_any_depth(pattern: &str) -> Result<Self, String> {
        Self::after(
            if slashed(pattern).trim_end_matches('/').contains('/') { "" } else { "**/" },
            pattern,
        )
    }

    /// The same pattern for paths that have been put in lower case.
    pub fn in_lower_case(&self) -> Self {
        Self::after(self.lead, &self.text.to_lowercase()).unwrap_or_else(|_| self.clone())
    }

    fn after(lead: &'static str, pattern: &str) -> Result<Self, String> {
        let pattern = slashed(pattern);
        let text = pattern.trim_start_matches("./").trim_end_matches('/');
        let glob = |ending| {
            GlobBuilder::new(&format!("{lead}{text}{ending}"))
                .literal_separator(true)
                .empty_alternates(true)
                .build()
        };
        let globs: Result<Vec<_>, _> = ["", "/**"].into_iter().map(glob).collect();
        let globs = globs
            .and_then(GlobSet::new)
            .map_err(|error| format!("`{text}` is not a glob: {}", error.kind()))?;
        Ok(Self { text: text.into(), lead, globs })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_match(&self, path: impl AsRef<Path>) -> bool {
        self.globs.is_match(path)
    }

    /// The names that come before the first one with a wildcard.
    pub fn fixed_start(&self) -> PathBuf {
        let names = Path::new(&self.text).iter();
        names.take_while(|name| !name.to_string_lossy().contains(WILDCARDS)).collect()
    }

    /// The pattern once for each word of its first choice. Later choices are left as they are, since
    /// spelling them all out would multiply their numbers.
    fn spellings(&self) -> Vec<String> {
        match FIRST_CHOICE.captures(&self.text).map(|found| found.extract()) {
            Some((_, [before, words, after])) => {
                words.split(',').map(|word| format!("{before}{word}{after}")).collect()
            }
            None => vec![self.text.clone()],
        }
    }
}

/// Stretches of text that every path holds which matches this pattern.
fn fixed_pieces(pattern: &str) -> impl Iterator<Item = &str> {
    // `**/` may stand for nothing, and its slash with it.
    let pieces = NOT_FIXED.split(pattern).map(|piece| piece.trim_matches('/'));
    pieces.filter(|piece| !piece.is_empty())
}

/// Finds the patterns that match a path without trying every one. Each pattern is known by its
/// rarest piece of fixed text, and is tried only on a path that holds that.
#[derive(Default)]
pub struct PatternList {
    patterns: Vec<PathPattern>,
    pieces: Option<AhoCorasick>,
    /// For each piece, the place of its pattern.
    owners: Vec<usize>,
    without_a_piece: Vec<usize>,
}

impl PatternList {
    pub fn new(patterns: Vec<PathPattern>) -> Self {
        let spellings = Vec::from_iter(patterns.iter().map(PathPattern::spellings));
        let mut counts: HashMap<&str, usize> = HashMap::new();
        for piece in spellings.iter().flatten().flat_map(|spelling| fixed_pieces(spelling)) {
            *counts.entry(piece).or_default() += 1;
        }
        let mut list = Self::default();
        let mut pieces = Vec::new();
        for (place, spellings) in spellings.iter().enumerate() {
            for spelling in spellings {
                match fixed_pieces(spelling).min_by_key(|piece| counts[piece]) {
                    Some(piece) => {
                        pieces.push(piece);
                        list.owners.push(place);
                    }
                    None => list.without_a_piece.push(place),
                }
            }
        }
        if !pieces.is_empty() {
            let finder = AhoCorasick::new(pieces);
            list.pieces = Some(finder.expect("patterns take far less than 4 GiB"));
        }
        Self { patterns, ..list }
    }

    pub fn iter(&self) -> impl Iterator<Item = &PathPattern> {
        self.patterns.iter()
    }

    pub fn get(&self, place: usize) -> &PathPattern {
        &self.patterns[place]
    }

    /// The places of those that match, in order.
    pub fn matching(&self, path: &Path) -> impl Iterator<Item = usize> {
        let whole = path.to_string_lossy();
        let text = slashed(&whole);
        let found = self.pieces.iter().flat_map(|pieces| pieces.find_overlapping_iter(&*text));
        let mut places = Vec::from_iter(found.map(|piece| self.owners[piece.pattern()]));
        places.extend(&self.without_a_piece);
        places.sort();
        places.dedup();
        places.into_iter().filter(move |&place| self.patterns[place].is_match(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_finds_just_what_trying_every_pattern_would() {
        let texts = [
            "a", "./a", "a/**/b", "**/b", "*.in", "a/b?", "{a,c}/b", "*", "[ab]/x", "ab", "{,a}b",
            "[]{a]b", "{a,{c,x}}/b", "{c,a}/{b,x}", r"\a/b",
        ];
        let patterns = texts.map(|text| PathPattern::at_any_depth(text).unwrap());
        let list = PatternList::new(patterns.to_vec());
        for path in ["a", "b", "a/b", "c/b/1.in", "x/a/bb", "a/bb", "b/x", "ab/a"].map(Path::new) {
            let expected = (0..patterns.len()).filter(|&place| patterns[place].is_match(path));
            assert_eq!(Vec::from_iter(list.matching(path)), Vec::from_iter(expected), "{path:?}");
        }
    }
}
