//! What `bench --explain` found, as lines of text.

use super::style::{ADVICE, FAINT, Ink, column_width};
use super::wording::shown;
use crate::model::summary::{Explanation, FunctionChange};
use crate::support::text::{Printable, shortened};
use crate::support::units::grouped;

const NAME_CHARS: usize = 100;

pub fn lines(explanation: &Explanation, ink: Ink) -> Vec<String> {
    let Explanation { id, engine, base, new, unexplained_ratio, functions } = explanation;
    let mut lines = vec![format!(
        "on {}, {engine} takes the instructions from {} to {} ({:.2}×)",
        Printable::of(id),
        grouped(*base),
        grouped(*new),
        *new as f64 / (*base).max(1) as f64
    )];
    let width = column_width(functions.iter().map(|own| grouped(own.base.max(own.new))));
    lines.extend(functions.iter().map(|FunctionChange { name, base, new, line }| {
        let line = line.as_ref().map(|line| ink.paint(FAINT, format!("  {line}")));
        let name = shortened(name, NAME_CHARS);
        format!("  {:>width$} → {:>width$}  {name}{}", grouped(*base), grouped(*new), shown(line))
    }));
    lines.extend(unexplained_ratio.map(|ratio| {
        let others = "look at cache misses, branches, system calls or waiting";
        format!(
            "{} the counts do not explain a time of {ratio:.2}×; {others}",
            ink.paint(ADVICE, "hint:")
        )
    }));
    lines
}
