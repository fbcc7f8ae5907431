//! What `bench` keeps in a summary.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::explanation::of_largest_change;
use super::timing::Timing;
use super::totals::BenchTotals;
use crate::model::summary::{Summary, SummaryPart};
use crate::support::error::Result;

pub const PART: SummaryPart = SummaryPart { read, identity, merge };

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    bench: Option<BenchTotals>,
}

impl Summary {
    pub fn bench(&self) -> Option<&BenchTotals> {
        self.extras.get::<Stored>()?.bench.as_ref()
    }

    pub fn set_bench(&mut self, totals: BenchTotals) {
        self.extras.store(Stored { bench: Some(totals) });
    }

    /// What `bench` found, if it had a base to compare with.
    pub fn comparison(&self) -> Option<&BenchTotals> {
        self.bench().filter(|bench| bench.base.is_some())
    }
}

fn read(summary: &mut Summary) -> serde_json::Result<()> {
    summary.extras.read::<Stored>()?;
    summary.results.iter_mut().try_for_each(|result| result.extras.read_if::<Timing>("samples_ns"))
}

fn identity(summary: &Summary) -> serde_json::Value {
    json!(summary.bench().map(|bench| (
        &bench.base,
        bench.threshold_percent,
        bench.threshold_of_scores(),
        &bench.gates
    )))
}

fn merge(merged: &mut Summary, shards: &[Summary]) -> Result<()> {
    let Some(options) = shards[0].bench() else { return Ok(()) };
    let explanations = shards.iter().filter_map(|shard| shard.bench()?.explanation.clone());
    let explanation = of_largest_change(explanations.collect(), &merged.results);
    merged.set_bench(BenchTotals { explanation, ..options.clone() }.of(merged));
    Ok(())
}
