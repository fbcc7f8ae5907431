//! Comparing the folder that a program has left with the one that is expected.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use super::case_judge::CaseJudge;
use super::compare::{Both, Extent};
use super::outcome::{Judgement, explain_text};
use super::partial::update::updated_answer;
use crate::model::{Comparison, DiffSize, FileDifference, Mismatch, Verdict};
use crate::os::{FolderContents, Item};
use crate::support::error::{Context, Result};
use crate::support::paths::Shown;
use crate::support::text::{Content, path_text};
use crate::support::units::{counted, grouped};

const FILES_IN_A_MESSAGE: usize = 3;
const DIFFERS: &str = "differs";
/// Git keeps no empty folder, so an expected folder that is to be empty holds just this.
const MARK_OF_AN_EMPTY_FOLDER: &str = ".gitkeep";

impl CaseJudge {
    pub(super) fn judge_folder(
        &self,
        expected: &FolderContents,
        actual: &FolderContents,
    ) -> Result<Judgement> {
        let folders = Both { expected, actual };
        let paths: BTreeSet<&PathBuf> = expected
            .files_and_links()
            .chain(actual.files_and_links())
            .map(|(path, _)| path)
            .collect();
        if actual.files_and_links().next().is_none()
            && paths.iter().all(|path| *path == Path::new(MARK_OF_AN_EMPTY_FOLDER))
        {
            return Ok(Verdict::Accepted.because("").into());
        }
        let (most_named, most_drawn) = self.diff_size.choose((100, 10), (usize::MAX, 100));
        let mut files = Vec::new();
        for path in paths {
            let items = folders.map(|folder| folder.0.get(path));
            let found = self
                .difference_between(items)
                .context(|| format!("cannot compare {}", path.shown()))?;
            if let Some((message, mismatch)) = found {
                let mismatch = mismatch.filter(|_| files.len() < most_drawn);
                files.push(FileDifference {
                    path: path_text(path).into(),
                    message: message.into(),
                    mismatch,
                });
            }
        }
        if files.is_empty() {
            return Ok(Verdict::Accepted.because("").into());
        }
        let ruling = Verdict::WrongAnswer.because(headline(&files));
        files.truncate(most_named);
        Ok(Judgement { files, ..ruling.into() })
    }

    /// The end of a sentence about the file, and its diff.
    fn difference_between(
        &self,
        items: Both<Option<&Item>>,
    ) -> io::Result<Option<(String, Option<Mismatch>)>> {
        let said = |message: String| Ok(Some((message, None)));
        match (items.expected, items.actual) {
            (
                Some(Item::File { content: expected, is_executable: should_be }),
                Some(Item::File { content: actual, is_executable }),
            ) => {
                let mode = (should_be != is_executable).then_some(if *should_be {
                    "should be executable"
                } else {
                    "should not be executable"
                });
                Ok(
                    match (
                        self.difference_in_content(
                            &Both { expected, actual }.map(|&text| text.clone()),
                        )?,
                        mode,
                    ) {
                        (Some((message, diff)), Some(mode)) => {
                            Some((format!("{message}, and {mode}"), diff))
                        }
                        (None, Some(mode)) => Some((mode.into(), None)),
                        (difference, None) => difference,
                    },
                )
            }
            (Some(Item::Link(expected)), Some(Item::Link(actual)))
                if expected.as_os_str() == actual.as_os_str() =>
            {
                Ok(None)
            }
            (Some(expected), Some(actual)) => {
                said(format!("is {}, but should be {}", kind_of(actual), kind_of(expected)))
            }
            (expected, actual) => {
                let text = |item: &Option<&Item>| match item {
                    Some(Item::File { content, .. })
                        if !content.is_binary() && self.diff_size == DiffSize::Whole =>
                    {
                        content.clone()
                    }
                    _ => Content::default(),
                };
                let diff = explain_text(
                    &Comparison::EXACT,
                    &Both { expected, actual }.map(text),
                    self.diff_size,
                )?;
                Ok(Some((
                    if actual.is_none() { "is absent" } else { "is extra" }.into(),
                    diff.map(|(_, diff)| Mismatch { hint: None, ..diff }),
                )))
            }
        }
    }

    fn difference_in_content(
        &self,
        texts: &Both<Content>,
    ) -> io::Result<Option<(String, Option<Mismatch>)>> {
        if !texts.expected.is_binary() && !texts.actual.is_binary() {
            let texts = &texts
                .try_map(|text| Ok(self.rules.folded(text)?.unwrap_or_else(|| text.clone())))?;
            let explanation =
                explain_text(self.rules.comparison_of_files(), texts, self.diff_size)?;
            return Ok(
                explanation.map(|(message, diff)| (format!("{DIFFERS}: {message}"), Some(diff)))
            );
        }
        let found = Comparison::EXACT.differences(texts, Extent::FirstDifference)?;
        let Both { expected, actual } = texts.map(|text| counted(text.len(), "byte"));
        Ok(found.spots.first().map(|spot| (format!("{DIFFERS} from byte {} on: it is binary, and has {actual} where {expected} are expected", spot.actual + 1), None)))
    }

    /// The folder that `actual` would pass against, in which each file that is right stays as it is.
    pub fn updated_folder(
        &self,
        old: &FolderContents,
        actual: &FolderContents,
    ) -> io::Result<FolderContents> {
        let mut new = FolderContents::default();
        for (path, item) in actual.files_and_links() {
            let mut item = item.clone();
            if let Item::File { content, .. } = &mut item {
                let expected = match old.0.get(path) {
                    Some(Item::File { content, .. }) => content.clone(),
                    _ => Content::default(),
                };
                let texts = Both { expected, actual: content.clone() };
                let is_right = self.difference_in_content(&texts)?.is_none();
                *content = if is_right {
                    texts.expected
                } else {
                    updated_answer(self.rules.comparison_of_files(), &texts.expected, content)?
                };
            }
            new.0.insert(path.clone(), item);
        }
        if new.0.is_empty() {
            new.0.insert(
                MARK_OF_AN_EMPTY_FOLDER.into(),
                Item::File { content: Content::default(), is_executable: false },
            );
        }
        Ok(new)
    }
}

fn kind_of(item: &Item) -> String {
    match item {
        Item::File { .. } => "a file".into(),
        Item::Link(target) => format!("a link to {}", path_text(target)),
        Item::Folder => "a folder".into(),
    }
}

/// `among its files, a.txt differs, b.txt is absent`
fn headline(files: &[FileDifference]) -> String {
    let brief = |FileDifference { path, message, .. }: &FileDifference| {
        format!("{path} {}", if message.starts_with(DIFFERS) { DIFFERS } else { message })
    };
    let mut parts = Vec::from_iter(files.iter().take(FILES_IN_A_MESSAGE).map(brief));
    if files.len() > FILES_IN_A_MESSAGE {
        parts.push(format!("and {} more", grouped(files.len() - FILES_IN_A_MESSAGE)));
    }
    format!("among its files, {}", parts.join(", "))
}
