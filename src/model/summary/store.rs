//! Reading a summary that this release or an earlier one wrote.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::record::Totals;
use super::{FORMAT, Summary};
use crate::support::error::{Context, Error, Result, fail};
use crate::support::extras::Extras;
use crate::support::seams::Seams;
use crate::support::text::{Printable, encoding, shell_path};

/// What tells how the rest is to be read.
#[derive(Deserialize)]
struct Header {
    format: u32,
    /// Summaries of release 3 and earlier lack this.
    notices: Option<IgnoredAny>,
}

/// How a feature's fields of a summary are read back, and joined when shards are merged.
pub struct SummaryPart {
    /// Makes values of the fields among the extras. Where they are absent, it stores any that must always be there.
    pub read: fn(&mut Summary) -> serde_json::Result<()>,
    /// What all the shards of one run have in common.
    pub identity: fn(&Summary) -> serde_json::Value,
    /// The shards have given up their results, notices and solutions to the merged summary.
    pub merge: fn(&mut Summary, &[Summary]) -> Result<()>,
}

/// Says that some features were not built in, so that a field which nothing reads may be theirs.
pub struct PartialBuild;

impl Summary {
    pub fn read(path: &Path, seams: Seams) -> Result<Self> {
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
        summary.read_parts(seams).map_err(damaged)?;
        summary.results.iter_mut().for_each(|result| result.extras.forget_unread());
        let of_solutions = summary.solutions.iter_mut().map(|solution| &mut solution.extras);
        let unread = Vec::from_iter(
            of_solutions.chain([&mut summary.extras]).flat_map(Extras::finish_reading),
        );
        if let Some(field) = unread.first().filter(|_| seams.all::<PartialBuild>().next().is_some())
        {
            fail!(
                "{name} has `{field}`, and this caserun was built without the feature that reads it"
            );
        }
        // Up to release 3, what a judge said was not kept apart from what students may be told.
        for result in summary
            .results
            .iter_mut()
            .filter(|result| result.team_message.is_none() && !has_notices)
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

    pub fn read_parts(&mut self, seams: Seams) -> serde_json::Result<()> {
        seams.all::<SummaryPart>().try_for_each(|part| (part.read)(self))
    }
}
