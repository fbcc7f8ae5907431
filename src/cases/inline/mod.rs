//! What an input says of itself, by the `[[inline]]` rules.

pub mod expectation;
pub mod near_miss;
pub mod orders;

use std::io;

use bstr::ByteSlice;
use regex::bytes::Captures;

use crate::config::InlineRule;
use crate::support::text::{Content, encoding};

/// A line of an input that matches a rule, and yet states nothing that can be used.
pub struct BadInlineLine {
    pub line: u64,
    pub cause: String,
}

/// `.` matches no byte that is not UTF-8, so `(.*)` would stop there and state too little.
fn check_not_cut_short(line: &[u8], found: &Captures) -> Result<(), String> {
    let rest = &line[found.get_match().end()..];
    if !rest.is_empty() && bstr::decode_utf8(rest).0.is_none() {
        return Err(
            "the line is not UTF-8; to match any bytes, start the pattern with (?-u)".into()
        );
    }
    Ok(())
}

/// Whether any of the rules, but for those that skip it, matches any line of this input.
pub fn states_anything(input: &Content, rules: &[InlineRule]) -> io::Result<bool> {
    for text in encoding::decode(input)?.lines(u64::MAX) {
        if first_match(&text?, rules).is_some_and(|(rule, _)| !rule.skips) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The line's end is kept from the patterns, so that `$` and `(.*)` mean what they seem to.
pub fn first_match<'r, 'l>(
    line: &'l [u8],
    rules: &'r [InlineRule],
) -> Option<(&'r InlineRule, Captures<'l>)> {
    let line = line.lines().next().unwrap_or_default();
    let rule = rules.iter().find(|rule| rule.pattern.0.is_match(line))?;
    Some((rule, rule.pattern.0.captures(line)?))
}
