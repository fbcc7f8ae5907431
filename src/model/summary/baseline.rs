//! Comparing a summary with an earlier one.

use std::collections::{HashMap, HashSet};

use super::changes::{Changes, Drift, ValueChange};
use super::{JobResult, Summary};
use crate::model::JobId;
use crate::model::value::rise;
use crate::support::units::Nanos;

/// Times from two runs differ by this much for no reason, so less is not worth a word.
const NOTABLE_RATIO: f64 = 1.5;
const NOTABLE_GAP: Nanos = Nanos(5_000_000);

const VALUE_CHANGES_KEPT: usize = 5;

/// What has become of each job that is among some changes, by its label there.
#[derive(Default)]
pub struct ChangeMarks<'a>(HashMap<&'a str, &'static str>);

impl ChangeMarks<'_> {
    pub fn of(&self, result: &JobResult) -> Option<&'static str> {
        self.0.get(&*result.id).or_else(|| self.0.get(&*label_of(result.job()))).copied()
    }
}

impl Changes {
    pub fn marks(&self) -> ChangeMarks<'_> {
        let lists = [
            ("newly failing", &self.newly_failing),
            ("fixed", &self.fixed),
            ("added", &self.added),
        ];
        ChangeMarks(
            lists
                .into_iter()
                .flat_map(|(mark, labels)| labels.iter().map(move |label| (&**label, mark)))
                .collect(),
        )
    }

    /// `exists` says whether the input with this id is on disk.
    pub fn between(before: &Summary, now: &Summary, exists: impl Fn(&str) -> bool) -> Self {
        // With one engine to a case, a new solution is compared with the old one under any name.
        let by_engine =
            before.has_several_engines_to_a_case() || now.has_several_engines_to_a_case();
        let key = |result| key_of(result, by_engine);
        let earlier: HashMap<_, _> = before.results.iter().map(|old| (key(old), old)).collect();
        let mut changes = Self::default();
        for new in &now.results {
            let label = label_of(key(new));
            if let Some(old) = earlier.get(&key(new)) {
                changes.note_values(&label, old, new);
            }
            match earlier.get(&key(new)) {
                None => changes.added.push(label),
                Some(old) if !old.verdict.is_failure() && new.verdict.is_failure() => {
                    changes.newly_failing.push(label)
                }
                Some(old) if old.verdict.is_failure() && new.verdict.is_pass() => {
                    changes.fixed.push(label)
                }
                Some(old) => changes.timing_advice.extend(drift(label, old, new)),
            }
        }
        for list in [&mut changes.gained, &mut changes.lost] {
            let size = |change: &ValueChange| rise(change.before, change.now).abs();
            list.sort_by(|a, b| size(b).total_cmp(&size(a)));
            list.truncate(VALUE_CHANGES_KEPT);
        }
        // A case that was merely not selected is still on disk. Away from the cases, as when shards
        // are merged, only a run of everything can show that one has gone.
        let is_at_the_cases = now.results.iter().any(|result| exists(&result.id));
        if is_at_the_cases || now.shard.is_none() && !now.partial {
            let mut seen: HashSet<_> = now.results.iter().map(|result| &result.id).collect();
            let absent = before.results.iter().map(|old| &old.id).filter(|id| seen.insert(id));
            changes.gone.extend(absent.filter(|id| !exists(id)).cloned());
        }
        changes
    }

    fn note_values(&mut self, id: &str, old: &JobResult, new: &JobResult) {
        if let (Some(before), Some(now), Some(direction)) = (old.value, new.value, new.objective)
            && before != now
            && old.objective == new.objective
        {
            let is_gain = direction.better_of(before, now) == now;
            let list = if is_gain { &mut self.gained } else { &mut self.lost };
            list.push(ValueChange { id: id.into(), before, now });
        }
    }
}

impl Summary {
    fn has_several_engines_to_a_case(&self) -> bool {
        let mut seen = HashSet::new();
        self.kind.is_table() || !self.results.iter().all(|result| seen.insert(&result.id))
    }
}

fn key_of(result: &JobResult, by_engine: bool) -> JobId<'_> {
    if by_engine { result.job() } else { JobId { engine: "", case: &result.id } }
}

fn label_of(JobId { engine, case }: JobId) -> String {
    if engine.is_empty() { case.to_owned() } else { format!("{case} ({engine})") }
}

fn drift(id: String, old: &JobResult, new: &JobResult) -> Option<Drift> {
    let before_ns = old.time()?;
    let now_ns = new.time()?;
    let (low, high) = (before_ns.min(now_ns).0, before_ns.max(now_ns).0);
    let is_notable = high - low >= NOTABLE_GAP.0 && high as f64 >= NOTABLE_RATIO * low as f64;
    (is_notable && new.verdict.is_pass()).then_some(Drift { id, before_ns, now_ns })
}
