//! Layouts that the user declares, in place of the built-in ones.

use std::collections::HashSet;

use super::judging::Judging;
use super::layers::Layers;
use crate::config::options::inline_rule::InlineRule;
use crate::config::options::values::{CompareChoice, NamePattern};
use crate::support::error::{Result, fail};

#[derive(Debug, Clone, Default)]
pub struct DeclaredLayout {
    /// Absent where the built-in layouts pair inputs with their expected output.
    pub input: Option<NamePattern>,
    pub stdout: Option<NamePattern>,
    pub stderr: Option<NamePattern>,
    pub stdin: Option<NamePattern>,
    pub exit: Option<NamePattern>,
    /// It always stands for folders.
    pub files: Option<NamePattern>,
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

    pub fn has_folders_as_inputs(&self) -> bool {
        self.input.as_ref().is_some_and(NamePattern::is_of_folders)
    }

    /// The patterns of all that a case may have besides its input.
    pub fn companions(&self) -> impl Iterator<Item = &NamePattern> {
        [&self.stdout, &self.stderr, &self.stdin, &self.exit, &self.files].into_iter().flatten()
    }

    pub fn resolve(layers: &Layers) -> Result<Self> {
        let as_folders =
            |NamePattern(text)| NamePattern(format!("{}/", text.trim_end_matches('/')));
        let mut layout = Self {
            input: layers.top(|layer| layer.input_pattern.clone()),
            stdout: layers.top(|layer| layer.expected.clone()),
            stderr: layers.top(|layer| layer.expected_stderr.clone()),
            stdin: layers.top(|layer| layer.stdin.clone()),
            exit: layers.top(|layer| layer.expected_exit.clone()),
            files: layers.top(|layer| layer.expected_files.clone()).map(as_folders),
        };
        // A layout that names only stderr or only a folder means just that, unless a checker is waiting for stdout.
        let has_checker = Judging::resolve(layers).uses_a_program();
        let is_stated = layers.inline().iter().any(InlineRule::states_an_expectation);
        let is_uncompared = layers.top(|layer| layer.compare) == Some(CompareChoice::None);
        let needs_stdout =
            has_checker || layout.stderr.is_none() && layout.files.is_none() && !is_uncompared;
        if layout.stdout.is_some() || layout.stdin.is_some() || layout.files.is_some() {
            layout.input.get_or_insert(NamePattern("*.in".into()));
        }
        match (&layout.input, &layout.stdout) {
            (Some(input), None) if is_stated && input.is_star_a_folder() => {}
            (Some(input), None) if needs_stdout && input.is_star_a_folder() => {
                fail!("input `{}` needs `expected` too, such as '*/expected.txt'", input.0)
            }
            (Some(input), None) if needs_stdout => {
                // `tests/*/` has its answers beside its folders.
                let lead = if input.is_of_folders() { input.halves().0 } else { "" };
                layout.stdout = Some(NamePattern(format!("{lead}*.out")));
            }
            _ => {}
        }
        layout.check()?;
        Ok(layout)
    }

    fn check(&self) -> Result<()> {
        let mut seen = HashSet::new();
        if let Some(twice) = self
            .input
            .iter()
            .chain(self.companions())
            .find(|pattern| !seen.insert(pattern.halves()))
        {
            fail!("`{}` cannot be more than one of input, stdin and the expected files", twice.0);
        }
        let mut of_files =
            [&self.stdout, &self.stderr, &self.stdin, &self.exit].into_iter().flatten();
        if let Some(pattern) = of_files.find(|pattern| pattern.is_of_folders()) {
            fail!(
                "`{}` stands for folders, which only input and expected-files can; did you mean --expected-files?",
                pattern.0
            );
        }
        Ok(())
    }
}
