//! The summary as JSON.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Serializer;
use serde_json::ser::Formatter;

use crate::model::summary::Summary;

pub fn write(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let mut buffered = io::BufWriter::with_capacity(1 << 16, out);
    summary
        .serialize(&mut Serializer::with_formatter(&mut buffered, OneItemPerLine { depth: 0 }))?;
    buffered.write_all(b"\n")?;
    buffered.flush()
}

/// Compact JSON with each case on a line of its own, which suits grep and diff.
struct OneItemPerLine {
    depth: usize,
}

impl Formatter for OneItemPerLine {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"[")
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(b"]")
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b"," })?;
        out.write_all(if self.depth == 1 { b"\n" } else { b"" })
    }
}
