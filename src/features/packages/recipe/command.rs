//! One call of a generator.

use std::fmt;

use crate::config::ProgramRef;
use crate::support::text::shell_word;

/// Stands for the seed in an argument.
pub const SEED: &str = "{seed}";

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct GeneratorCommand {
    /// As the recipe spells it.
    pub name: String,
    pub program: ProgramRef,
    pub arguments: Vec<String>,
    /// Without one, the arguments are passed as they are.
    pub seed: Option<u64>,
    /// How many seeds in a row are tried, while the generator fails.
    pub attempts: u64,
    pub output: GeneratorOutput,
}

/// Where a generator leaves the input.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum GeneratorOutput {
    Stdout,
    /// In the first of these files that it writes. It may write other cases' inputs too.
    File(Vec<String>),
    /// On stdout, unless it writes `STEM.in`. Its files with the other endings belong to the case too.
    StdoutOrFiles {
        stem: &'static str,
        endings: &'static [&'static str],
    },
}

impl GeneratorCommand {
    /// One that prints the input.
    pub fn new(name: &str, program: ProgramRef, arguments: Vec<String>) -> Self {
        let output = GeneratorOutput::Stdout;
        Self { name: name.into(), program, arguments, seed: None, attempts: 1, output }
    }

    /// The same, with the seed as one more argument.
    pub fn taking_a_seed(mut self) -> Self {
        self.arguments.push(SEED.into());
        self
    }

    pub fn with_seed(&self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self.clone() }
    }

    /// The arguments, with the seed filled in.
    pub fn words(&self) -> Vec<String> {
        let Some(seed) = self.seed else { return self.arguments.clone() };
        self.arguments.iter().map(|word| word.replace(SEED, &seed.to_string())).collect()
    }
}

impl fmt::Display for GeneratorCommand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        self.words().iter().try_for_each(|word| write!(f, " {}", shell_word(word)))
    }
}

/// Splits a command as a shell would, except that `#` starts no comment.
pub fn words_of(command: &str) -> Result<Vec<String>, String> {
    let words = shell_words::split(&command.replace('#', "\0"));
    let words = words.map_err(|error| format!("{error} in `{command}`"))?;
    Ok(words.iter().map(|word| word.replace('\0', "#")).collect())
}
