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
        let name = fitted(name);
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
