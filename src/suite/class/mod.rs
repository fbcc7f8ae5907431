//! From a download of submissions to one engine for each student.

mod spelling;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spelling::Spelling;
use tempfile::TempDir;

use crate::config::{ClassSettings, EngineRef, Settings, Submission, Upload, is_header};
use crate::model::summary::Student;
use crate::os;
use crate::support::archive::{self, Allowance, is_zip};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail, near_miss};
use crate::support::paths::natural_key;
use crate::support::search::is_hidden;
use crate::support::text::{Content, Printable, path_text};
use crate::support::units::ByteSize;

const DOWNLOAD_ALLOWANCE: Allowance = Allowance::new(ByteSize::mib(8192), 1_000_000);
/// What the systems that make and open zips add by themselves.
const LITTER: [&str; 3] = ["__MACOSX", "Thumbs.db", "desktop.ini"];
const SIGNS_OF_ONE_PROGRAM: [&str; 4] = ["readme", "makefile", "main", "src"];

pub struct Class {
    /// In the order of the students' names.
    pub engines: Vec<EngineRef>,
    /// Holds a zip's entries until they have been built.
    _unpacked: Option<TempDir>,
}

/// One entry of the download.
struct Entry {
    path: PathBuf,
    spelling: Spelling,
}

impl Class {
    pub fn read(class: &ClassSettings, settings: &Settings, cancel: &Cancel) -> Result<Self> {
        let download = &class.download;
        let is_folder =
            download.metadata().context(|| format!("cannot open {}", download.display()))?.is_dir();
        let unpacked = (!is_folder).then(|| unpack(download, cancel)).transpose()?;
        let mut paths = entries_in(unpacked.as_ref().map_or(download, |folder| folder.path()))?;
        if let [only] = &paths[..]
            && is_a_wrapper(only, unpacked.is_some())?
        {
            paths = entries_in(only)?;
        }
        if paths.is_empty() {
            fail!("{} holds no submission", download.display());
        }
        let mut by_student: BTreeMap<_, Vec<Entry>> = BTreeMap::new();
        for entry in paths.into_iter().map(Entry::at) {
            let Spelling { name, id, .. } = &entry.spelling;
            let key = (natural_key(name.to_lowercase().as_ref()), name.clone(), id.clone());
            by_student.entry(key).or_default().push(entry);
        }
        let submissions = by_student.into_values().map(|entries| submission(entries, settings));
        let engines = chosen(engines(submissions.collect(), settings), &class.students)?;
        Ok(Self { engines, _unpacked: unpacked })
    }

    /// One folder as a submission, under the name that the engine has.
    pub fn lone(folder: EngineRef) -> EngineRef {
        let student = Student {
            name: Printable::of(&folder.text),
            id: None,
            late: false,
            built: Printable::default(),
        };
        let uploads = vec![Upload { path: folder.path(), name: PathBuf::new() }];
        let submission = Submission { student, uploads, remarks: Vec::new() };
        EngineRef { submission: Some(submission.into()), ..folder }
    }
}

impl Entry {
    fn at(path: PathBuf) -> Self {
        let spelling = spelling_of(&path).unwrap_or_else(|| {
            let name = path_text(path.file_name().unwrap_or_default().as_ref());
            let file = if path.is_dir() { String::new() } else { name.clone() };
            Spelling { name, file, ..Spelling::default() }
        });
        Self { path, spelling }
    }

    /// Whether the number in a name such as `part-2.c` is the student's and not Canvas's. It is if
    /// another of `all` their files mentions it, or if there is a `part-1.c` and no `part.c`.
    fn has_own_number(&self, all: &[Self]) -> bool {
        let Some(plain) = self.spelling.unnumbered() else { return false };
        let stem = Path::new(&self.spelling.file).file_stem().unwrap_or_default();
        let mut others = all.iter().filter(|other| other.path != self.path);
        let is_one_of_a_series =
            others.clone().any(|other| other.spelling.unnumbered().as_ref() == Some(&plain))
                && others.clone().all(|other| other.spelling.file != plain);
        let mentions_it = |other: &Self| {
            let text = Content::open(&other.path).ok().filter(|_| !is_zip(&other.path));
            text.is_some_and(|text| text.contains(stem.as_encoded_bytes()).unwrap_or(false))
        };
        is_one_of_a_series || others.any(mentions_it)
    }
}

