//! Noticing a line that was meant to match a rule, such as `// expcet: 3`.

use bstr::ByteSlice;
use regex::bytes::{Match, Regex};
use regex_syntax::hir::{Hir, HirKind};

use crate::config::InlineRule;

/// In a keyword of this many characters, two slips still leave no doubt.
const LONG_KEYWORD: usize = 10;

/// The fixed text by which each rule knows its lines.
pub struct Keywords<'a>(Vec<Keyword<'a>>);

struct Keyword<'a> {
    rule: &'a Regex,
    /// As the pattern has it, with any blanks around it.
    text: String,
    /// Matches the same signs, with any words and any spacing between them.
    shape: Regex,
}

impl<'a> Keywords<'a> {
    pub fn of(rules: &'a [InlineRule]) -> Self {
        let has_an_effect = |rule: &&InlineRule| {
            rule.states_an_expectation() || rule.command.is_some() || rule.skips
        };
        Self(
            rules
                .iter()
                .filter(has_an_effect)
                .filter_map(|rule| Keyword::of(&rule.pattern.0))
                .collect(),
        )
    }

    /// The keyword with which this line would match a rule, if the line has it nearly.
    pub fn meant_in(&self, line: &[u8]) -> Option<&str> {
        let line = line.lines().next()?;
        let meant = self.0.iter().find(|keyword| keyword.is_meant_in(line));
        meant.map(|keyword| &*keyword.text)
    }
}

impl<'a> Keyword<'a> {
    fn of(rule: &'a Regex) -> Option<Self> {
        let pattern =
            regex_syntax::ParserBuilder::new().utf8(false).build().parse(rule.as_str()).ok()?;
        let has_a_word =
            |text: &String| text.chars().filter(|letter| letter.is_alphabetic()).count() >= 3;
        let text = fixed_texts(&pattern).into_iter().filter(has_a_word).max_by_key(String::len)?;
        let is_letter = |letter: &char| letter.is_alphanumeric();
        let letters = Vec::from_iter(text.chars());
        let runs = letters
            .chunk_by(|a, b| is_letter(a) && is_letter(b))
            .filter(|run| !run[0].is_whitespace());
        let mut pieces = Vec::from_iter(runs.map(|run| {
            if is_letter(&run[0]) {
                r"[\pL\pN]+".into()
            } else {
                regex::escape(&run[0].to_string())
            }
        }));
        // After a comment's mark, the word alone is sign enough of a colon that was forgotten.
        if let Some(last) =
            pieces.last_mut().filter(|last| *last == ":" && starts_with_a_sign(&text))
        {
            *last += "?";
        }
        let shape = Regex::new(&format!(r"{}[ \t]*", pieces.join(r"[ \t]*"))).ok()?;
        Some(Self { rule, text, shape })
    }

    fn is_meant_in(&self, line: &[u8]) -> bool {
        let mended = |found: Match| {
            [&line[..found.start()], self.text.trim_start().as_bytes(), &line[found.end()..]]
                .concat()
        };
        let mut candidates = self.shape.find_iter(line);
        let near = candidates.find(|found| {
            self.is_a_slip_from(found.as_bytes()) && self.may_follow(&line[..found.start()])
        });
        near.is_some_and(|found| self.rule.is_match(&mended(found)))
    }

    fn is_a_slip_from(&self, written: &[u8]) -> bool {
        let (keyword, written) = (self.text.trim(), written.trim_ascii());
        let most_slips = if keyword.len() >= LONG_KEYWORD { 2 } else { 1 };
        if written.len().abs_diff(keyword.len()) > 2 {
            return false;
        }
        let written = written.to_str_lossy();
        match keyword.strip_suffix(':').filter(|_| !written.ends_with(':')) {
            Some(without_colon) => written == without_colon,
            None => {
                written.eq_ignore_ascii_case(keyword)
                    || strsim::damerau_levenshtein(&written, keyword) <= most_slips
            }
        }
    }

    /// A keyword with no comment's mark of its own must stand after one, or else `if run:` would pass for `RUN:`.
    fn may_follow(&self, before: &[u8]) -> bool {
        let last_word =
            before.trim_ascii_end().rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
        let is_a_mark = |word: &[u8]| {
            word.iter().all(|sign| b"/#;-%*!<(".contains(sign))
                && (before.ends_with(b" ") || word != b"%")
        };
        starts_with_a_sign(&self.text) || is_a_mark(last_word)
    }
}

fn starts_with_a_sign(text: &str) -> bool {
    text.trim_start().starts_with(|first: char| !first.is_alphanumeric())
}

/// The stretches of text that every match of the pattern has.
fn fixed_texts(pattern: &Hir) -> Vec<String> {
    match pattern.kind() {
        HirKind::Literal(text) => Vec::from_iter(String::from_utf8(text.0.to_vec())),
        HirKind::Capture(group) => fixed_texts(&group.sub),
        HirKind::Concat(parts) => parts.iter().flat_map(fixed_texts).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_noticed_and_prose_is_not() {
        for (pattern, line, is_noticed) in [
            ("// expect: (.*)", "print 1; // expcet: 1", true),
            ("// expect: (.*)", "//expect: 1", true),
            ("// expect: (.*)", "// expect:1", true),
            ("// expect: (.*)", "// Expect: 1", true),
            ("// expect: (.*)", "// expect 1", true),
            ("// expect: (.*)", "// expects a number", false),
            ("// expect: (.*)", "// note: 1", false),
            (r"//\s*RUN:(.*)", "// RNU: true", true),
            ("RUN:(.*)", "# RUN : true", true),
            ("RUN:(.*)", "# run: true", true),
            ("RUN:(.*)", "if run: pass", false),
            ("RUN:(.*)", "%run: i32", false),
            ("RUN:(.*)", "// RETURN: 1", false),
            ("^// RUN:(.*)", "x // RUN: true", false),
        ] {
            let rule = Regex::new(pattern).unwrap();
            assert_eq!(
                Keyword::of(&rule).unwrap().is_meant_in(line.as_bytes()),
                is_noticed,
                "{pattern} {line}"
            );
        }
    }
}
