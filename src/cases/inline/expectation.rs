//! What an input says that its program must do.

use std::io;

use bstr::ByteSlice;
use regex::bytes::Captures;

use super::{BadInlineLine, check_not_cut_short, first_match};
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
