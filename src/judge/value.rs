//! Reading a case's value from what a scorer printed.

use std::io;

use bstr::ByteSlice;

use crate::config::Objective;
use crate::model::{Marks, Ruling, Verdict};
use crate::support::error::{Context, Result};
use crate::support::text::{Content, shortened};

/// A longer line is searched in pieces of this size, which keeps memory bounded.
const LONGEST_LINE: u64 = 1 << 20;
const CHARS_SHOWN: usize = 40;

/// The group of the last match, in the first of the texts that has one.
pub fn find(objective: &Objective, texts: &[&Content]) -> Result<Option<String>> {
    let mut found = texts.iter().filter_map(|text| last_match(objective, text).transpose());
    found.next().transpose().context(|| "cannot read a scorer's output")
}

fn last_match(objective: &Objective, text: &Content) -> io::Result<Option<String>> {
    let mut last = None;
    for line in text.lines(LONGEST_LINE) {
        let line = line?;
        let matches = objective.pattern.0.0.captures_iter(line.lines().next().unwrap_or_default());
        let group = matches.filter_map(|found| found.get(1)).last();
        last = group.map(|group| group.as_bytes().to_str_lossy().into_owned()).or(last);
    }
    Ok(last)
}

/// A pass gets its value, or becomes WA if it has none. `place` says where that was looked for.
pub fn give(ruling: Ruling, found: Option<&str>, objective: &Objective, place: &str) -> Ruling {
    if !ruling.verdict.is_pass() {
        return ruling;
    }
    let why = match found.map(|text| (text, number(text))) {
        None => format!("`{}` matches nothing in {place}", objective.pattern.0.0),
        Some((text, None)) => format!("`{}` in {place} is no number", shortened(text, CHARS_SHOWN)),
        Some((_, Some(0.0))) if !objective.allows_zero => {
            "the value is 0, which scorers give an invalid output; --allow-zero accepts it".into()
        }
        Some((_, value)) => return Ruling { marks: Marks { value, ..ruling.marks }, ..ruling },
    };
    let words = Some(ruling.message).filter(|words| !words.is_empty());
    Verdict::WrongAnswer.because(why + &words.map(|words| format!(": {words}")).unwrap_or_default())
}

/// Commas may stand between thousands. Any other comma may be a decimal one, and is not guessed at.
fn number(text: &str) -> Option<f64> {
    let text = text.trim();
    let mut groups = text.split('.').next()?.split(',').skip(1);
    let value: f64 = text.replace(',', "").parse().ok()?;
    (value.is_finite() && groups.all(|digits| digits.len() == 3)).then_some(value)
}
