//! Reading a summary that this release or an earlier one wrote.

use std::path::Path;

use serde::Deserialize;

use super::{FORMAT, Summary, Totals};
use crate::support::error::{Context, Error, Result, fail};
use crate::support::text::{Printable, encoding, shell_path};
use serde::de::IgnoredAny;

/// What tells how the rest is to be read.
#[derive(Deserialize)]
struct Header {
    format: u32,
    /// Summaries of release 3 and earlier lack this.
    notices: Option<IgnoredAny>,
}

impl Summary {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let text = encoding::read(path).context(|| format!("cannot read {name}"))?;
        let damaged = |error| Error::Failed(format!("{name} is not a caserun summary: {error}"));
        let Header { format, notices } = serde_json::from_slice(&text).map_err(damaged)?;
        let has_notices = notices.is_some();
        if format > FORMAT {
            fail!(
                "{name} is in format {format}, and this caserun reads up to {FORMAT}; upgrade it"
            );
        }
        let mut summary: Self = serde_json::from_slice(&text).map_err(damaged)?;
        summary.totals = Totals::of(&summary.results);
        // Up to release 3, what a judge said was not kept apart from what students may be told.
        for result in
            summary.results.iter_mut().filter(|own| own.team_message.is_none() && !has_notices)
        {
            if ["the checker ", "the interactor "].iter().any(|who| result.message().contains(who))
            {
                result.team_message = Some(Printable::default());
            }
        }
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
