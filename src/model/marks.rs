//! What a case is worth, and what an output has earned of that.

use serde::{Deserialize, Serialize};

use super::value::Direction;

/// How a number from the checker is read on one case. Infinity stands for no bound.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub enum Marking {
    /// Full marks are what the answer itself earns, or else the case's points.
    #[default]
    AgainstAnswer,
    /// Full marks are this many, and an output that earns fewer is not accepted.
    OutOf(f64),
    /// An output may be accepted with any points up to these. Where these are 0, points are ignored.
    AtMost(f64),
    /// An output may be accepted with any points, and these are full marks.
    FullAt(f64),
    /// An output may be accepted with any points, which are its value. There are no full marks.
    Valued(Direction),
}

/// What an output has earned.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Marks {
    /// Of full marks, from 0 to 1. It is absent where full marks are unknown.
    pub share: Option<f64>,
    /// The checker's own number, where that counts as it stands.
    pub points: Option<f64>,
    /// A package's validator may accept an output that is WA for its lack of full marks.
    pub is_accepted: bool,
    /// How good an accepted output is, where there are no full marks.
    pub value: Option<f64>,
}

impl Marks {
    pub const FULL: Self = Self { share: Some(1.0), points: None, is_accepted: true, value: None };
    pub const NONE: Self = Self { share: Some(0.0), points: None, is_accepted: false, value: None };
}

impl Marking {
    /// Whether acceptance and marks are two things.
    pub fn accepts_partial_marks(self) -> bool {
        matches!(self, Self::AtMost(_) | Self::FullAt(_) | Self::Valued(_))
    }

    /// Which way the checker's points are better, if they are a value.
    pub fn direction(self) -> Option<Direction> {
        match self {
            Self::Valued(direction) => Some(direction),
            Self::AtMost(f64::INFINITY) => Some(Direction::Maximize),
            _ => None,
        }
    }
}
