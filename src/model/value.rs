//! The number that says how good an answer is, where no one answer is the right one.

use serde::{Deserialize, Serialize};

/// Which way a value is better.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Maximize,
    Minimize,
}

impl Direction {
    /// 1 if more is better, and -1 if less is.
    pub fn sign(self) -> f64 {
        match self {
            Self::Maximize => 1.0,
            Self::Minimize => -1.0,
        }
    }

    pub fn better_of(self, one: f64, other: f64) -> f64 {
        match self {
            Self::Maximize => one.max(other),
            Self::Minimize => one.min(other),
        }
    }
}

/// How far `new` lies above `old`, as the logarithm of their ratio. Two values have no ratio if one
/// is 0 or their signs differ, and then count as far apart.
pub fn rise(old: f64, new: f64) -> f64 {
    const FAR_APART: f64 = 2.0;
    if old == new {
        0.0
    } else if have_a_ratio(old, new) {
        (new.abs().ln() - old.abs().ln()) * old.signum()
    } else {
        FAR_APART.copysign(new - old)
    }
}

/// `value` against the best there is, from 0 to 1.
pub fn share_of_best(value: f64, best: f64) -> f64 {
    if value == best {
        1.0
    } else if have_a_ratio(value, best) {
        (value / best).min(best / value)
    } else {
        0.0
    }
}

fn have_a_ratio(one: f64, other: f64) -> bool {
    one != 0.0 && other != 0.0 && one.signum() == other.signum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_share_is_the_smaller_size_over_the_larger() {
        let shares = [
            (50.0, 100.0, 0.5),
            (400.0, 100.0, 0.25),
            (-20.0, -10.0, 0.5),
            (0.0, 0.0, 1.0),
            (0.0, 5.0, 0.0),
            (-1.0, 5.0, 0.0),
        ];
        for (value, best, share) in shares {
            assert!((share_of_best(value, best) - share).abs() < 1e-12, "{value} of {best}");
        }
    }

    #[test]
    fn a_higher_value_is_a_rise_whatever_its_sign() {
        for (low, high) in [(1.0, 2.0), (-2.0, -1.0), (0.0, 1.0), (-1.0, 0.0), (-1.0, 1.0)] {
            assert!(rise(low, high) > 0.0 && rise(high, low) == -rise(low, high));
        }
    }
}
