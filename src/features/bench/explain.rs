//! `bench --explain`: the functions whose instruction counts changed most.

use std::collections::BTreeSet;
use std::path::Path;

use super::explanation::{Explanation, FunctionChange};
use super::instructions::Counter;
use super::method::Side;
use super::profile::{FunctionCounts, Profile};
use super::sides::Sides;
use super::stats::log_ratio;
use super::timing::Measure;
use crate::config::ProgramRef;
use crate::model::summary::JobResult;
use crate::program::{Executor, Program, ProgramCache, ProgramSource};
use crate::run::Job;
use crate::support::error::{Result, fail};
use crate::support::paths;
use crate::support::text::Printable;

const FUNCTIONS_LISTED: usize = 5;
/// A function whose change is less than this share of the largest is left out.
const LEAST_SHARE: f64 = 0.01;
/// Instructions explain a change in time if theirs is at least this share of it.
const EXPLAINING_SHARE: f64 = 0.5;
/// The default compilers of these take `-g`, which adds line numbers.
const LANGUAGES_WITH_LINES: [&str; 3] = ["c", "cpp", "rust"];
const ATTEMPTS: usize = 3;

/// Of the case that changed most.
pub fn explain(
    results: &[JobResult],
    sides: &[Sides],
    counter: &Counter,
    cache: &mut ProgramCache,
) -> Result<Explanation> {
    let compared = results.iter().zip(sides).filter(|(result, _)| result.change().is_some());
    let most = compared.max_by(|(a, _), (b, _)| a.compare_changes(b));
    let Some((result, sides)) = most else { fail!("no case was timed against the base") };
    let base = profile_of(sides.job(Side::Base), counter, cache)?;
    let candidate = sides.job(Side::Candidate);
    let new = profile_of(candidate, counter, cache)?;
    let source = candidate.judge.engine.source.main_file().unwrap_or_default();
    let time =
        if result.deciding_measure() == Measure::Wall { Measure::Wall } else { Measure::Cpu };
    // A built-in's time leaves out the start of its process, which its count includes.
    let is_built_in = |side| sides.job(side).judge.engine.solver().is_some();
    let are_comparable = !is_built_in(Side::Base) && !is_built_in(Side::Candidate);
    let time =
        result.finding(time).filter(|finding| are_comparable && finding.change.is_confirmed());
    let is_unexplained =
        |ratio: &f64| log_ratio(new.total, base.total) / ratio.ln() < EXPLAINING_SHARE;
    Ok(Explanation {
        id: result.id.clone(),
        engine: result.engine.clone(),
        base: base.total,
        new: new.total,
        unexplained_ratio: time.map(|finding| finding.ratio).filter(is_unexplained),
        functions: changed_functions(&base, &new, &source),
    })
}

fn profile_of(job: &Job, counter: &Counter, cache: &mut ProgramCache) -> Result<Profile> {
    let job = with_line_numbers(job, cache)?;
    let mut executor = Executor::new(&cache.settings().project, 1);
    for _ in 0..ATTEMPTS {
        let profile = counter.count(&job, &mut executor, cache.resolver().cancel)?;
        if profile.has_every_function() {
            return Ok(profile);
        }
    }
    fail!("the processes of {} end together, which mixes up their counts", job.judge.engine.name)
}

/// The same job, with its source built once more if that can give line numbers.
fn with_line_numbers(job: &Job, cache: &mut ProgramCache) -> Result<Job> {
    let engine = &job.judge.engine;
    let Some(named) = asking_for_lines(engine) else { return Ok(job.clone()) };
    let rebuilt = cache.program(&named, paths::folder_of(&job.case.input))?;
    let is_the_same = rebuilt.can_run() && rebuilt.source.main_file() == engine.source.main_file();
    Ok(if is_the_same { job.with_engine(rebuilt) } else { job.clone() })
}

/// Absent unless a flag can add line numbers to this engine.
pub fn asking_for_lines(engine: &Program) -> Option<ProgramRef> {
    let ProgramSource::File(file) = &engine.source else { return None };
    let mut named = engine.reference.clone();
    named.build.flags.push("-g".into());
    (LANGUAGES_WITH_LINES.contains(&&*file.language.name) && named.earlier_version().is_none())
        .then_some(named)
}

fn changed_functions(base: &Profile, new: &Profile, source: &Path) -> Vec<FunctionChange> {
    let names: BTreeSet<&String> = base.functions.keys().chain(new.functions.keys()).collect();
    let count =
        |profile: &Profile, name| profile.functions.get(name).map_or(0, |counts| counts.exclusive);
    let mut changes = Vec::from_iter(names.into_iter().map(|name| {
        FunctionChange {
            name: Printable::of(name),
            base: count(base, name),
            new: count(new, name),
            line: new
                .functions
                .get(name)
                .and_then(|counts| busiest_line(counts, base.functions.get(name), source)),
        }
    }));
    let size = |change: &FunctionChange| change.new.abs_diff(change.base);
    changes.sort_by_key(|change| std::cmp::Reverse(size(change)));
    let least = changes.first().map_or(0.0, |largest| size(largest) as f64 * LEAST_SHARE);
    changes.retain(|change| size(change) as f64 > least);
    changes.truncate(FUNCTIONS_LISTED);
    changes
}

/// Only lines of the engine's own source count, and not those of a library that was inlined. Lines
/// move in an edit, so one is taken to be unchanged if any line of the base has the same count.
fn busiest_line(
    counts: &FunctionCounts,
    base: Option<&FunctionCounts>,
    source: &Path,
) -> Option<Printable> {
    let name = source.file_name()?;
    let unchanged: BTreeSet<&u64> = base.iter().flat_map(|base| base.lines.values()).collect();
    let lines = counts.lines.iter().filter(|(_, cost)| !unchanged.contains(cost));
    let in_source =
        lines.filter(|((file, line), _)| *line > 0 && Path::new(file).file_name() == Some(name));
    let ((_, line), _) = in_source.max_by_key(|&((_, line), cost)| (cost, line))?;
    Some(Printable::of(format!("{}:{line}", name.display())))
}
