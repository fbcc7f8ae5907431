//! From a download of submissions to one engine for each student.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::doubts::Doubts;
use super::entry::Entry;
use super::entry::spelling_of;
use super::options::{ClassSettings, submission_table};
use super::spelling::{Service, Spelling, StudentPattern, drop_assignment_name};
use super::summary::Student;
use crate::config::{Obstacle, ProgramRef, Settings, SourceTree, Upload, is_header};
use crate::features::archives;
use crate::os;
use crate::support::archive::{Allowance, LeftOut, can_unpack};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail, near_miss};
use crate::support::paths::{Shown, natural_key};
use crate::support::search::is_hidden;
use crate::support::text::Printable;
use crate::support::units::ByteSize;

const DOWNLOAD_ALLOWANCE: Allowance = Allowance::new(ByteSize::mib(8192), 1_000_000);
/// What the systems that make and open zips add by themselves.
const LITTER: [&str; 3] = ["__MACOSX", "Thumbs.db", "desktop.ini"];
const BRIGHTSPACE_INDEX: &str = "index.html";
const SIGNS_OF_ONE_PROGRAM: [&str; 4] = ["readme", "makefile", "main", "src"];

pub struct Class {
    /// In the order of the students' names.
    pub engines: Vec<ProgramRef>,
    /// By the names of their engines.
    pub students: HashMap<String, Student>,
    /// Holds a zip's entries until they have been built.
    _unpacked: Option<TempDir>,
}

/// Why an entry of a zip is not among the unpacked files.
enum Flaw {
    Link,
    Damaged(String),
}

struct Submission {
    student: Student,
    tree: SourceTree,
}

type Flaws = BTreeMap<PathBuf, Flaw>;

impl Class {
    pub fn read(class: &ClassSettings, settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let download = &class.download;
        let is_folder =
            download.metadata().context(|| format!("cannot open {}", download.shown()))?.is_dir();
        let (unpacked, left_out) =
            (!is_folder).then(|| unpack(download, cancel)).transpose()?.unzip();
        let pattern = class.pattern.as_ref();
        let root = unpacked.as_ref().map_or(&**download, |folder| folder.path());
        let flaws = left_out.map(|left_out| flaws(left_out, root)).unwrap_or_default();
        let mut folder = root.to_owned();
        if let [only] = &entries_in(&folder, &flaws)?[..]
            && is_a_wrapper(only, unpacked.is_some(), pattern)?
        {
            folder = only.clone();
        }
        let paths = entries_in(&folder, &flaws)?;
        if paths.is_empty() {
            fail!("{} holds no submission", download.shown());
        }
        let mut by_student: BTreeMap<_, Vec<Entry>> = BTreeMap::new();
        let mut entries = Vec::from_iter(paths.into_iter().map(|path| Entry::at(path, pattern)));
        let assignment = entries.iter().find_map(Entry::assignment_by_receipt);
        drop_assignment_name(
            entries.iter_mut().map(|entry| &mut entry.spelling),
            assignment.as_deref(),
        );
        if entries.iter().any(|entry| entry.spelling.service == Some(Service::Brightspace)) {
            entries.retain(|entry| !entry.path.ends_with(BRIGHTSPACE_INDEX));
        }
        let doubts = Doubts::among(&entries, &folder, &settings.catalog);
        for entry in entries {
            let Spelling { name, id, .. } = &entry.spelling;
            let key = (natural_key(name.to_lowercase().as_ref()), name.clone(), id.clone());
            by_student.entry(key).or_default().push(entry);
        }
        let submissions = by_student.into_values().map(|mut entries| {
            let remark = keep_last_attempt(&mut entries);
            let doubt = doubts.about(&entries).map(Obstacle::Doubtful);
            let obstacle = doubt.or_else(|| damage_to(&entries, &flaws).map(Obstacle::Damaged));
            let mut submission = submission(entries, settings);
            submission.tree.obstacle = obstacle;
            submission.tree.remarks.extend(remark);
            submission
        });
        let rows = chosen(rows(submissions.collect(), settings), &class.students)?;
        let students =
            rows.iter().map(|(engine, student)| (engine.text.clone(), student.clone())).collect();
        Ok(Self {
            engines: rows.into_iter().map(|(engine, _)| engine).collect(),
            students,
            _unpacked: unpacked,
        })
    }
}

