//! Matching inputs with their answers.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bstr::ByteVec;

use super::found::{Found, PossibleCase, RivalAnswer};
use super::listing::{Interest, Listing, Listings};
use super::possible_answers::PossibleAnswers;
use super::split_folder::SplitFolder;
use crate::cases::layout::{FileRole, NameMatch, Recognition, answer_extensions};
use crate::model::{Case, ExpectedFile};
use crate::os;
use crate::support::paths;

/// The rank of a file that is an answer only because of its folder, against what its name says.
const LAST_RANK: usize = usize::MAX;

/// What an input and its answer have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Layout(usize, [&'a [u8]; 2]),
    /// The same name, in an `in` folder and in an `out` folder.
    WholeName(&'a OsStr),
}

/// One way to see a file as half of a case.
#[derive(Clone, Copy)]
struct CaseHalf<'a> {
    folder: &'a Path,
    file: &'a OsStr,
    interest: Interest,
    role: FileRole,
    /// Absent where only the folder gives the file its role.
    name_match: Option<NameMatch<'a>>,
    /// Among answers, the lowest wins.
    rank: usize,
}

impl<'a> CaseHalf<'a> {
    fn path(&self) -> PathBuf {
        self.folder.join(self.file)
    }

    fn key(&self) -> Key<'a> {
        match self.name_match {
            Some(name_match) => Key::Layout(name_match.layout, name_match.found.wildcards),
            None => Key::WholeName(self.file),
        }
    }

    /// The layout and the word of its name, if it has them.
    fn style(&self) -> Option<(usize, &'a [u8])> {
        self.name_match.map(|name_match| (name_match.layout, name_match.found.word))
    }

    /// Opening every file would be slow, so only the names that compilers give are looked into.
    fn is_compiler_output(&self, root: &Path) -> bool {
        let is_number = self.file.as_encoded_bytes().iter().all(u8::is_ascii_digit);
        (self.file == "a.out" || is_number) && is_compiled(root, &self.path())
    }
}

/// The files that share a key.
#[derive(Default)]
struct Group<'a> {
    inputs: Vec<CaseHalf<'a>>,
    /// The best first.
    answers: Vec<CaseHalf<'a>>,
}

impl Group<'_> {
    fn is_wanted(&self) -> bool {
        self.inputs.iter().chain(&self.answers).any(|entry| entry.interest != Interest::Nearby)
    }
}

/// Adds the cases that the built-in layouts make of these files.
pub fn pair_all(listings: &Listings, root: &Path, found: &mut Found) {
    let mut halves_by_place: BTreeMap<_, Vec<(FileRole, &Listing)>> = BTreeMap::new();
    for listing in listings.iter() {
        match SplitFolder::of(root, &listing.folder) {
            Some(half) => {
                halves_by_place.entry(half.place()).or_default().push((half.role, listing))
            }
            None => pair(root, &[listing], found),
        }
    }
    for halves in halves_by_place.into_values() {
        let (roles, listings): (Vec<_>, Vec<_>) = halves.into_iter().unzip();
        // With no `in` folder beside it, an `out` folder is a folder like any other.
        let together = if roles.contains(&FileRole::Input) { listings.len() } else { 1 };
        listings.chunks(together).for_each(|listings| pair(root, listings, found));
    }
    found.settle_possible_cases();
}

/// Pairs the files of one folder, or of an `in` folder and the `out` folders beside it.
fn pair(root: &Path, listings: &[&Listing], found: &mut Found) {
    let mut halves = listings.iter().filter_map(|listing| SplitFolder::of(root, &listing.folder));
    let input_half = halves.find(|half| half.role == FileRole::Input);
    let mut pairing = Pairing {
        root,
        answer_folder: input_half.as_ref().map(SplitFolder::answer_folder),
        has_answer_folder: input_half.is_some() && listings.len() > 1,
        usual_words: HashMap::new(),
        unanswered: Vec::new(),
        spare_files: Vec::new(),
        found,
    };
    let groups = pairing.group(listings);
    for group in groups.values() {
        pairing.learn_from(group);
    }
    for group in groups.values() {
        if group.is_wanted() {
            pairing.settle(group);
        } else if !group.answers.is_empty() {
            pairing.found.answered_nearby.extend(group.inputs.iter().map(CaseHalf::path));
        }
    }
    pairing.add_unanswered(input_half.as_ref());
}

