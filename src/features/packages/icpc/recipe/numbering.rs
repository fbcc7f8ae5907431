//! The numbers in the names of a recipe's cases and folders.

use std::collections::HashSet;

use crate::features::packages::yaml::{Parsed, Setting};

const MOST_COUNTS: usize = 100;
const COUNT_SHAPE: &str =
    "a number from 1 to 100, a list of as many different numbers, or a range such as `-4..=5`";

/// Gives the entries of a list their names, with numbers of one width.
pub struct Numbers {
    last: usize,
    width: usize,
}

impl Numbers {
    pub fn up_to(total: usize) -> Self {
        Self { last: 0, width: total.to_string().len() }
    }

    /// `07-KEY`, or `07` for an empty key.
    pub fn next_name(&mut self, key: &str) -> String {
        self.last += 1;
        let dash = if key.is_empty() { "" } else { "-" };
        format!("{:0width$}{dash}{key}", self.last, width = self.width)
    }
}

/// One of the cases that an entry with `count` stands for.
pub struct Count {
    pub value: i64,
    /// What ends the case's name.
    pub suffix: String,
}

pub fn counts(setting: &Setting) -> Parsed<Vec<Count>> {
    let is_sound = |values: &Vec<i64>| {
        (1..=MOST_COUNTS).contains(&values.len())
            && HashSet::<&i64>::from_iter(values).len() == values.len()
    };
    let values = values_of(setting).filter(is_sound).ok_or_else(|| setting.must_be(COUNT_SHAPE))?;
    let ends = values.iter().min().zip(values.iter().max());
    let has_no_gap = ends.is_some_and(|(low, high)| high.abs_diff(*low) < values.len() as u64);
    let widths = values.iter().map(|value| value.to_string().len());
    let width = widths.max().filter(|_| has_no_gap).unwrap_or(0);
    Ok(values.iter().map(|&value| Count { value, suffix: format!("-{value:0width$}") }).collect())
}

fn values_of(setting: &Setting) -> Option<Vec<i64>> {
    if setting.is_list() {
        return setting.words().ok()?.iter().map(|word| word.parse().ok()).collect();
    }
    let text = setting.text().ok()?;
    let (first, last) = text.split_once("..=").unwrap_or(("1", &text));
    Some((first.parse().ok()?..=last.parse().ok()?).take(MOST_COUNTS + 1).collect())
}
