//! Layouts that the user declares, in place of the built-in ones.

use super::judging::Judging;
use super::layers::Layers;
use crate::config::options::values::{CompareChoice, NamePattern};
use crate::support::error::{Result, fail};

#[derive(Debug, Clone, Default)]
pub struct DeclaredLayout {
    /// Absent where the built-in layouts pair inputs with their expected output.
    pub input: Option<NamePattern>,
    pub stdout: Option<NamePattern>,
    pub stderr: Option<NamePattern>,
    pub stdin: Option<NamePattern>,
}

/// What a case is like where no option says otherwise.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// The program runs as on a judge, and how the files were saved is forgiven.
    Contest,
    /// The program runs as it would from the user's shell, and every byte counts.
    Golden,
}

impl DeclaredLayout {
    pub fn style(&self) -> Style {
        if self.input.is_some() { Style::Golden } else { Style::Contest }
    }

    pub fn resolve(layers: &Layers) -> Result<Self> {
        let mut input = layers.top(|layer| layer.input_pattern.clone());
        let mut stdout = layers.top(|layer| layer.expected.clone());
        let stderr = layers.top(|layer| layer.expected_stderr.clone());
        let stdin = layers.top(|layer| layer.stdin.clone());
        // A layout that names only stderr means just that, unless a checker is waiting for stdout.
        let has_checker = Judging::resolve(layers).uses_a_program();
        let has_inline = layers.top(|layer| Some(!layer.inline.as_ref()?.is_empty())) == Some(true);
        let is_uncompared = layers.top(|layer| layer.compare) == Some(CompareChoice::None);
        let needs_stdout = has_checker || stderr.is_none() && !is_uncompared;
        if stdout.is_some() || stdin.is_some() {
            input.get_or_insert(NamePattern("*.in".into()));
        }
        match (&input, &stdout) {
            (Some(input), None) if has_inline && input.is_star_a_folder() => {}
            (Some(input), None) if needs_stdout && input.is_star_a_folder() => {
                fail!("input `{}` needs `expected` too, such as '*/expected.txt'", input.0)
            }
            (Some(_), None) if needs_stdout => stdout = Some(NamePattern("*.out".into())),
            _ => {}
        }
        let patterns = Vec::from_iter([&input, &stdout, &stderr, &stdin].into_iter().flatten());
        if let Some(at) = (1..patterns.len()).find(|&at| patterns[..at].contains(&patterns[at])) {
            fail!(
                "`{}` cannot be more than one of input, expected, expected-stderr and stdin",
                patterns[at].0
            );
        }
        Ok(Self { input, stdout, stderr, stdin })
    }
}
