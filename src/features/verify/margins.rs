//! What the solutions' times say of the time limit.

use std::collections::BTreeMap;

use crate::features::packages::{Margins, PackageReport};
use crate::model::summary::JobResult;
use crate::model::{Notice, NoticeKind, Verdict};
use crate::support::text::Printable;
use crate::support::units::Nanos;

/// The least limit that leaves the margin above the slowest solution that must pass.
pub fn suggested_limit(slowest_accepted: Nanos, margins: Margins) -> Nanos {
    Nanos(slowest_accepted.times(margins.below).0.max(1).next_multiple_of(margins.resolution.0))
}

/// The longest time of each engine among these results, which are those that must be slow.
pub fn longest_times<'a>(
    results: impl Iterator<Item = &'a JobResult>,
    limit: Nanos,
    margins: Margins,
) -> BTreeMap<Printable, Nanos> {
    let mut longest = BTreeMap::new();
    for result in results {
        // One that sleeps or blocks is stopped by the clock, with little CPU time.
        let time = if result.verdict == Verdict::TimeLimit && result.cpu_ns < Some(limit) {
            result.wall_ns.map(|wall| wall.max(limit.times(margins.above)))
        } else {
            result.time()
        };
        if let Some(time) = time {
            let most = longest.entry(result.engine.clone()).or_insert(time);
            *most = time.max(*most);
        }
    }
    longest
}

/// One for each margin that is too narrow.
pub fn warnings(
    report: &PackageReport,
    slow_times: &BTreeMap<Printable, Nanos>,
    limit: Nanos,
    margins: Margins,
) -> Vec<Notice> {
    let Margins { below, above, .. } = margins;
    // Where no margin is asked for, a solution over the limit is already not as filed.
    let too_close =
        report.slowest_accepted_ns.filter(|time| below > 1.0 && time.times(below) > limit);
    let mut warnings = Vec::from_iter(too_close.map(|slowest| {
        format!(
            "{}: a solution that must pass takes {slowest}, \
             and the limit of {limit} is not {below} times that",
            report.path
        )
    }));
    for (engine, &time) in slow_times {
        if limit < time && time < limit.times(above) {
            warnings.push(format!(
                "{engine} takes {time}, which is not {above} times the limit of {limit}"
            ));
        }
    }
    warnings.into_iter().map(|warning| NoticeKind::WEAK_CHECK.says(warning)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggested_limit_is_rounded_up() {
        let limits = [0, 500_000_000, 500_000_001]
            .map(|time| suggested_limit(Nanos(time), Margins::default()));
        assert_eq!(limits, [1, 1, 2].map(Nanos::seconds));
    }

    #[test]
    fn a_narrow_margin_on_either_side_is_a_warning() {
        let count = |accepted, slow| {
            let report = PackageReport {
                slowest_accepted_ns: Some(Nanos::seconds(accepted)),
                ..PackageReport::default()
            };
            let slow_times = BTreeMap::from([(Printable::of("slow"), Nanos::seconds(slow))]);
            warnings(&report, &slow_times, Nanos::seconds(10), Margins::default()).len()
        };
        assert_eq!([count(5, 15), count(6, 15), count(5, 14), count(6, 11)], [0, 1, 1, 2]);
    }
}
