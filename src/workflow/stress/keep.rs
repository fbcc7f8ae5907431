//! Saving a disagreement as an ordinary case.

use std::path::{Path, PathBuf};

use super::Disagreement;
use crate::support::error::{Context, Result};
use crate::support::files::{self, Creation};

/// A stem is free only if no file could pair with the new ones.
const CASE_EXTENSIONS: [&str; 4] = ["in", "out", "ans", "expected"];

/// Writes `STEM.in` and `STEM.out`, numbering the stem if other files have those names, and
/// returns the input's path.
pub fn keep(disagreement: &Disagreement, folder: &Path, stem: &str) -> Result<PathBuf> {
    let answer = disagreement.answer.bytes().context(|| "cannot read the reference's answer")?;
    let mut copy = 1;
    loop {
        let number = if copy == 1 { String::new() } else { format!("-{copy}") };
        let path = |extension: &str| folder.join(format!("{stem}{number}.{extension}"));
        let holds = |extension, bytes: &[u8]| {
            path(extension).is_file()
                && std::fs::read(path(extension)).is_ok_and(|old| old == bytes)
        };
        let create = |extension, bytes: &[u8]| -> Result<bool> {
            Ok(files::create(&path(extension), &|out| out.write_all(bytes))? == Creation::Created)
        };
        let is_kept_already = holds("in", &disagreement.input) && holds("out", &answer);
        let is_free =
            CASE_EXTENSIONS.iter().all(|extension| path(extension).symlink_metadata().is_err());
        if is_kept_already
            || is_free && create("in", &disagreement.input)? && create("out", &answer)?
        {
            return Ok(path("in"));
        }
        copy += 1;
    }
}