fn unpack(download: &Path, cancel: &Cancel) -> Result<(TempDir, LeftOut)> {
    if !can_unpack(download) {
        fail!(
            "--submissions takes a folder, a zip or a tar file, and {} is none of those",
            download.shown()
        );
    }
    let folder = os::files::scratch_folder()?;
    let is_wanted: fn(&Path) -> bool = |path| !path.iter().any(|name| name == ".git");
    let mut allowance = DOWNLOAD_ALLOWANCE;
    match archives::unpack(download, folder.path(), is_wanted, &mut allowance, cancel) {
        Ok(left_out) => Ok((folder, left_out)),
        Err(Error::Failed(why)) => fail!("cannot unpack {}: {why}", download.shown()),
        Err(error) => Err(error),
    }
}

/// What is absent from a zip that has been unpacked in `root`, by its absolute path.
fn flaws(LeftOut { links, damaged }: LeftOut, root: &Path) -> Flaws {
    let links = links.into_iter().map(|path| (root.join(path), Flaw::Link));
    links
        .chain(damaged.into_iter().map(|(path, why)| (root.join(path), Flaw::Damaged(why))))
        .collect()
}

/// A link inside a student's folder is only left out, as it would be from a folder on disk.
fn damage_to(entries: &[Entry], flaws: &Flaws) -> Option<String> {
    entries.iter().find_map(|entry| {
        let later = flaws.range(entry.path.clone()..);
        later.take_while(|(path, _)| path.starts_with(&entry.path)).find_map(|(path, flaw)| {
            match flaw {
                Flaw::Damaged(why) => Some(why.clone()),
                Flaw::Link => {
                    (*path == entry.path).then(|| "it is a link, which is not followed".into())
                }
            }
        })
    })
}

/// One that is absent for a flaw counts too, so that its student has a row.
fn entries_in(folder: &Path, flaws: &Flaws) -> Result<Vec<PathBuf>> {
    let doing = || format!("cannot read {}", folder.shown());
    let flawed = flaws.keys().filter_map(|path| path.strip_prefix(folder).ok()?.iter().next());
    let mut names = BTreeSet::from_iter(flawed.map(OsString::from));
    for entry in folder.read_dir().context(doing)? {
        names.insert(entry.context(doing)?.file_name());
    }
    names.retain(|name| !is_hidden(name) && !LITTER.iter().any(|litter| name == *litter));
    Ok(names.into_iter().map(|name| folder.join(name)).collect())
}

/// Whether a download's only entry holds the class, and is not a class of one. Zipping a folder
/// makes such an entry, and so does cloning a classroom.
fn is_a_wrapper(only: &Path, is_zipped: bool, pattern: Option<&StudentPattern>) -> Result<bool> {
    if !only.is_dir() || spelling_of(only, pattern).is_some() {
        return Ok(false);
    }
    let is_a_students =
        |path: &PathBuf| spelling_of(path, pattern).is_some() || path.join(".git").exists();
    let inner = entries_in(only, &Flaws::new())?;
    let is_of_one_program = |path: &PathBuf| {
        let stem = path.file_stem().unwrap_or_default();
        SIGNS_OF_ONE_PROGRAM.iter().any(|sign| stem.eq_ignore_ascii_case(sign))
    };
    let is_a_class =
        inner.iter().all(is_a_students) || is_zipped && !inner.iter().any(is_of_one_program);
    Ok(!inner.is_empty() && is_a_class)
}

/// For the entries of one student. It returns what the row is to say, if there were others.
fn keep_last_attempt(entries: &mut Vec<Entry>) -> Option<String> {
    let attempts = BTreeSet::from_iter(entries.iter().map(|entry| entry.spelling.attempt.clone()));
    entries.retain(|entry| Some(&entry.spelling.attempt) == attempts.last());
    (attempts.len() > 1).then(|| format!("the last of {} attempts was taken", attempts.len()))
}