struct Pairing<'a, 'f> {
    root: &'a Path,
    /// Where the answers of an `in` folder are, or would be.
    answer_folder: Option<PathBuf>,
    has_answer_folder: bool,
    /// The word that this folder's answers have, for inputs of each style.
    usual_words: HashMap<(usize, &'a [u8]), &'a [u8]>,
    unanswered: Vec<CaseHalf<'a>>,
    /// Those that belong to no case.
    spare_files: Vec<PathBuf>,
    found: &'f mut Found,
}

impl<'a> Pairing<'a, '_> {
    /// Gives each file the first of its readings that makes a pair, or else its first.
    fn group(&mut self, listings: &[&'a Listing]) -> HashMap<Key<'a>, Group<'a>> {
        let mut choices: Vec<Box<[CaseHalf]>> = Vec::new();
        for listing in listings {
            let half = SplitFolder::of(self.root, &listing.folder)
                .filter(|_| self.answer_folder.is_some());
            for (file, &interest) in &listing.files {
                let entries = entries_of(&listing.folder, file, interest, half.as_ref());
                match entries.first() {
                    Some(entry) if entry.is_compiler_output(self.root) => {}
                    Some(_) => choices.push(entries.as_slice().into()),
                    None => self.leave_out(listing.folder.join(file), interest),
                }
            }
        }
        let has_choice = choices.iter().any(|entries| entries.len() > 1);
        let all = choices.iter().flatten().filter(|_| has_choice);
        let halves: HashSet<_> =
            all.map(|entry| (entry.key(), entry.role == FileRole::Input)).collect();
        let mut groups: HashMap<Key, Group> = HashMap::with_capacity(choices.len() / 2);
        for entries in &choices {
            let is_paired =
                |entry: &&CaseHalf| halves.contains(&(entry.key(), entry.role != FileRole::Input));
            let entry = *entries.iter().find(is_paired).unwrap_or(&entries[0]);
            let group = groups.entry(entry.key()).or_default();
            let half =
                if entry.role == FileRole::Input { &mut group.inputs } else { &mut group.answers };
            // Nearly every half is one file, and a suite may have tens of thousands.
            half.reserve_exact(1);
            half.push(entry);
        }
        for group in groups.values_mut() {
            if group.inputs.len() != group.answers.len() {
                group.answers.retain(|answer| !is_compiled(self.root, &answer.path()));
            }
            group.answers.sort_by_key(|answer| (answer.rank, answer.file));
        }
        groups
    }

    fn leave_out(&mut self, path: PathBuf, interest: Interest) {
        if interest == Interest::Named {
            self.found.unrecognised.push(Case::new(path.clone(), answer_beside(&path, self.root)));
        }
        self.spare_files.push(path);
    }

    fn learn_from(&mut self, group: &Group<'a>) {
        let ([input], [answer, ..]) = (&group.inputs[..], &group.answers[..]) else { return };
        let (Some(style), Some((_, word))) = (input.style(), answer.style()) else { return };
        if answer.rank != LAST_RANK {
            let usual = self.usual_words.entry(style).or_insert(word);
            *usual = word.min(usual);
        }
        if input
            .name_match
            .is_some_and(|name_match| name_match.recognition() == Recognition::ByPair)
        {
            self.found.proven_layouts.insert((style.0, paths::folder_of(input.folder).into()));
        }
    }

    fn settle(&mut self, group: &Group<'a>) {
        match (&group.inputs[..], &group.answers[..]) {
            ([], answers) => answers.iter().for_each(|answer| self.report_orphan(answer)),
            ([input], [answer, rivals @ ..]) => {
                for rival in rivals {
                    self.found.rival_answers.push(RivalAnswer {
                        input: input.path(),
                        used: answer.path(),
                        other: rival.path(),
                    });
                }
                self.add_case(input, answer);
            }
            // Inputs such as in1.txt and input1.txt each take only the answer that is spelled like them.
            (inputs, answers) => {
                let mut unused: Vec<&CaseHalf> = answers.iter().collect();
                for input in inputs {
                    let vacant = self.vacant_answer(input);
                    let is_own = |answer: &&CaseHalf| {
                        answer.path().as_os_str().eq_ignore_ascii_case(&vacant)
                    };
                    match answers.iter().find(is_own) {
                        Some(answer) => self.add_case(input, answer),
                        None => self.unanswered.push(*input),
                    }
                    unused.retain(|answer| !is_own(answer));
                }
                unused.into_iter().for_each(|answer| self.report_orphan(answer));
            }
        }
    }

    fn add_case(&mut self, input: &CaseHalf, answer: &CaseHalf) {
        self.found.cases.push(Case::new(input.path(), ExpectedFile::Found(answer.path())));
    }

    fn report_orphan(&mut self, answer: &CaseHalf) {
        let looks_like_one = match answer.name_match {
            Some(name_match) => {
                name_match.recognition() == Recognition::ByName || name_match.is_suggestive()
            }
            None => !is_note(answer.file),
        };
        if looks_like_one || answer.interest == Interest::Named {
            self.found.add_orphan(answer.path());
        }
        self.spare_files.push(answer.path());
    }

    fn add_unanswered(mut self, input_half: Option<&SplitFolder>) {
        if self.unanswered.is_empty() {
            return;
        }
        let other_folders =
            input_half.filter(|_| !self.has_answer_folder).map(SplitFolder::unrelated_siblings);
        let possible_answers =
            PossibleAnswers::among(self.root, &self.spare_files, other_folders.unwrap_or_default());
        for input in std::mem::take(&mut self.unanswered) {
            // Any name in an `in` folder may be an input's, but `1.args` beside `1.txt` is not.
            if input.name_match.is_none() && self.found.side_files.has_owner(&input.path()) {
                continue;
            }
            let expected = ExpectedFile::Absent {
                path: self.vacant_answer(&input),
                possible_answer: possible_answers.of(input.file),
            };
            let case = Case::new(input.path(), expected);
            match input.name_match {
                _ if input.interest == Interest::Named => self.found.cases.push(case),
                Some(name_match) if name_match.recognition() == Recognition::ByPair => {
                    let is_worth_a_warning = name_match.is_suggestive();
                    self.found.possible_cases.push(PossibleCase {
                        case,
                        layout: name_match.layout,
                        is_worth_a_warning,
                    });
                }
                None if is_note(input.file) => {}
                None if !self.may_be_data(input.file) => {
                    if self.has_answer_folder {
                        self.found.warn(case.input, "has no answer, so it was not run");
                    }
                }
                _ => self.found.cases.push(case),
            }
        }
    }

    /// In an `in` folder any name may be a case's, but without an `out` folder that is only a guess.
    fn may_be_data(&self, file: &OsStr) -> bool {
        match paths::extension(file.as_ref()).to_ascii_lowercase().as_str() {
            "" | "txt" => true,
            "md" => false,
            _ => self.has_answer_folder,
        }
    }

    /// Where the layout would put this input's answer.
    fn vacant_answer(&self, input: &CaseHalf) -> PathBuf {
        let usual_word = input.style().and_then(|style| self.usual_words.get(&style).copied());
        // An `in` folder that already holds its own answers goes on doing so.
        let answer_folder = self
            .answer_folder
            .as_deref()
            .filter(|folder| usual_word.is_none() || self.root.join(folder).is_dir());
        let folder = answer_folder.unwrap_or(input.folder);
        let has_word = |name_match: &NameMatch| !name_match.found.word.is_empty();
        let Some(name_match) =
            input.name_match.filter(|name_match| has_word(name_match) || answer_folder.is_none())
        else {
            return folder.join(input.file);
        };
        let named = |word| folder.join(name_match.answer_name(word).into_os_string_lossy());
        let path = named(usual_word);
        if is_compiled(self.root, &path) { named(Some(b"ans")) } else { path }
    }
}

/// The ways to see one file, the likeliest first. `half` is its folder, in a split layout.
fn entries_of<'a>(
    folder: &'a Path,
    file: &'a OsStr,
    interest: Interest,
    half: Option<&SplitFolder>,
) -> Vec<CaseHalf<'a>> {
    let by_name = |name_match: NameMatch<'a>| {
        let entry = CaseHalf {
            folder,
            file,
            interest,
            role: name_match.role,
            name_match: Some(name_match),
            rank: name_match.found.word_rank,
        };
        match half {
            // Whatever is in an `out` folder is an answer, even under its input's name.
            Some(half) if half.role == FileRole::Answer && name_match.role == FileRole::Input => {
                CaseHalf { role: FileRole::Answer, rank: LAST_RANK, ..entry }
            }
            _ => entry,
        }
    };
    let mut entries: Vec<CaseHalf> =
        NameMatch::all_of(file.as_encoded_bytes()).into_iter().map(by_name).collect();
    if let Some(half) = half {
        let is_sure = |entry: &&CaseHalf| {
            entry
                .name_match
                .is_some_and(|name_match| name_match.recognition() == Recognition::ByName)
        };
        let by_folder =
            CaseHalf { folder, file, interest, role: half.role, name_match: None, rank: half.rank };
        entries.insert(entries.iter().filter(is_sure).count(), by_folder);
    }
    entries
}

/// The answer to an input of any name: `X.out` or `X.sql.out` for `X.sql`, or the like.
pub fn answer_beside(input: &Path, root: &Path) -> ExpectedFile {
    let names = answer_extensions()
        .flat_map(|word| [input.with_extension(word), input.with_added_extension(word)]);
    let existing =
        names.into_iter().find(|path| root.join(path).is_file() && !is_compiled(root, path));
    let usual = input.with_extension("out");
    let vacant = if is_compiled(root, &usual) { input.with_extension("ans") } else { usual };
    ExpectedFile::at(existing.unwrap_or(vacant), root)
}

/// Files that people and tools leave in any folder.
fn is_note(file: &OsStr) -> bool {
    let name = file.to_string_lossy().to_lowercase();
    name.split('.').next() == Some("readme") || name.ends_with('~') || name == "thumbs.db"
}

fn is_compiled(root: &Path, path: &Path) -> bool {
    os::files::is_compiled(&root.join(path))
}
