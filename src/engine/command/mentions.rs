//! Which of the files around a script it may load. No interpreter says, but code has to name a file
//! to load it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::support::paths;
use crate::support::text::{Content, encoding};

/// A file with one of these names is loaded by the name of its folder.
const FOLDER_ENTRIES: [&str; 3] = ["__init__", "index", "package"];
const MOST_BYTES_READ: u64 = 16 << 20;

/// The `nearby` files that `starts` name, and those that these name in turn if they are code.
pub fn mentioned(
    starts: &BTreeSet<PathBuf>,
    nearby: &BTreeSet<PathBuf>,
    is_code: impl Fn(&Path) -> bool,
) -> BTreeSet<PathBuf> {
    let mut by_word: HashMap<&[u8], Vec<&PathBuf>> = HashMap::new();
    for path in nearby {
        by_word.entry(name_word(path)).or_default().push(path);
    }
    let mut found = BTreeSet::new();
    let mut unread = Vec::from_iter(starts);
    while let Some(file) = unread.pop() {
        let text = text_of(file);
        let words: HashSet<&[u8]> = words_in(&text).collect();
        // `main` in a script is no sign of `main.cpp`, though `lib` in an .mjs file may be of `lib.js`.
        let may_be_meant = |path: &Path| {
            let (own, other) = (paths::extension(file), paths::extension(path));
            let is_kin = own.contains(other) || other.contains(own);
            is_kin || !is_code(path) || words.contains(other.as_bytes())
        };
        for &path in words.iter().filter_map(|word| by_word.get(word)).flatten() {
            if may_be_meant(path) && found.insert(path.clone()) && is_code(path) {
                unread.push(path);
            }
        }
    }
    found
}

/// A word that any mention of this file has.
fn name_word(path: &Path) -> &[u8] {
    let stem = path.file_stem().unwrap_or_default();
    let is_entry = FOLDER_ENTRIES.iter().any(|entry| stem == *entry);
    let name = paths::folder_of(path).file_name().filter(|_| is_entry).unwrap_or(stem);
    words_in(name.as_encoded_bytes()).max_by_key(|word| word.len()).unwrap_or_default()
}

fn words_in(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && byte != b'_')
}

fn text_of(path: &Path) -> Vec<u8> {
    let read = || encoding::decode(&Content::open(path)?)?.read(0..MOST_BYTES_READ).map(Vec::from);
    read().unwrap_or_default()
}