fn spelling_of(path: &Path) -> Option<Spelling> {
    Spelling::of(&path.file_name()?.to_string_lossy(), path.is_dir())
}

fn unpack(download: &Path, cancel: &Cancel) -> Result<TempDir> {
    if !is_zip(download) {
        fail!("--submissions takes a folder or a zip, and {} is neither", download.display());
    }
    let folder = os::files::scratch_folder()?;
    let is_wanted = |path: &Path| !path.iter().any(|name| name == ".git");
    let mut allowance = DOWNLOAD_ALLOWANCE;
    match archive::unpack(download, folder.path(), is_wanted, &mut allowance, cancel) {
        Ok(_) => Ok(folder),
        Err(Error::Failed(why)) => fail!("cannot unpack {}: {why}", download.display()),
        Err(error) => Err(error),
    }
}

fn entries_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let doing = || format!("cannot read {}", folder.display());
    let mut paths = Vec::new();
    for entry in folder.read_dir().context(doing)? {
        let name = entry.context(doing)?.file_name();
        if !is_hidden(&name) && !LITTER.iter().any(|litter| name == *litter) {
            paths.push(folder.join(name));
        }
    }
    paths.sort();
    Ok(paths)
}

/// Whether a download's only entry holds the class, and is not a class of one. Zipping a folder
/// makes such an entry, and so does cloning a classroom.
fn is_a_wrapper(only: &Path, is_zipped: bool) -> Result<bool> {
    if !only.is_dir() || spelling_of(only).is_some() {
        return Ok(false);
    }
    let is_a_students = |path: &PathBuf| spelling_of(path).is_some() || path.join(".git").exists();
    let inner = entries_in(only)?;
    let is_of_one_program = |path: &PathBuf| {
        let stem = path.file_stem().unwrap_or_default();
        SIGNS_OF_ONE_PROGRAM.iter().any(|sign| stem.eq_ignore_ascii_case(sign))
    };
    let is_a_class =
        inner.iter().all(is_a_students) || is_zipped && !inner.iter().any(is_of_one_program);
    Ok(!inner.is_empty() && is_a_class)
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
            || is_zip(name)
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
            remarks.push(format!("the latest {} was taken", name.display()));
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
    Submission { student, uploads, remarks }
}

/// A row has its student's name, and the id too where two have one name.
fn engines(submissions: Vec<Submission>, settings: &Settings) -> Vec<EngineRef> {
    let mut namesakes: HashMap<Printable, usize> = HashMap::new();
    for submission in &submissions {
        *namesakes.entry(submission.student.name.clone()).or_default() += 1;
    }
    let engine = |submission: Submission| {
        let Student { name, id, .. } = &submission.student;
        let id = id.as_ref().filter(|_| namesakes[name] > 1);
        let text = id.map_or(name.to_string(), |id| format!("{name} ({id})"));
        let folder = settings.project.root().into();
        EngineRef { folder, submission: Some(Arc::new(submission)), ..text.into() }
    };
    submissions.into_iter().map(engine).collect()
}

fn chosen(mut engines: Vec<EngineRef>, wanted: &[String]) -> Result<Vec<EngineRef>> {
    let is_called = |engine: &EngineRef, word: &str| {
        let student = engine.submission.as_ref().map(|own| &own.student);
        engine.text == word
            || student.is_some_and(|own| &*own.name == word || own.id.as_deref() == Some(word))
    };
    let is_unknown = |word: &&String| !engines.iter().any(|engine| is_called(engine, word));
    if let Some(word) = wanted.iter().find(is_unknown) {
        let meant = near_miss(word, engines.iter().map(|engine| &*engine.text));
        let advice = meant.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        fail!("no student has the name or id `{word}`{advice}");
    }
    engines.retain(|engine| wanted.is_empty() || wanted.iter().any(|word| is_called(engine, word)));
    Ok(engines)
}
