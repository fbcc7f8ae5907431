//! A case's own arguments and exit code, from its input or from the `.args` file beside it.

use std::path::Path;

use bstr::ByteSlice;

use crate::model::{Case, ExpectedExit, Location, Notice};
use crate::support::error::{Context, Error, Result};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::text::{Content, encoding};
use crate::support::units::ByteSize;

const ARGUMENTS: &str = "ARGS:";
const EXIT: &str = "RETURN:";
const COMMAND: &str = "CMD:";
/// With one of these, turnt would run another command or judge another file.
const NOT_OBEYED: [&str; 2] = [COMMAND, "OUT:"];
/// What lies beyond this is not read, since the start is then no exit code either.
const LONGEST_EXIT_FILE: u64 = 64;
/// The system refuses a longer argument anyway.
const LONGEST_LINE: ByteSize = ByteSize(128 << 10);

/// What one file says of its case.
#[derive(Default, PartialEq)]
pub struct Directives {
    arguments: Option<Vec<String>>,
    exit: Option<ExpectedExit>,
    not_obeyed: Vec<&'static str>,
}

impl Directives {
    /// The first directive of each kind counts. An input that cannot be read has none, and fails
    /// when its case is run.
    pub fn in_input(path: &Path, project: &Project) -> Result<Self> {
        if !project.absolute(path).is_file() {
            return Ok(Self::default());
        }
        Self::in_text(&open(path, project)?, path)
    }

    /// `path` is what messages call the text.
    pub fn in_text(text: &Content, path: &Path) -> Result<Self> {
        let mut directives = Self::default();
        for_each_line(text, path, |line| directives.read(line))?;
        Ok(directives)
    }

    /// Also returns the lines that are no directive, which hold arguments.
    pub fn in_arguments_file(path: &Path, project: &Project) -> Result<(Self, String)> {
        let mut directives = Self::default();
        let mut words = String::new();
        for_each_line(&open(path, project)?, path, |line| {
            if value_after(EXIT, line).is_some() {
                return directives.read(line);
            }
            check_length(line)?;
            words += &(line.trim_end_with(|end| end == '\r' || end == '\n').to_str_lossy() + "\n");
            Ok(())
        })?;
        Ok((directives, words))
    }

    /// The text of an `.args` file that gives a case these arguments and this exit code.
    pub fn arguments_file(arguments: &[String], exit: ExpectedExit) -> String {
        format!("{}\n{EXIT} {exit}\n", shell_words::join(arguments))
    }

    pub fn fault(&self, case: &Case) -> Option<Notice> {
        let cause = match self.not_obeyed.iter().find(|&&key| key != COMMAND || case.commands.is_empty()) {
            Some(&COMMAND) => "has a `CMD:` line, which is obeyed only by an [[inline]] rule with pattern = 'CMD: (.*)' and command = \"$1\"".into(),
            Some(key) => format!("has a `{key}` line, which caserun does not obey; give it a suite of its own, without `directives`"),
            None => return None,
        };
        Some(Location::file(&case.input).unobeyed(cause))
    }

    /// The exit code that a file holds by itself.
    pub fn in_exit_file(path: &Path, project: &Project) -> Result<ExpectedExit> {
        let start = open(path, project)?
            .read(0..LONGEST_EXIT_FILE)
            .map(Vec::from)
            .context(|| format!("cannot read {}", path.shown()))?;
        start
            .to_str_lossy()
            .trim()
            .parse()
            .map_err(|why| Error::Failed(format!("{}:1: {why}", path.shown())))
    }

    pub fn apply_to(self, case: &mut Case) {
        if let Some(arguments) = self.arguments {
            case.arguments = arguments;
        }
        case.expectation.exit = self.exit.unwrap_or(case.expectation.exit);
    }

    fn read(&mut self, line: &[u8]) -> Result<(), String> {
        if let Some(text) = value_after(ARGUMENTS, line).filter(|_| self.arguments.is_none()) {
            check_length(line)?;
            self.arguments =
                Some(shell_words::split(&text).map_err(|error| format!("{error} in `{text}`"))?);
        } else if let Some(text) = value_after(EXIT, line).filter(|_| self.exit.is_none()) {
            self.exit = Some(text.parse()?);
        } else if let Some(key) = NOT_OBEYED
            .into_iter()
            .find(|key| !self.not_obeyed.contains(key) && value_after(key, line).is_some())
        {
            self.not_obeyed.push(key);
        }
        Ok(())
    }
}

fn check_length(line: &[u8]) -> Result<(), String> {
    if line.len() as u64 > LONGEST_LINE.0 {
        return Err(format!("this line of arguments is longer than the limit of {LONGEST_LINE}"));
    }
    Ok(())
}

/// The rest of the line after `key`, without the end of a comment. The key must start a word.
fn value_after(key: &str, line: &[u8]) -> Option<String> {
    let (before, after) = line.split_once_str(key)?;
    if before.last().is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return None;
    }
    let text = after.to_str_lossy();
    let text = text.trim_end();
    let mut bare = [" */", " -->", " *)"].into_iter().filter_map(|end| text.strip_suffix(end));
    Some(bare.next().unwrap_or(text).trim().into())
}

fn open(path: &Path, project: &Project) -> Result<Content> {
    let text = Content::open(&project.absolute(path)).and_then(|raw| encoding::decode(&raw));
    text.context(|| format!("cannot read {}", path.shown()))
}

/// An error from `visit` is given the file and the line.
fn for_each_line(
    text: &Content,
    path: &Path,
    mut visit: impl FnMut(&[u8]) -> Result<(), String>,
) -> Result<()> {
    let cannot_read = || format!("cannot read {}", path.shown());
    for (number, line) in (1..).zip(text.lines(u64::MAX)) {
        let line = line.context(cannot_read)?;
        visit(&line).map_err(|why| Error::Failed(format!("{}:{number}: {why}", path.shown())))?;
    }
    Ok(())
}
