//! Working out each engine's score, at the end of a run or when shards are merged.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::grader::Grader;
use super::grades::Grade;
use super::group::{Combine, SCORE_SLACK, ScoreGroup};
use super::score::{Score, StoredGroups};
use crate::config::{ProgramRef, Settings};
use crate::model::NoticeKind;
use crate::model::summary::{JobResult, Solution, Summary};
use crate::program::{Executor, ProgramCache};
use crate::run::RunPlan;
use crate::support::cancel::Cancel;
use crate::support::error::Result;

/// The programs that grade groups, each with its group's place.
#[derive(Clone)]
pub struct NamedGraders(pub Vec<(usize, ProgramRef)>);

#[derive(Default)]
struct Graders(BTreeMap<usize, Grader>);

pub fn build_graders(plan: &mut RunPlan, cache: &mut ProgramCache) -> Result<()> {
    let Some(NamedGraders(named)) = plan.preamble.extras.take() else { return Ok(()) };
    let mut graders = Graders::default();
    for (group, named) in named {
        let program = cache.program(&named, Path::new(""))?;
        graders.0.insert(group, Grader { program });
    }
    plan.note_programs(graders.0.values().map(|grader| &grader.program), cache.resolver());
    plan.preamble.extras.set(graders);
    Ok(())
}

/// Also adds a fault for each score that its groups do not allow.
pub fn add_scores(summary: &mut Summary, _: &RunPlan, settings: &Settings, interrupt: &Cancel) {
    let (groups, graders) = (summary.score_groups(), summary.extras.get::<Graders>());
    let mut executor = Executor::new(&settings.project, 1);
    let mut scores = Vec::new();
    let mut faults = Vec::new();
    for (engine, results) in summary.results_by_engine() {
        let mut grader_error = None;
        let mut ask = |index: usize, parts: &[Grade]| {
            let ScoreGroup { name, grader_arguments, .. } = &groups[index];
            let grader = graders?.0.get(&index).filter(|_| grader_error.is_none())?;
            let reply = grader.grade(parts, grader_arguments.as_ref()?, &mut executor, interrupt);
            let reply = reply.unwrap_or_else(|error| Err(error.to_string()));
            reply.map_err(|why| grader_error = Some(format!("in {name}, {why}").into())).ok()
        };
        let score = Score::of(&results, groups, &mut ask);
        faults.extend(
            out_of_range(engine, &score, groups).or_else(|| excess_of_points(engine, &score)),
        );
        scores.push(Score { grader_error: grader_error.filter(|_| !interrupt.is_set()), ..score });
    }
    faults.extend(marks_in_pass_fail_groups(&summary.results, groups));
    summary.notices.extend(faults.into_iter().map(|fault| NoticeKind::DOUBTFUL_SCORE.says(fault)));
    give(scores, summary);
}

/// Where engines are not expected to pass, a shard ran whole engines, and its scores stand.
pub fn merge_scores(merged: &mut Summary, shards: &[Summary]) -> Result<()> {
    let groups = shards[0].score_groups();
    merged.extras.store(StoredGroups { score_groups: groups.into() });
    if groups.iter().any(|group| group.grader_arguments.is_some()) {
        let why = "no score is known, since a merge does not run the package's own grader";
        merged.notices.push(NoticeKind::DOUBTFUL_SCORE.says(why));
    }
    let results: HashMap<_, _> = merged.results_by_engine().into_iter().collect();
    let score = |solution: &Solution| match merged.kind.expects_passes() {
        true => Score::of(&results[&*solution.engine], groups, &mut |_, _| None),
        false => solution.score().clone(),
    };
    give(merged.solutions.iter().map(score).collect(), merged);
    Ok(())
}

/// `scores` are in the order of the summary's solutions.
fn give(scores: Vec<Score>, summary: &mut Summary) {
    for (solution, score) in summary.solutions.iter_mut().zip(scores) {
        solution.extras.store(score);
    }
    summary.rank_solutions();
}

fn out_of_range(engine: &str, score: &Score, groups: &[ScoreGroup]) -> Option<String> {
    groups.iter().enumerate().find_map(|(index, group)| {
        let (least, most) = group.declared_range?;
        let grade = score.grades.of_group(index).filter(|grade| grade.verdict.is_pass())?;
        let is_within = (least - SCORE_SLACK..=most + SCORE_SLACK).contains(&grade.points);
        let (name, points) = (&group.name, score.grades.points(index)?);
        (!is_within).then(|| {
            format!("{engine} scores {points} in {name}, which is outside its range of {least} to {most}")
        })
    })
}

/// A checker has then given points that its package does not say it gives.
fn excess_of_points(engine: &str, score: &Score) -> Option<String> {
    let (points, most) = score.points.zip(score.full_marks)?;
    (points > most + SCORE_SLACK)
        .then(|| format!("{engine} scores {points}, though full marks come to {most}"))
}

/// A judge may take such marks for an error of the checker's.
fn marks_in_pass_fail_groups(results: &[JobResult], groups: &[ScoreGroup]) -> Vec<String> {
    let partly_accepted = results.iter().filter(|result| result.partly_accepted);
    let places: BTreeSet<usize> =
        partly_accepted.filter_map(|result| Some(result.score_part()?.group)).collect();
    let is_pass_fail = |group: &&ScoreGroup| group.combine == Combine::All && group.max_score > 0.0;
    let fault = |group: &ScoreGroup| {
        format!(
            "{} is passed or failed as a whole, so the partial marks given there count as full",
            group.name
        )
    };
    places
        .into_iter()
        .filter_map(|place| groups.get(place))
        .filter(is_pass_fail)
        .map(fault)
        .collect()
}

impl NoticeKind {
    /// A score is unknown, or breaks the rules of its package.
    pub const DOUBTFUL_SCORE: Self = Self::fault("doubtful-score");
}
