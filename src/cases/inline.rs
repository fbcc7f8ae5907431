//! What an input says of itself, by the `[[inline]]` rules.

use std::io;

use bstr::ByteSlice;
use regex::bytes::Captures;

use crate::config::{InlineRule, Rules, StderrRule};
use crate::model::{ExpectedExit, Stream};
use crate::support::text::{Content, encoding};

#[derive(Default)]
pub struct InlineExpectation {
    stdout: StatedText,
    stderr: StatedText,
    /// With the line of the input that states it.
    pub exit: Option<(ExpectedExit, u64)>,
}

/// What one stream must hold.
#[derive(Default)]
pub struct StatedText {
    pub text: Vec<u8>,
    /// For each of its lines, the line of the input that states it.
    pub input_lines: Vec<u64>,
}

/// A line of an input that matches a rule, and yet states nothing that can be expected.
pub struct BadInlineLine {
    pub line: u64,
    pub cause: String,
}

impl InlineExpectation {
    pub fn read(input: &Content, rules: &Rules) -> io::Result<Result<Self, BadInlineLine>> {
        let mut stated = Self::default();
        for (line, text) in (1..).zip(encoding::decode(input)?.lines(u64::MAX)) {
            let text = text?;
            let Some((rule, found)) = first_match(&text, &rules.inline) else { continue };
            if let Err(cause) = check_not_cut_short(&text, &found)
                .and_then(|()| stated.add(rule, &found, line, rules.stderr))
            {
                return Ok(Err(BadInlineLine { line, cause }));
            }
        }
        Ok(Ok(stated))
    }

    pub fn of_stream(&self, stream: Stream) -> &StatedText {
        match stream {
            Stream::Stdout => &self.stdout,
            Stream::Stderr => &self.stderr,
        }
    }

    fn add(
        &mut self,
        rule: &InlineRule,
        found: &Captures,
        line: u64,
        stderr: StderrRule,
    ) -> Result<(), String> {
        for stream in [Stream::Stdout, Stream::Stderr] {
            let Some(template) = rule.template(stream) else { continue };
            let is_apart = stream == Stream::Stderr && stderr != StderrRule::Merged;
            let stated = if is_apart { &mut self.stderr } else { &mut self.stdout };
            for text in template.fill(found, line).split_str("\n") {
                stated.text.extend([text, b"\n"].concat());
                stated.input_lines.push(line);
            }
        }
        if let Some(template) = &rule.exit_code {
            let code = template.fill(found, line).to_str_lossy().trim().parse()?;
            // Of several lines that state one code, the first is the one to point at.
            self.exit = self.exit.filter(|(earlier, _)| *earlier == code).or(Some((code, line)));
        }
        Ok(())
    }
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

/// Whether any of the rules matches any line of this input.
pub fn states_anything(input: &Content, rules: &[InlineRule]) -> io::Result<bool> {
    for text in encoding::decode(input)?.lines(u64::MAX) {
        if first_match(&text?, rules).is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The line's end is kept from the patterns, so that `$` and `(.*)` mean what they seem to.
fn first_match<'r, 'l>(
    line: &'l [u8],
    rules: &'r [InlineRule],
) -> Option<(&'r InlineRule, Captures<'l>)> {
    let line = line.lines().next().unwrap_or_default();
    let rule = rules.iter().find(|rule| rule.pattern.0.is_match(line))?;
    Some((rule, rule.pattern.0.captures(line)?))
}
