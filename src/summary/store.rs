//! Summaries as JSON files.

use std::io::{self, Write};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::ser::Formatter;

use super::{FORMAT, Summary};
use crate::error::{Context, Error, Result, fail};
use crate::text::{encoding, shell_path};

impl Summary {
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            format: u32,
        }
        let text = encoding::read(path).context(|| format!("cannot read {}", path.display()))?;
        let damaged =
            |error| Error::Failed(format!("{} is not a caserun summary: {error}", path.display()));
        let Header { format } = serde_json::from_slice(&text).map_err(damaged)?;
        if format > FORMAT {
            fail!(
                "{} is in format {format}, and this caserun reads up to {FORMAT}; upgrade it",
                path.display()
            );
        }
        let mut summary: Self = serde_json::from_slice(&text).map_err(damaged)?;
        // Release 1 kept one set of flags for all the cases.
        for case in summary.cases.iter_mut().filter(|case| case.verdict.is_failure()) {
            let command = || {
                format!("caserun {}{}", shell_path(case.id.as_ref()), summary.rerun_flags).into()
            };
            case.rerun.get_or_insert_with(command);
        }
        let Self { totals, cases, .. } = Self::of(summary.cases);
        Ok(Self { totals, cases, ..summary })
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut buffered = io::BufWriter::with_capacity(1 << 16, out);
        self.serialize(&mut serde_json::Serializer::with_formatter(
            &mut buffered,
            ItemALine { depth: 0 },
        ))?;
        buffered.write_all(b"\n")?;
        buffered.flush()
    }
}

/// Compact JSON with each case on a line of its own, which suits grep and diff.
struct ItemALine {
    depth: usize,
}

impl Formatter for ItemALine {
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
