//! Statistics that assume little, since timings are skewed and have outliers.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::support::mean::mean;

/// The normal quantiles for two-sided intervals of 95% and 99%.
pub const Z_95: f64 = 1.960;
pub const Z_99: f64 = 2.576;
/// The normal quantile for seeing a real effect nine times in ten.
pub const Z_POWER: f64 = 1.282;
/// Turns a median absolute deviation into a standard deviation, for normally distributed values.
const MAD_TO_STANDARD_DEVIATION: f64 = 1.4826;

/// The natural logarithm of `new / old`, with zero taken as 1 so that it is always finite.
pub fn log_ratio(new: u64, old: u64) -> f64 {
    (new.max(1) as f64 / old.max(1) as f64).ln()
}

/// The log ratio of an increase by `percent`.
pub fn log_of_percent(percent: f64) -> f64 {
    (percent / 100.0).ln_1p()
}

/// The inverse of [`log_of_percent`].
pub fn percent_of_log(log_ratio: f64) -> f64 {
    log_ratio.exp_m1() * 100.0
}

fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values
}

/// That of a sample, which takes at least two values.
pub fn standard_deviation(values: &[f64]) -> Option<f64> {
    let mean = mean(values).filter(|_| values.len() > 1)?;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    Some((squares / (values.len() - 1) as f64).sqrt())
}

/// The quantile of Student's distribution that leaves out this `chance`, at both ends together.
pub fn t_quantile(chance: f64, freedom: usize) -> f64 {
    StudentsT::new(0.0, 1.0, freedom as f64)
        .map_or(f64::INFINITY, |t| t.inverse_cdf(1.0 - chance / 2.0))
}

/// The normal quantile for an interval of 99% that holds for this many estimates at once.
pub fn z_99_shared(estimates: usize) -> f64 {
    const AS_GOOD_AS_NORMAL: usize = 10_000;
    if estimates <= 1 { Z_99 } else { t_quantile(0.01 / estimates as f64, AS_GOOD_AS_NORMAL) }
}

pub fn median(values: &[f64]) -> Option<f64> {
    let values = sorted(values.iter().copied());
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}

/// A standard deviation that outliers do not move: the scaled median absolute deviation.
pub fn spread(values: &[f64]) -> f64 {
    let centre = median(values).unwrap_or_default();
    let deviations = Vec::from_iter(values.iter().map(|value| (value - centre).abs()));
    MAD_TO_STANDARD_DEVIATION * median(&deviations).unwrap_or_default()
}

/// The centre of some values, and the intervals for it that go with Wilcoxon's signed-rank test.
pub struct Centre {
    /// Of every two values, and of each with itself, in ascending order.
    midpoints: Vec<f64>,
    /// At each index, the chance that just that many midpoints lie below the true centre.
    chances: Vec<f64>,
}

impl Centre {
    pub fn of(values: &[f64]) -> Self {
        let midpoints_from = |at: usize| values[at..].iter().map(move |b| (values[at] + b) / 2.0);
        Self {
            midpoints: sorted((0..values.len()).flat_map(midpoints_from)),
            chances: rank_sum_chances(values.len()),
        }
    }

    /// The Hodges-Lehmann estimate.
    pub fn estimate(&self) -> Option<f64> {
        median(&self.midpoints)
    }

    /// The true centre lies beyond each end with a chance of at most `tail`. With too few values
    /// to be that sure, there is no interval.
    pub fn interval(&self, tail: f64) -> Option<[f64; 2]> {
        let mut total = 0.0;
        let is_within_tail = |chance: &&f64| {
            total += **chance;
            total <= tail
        };
        let dropped = self.chances.iter().take_while(is_within_tail).count().checked_sub(1)?;
        Some([self.midpoints[dropped], self.midpoints[self.midpoints.len() - 1 - dropped]])
    }
}

/// The chance of each sum, when each of `1..=count` is included on the toss of a coin.
fn rank_sum_chances(count: usize) -> Vec<f64> {
    let mut chances = vec![1.0];
    for rank in 1..=count {
        chances.resize(chances.len() + rank, 0.0);
        for sum in (0..chances.len()).rev() {
            let with_rank = if sum >= rank { chances[sum - rank] } else { 0.0 };
            chances[sum] = (chances[sum] + with_rank) / 2.0;
        }
    }
    chances
}

/// Expected values are from SciPy (`wilcoxon`, `median_abs_deviation`).
#[cfg(test)]
mod tests {
    use super::*;

    const VALUES: [f64; 12] =
        [0.21, 0.084, -0.035, 0.132, 0.067, 0.301, 0.049, 0.118, 0.093, -0.012, 0.175, 0.058];

    fn assert_close(actual: f64, expected: f64) {
        assert!((actual - expected).abs() < 1e-5, "{actual} is not {expected}");
    }

    #[test]
    fn the_interval_is_what_the_signed_rank_test_cannot_reject() {
        let centre = Centre::of(&VALUES);
        let [low, high] = centre.interval(0.025).unwrap();
        assert_close(centre.estimate().unwrap(), 0.094000);
        assert_close(low, 0.041500);
        assert_close(high, 0.171000);
    }

    #[test]
    fn a_bound_is_ruled_out_just_where_its_p_value_says() {
        // The p-value of a centre above 0 is 0.001221.
        let low = |tail| Centre::of(&VALUES).interval(tail).unwrap()[0];
        assert!(low(0.00123) > 0.0 && low(0.00122) <= 0.0);
    }

    #[test]
    fn twelve_values_cannot_be_surer_than_twelve_tosses_of_a_coin() {
        assert_eq!(Centre::of(&VALUES).interval(1.0 / 4096.0), Some([-0.035, 0.301]));
        assert_eq!(Centre::of(&VALUES).interval(1.0 / 4097.0), None);
    }

    #[test]
    fn spread_matches_scipy() {
        assert_close(spread(&VALUES), 0.061528);
    }
}
