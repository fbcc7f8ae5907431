//! Working out each engine's score at the end of a run, with the graders of its packages.

use std::collections::{BTreeSet, HashMap};

use crate::engine::Executor;
use crate::judge::Grader;
use crate::model::NoticeKind;
use crate::model::summary::{
    Combine, Grade, JobResult, SCORE_SLACK, ScoreGroup, Solution, Summary,
};
use crate::support::cancel::Cancel;
use crate::support::project::Project;

/// By the place of each score group that has one.
pub type Graders = HashMap<usize, Grader>;

/// Fills in the summary's solutions, with a fault for each score that its package does not allow.
pub fn add_solutions(
    summary: &mut Summary,
    graders: &Graders,
    project: &Project,
    interrupt: &Cancel,
) {
    let groups = &summary.score_groups;
    let mut executor = Executor::new(project, 1);
    let mut solutions = Vec::new();
    for (engine, results) in summary.results_by_engine() {
        let mut grader_error = None;
        let mut ask = |index: usize, parts: &[Grade]| {
            let ScoreGroup { name, grader_arguments, .. } = &groups[index];
            let grader = graders.get(&index).filter(|_| grader_error.is_none())?;
            let reply = grader.grade(parts, grader_arguments.as_ref()?, &mut executor, interrupt);
            let reply = reply.unwrap_or_else(|error| Err(error.to_string()));
            reply.map_err(|why| grader_error = Some(format!("in {name}, {why}").into())).ok()
        };
        let solution = Solution::of(engine, &results, groups, &mut ask);
        let grader_error = grader_error.filter(|_| !interrupt.is_set());
        solutions.push(Solution { grader_error, ..solution });
    }
    let out_of_range = solutions.iter().filter_map(|solution| {
        out_of_range(solution, groups).or_else(|| excess_of_points(solution))
    });
    let faults = out_of_range.chain(marks_in_pass_fail_groups(&summary.results, groups));
    summary.notices.extend(faults.map(|fault| NoticeKind::DOUBTFUL_SCORE.says(fault)));
    summary.solutions = solutions;
    summary.rank_solutions();
}

fn out_of_range(solution: &Solution, groups: &[ScoreGroup]) -> Option<String> {
    groups.iter().enumerate().find_map(|(index, group)| {
        let (least, most) = group.declared_range?;
        let grade = solution.grades.of_group(index).filter(|grade| grade.verdict.is_pass())?;
        let is_within = (least - SCORE_SLACK..=most + SCORE_SLACK).contains(&grade.points);
        let (engine, name, points) = (&solution.engine, &group.name, solution.grades.points(index)?);
        (!is_within).then(|| {
            format!("{engine} scores {points} in {name}, which is outside its range of {least} to {most}")
        })
    })
}

/// A checker has then given points that its package does not say it gives.
fn excess_of_points(solution: &Solution) -> Option<String> {
    let (score, most) = solution.score.zip(solution.max_score)?;
    (score > most + SCORE_SLACK)
        .then(|| format!("{} scores {score}, though full marks come to {most}", solution.engine))
}

/// A judge may take such marks for an error of the checker's.
fn marks_in_pass_fail_groups(results: &[JobResult], groups: &[ScoreGroup]) -> Vec<String> {
    let partly_accepted = results.iter().filter(|result| result.partly_accepted);
    let places: BTreeSet<usize> =
        partly_accepted.filter_map(|result| Some(result.share?.group)).collect();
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
