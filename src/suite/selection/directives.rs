//! A case's own arguments and exit code, from its input or from the `.args` file beside it.

use std::path::Path;

use bstr::ByteSlice;

use crate::config::Words;
use crate::model::{Case, ExpectedExit};
use crate::suite::discovery::side_files::SideFiles;
use crate::support::error::{Context, Error, Result};
use crate::support::project::Project;
use crate::support::text::{Content, encoding};

const ARGUMENTS: &str = "ARGS:";
const EXIT: &str = "RETURN:";
/// The system refuses a longer argument anyway.
const LONGEST_LINE: u64 = 128 << 10;

/// What one file says of its case.
#[derive(Default)]
pub struct Directives {
    arguments: Option<Vec<String>>,
    exit: Option<ExpectedExit>,
}

impl Directives {
    /// The first directive of each kind counts. An input that cannot be read has none, and fails
    /// when its case is run.
    pub fn in_input(path: &Path, project: &Project) -> Result<Self> {
        let mut directives = Self::default();
        if project.absolute(path).is_file() {
            for_each_line(path, project, |line| directives.read(line))?;
        }
        Ok(directives)
    }

    /// In an `.args` file, a line that is no directive holds arguments.
    pub fn beside(case: &Case, side_files: &mut SideFiles, project: &Project) -> Result<Self> {
        let mut directives = Self::default();
        let Some(path) = side_files.take_arguments(case) else { return Ok(directives) };
        let mut text = String::new();
        for_each_line(&path, project, |line| {
            if value_after(EXIT, line).is_some() {
                return directives.read(line);
            }
            text += &(line.trim_end_with(|end| end == '\r' || end == '\n').to_str_lossy() + "\n");
            Ok(())
        })?;
        let Words(words) =
            text.parse().map_err(|why| Error::Failed(format!("{}: {why}", path.display())))?;
        Ok(Self { arguments: Some(words), ..directives })
    }

    pub fn apply_to(self, case: &mut Case) {
        if let Some(arguments) = self.arguments {
            case.arguments = arguments;
        }
        case.expectation.exit = self.exit.unwrap_or(case.expectation.exit);
    }

    fn read(&mut self, line: &[u8]) -> Result<(), String> {
        if let Some(text) = value_after(ARGUMENTS, line).filter(|_| self.arguments.is_none()) {
            self.arguments = Some(text.parse::<Words>()?.0);
        } else if let Some(text) = value_after(EXIT, line).filter(|_| self.exit.is_none()) {
            self.exit = Some(text.parse()?);
        }
        Ok(())
    }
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

/// An error from `visit` is given the file and the line.
fn for_each_line(
    path: &Path,
    project: &Project,
    mut visit: impl FnMut(&[u8]) -> Result<(), String>,
) -> Result<()> {
    let cannot_read = || format!("cannot read {}", path.display());
    let text = Content::open(&project.absolute(path))
        .and_then(|raw| encoding::decode(&raw))
        .context(cannot_read)?;
    let mut number = 1;
    for line in text.lines(LONGEST_LINE) {
        let line = line.context(cannot_read)?;
        visit(&line).map_err(|why| Error::Failed(format!("{}:{number}: {why}", path.display())))?;
        number += usize::from(line.ends_with(b"\n"));
    }
    Ok(())
}
