//! What `bless` would do to one expected file. Nothing is written here.

use std::path::{Path, PathBuf};

use crate::model::ExpectedFile;
use crate::model::summary::JobResult;
use crate::os::{FolderContents, Item};
use crate::support::text::{Content, Printable, head_lines, path_text};

const PREVIEW_LINES: usize = 3;
const PREVIEW_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Missing,
    /// Answers that the engine's output fails against, too.
    All,
}

/// What becomes of one expected file.
pub enum Blessing {
    /// With the first lines of the new answer.
    Created(Vec<Printable>),
    /// With how the old answer differed.
    Replaced(JobResult),
    /// The program prints nothing now, which an absent file says. With how the old answer differed.
    Removed(JobResult),
    Unchanged,
    /// Left alone on principle, for this reason.
    Spared(&'static str),
    /// Left alone for this reason, though its case cannot pass as it is.
    Refused(String),
    /// The run gave nothing fit to bless.
    Failed(JobResult),
}

pub struct Proposal {
    pub path: PathBuf,
    pub blessing: Blessing,
    /// What is to be written, if anything is.
    pub new: NewAnswer,
}

#[derive(Clone)]
pub enum NewAnswer {
    Text(Content),
    Folder(FolderContents),
}

impl Default for NewAnswer {
    fn default() -> Self {
        Self::Text(Content::default())
    }
}

impl NewAnswer {
    /// Its first lines, or the names of its first files.
    pub fn preview(&self, lines: usize, bytes: u64) -> Vec<Printable> {
        match self {
            Self::Text(text) => head_lines(&text.read(0..bytes).unwrap_or_default(), lines),
            Self::Folder(folder) => {
                let names = folder
                    .files_and_links()
                    .map(|(path, _)| format!("{}\n", Printable::of(path_text(path))));
                head_lines(String::from_iter(names).as_bytes(), lines)
            }
        }
    }

    pub fn contains(&self, sign: &[u8]) -> bool {
        let is_in = |text: &Content| text.contains(sign).unwrap_or(false);
        match self {
            Self::Text(text) => is_in(text),
            Self::Folder(folder) => folder
                .0
                .values()
                .any(|item| matches!(item, Item::File { content, .. } if is_in(content))),
        }
    }
}

impl Blessing {
    pub fn is_a_change(&self) -> bool {
        matches!(self, Self::Created(_) | Self::Replaced(_) | Self::Removed(_))
    }

    pub fn leaves_a_failure(&self) -> bool {
        matches!(self, Self::Refused(_) | Self::Failed(_))
    }
}

/// A failure that nothing is written for, with the reason.
pub fn left_alone(result: JobResult, why: &str) -> JobResult {
    let message = Some(format!("{}; it is left alone, since {why}", result.message()).into());
    JobResult { message, ..result }
}

impl Proposal {
    pub(super) fn without_text(path: &Path, blessing: Blessing) -> Self {
        Self { path: path.into(), blessing, new: NewAnswer::default() }
    }

    /// `difference` says how the file differs from the run, if it is to be replaced.
    /// `needs_no_file` says that its absence would mean just what is `new`.
    pub(super) fn for_file(
        file: &ExpectedFile,
        new: NewAnswer,
        difference: Option<JobResult>,
        needs_no_file: bool,
    ) -> Self {
        let blessing = match difference {
            Some(difference) if needs_no_file => Blessing::Removed(difference),
            None if needs_no_file => Blessing::Unchanged,
            _ if !file.is_found() => Blessing::Created(new.preview(PREVIEW_LINES, PREVIEW_BYTES)),
            Some(difference) => Blessing::Replaced(difference),
            None => Blessing::Unchanged,
        };
        let new = if blessing.is_a_change() { new } else { NewAnswer::default() };
        Self { path: file.path().into(), blessing, new }
    }
}
