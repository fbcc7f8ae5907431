//! Replacing what changes from run to run, before an output is compared or blessed.

use std::io;

use crate::config::Redaction;
use crate::support::text::{Content, Spool};

/// A longer line is redacted in pieces of this size, which keeps memory bounded.
const LONGEST_LINE: u64 = 1 << 20;

pub fn redact(text: &Content, redactions: &[Redaction]) -> io::Result<Content> {
    if redactions.is_empty() {
        return Ok(text.clone());
    }
    let mut redacted = Spool::default();
    for line in text.lines(LONGEST_LINE) {
        let mut line = line?;
        // The line's end is kept from the patterns, so that `$` and `\s` mean what they seem to.
        let end =
            [&b"\r\n"[..], b"\n"].into_iter().find(|end| line.ends_with(end)).unwrap_or_default();
        line.truncate(line.len() - end.len());
        for Redaction { pattern, replacement } in redactions {
            line = pattern.replace_all(&line, replacement).into_owned();
        }
        redacted.push(&line)?;
        redacted.push(end)?;
    }
    redacted.finish()
}
