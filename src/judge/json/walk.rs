//! Going through two JSON values side by side, to find where they differ.

use std::collections::{HashMap, VecDeque};

use serde_json::value::RawValue;

use super::parse::{Level, exact_value};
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
enum Step {
    Key(String),
    Index(usize),
}

type Pair<'a> = Both<Option<&'a RawValue>>;

struct Walk<'a, 'c> {
    comparison: &'c Comparison,
    path: Vec<Step>,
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
                for (key, pair) in by_key(expected, actual) {
                    self.compare_inside(Step::Key(key), pair, values);
                }
            }
            (Level::Array(expected), Level::Array(actual)) => {
                for index in 0..expected.len().max(actual.len()) {
                    let pair = Both { expected: &expected, actual: &actual };
                    let pair = pair.map(|items| items.get(index).copied());
                    self.compare_inside(Step::Index(index), pair, values);
                }
            }
            (expected, actual) if self.are_equal(&expected, &actual) => {}
            _ => self.note(pair, parents),
        }
    }

    fn compare_inside(&mut self, step: Step, pair: Pair<'a>, parents: Both<&'a RawValue>) {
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

/// The expected keys in their order, and then those that only the output has. The entries of a
/// repeated key are paired in turn.
fn by_key<'a>(
    expected: Vec<(String, &'a RawValue)>,
    actual: Vec<(String, &'a RawValue)>,
) -> Vec<(String, Pair<'a>)> {
    let mut pairs = Vec::new();
    let mut unpaired: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (key, value) in expected {
        unpaired.entry(key.clone()).or_default().push_back(pairs.len());
        pairs.push((key, Both { expected: Some(value), actual: None }));
    }
    for (key, value) in actual {
        match unpaired.get_mut(&key).and_then(VecDeque::pop_front) {
            Some(place) => pairs[place].1.actual = Some(value),
            None => pairs.push((key, Both { expected: None, actual: Some(value) })),
        }
    }
    pairs
}

impl Step {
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
