//! One entry of `exclude`.

use std::str::FromStr;

use serde::Deserializer;
use serde::de::Error as _;

use super::words::one_or_many;
use crate::support::globs::PathPattern;

/// It is matched as a suite's `match` is.
#[derive(Debug, Clone)]
pub struct ExcludePattern(pub PathPattern);

impl FromStr for ExcludePattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        PathPattern::at_any_depth(text).map(Self)
    }
}

pub fn exclude_patterns<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<ExcludePattern>, D::Error> {
    let texts: Vec<String> = one_or_many(deserializer)?;
    texts.iter().map(|text| text.parse().map_err(D::Error::custom)).collect()
}
