//! Saving a disagreement as an ordinary case.

use std::path::PathBuf;

use super::differential::Disagreement;
use crate::cases::Directives;
use crate::config::Rules;
use crate::model::Case;
use crate::support::error::{Context, Result};
use crate::support::files::{self, Creation};

/// A name is free only if no file could pair with the new input.
const OTHER_EXTENSIONS: [&str; 4] = ["out", "ans", "expected", "args"];

/// Writes the case that `name_case` makes of `stem`, numbering the stem if other files have those
/// names, and returns the input's path.
pub fn keep(
    disagreement: &Disagreement,
    stem: &str,
    rules: &Rules,
    name_case: impl Fn(&str) -> Result<Case>,
) -> Result<PathBuf> {
    let mut copy = 1;
    loop {
        let case = name_case(&if copy == 1 { stem.into() } else { format!("{stem}-{copy}") })?;
        let wanted = files_of(disagreement, &case, rules)?;
        let holds = |(path, bytes): &(PathBuf, Vec<u8>)| {
            path.is_file() && std::fs::read(path).is_ok_and(|old| old == *bytes)
        };
        let others = OTHER_EXTENSIONS.map(|extension| case.input.with_extension(extension));
        let is_free = wanted
            .iter()
            .map(|(path, _)| path)
            .chain(&others)
            .all(|path| path.symlink_metadata().is_err());
        if wanted.iter().all(holds) || is_free && create_all(&wanted)? {
            return Ok(case.input);
        }
        copy += 1;
    }
}

/// Each path of `saved`, with what it is to hold.
fn files_of(
    disagreement: &Disagreement,
    saved: &Case,
    rules: &Rules,
) -> Result<Vec<(PathBuf, Vec<u8>)>> {
    let Disagreement { input, case, stdin, answer, .. } = disagreement;
    let mut files = vec![(saved.input.clone(), input.clone())];
    if let Some((path, stdin)) = saved.stdin.as_ref().zip(stdin.as_ref()) {
        let text = stdin.content.bytes().context(|| "cannot read the file for stdin")?;
        files.push((path.clone(), text.into()));
    }
    for (stream, file) in &saved.expectation.streams {
        let text = answer.stream(*stream).map(|text| text.content.bytes()).transpose();
        let text = text.context(|| "cannot read the reference's answer")?;
        files.push((file.path().into(), text.unwrap_or_default().into()));
    }
    // A package's arguments come back with its rules.
    let has_arguments = !case.arguments.is_empty() && !rules.invocation.appends_arguments;
    if has_arguments || case.expectation.exit != rules.exit {
        let text = Directives::arguments_file(&case.arguments, case.expectation.exit);
        files.push((saved.input.with_extension("args"), text.into()));
    }
    Ok(files)
}

/// Returns false if another run has just taken one of the names.
fn create_all(wanted: &[(PathBuf, Vec<u8>)]) -> Result<bool> {
    for (path, bytes) in wanted {
        if files::create(path, &|out| out.write_all(bytes))? == Creation::AlreadyThere {
            return Ok(false);
        }
    }
    Ok(true)
}