/// The entries are all one student's.
fn submission(mut entries: Vec<Entry>, settings: &Settings) -> Submission {
    let Spelling { name, id, .. } = &entries[0].spelling;
    let student = Student {
        name: Printable::of(name),
        id: id.as_ref().map(Printable::of),
        late: entries.iter().any(|entry| entry.spelling.is_late),
        built: Printable::default(),
    };
    let is_code = |name: &Path| {
        settings.catalog.language_of(name).is_some()
            || can_unpack(name)
            || is_header(name)
            || name.as_os_str().eq_ignore_ascii_case("makefile")
    };
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.spelling.upload));
    let keeps_its_number =
        Vec::from_iter(entries.iter().map(|entry| entry.has_own_number(&entries)));
    let mut uploads: Vec<Upload> = Vec::new();
    let mut remarks = Vec::new();
    let mut other_names = Vec::new();
    for (Entry { path, spelling }, keeps_its_number) in entries.into_iter().zip(keeps_its_number) {
        let mut name = PathBuf::from(&spelling.file);
        match spelling.unnumbered().map(PathBuf::from).filter(|_| !keeps_its_number) {
            Some(unnumbered) if is_code(&unnumbered) => name = unnumbered,
            // The number may be the student's own, so a data file goes by both names.
            Some(name) => other_names.push(Upload { path: path.clone(), name }),
            None => {}
        }
        if spelling.upload.is_some() && uploads.iter().any(|later| later.name == name) {
            remarks.push(format!("the latest {} was taken", name.shown()));
        } else {
            uploads.push(Upload { path, name });
        }
    }
    for other in other_names {
        if uploads.iter().all(|upload| upload.name != other.name) {
            uploads.push(other);
        }
    }
    remarks.dedup();
    let is_nameless = |name: &Path| {
        name == Path::new(&*student.name) || name.with_extension("") == Path::new("submission")
    };
    let nameless_file = match &uploads[..] {
        [only] if is_nameless(&only.name) => Some(only.name.clone()),
        _ => None,
    };
    let steps = submission_table(settings).cloned().unwrap_or_default();
    Submission {
        student,
        tree: SourceTree { uploads, nameless_file, steps, remarks, obstacle: None },
    }
}

/// A row has its student's name, and the id too where two have one name.
fn rows(submissions: Vec<Submission>, settings: &Settings) -> Vec<(ProgramRef, Student)> {
    let mut namesakes: HashMap<Printable, usize> = HashMap::new();
    for submission in &submissions {
        *namesakes.entry(submission.student.name.clone()).or_default() += 1;
    }
    let engine = |submission: Submission| {
        let Student { name, id, .. } = &submission.student;
        let id = id.as_ref().filter(|_| namesakes[name] > 1);
        let text = id.map_or(name.to_string(), |id| format!("{name} ({id})"));
        let folder = settings.project.root().into();
        (
            ProgramRef { folder, tree: Some(Arc::new(submission.tree)), ..text.into() },
            submission.student,
        )
    };
    submissions.into_iter().map(engine).collect()
}

fn chosen(
    mut rows: Vec<(ProgramRef, Student)>,
    wanted: &[String],
) -> Result<Vec<(ProgramRef, Student)>> {
    let is_called = |(engine, student): &(ProgramRef, Student), word: &str| {
        engine.text == word || &*student.name == word || student.id.as_deref() == Some(word)
    };
    if let Some(word) = wanted.iter().find(|word| !rows.iter().any(|row| is_called(row, word))) {
        let meant = near_miss(word, rows.iter().map(|(engine, _)| &*engine.text));
        let advice = meant.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        fail!("no student has the name or id `{word}`{advice}");
    }
    rows.retain(|row| wanted.is_empty() || wanted.iter().any(|word| is_called(row, word)));
    Ok(rows)
}
