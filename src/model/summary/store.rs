//! Reading a summary that this release or an earlier one wrote.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::record::Totals;
use super::{FORMAT, RunKind, Summary};
use crate::support::error::{Context, Error, Result, fail};
use crate::support::extras::Extras;
use crate::support::paths::Shown;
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

/// A feature's own kind of run. A summary of any other special kind is refused, since nothing would judge it.
pub struct SpecialRun {
    pub kind: RunKind,
    /// Whether a shard has a reason to hold fewer results than its share.
    pub may_lack_jobs: fn(&Summary) -> bool,
}

impl SpecialRun {
    pub(super) fn of(kind: RunKind, seams: Seams) -> Option<&'static Self> {
        seams.all::<Self>().find(|run| run.kind == kind)
    }
}

/// Says that some features were not built in, so that a field which nothing reads may be theirs.
pub struct PartialBuild;

impl Summary {
    pub fn read(path: &Path, seams: Seams) -> Result<Self> {
        let name = path.shown();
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
        if let RunKind::Special(kind) = summary.kind
            && SpecialRun::of(summary.kind, seams).is_none()
        {
            fail!("{name} is of a `{}` run, which this caserun does not know", kind.0);
        }
        summary.totals = Totals::of(&summary.results);
        summary.read_parts(seams).map_err(damaged)?;
        summary.finish_reading(path, seams)?;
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

    /// A whole build drops the fields that it does not know, since a later release may have added them.
    fn finish_reading(&mut self, path: &Path, seams: Seams) -> Result<()> {
        let of_results = self.results.iter_mut().map(|result| &mut result.extras);
        let of_solutions = self.solutions.iter_mut().map(|solution| &mut solution.extras);
        let mut all = [&mut self.extras].into_iter().chain(of_solutions).chain(of_results);
        if seams.all::<PartialBuild>().next().is_none() {
            all.for_each(Extras::forget_unread);
        } else if let Some(field) = all.find_map(Extras::finish_reading) {
            let why = "this caserun was built without the feature that reads it";
            fail!("{} has `{field}`, and {why}", path.shown());
        }
        Ok(())
    }

    pub fn read_parts(&mut self, seams: Seams) -> serde_json::Result<()> {
        seams.all::<SummaryPart>().try_for_each(|part| (part.read)(self))
    }
}
