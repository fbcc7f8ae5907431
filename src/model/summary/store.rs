//! Reading a summary that this release or an earlier one wrote.

use std::path::Path;

use serde::Deserialize;

use super::{FORMAT, Summary, Totals};
use crate::support::error::{Context, Error, Result, fail};
use crate::support::text::{encoding, shell_path};

/// The one field that every format has.
#[derive(Deserialize)]
struct Header {
    format: u32,
}

impl Summary {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let text = encoding::read(path).context(|| format!("cannot read {name}"))?;
        let damaged = |error| Error::Failed(format!("{name} is not a caserun summary: {error}"));
        let Header { format } = serde_json::from_slice(&text).map_err(damaged)?;
        if format > FORMAT {
            fail!(
                "{name} is in format {format}, and this caserun reads up to {FORMAT}; upgrade it"
            );
        }
        let mut summary: Self = serde_json::from_slice(&text).map_err(damaged)?;
        summary.totals = Totals::of(&summary.results);
        // Release 1 kept one set of flags for all the cases.
        for result in summary.results.iter_mut().filter(|result| result.verdict.is_failure()) {
            let command = || {
                format!("caserun {}{}", shell_path(result.id.as_ref()), summary.rerun_flags).into()
            };
            result.rerun.get_or_insert_with(command);
        }
        Ok(summary)
    }
}
