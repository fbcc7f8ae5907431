//! Ranking engines by their values.

use std::cmp::Ordering;
use std::collections::HashMap;

use crate::model::summary::{JobResult, Solution, Summary};
use crate::model::value::share_of_best;
use crate::model::{Direction, Verdict};
use crate::support::mean::mean;

/// What every report ranks by. More is better.
#[derive(PartialEq, PartialOrd)]
pub struct Merit {
    /// A package's own total comes first.
    total: Option<f64>,
    relative: Option<f64>,
    /// This parts engines whose values are all negative.
    mean: Option<f64>,
}

impl Merit {
    /// `direction` is that of the cases' values, if they have any.
    pub fn of(solution: &Solution, direction: Option<Direction>) -> Self {
        let (score, sign) = (solution.score(), direction.map_or(1.0, Direction::sign));
        let signed = |value: Option<f64>| value.map(|value| sign * value);
        let has_a_total = direction.is_none()
            || score.full_marks.is_none() && (sign > 0.0 || solution.verdict.is_pass());
        Self {
            total: signed(score.points).filter(|_| has_a_total),
            relative: score.relative,
            mean: signed(score.mean_value),
        }
    }
}

/// The best value that any engine got, by case.
pub struct BestValues<'a>(HashMap<&'a str, f64>);

impl BestValues<'_> {
    /// From 0 to 1. Absent for a job that does not count.
    pub fn share(&self, result: &JobResult) -> Option<f64> {
        let counts = result.objective.is_some() && result.verdict != Verdict::Skipped;
        counts.then(|| result.value.map_or(0.0, |value| share_of_best(value, self.0[&*result.id])))
    }
}

impl Summary {
    /// Gives each solution its `relative`, if the cases have values. Outside a verification, which
    /// has an order of its own, the best then comes first.
    pub fn rank_solutions(&mut self) {
        if !self.has_values_to_rank() {
            return;
        }
        let best = self.best_values();
        let share = |result: &&JobResult| best.share(result);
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
            let merit = |solution: &Solution| Merit::of(solution, direction);
            self.solutions
                .sort_by(|a, b| merit(b).partial_cmp(&merit(a)).unwrap_or(Ordering::Equal));
        }
    }

    pub fn has_values_to_rank(&self) -> bool {
        self.kind.is_table() && self.results.iter().any(|result| result.objective.is_some())
    }

    pub fn best_values(&self) -> BestValues<'_> {
        let mut best: HashMap<&str, f64> = HashMap::new();
        for result in &self.results {
            if let Some((value, direction)) = result.value.zip(result.objective) {
                let so_far = best.entry(&result.id).or_insert(value);
                *so_far = direction.better_of(*so_far, value);
            }
        }
        BestValues(best)
    }
}
