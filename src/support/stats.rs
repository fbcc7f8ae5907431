//! Statistics that assume little, since timings are skewed and have outliers.

/// The normal quantile for a two-sided 99% interval.
pub const Z_99: f64 = 2.576;
/// The normal quantile for seeing a real effect nine times in ten.
pub const Z_POWER: f64 = 1.282;
/// Turns a median absolute deviation into a standard deviation, for normally distributed values.
const MAD_TO_STANDARD_DEVIATION: f64 = 1.4826;
/// The chance left out at each end of a 95% interval.
const TAIL_OF_95: f64 = 0.025;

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

/// The standard error of the mean. When there are outliers, it overestimates the error of the
/// median and of the other robust centres used here.
pub fn standard_error(values: &[f64]) -> f64 {
    let count = values.len().max(2) as f64;
    let mean = values.iter().sum::<f64>() / count;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt()
}

/// The chance of each sum of ranks when each is included on the toss of a coin.
fn rank_sum_chances(ranks: impl Iterator<Item = usize>) -> Vec<f64> {
    ranks.fold(vec![1.0], |before, rank| {
        let at = |sum: Option<usize>| sum.and_then(|sum| before.get(sum)).unwrap_or(&0.0);
        (0..before.len() + rank)
            .map(|sum| (at(Some(sum)) + at(sum.checked_sub(rank))) / 2.0)
            .collect()
    })
}

/// The exact one-sided p-value of Wilcoxon's signed-rank test that the values centre above `bound`.
pub fn p_above(values: &[f64], bound: f64) -> f64 {
    let gaps: Vec<f64> =
        values.iter().map(|value| value - bound).filter(|&gap| gap != 0.0).collect();
    // Ties share the mean of their ranks, which is a whole number when doubled.
    let doubled_rank = |gap: &f64| {
        gaps.iter().filter(|other| other.abs() < gap.abs()).count()
            + gaps.iter().filter(|other| other.abs() <= gap.abs()).count()
            + 1
    };
    let observed: usize = gaps.iter().filter(|&&gap| gap > 0.0).map(doubled_rank).sum();
    rank_sum_chances(gaps.iter().map(doubled_rank))[observed..].iter().sum()
}

/// The Hodges-Lehmann centre, and the interval of at least 95% that goes with Wilcoxon's test.
pub fn centre_and_interval(values: &[f64]) -> Option<(f64, [f64; 2])> {
    let midpoints = sorted(
        values
            .iter()
            .enumerate()
            .flat_map(|(at, a)| values[at..].iter().map(move |b| (a + b) / 2.0)),
    );
    let centre = median(&midpoints)?;
    let mut tail = 0.0;
    let is_within_tail = |chance: &&f64| {
        tail += **chance;
        tail <= TAIL_OF_95
    };
    let dropped = rank_sum_chances(1..=values.len())
        .iter()
        .take_while(is_within_tail)
        .count()
        .saturating_sub(1);
    Some((centre, [midpoints[dropped], midpoints[midpoints.len() - 1 - dropped]]))
}

/// Holm's correction: which p-values are significant, if the chance of even one false alarm among
/// them must not exceed `alpha`.
pub fn holm(p_values: &[f64], alpha: f64) -> Vec<bool> {
    let ascending = sorted(p_values.iter().copied());
    let significant = ascending
        .iter()
        .enumerate()
        .take_while(|&(at, p)| p * (ascending.len() - at) as f64 <= alpha);
    let largest = significant.last().map_or(-1.0, |(_, &p)| p);
    p_values.iter().map(|&p| p <= largest).collect()
}

/// Expected values are from SciPy (`wilcoxon`, `median_abs_deviation`, `sem`).
#[cfg(test)]
mod tests {
    use super::*;

    const VALUES: [f64; 12] =
        [0.21, 0.084, -0.035, 0.132, 0.067, 0.301, 0.049, 0.118, 0.093, -0.012, 0.175, 0.058];

    fn assert_close(actual: f64, expected: f64) {
        assert!((actual - expected).abs() < 1e-5, "{actual} is not {expected}");
    }

    #[test]
    fn the_signed_rank_test_is_exact_with_and_without_ties() {
        assert_close(p_above(&VALUES, 0.0), 0.001221);
        assert_close(p_above(&VALUES, 0.05), 0.038574);
        assert_close(p_above(&[1.0, 1.0, -1.0, 2.0, 3.0, 3.0, -2.0, 4.0], 0.0), 0.070312);
    }

    #[test]
    fn the_interval_is_what_the_test_cannot_reject() {
        let (centre, [low, high]) = centre_and_interval(&VALUES).unwrap();
        assert_close(centre, 0.094000);
        assert_close(low, 0.041500);
        assert_close(high, 0.171000);
    }

    #[test]
    fn spread_and_standard_error_match_scipy() {
        assert_close(spread(&VALUES), 0.061528);
        assert_close(standard_error(&VALUES), 0.026950);
    }

    #[test]
    fn holm_stops_at_the_first_value_that_is_not_significant() {
        // The bounds are 0.0025, 0.0033, 0.005 and 0.01: the last would pass alone.
        assert_eq!(holm(&[0.009, 0.002, 0.006, 0.003], 0.01), [false, true, false, true]);
    }
}
