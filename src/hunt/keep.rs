//! Saving a failure as an ordinary case.

use std::path::{Path, PathBuf};

use super::Failure;
use crate::error::{Context, Result};
use crate::files::{self, Creation};

/// Writes `STEM.in` and `STEM.out`, numbering the stem if other files have those names, and
/// returns the input's path.
pub fn keep(failure: &Failure, folder: &Path, stem: &str) -> Result<PathBuf> {
    let answer = failure.answer.bytes().context(|| "cannot read the reference's answer")?;
    let mut copy = 1;
    loop {
        let stem = if copy == 1 { stem.to_owned() } else { format!("{stem}-{copy}") };
        let pair = [("in", &failure.input[..]), ("out", &answer[..])]
            .map(|(extension, bytes)| (folder.join(format!("{stem}.{extension}")), bytes));
        if pair.iter().all(|(path, bytes)| {
            path.is_file() && std::fs::read(path).is_ok_and(|old| old == *bytes)
        }) {
            return Ok(files::relative(&pair[0].0));
        }
        let is_free = ["in", "out", "ans", "expected"].iter().all(|extension| {
            folder.join(format!("{stem}.{extension}")).symlink_metadata().is_err()
        });
        let create =
            |(path, bytes): &(PathBuf, &[u8])| files::create(path, |out| out.write_all(bytes));
        if is_free
            && create(&pair[0])? == Creation::Created
            && create(&pair[1])? == Creation::Created
        {
            return Ok(files::relative(&pair[0].0));
        }
        copy += 1;
    }
}
