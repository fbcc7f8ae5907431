//! Going through two JSON values side by side, to find where they differ.

use std::borrow::Cow;

use serde_json::value::RawValue;

use super::parse::{Level, exact_value};
use super::unpaired::Unpaired;
use crate::judge::compare::Both;
use crate::model::{Comparison, DiffSize, Letters};

#[derive(Default)]
pub struct Differences<'a> {
    pub shown: Vec<Difference<'a>>,
    pub count: u64,
}

pub struct Difference<'a> {
    /// Such as `$.items[2].name`.
    pub path: String,
    /// One is absent where only the other text has a value at this path.
    pub values: Both<Option<&'a RawValue>>,
    /// The objects or arrays that hold the two, or would.
    pub parents: Both<&'a RawValue>,
}

/// A step from a value to one inside it.
enum Step<'a> {
    Key(Cow<'a, str>),
    Index(usize),
}

type Pair<'a> = Both<Option<&'a RawValue>>;

struct Walk<'a, 'c> {
    comparison: &'c Comparison,
    path: Vec<Step<'a>>,
    /// The differences after these are only counted.
    most_shown: usize,
    found: Differences<'a>,
}

pub fn differences<'a>(
    comparison: &Comparison,
    values: Both<&'a RawValue>,
    size: DiffSize,
) -> Differences<'a> {
    // Finding the line of each takes a pass over both texts.
    let most_shown = size.choose(5, 100);
    let mut walk = Walk { comparison, path: Vec::new(), most_shown, found: Differences::default() };
    walk.compare(values.map(|&value| Some(value)), values);
    walk.found
}

impl<'a> Walk<'a, '_> {
    fn compare(&mut self, pair: Pair<'a>, parents: Both<&'a RawValue>) {
        let Both { expected: Some(expected), actual: Some(actual) } = pair else {
            return self.note(pair, parents);
        };
        if expected.get() == actual.get() {
            return;
        }
        let values = Both { expected, actual };
        match (Level::of(expected), Level::of(actual)) {
            (Level::Object(expected), Level::Object(actual)) => {
                let mut unpaired = Unpaired::of(actual);
                for (key, value) in expected {
                    let pair = Both { expected: Some(value), actual: unpaired.take(&key) };
                    self.compare_inside(Step::Key(key), pair, values);
                }
                for (key, value) in unpaired.rest() {
                    self.compare_inside(
                        Step::Key(key),
                        Both { expected: None, actual: Some(value) },
                        values,
                    );
                }
            }
            (Level::Array(mut expected), Level::Array(mut actual)) => {
                let pairs = std::iter::repeat_with(|| Both {
                    expected: expected.next(),
                    actual: actual.next(),
                });
                for (index, pair) in
                    pairs.take_while(|pair| pair.expected.or(pair.actual).is_some()).enumerate()
                {
                    self.compare_inside(Step::Index(index), pair, values);
                }
            }
            (expected, actual) if self.are_equal(&expected, &actual) => {}
            _ => self.note(pair, parents),
        }
    }

    fn compare_inside(&mut self, step: Step<'a>, pair: Pair<'a>, parents: Both<&'a RawValue>) {
        self.path.push(step);
        self.compare(pair, parents);
        self.path.pop();
    }

    /// For values that hold no others.
    fn are_equal(&self, expected: &Level, actual: &Level) -> bool {
        let Comparison { letters, tolerance, .. } = self.comparison;
        match (expected, actual) {
            (Level::Text(expected), Level::Text(actual)) => match letters {
                Letters::AsWritten => expected == actual,
                Letters::AnyCase => expected.eq_ignore_ascii_case(actual),
            },
            (Level::Number(expected), Level::Number(actual)) => {
                exact_value(expected).is_some_and(|value| Some(value) == exact_value(actual))
                    || tolerance.is_some_and(|tolerance| {
                        tolerance.accepts(expected.as_bytes(), actual.as_bytes())
                    })
            }
            (Level::Word(expected), Level::Word(actual)) => expected == actual,
            _ => false,
        }
    }

    fn note(&mut self, values: Pair<'a>, parents: Both<&'a RawValue>) {
        self.found.count += 1;
        if self.found.shown.len() < self.most_shown {
            let path = format!("${}", String::from_iter(self.path.iter().map(Step::text)));
            self.found.shown.push(Difference { path, values, parents });
        }
    }
}

impl Step<'_> {
    fn text(&self) -> String {
        let is_a_name = |key: &str| {
            key.starts_with(char::is_alphabetic)
                && key.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
        };
        match self {
            Self::Index(index) => format!("[{index}]"),
            Self::Key(key) if is_a_name(key) => format!(".{key}"),
            Self::Key(key) => format!("[{}]", serde_json::Value::from(&**key)),
        }
    }
}
