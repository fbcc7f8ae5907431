//! Ranking engines by their values.

use std::cmp::Ordering;
use std::collections::HashMap;

use crate::model::summary::{JobResult, Solution, Summary};
use crate::model::value::share_of_best;
use crate::model::{Direction, Verdict};
use crate::support::mean::mean;

impl Summary {
    /// Gives each solution its `relative`, if the cases have values. Outside a verification, which
    /// has an order of its own, the best then comes first.
    pub fn rank_solutions(&mut self) {
        if !self.kind.is_table() || self.results.iter().all(|result| result.objective.is_none()) {
            return;
        }
        let mut best: HashMap<&str, f64> = HashMap::new();
        for result in &self.results {
            if let Some((value, direction)) = result.value.zip(result.objective) {
                let so_far = best.entry(&result.id).or_insert(value);
                *so_far = direction.better_of(*so_far, value);
            }
        }
        let share = |result: &&JobResult| {
            let counts = result.objective.is_some() && result.verdict != Verdict::Skipped;
            counts
                .then(|| result.value.map_or(0.0, |value| share_of_best(value, best[&*result.id])))
        };
        let relative = |(engine, results): (&str, Vec<&JobResult>)| {
            (engine.to_owned(), mean(&Vec::from_iter(results.iter().filter_map(share))))
        };
        let relatives: HashMap<_, _> = self.results_by_engine().into_iter().map(relative).collect();
        for solution in &mut self.solutions {
            let relative = relatives.get(&*solution.engine).copied().flatten();
            solution.change_score(|score| score.relative = relative);
        }
        if self.kind.expects_passes() {
            let direction = self.results.iter().find_map(|result| result.objective);
            let sign = direction.map_or(1.0, Direction::sign);
            // A package's own total comes first. The mean parts engines whose values are all negative.
            let rank = |solution: &Solution| {
                let score = solution.score();
                let signed = |value: Option<f64>| value.map(|value| sign * value);
                let is_of_values =
                    score.full_marks.is_none() && (sign > 0.0 || solution.verdict.is_pass());
                (
                    signed(score.points).filter(|_| is_of_values),
                    score.relative,
                    signed(score.mean_value),
                )
            };
            self.solutions.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).unwrap_or(Ordering::Equal));
        }
    }
}
