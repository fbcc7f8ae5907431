//! One entry of a download.

use std::path::{Path, PathBuf};

use super::spelling::{Service, Spelling, StudentPattern};
use crate::support::archive::can_unpack;
use crate::support::text::{Content, path_text};

const RECEIPT_START: u64 = 512;

pub struct Entry {
    pub path: PathBuf,
    pub spelling: Spelling,
}

impl Entry {
    /// A receipt of Blackboard's starts `Name: Ann Lee (alee)`. This is what its own name has before that `alee`.
    pub fn assignment_by_receipt(&self) -> Option<String> {
        if self.spelling.service != Some(Service::Blackboard)
            || self.spelling.file != "submission.txt"
        {
            return None;
        }
        let receipt = Content::open(&self.path).ok()?;
        let start = receipt.read(0..RECEIPT_START).ok()?;
        let start = String::from_utf8_lossy(&start);
        let (_, user) = start.lines().next()?.trim_end().strip_suffix(')')?.rsplit_once('(')?;
        self.spelling
            .name
            .strip_suffix(user)
            .filter(|lead| lead.ends_with('_') && !user.is_empty())
            .map(String::from)
    }

    pub fn at(path: PathBuf, pattern: Option<&StudentPattern>) -> Self {
        let spelling = spelling_of(&path, pattern).unwrap_or_else(|| {
            let name = path_text(path.file_name().unwrap_or_default().as_ref());
            let file = if path.is_dir() { String::new() } else { name.clone() };
            Spelling { name, file, ..Spelling::default() }
        });
        Self { path, spelling }
    }

    /// Whether the number in a name such as `part-2.c` is the student's and not Canvas's. It is if
    /// another of `all` their files mentions it, or if there is a `part-1.c` and no `part.c`.
    pub fn has_own_number(&self, all: &[Self]) -> bool {
        let Some(plain) = self.spelling.unnumbered() else { return false };
        let stem = Path::new(&self.spelling.file).file_stem().unwrap_or_default();
        let mut others = all.iter().filter(|other| other.path != self.path);
        let is_one_of_a_series =
            others.clone().any(|other| other.spelling.unnumbered().as_ref() == Some(&plain))
                && others.clone().all(|other| other.spelling.file != plain);
        let mentions_it = |other: &Self| {
            let text = Content::open(&other.path).ok().filter(|_| !can_unpack(&other.path));
            text.is_some_and(|text| text.contains(stem.as_encoded_bytes()).unwrap_or(false))
        };
        is_one_of_a_series || others.any(mentions_it)
    }
}

pub fn spelling_of(path: &Path, pattern: Option<&StudentPattern>) -> Option<Spelling> {
    Spelling::of(&path.file_name()?.to_string_lossy(), path.is_dir(), pattern)
}
