//! Matching inputs with their answers.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::halves::{Half, folder_role};
use super::layout::{Name, Role, Style, answer_word};
use super::{Found, Interest, Listing};
use crate::case::{Case, Expected};
use crate::compare::{Both, Comparison};
use crate::text::Content;

struct Entry<'a> {
    folder: &'a Path,
    file: &'a OsStr,
    name: Option<Name<'a>>,
    role: Role,
    interest: Interest,
}

impl Entry<'_> {
    fn path(&self) -> PathBuf {
        self.folder.join(self.file)
    }

    fn is_program(&self) -> bool {
        Content::open(&self.path()).is_ok_and(|content| content.is_program())
    }

    fn is_likely_a_program(&self) -> bool {
        self.file == "a.out"
            || self.role == Role::Input && self.name.is_some_and(|name| name.style == Style::Number)
    }
}

/// Pairs the files of one folder, or of an `in` folder and the `out` folders beside it.
pub fn pair(listings: &[&Listing], found: &mut Found) {
    let mut halves = listings.iter().filter_map(|listing| Half::of(&listing.folder));
    let answer_folder =
        halves.find(|half| half.role == Role::Input).map(|half| half.answer_folder());
    let is_split = answer_folder.is_some();
    let has_answer_folder = is_split && listings.len() > 1;
    let mut entries = Vec::new();
    for listing in listings {
        let folder_role = folder_role(&listing.folder).filter(|_| is_split);
        let loose = if is_split { HashMap::new() } else { loose_names(listing) };
        for (file, &interest) in &listing.files {
            let name = Name::parse(file.as_bytes()).or_else(|| loose.get(&**file).copied());
            let role = match folder_role {
                _ if name.is_none() && !may_be_data(file, has_answer_folder) => None,
                Some(Role::Answer { .. }) => {
                    name.map(|name| name.role).filter(|&role| role != Role::Input).or(folder_role)
                }
                _ => name.map(|name| name.role).or(folder_role),
            };
            let Some(role) = role else {
                if interest == Interest::Named {
                    let advice = "is not named like an input, such as 1.in, so it was not run";
                    found.warn(listing.folder.join(file), advice);
                }
                continue;
            };
            let entry = Entry { folder: &listing.folder, file, name, role, interest };
            if !(entry.is_likely_a_program() && entry.is_program()) {
                entries.push(entry);
            }
        }
    }
    let mut groups: HashMap<_, Vec<&Entry>> = HashMap::with_capacity(entries.len() / 2);
    for entry in &entries {
        let key = match entry.name {
            Some(name) => (Some(name.style), name.before, name.after),
            None => (None, entry.file.as_bytes(), &b""[..]),
        };
        groups.entry(key).or_default().push(entry);
    }
    let usual_word =
        entries.iter().filter(|entry| entry.role != Role::Input).filter_map(|entry| entry.name);
    let usual_word =
        usual_word.filter(|name| name.style == Style::Extension).map(|name| name.word).min();
    for group in groups.values() {
        if group.iter().any(|entry| entry.interest != Interest::Nearby) {
            settle(
                group,
                |input| vacant_answer(input, answer_folder.as_deref(), usual_word),
                found,
            );
        } else if group.iter().any(|entry| entry.role != Role::Input) {
            found.answered_nearby.extend(
                group.iter().filter(|entry| entry.role == Role::Input).map(|entry| entry.path()),
            );
        }
    }
}

/// `log_in.txt` may be anything, so such names count only in a folder where two of them make a pair.
fn loose_names(listing: &Listing) -> HashMap<&OsStr, Name<'_>> {
    let readings = Vec::from_iter(listing.files.keys().flat_map(|file| {
        let names = Name::loose_readings(file.as_bytes());
        names.filter(|_| Name::parse(file.as_bytes()).is_none()).map(|name| (&**file, name))
    }));
    let halves: HashSet<_> = readings
        .iter()
        .map(|(_, name)| (name.before, name.after, name.role == Role::Input))
        .collect();
    let (paired, single): (Vec<_>, Vec<_>) = readings.into_iter().partition(|(_, name)| {
        halves.contains(&(name.before, name.after, name.role != Role::Input))
    });
    if paired.is_empty() {
        return HashMap::new();
    }
    // Of a file's readings, the later wins.
    single.into_iter().chain(paired).collect()
}

/// In an `in` folder any name may be a case's, but without an `out` folder that is only a guess.
fn may_be_data(file: &OsStr, has_answer_folder: bool) -> bool {
    let name = file.to_string_lossy().to_lowercase();
    let is_note = name.starts_with("readme")
        || name.ends_with(".md")
        || name.ends_with('~')
        || name == "thumbs.db";
    !is_note && (has_answer_folder || name.ends_with(".txt") || !name.contains('.'))
}

fn settle(group: &[&Entry], vacant: impl Fn(&Entry) -> PathBuf, found: &mut Found) {
    let (inputs, mut answers): (Vec<&Entry>, Vec<&Entry>) =
        group.iter().partition(|entry| entry.role == Role::Input);
    if inputs.len() != answers.len() {
        answers.retain(|answer| !answer.is_program());
    }
    answers.sort_by_key(|answer| match answer.role {
        Role::Answer { rank } => (rank, answer.file),
        Role::Input => (u8::MAX, answer.file),
    });
    match (&inputs[..], &answers[..]) {
        ([], _) => answers.iter().for_each(|answer| found.warn(answer.path(), "has no input")),
        ([input], [answer, rivals @ ..]) => {
            for rival in rivals.iter().filter(|rival| !agree(&answer.path(), &rival.path())) {
                let warning = format!(
                    "{} and {} disagree; using the first",
                    answer.path().display(),
                    rival.path().display()
                );
                found.warnings.push((input.path(), warning));
            }
            found
                .cases
                .push(Case { input: input.path(), expected: Expected::Found(answer.path()) });
        }
        // Inputs such as in1.txt and input1.txt each take only the answer that is spelled like them.
        _ => found.cases.extend(inputs.iter().map(|input| {
            let path = vacant(input);
            let own = answers
                .iter()
                .map(|answer| answer.path())
                .find(|answer| answer.as_os_str().eq_ignore_ascii_case(&path));
            Case {
                input: input.path(),
                expected: own.map_or(Expected::Absent(path), Expected::Found),
            }
        })),
    }
}

/// One that cannot be read gets its own message if it is the one used.
fn agree(expected: &Path, actual: &Path) -> bool {
    let texts = Both { expected, actual }.try_map(|path| Content::open(path));
    texts.and_then(|texts| Comparison::default().accepts(&texts)).unwrap_or(true)
}

/// Where the layout would put this input's answer.
fn vacant_answer(
    input: &Entry,
    answer_folder: Option<&Path>,
    usual_word: Option<&[u8]>,
) -> PathBuf {
    // An `in` folder that already holds its own answers goes on doing so.
    let folder = answer_folder
        .filter(|folder| usual_word.is_none() || folder.is_dir())
        .unwrap_or(input.folder);
    let named = |name: Name, word| {
        folder.join(OsStr::from_bytes(&name.answer_name(input.file.as_bytes(), word)))
    };
    match input.name {
        Some(name) if name.style == Style::Extension => {
            let path = named(name, usual_word.unwrap_or(answer_word(name.word).as_bytes()));
            let is_taken = Content::open(&path).is_ok_and(|content| content.is_program());
            if is_taken { named(name, b"ans") } else { path }
        }
        Some(name) if answer_folder.is_none() || name.style != Style::Number => {
            named(name, answer_word(name.word).as_bytes())
        }
        _ => answer_folder.unwrap_or(folder).join(input.file),
    }
}
