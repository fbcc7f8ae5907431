//! Times, sizes and counts, as people write and read them.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// The bytes or nanoseconds that a parsed size or time may have: at least one, and well within `u64`.
const VALID_AMOUNTS: Range<f64> = 1.0..1e18;
/// From this share of a unit up, three digits round to 1, so 999.9 µs is shown as `1 ms`.
const ROUNDS_TO_ONE: f64 = 0.9995;

/// A size: bytes in JSON, the nearest unit on screen.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ByteSize(pub u64);

impl ByteSize {
    pub const fn mib(count: u64) -> Self {
        Self(count << 20)
    }
}

impl FromStr for ByteSize {
    type Err = String;

    /// `MB`, `M` and `MiB` are all 2^20 bytes, as on online judges. A bare number is in MiB.
    fn from_str(text: &str) -> Result<Self, String> {
        let bytes = quantity(text, |unit| match unit {
            "b" => Some(1.0),
            "k" | "kb" | "kib" => Some(1024.0),
            "" | "m" | "mb" | "mib" => Some(1024f64.powi(2)),
            "g" | "gb" | "gib" => Some(1024f64.powi(3)),
            _ => None,
        });
        match bytes {
            Some(bytes) if VALID_AMOUNTS.contains(&bytes) => Ok(Self(bytes as u64)),
            _ => Err(format!("`{text}` is not a size above zero, such as 256, 64KiB or 2GiB")),
        }
    }
}

impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let units = [(30, "GiB"), (20, "MiB"), (10, "KiB"), (0, "B")];
        let (shift, unit) =
            units.into_iter().find(|&(shift, _)| self.0 >> shift > 0).unwrap_or((0, "B"));
        f.pad(&format!("{} {unit}", three_digits(self.0 as f64 / (1u64 << shift) as f64)))
    }
}

/// A span of time: nanoseconds in JSON, the nearest unit on screen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Nanos(pub u64);

impl Nanos {
    pub fn times(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor) as u64)
    }

    pub const fn seconds(count: u64) -> Self {
        Self(count * 1_000_000_000)
    }

    pub fn duration(self) -> Duration {
        Duration::from_nanos(self.0)
    }
}

impl From<Duration> for Nanos {
    fn from(duration: Duration) -> Self {
        Self(duration.as_nanos().try_into().unwrap_or(u64::MAX))
    }
}

impl FromStr for Nanos {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let nanos = quantity(text, |unit| match unit {
            "us" | "µs" => Some(1e3),
            "ms" => Some(1e6),
            "" | "s" | "sec" => Some(1e9),
            "m" | "min" => Some(60e9),
            "h" => Some(3600e9),
            _ => None,
        });
        match nanos {
            Some(nanos) if VALID_AMOUNTS.contains(&nanos) => Ok(Self(nanos.round() as u64)),
            _ => Err(format!("`{text}` is not a time above zero, such as 2, 1.5s, 500ms or 1m")),
        }
    }
}

impl fmt::Display for Nanos {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let nanos = self.0 as f64;
        let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
        let (scale, unit) = units
            .into_iter()
            .find(|&(scale, _)| nanos >= scale * ROUNDS_TO_ONE)
            .unwrap_or((1., "ns"));
        f.pad(&format!("{} {unit}", three_digits(nanos / scale)))
    }
}

/// Parses a number with an optional unit, and multiplies it by the scale of that unit.
fn quantity(text: &str, scale_of: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let text = text.trim().to_lowercase();
    let number = text.trim_end_matches(char::is_alphabetic);
    Some(number.trim().parse::<f64>().ok()? * scale_of(&text[number.len()..])?)
}

/// Rounds to two decimals below 10, to one below 100, and to none from there on.
fn three_digits(value: f64) -> f64 {
    let scale = if value < 10.0 {
        100.0
    } else if value < 100.0 {
        10.0
    } else {
        1.0
    };
    (value * scale).round() / scale
}

/// `30000` as `30,000`.
pub fn grouped(number: impl fmt::Display) -> String {
    let mut text = number.to_string();
    for comma in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(comma, ',');
    }
    text
}

/// `1 case`, `2,000 cases`.
pub fn counted(number: impl fmt::Display, noun: &str) -> String {
    let number = grouped(number);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bare_numbers_are_seconds_and_mebibytes() {
        assert_eq!("1.5".parse(), Ok(Nanos(1_500_000_000)));
        assert_eq!("250 ms".parse(), Ok(Nanos(250_000_000)));
        for size in ["256", "256M", "256MB", "256 MiB", "0.25g"] {
            assert_eq!(size.parse(), Ok(ByteSize(268_435_456)));
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["", "0", "-1", "nan", "inf", "1e300", "2 parsecs"] {
            assert!(text.parse::<Nanos>().is_err() && text.parse::<ByteSize>().is_err(), "{text}");
        }
    }

    #[test]
    fn figures_read_in_the_nearest_unit() {
        assert_eq!(Nanos(31_240_000).to_string(), "31.2 ms");
        assert_eq!(Nanos(999_999).to_string(), "1 ms");
        assert_eq!(ByteSize(9_856_000).to_string(), "9.4 MiB");
        assert_eq!([grouped(999), grouped(1000), grouped(1234567)], ["999", "1,000", "1,234,567"]);
    }
}
