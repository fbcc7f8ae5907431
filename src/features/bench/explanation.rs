//! What `bench --explain` found: where the instructions went on one case.

use serde::{Deserialize, Serialize};

use crate::model::summary::JobResult;
use crate::report::style::{ADVICE, FAINT, Ink};
use crate::report::wording::shown;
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
    let row = |FunctionChange { name, base, new, line }: &FunctionChange| {
        let width = functions
            .iter()
            .map(|function| grouped(function.base.max(function.new)).len())
            .max()
            .unwrap_or(0);
        let line = line.as_ref().map(|line| ink.paint(FAINT, format!("  {line}")));
        format!(
            "  {:>width$} → {:>width$}  {}{}",
            grouped(*base),
            grouped(*new),
            fitted(name),
            shown(line)
        )
    };
    lines.extend(functions.iter().map(row));
    lines.extend(unexplained_ratio.map(|ratio| {
        let others = "look at cache misses, branches, system calls or waiting";
        format!(
            "{} the counts do not explain a time of {ratio:.2}×; {others}",
            ink.paint(ADVICE, "hint:")
        )
    }));
    lines
}

/// A long C++ name is mostly its templates' arguments, which would leave no room for the rest.
fn fitted(name: &str) -> String {
    if name.len() <= NAME_CHARS {
        return name.into();
    }
    let mut plain = String::new();
    let mut depth = 0;
    for letter in name.chars() {
        match letter {
            '<' if depth > 0 => depth += 1,
            '>' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            '<' if plain.ends_with(char::is_alphanumeric) && !plain.ends_with("operator") => {
                plain += "<…>";
                depth = 1;
            }
            _ => plain.push(letter),
        }
    }
    shortened(&plain, NAME_CHARS)
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Explanation {
    /// The case's id.
    pub id: String,
    pub engine: Printable,
    /// Each side's instructions in all.
    pub base: u64,
    pub new: u64,
    /// The ratio of the times, where that is a confirmed change which the counts do not account for.
    pub unexplained_ratio: Option<f64>,
    /// Those whose counts changed most.
    pub functions: Vec<FunctionChange>,
}

/// The instructions of one function's own code, with all that was inlined into it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FunctionChange {
    pub name: Printable,
    pub base: u64,
    pub new: u64,
    /// Its busiest line in the candidate, as in `sol.cpp:12`.
    pub line: Option<Printable>,
}

/// Each shard has explained its own largest change.
pub fn of_largest_change(
    explanations: Vec<Explanation>,
    results: &[JobResult],
) -> Option<Explanation> {
    let with_result = |explanation: Explanation| {
        let result = results
            .iter()
            .find(|result| result.id == explanation.id && result.engine == explanation.engine)?;
        Some((explanation, result))
    };
    let largest =
        explanations.into_iter().filter_map(with_result).max_by(|a, b| a.1.compare_changes(b.1));
    largest.map(|(explanation, _)| explanation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_loses_its_template_arguments_before_its_end() {
        let iterator = "std::istreambuf_iterator<char, std::char_traits<char> >";
        let name = format!("{iterator} std::num_get<char, {iterator} >::extract<long>(int)");
        assert_eq!(fitted(&name), "std::istreambuf_iterator<…> std::num_get<…>::extract<…>(int)");
    }
}
