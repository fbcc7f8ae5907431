//! When two numbers are close enough.

use crate::model::{Dialect, Tolerance};

impl Tolerance {
    /// Whether both tokens are numbers and close enough. Two integers must be equal.
    pub fn accepts(&self, expected: &[u8], actual: &[u8]) -> bool {
        if let (Some(expected), Some(actual)) = (integer(expected), integer(actual)) {
            return expected == actual;
        }
        let (Some(expected), Some(actual)) = (number(expected), number(actual)) else {
            return false;
        };
        if !expected.is_finite() || !actual.is_finite() {
            return expected == actual || expected.is_nan() && actual.is_nan();
        }
        let allowed = self.absolute.max(self.relative * expected.abs());
        // In binary, 1.1 - 1.0 is slightly more than 0.1, so rounding error is allowed for too. It
        // is capped at half the tolerance, so that it cannot take the place of the tolerance.
        let rounding = (f64::EPSILON * expected.abs().max(actual.abs())).min(allowed / 2.0);
        (expected - actual).abs() <= allowed + rounding
    }

    /// The ICPC format's rule, which takes integers like any other finite number.
    pub fn accepts_as_icpc(&self, expected: &[u8], actual: &[u8]) -> bool {
        let finite = |token| number(token).filter(|value| value.is_finite());
        let (Some(expected), Some(actual)) = (finite(expected), finite(actual)) else {
            return false;
        };
        (expected - actual).abs() <= self.absolute.max(self.relative * expected.abs())
    }
}

/// In words, how far apart two tokens are, if both are numbers.
pub fn numeric_error(expected: &[u8], actual: &[u8], dialect: Dialect) -> Option<String> {
    if dialect == Dialect::Own && integer(expected).is_some() && integer(actual).is_some() {
        return Some("integers must be equal".into());
    }
    let expected = number(expected)?;
    let actual = number(actual)?;
    let error = Some((expected - actual).abs()).filter(|error| error.is_finite())?;
    Some(if expected == 0.0 {
        format!("absolute error {error:.2e}")
    } else {
        format!("absolute error {error:.2e}, relative {:.2e}", error / expected.abs())
    })
}

/// Parses an integer of any length into whether it is negative and its digits without leading zeros.
fn integer(token: &[u8]) -> Option<(bool, &[u8])> {
    let unsigned = token.strip_prefix(b"-").or(token.strip_prefix(b"+")).unwrap_or(token);
    let digits = &unsigned[unsigned.iter().take_while(|&&digit| digit == b'0').count()..];
    let is_integer = !unsigned.is_empty() && digits.iter().all(u8::is_ascii_digit);
    is_integer.then(|| (token[0] == b'-' && !digits.is_empty(), digits))
}

fn number(token: &[u8]) -> Option<f64> {
    let value: f64 = str::from_utf8(token).ok()?.parse().ok()?;
    // A token such as 1e999 overflows to infinity, but must not be taken for `inf`.
    (value.is_finite() || !token.iter().any(u8::is_ascii_digit)).then_some(value)
}
