//! The private copy of a tree, with its zips unpacked and nothing that was built before.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;
use walkdir::WalkDir;

use crate::config::{Catalog, Settings, SourceTree, TreeSteps, Upload};
use crate::os;
use crate::program::command::dependencies::CodeFiles;
use crate::program::source::folder::MAKEFILES;
use crate::support::archive::{Allowance, LeftOut, Unpacker, without_ending};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail};
use crate::support::files::{self, entries_of};
use crate::support::paths::{self, Shown, folder_of};
use crate::support::search::{files_under, is_hidden};
use crate::support::text::{Content, encoding};
use crate::support::units::ByteSize;

const ALLOWANCE: Allowance = Allowance::new(ByteSize::mib(128), 10_000);
const MOST_NESTED_ZIPS: usize = 3;
const DEEPEST: usize = 50;
const SCRIPTS: [&str; 2] = ["build", "run"];
const PROJECT_FILES: [&str; 2] = ["Cargo.toml", "go.mod"];
/// They ask for a compiler that the machine may not have.
const TOOLCHAIN_FILES: [&str; 2] = ["rust-toolchain", "rust-toolchain.toml"];
const GENERATED_FOLDERS: [&str; 7] =
    ["target", "node_modules", "__MACOSX", "__pycache__", "venv", "CMakeFiles", "site-packages"];
/// What a compiler left, where the file's first bytes do not show that.
const BUILT_EXTENSIONS: [&str; 6] = ["o", "a", "exe", "pyc", "gch", "ppu"];
const CMAKE_MARK: &[u8] = b"# CMAKE generated file";
/// The code in these belongs with the folder that holds them.
const SOURCE_FOLDERS: [&str; 4] = ["src", "source", "include", "lib"];

pub struct PrivateCopy {
    pub home: Arc<TempDir>,
    /// The folder in `home` where its author worked, below any that only wrap it.
    pub top: PathBuf,
    /// The name of its one file, where that is its author's name or a service's and not the program's.
    pub nameless_file: Option<PathBuf>,
    /// What was left out, and why.
    pub remarks: Vec<String>,
    /// The files that it was made from.
    pub originals: Vec<PathBuf>,
}

struct Copier<'a> {
    allowance: Allowance,
    remarks: Vec<String>,
    originals: Vec<PathBuf>,
    catalog: &'a Catalog,
    cancel: &'a Cancel,
}

impl PrivateCopy {
    /// Makes the copy in `home`, which is empty. An error is the tree's own fault.
    pub fn of(
        tree: &SourceTree,
        home: TempDir,
        settings: &Settings,
        cancel: &Cancel,
    ) -> Result<Self> {
        let catalog = &settings.catalog;
        let remarks = tree.remarks.clone();
        let mut copier =
            Copier { allowance: ALLOWANCE, remarks, originals: Vec::new(), catalog, cancel };
        for Upload { path, name } in &tree.uploads {
            copier.copy(path, &home.path().join(name))?;
        }
        settings
            .seams
            .all::<Unpacker>()
            .try_for_each(|unpacker| copier.unpack_zips(home.path(), unpacker))?;
        let code = CodeFiles::of(catalog);
        for file in files_under(home.path(), cancel)? {
            tidy(&file, &code)?;
        }
        keep_empty_folders(home.path())?;
        let mut top = home.path().to_owned();
        while let Some(inner) = wrapped_by(&top, &tree.steps, catalog, cancel)? {
            lend_data(&top, &inner, &code)?;
            top = inner;
        }

        Ok(Self {
            home: home.into(),
            top,
            nameless_file: tree.nameless_file.clone(),
            remarks: copier.remarks,
            originals: copier.originals,
        })
    }
}

impl Copier<'_> {
    fn copy(&mut self, upload: &Path, to: &Path) -> Result<()> {
        let real = paths::real_path(upload);
        let is_wanted =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_left_out(entry.file_name());
        // A clone's `.git` may hold the credentials of whoever made the clone.
        let is_its_own =
            |file: &Path| file.strip_prefix(&real).is_ok_and(|name| !name.iter().any(is_left_out));
        for entry in WalkDir::new(&real).into_iter().filter_entry(is_wanted) {
            self.cancel.check()?;
            let entry = entry.context(|| "cannot read it")?;
            if entry.depth() > DEEPEST {
                fail!("it is more than {DEEPEST} folders deep");
            }
            let name = paths::path_between(&real, entry.path());
            let copy = paths::resolve(to, &name);
            let original = paths::real_path(entry.path());
            if entry.file_type().is_dir() {
                self.allowance.spend(0)?;
                files::make_folder(&copy)?;
            } else if is_its_own(&original) && original.is_file() {
                let doing = || format!("cannot copy {}", original.shown());
                self.allowance.spend(original.metadata().context(doing)?.len())?;
                let content = Content::open(&original).context(doing)?;
                files::create(&copy, &|out| content.write_to(out))?;
                self.originals.push(original);
            } else {
                self.leave_out_link(&name);
            }
        }
        Ok(())
    }

    /// Each zip becomes a folder of its name.
    fn unpack_zips(&mut self, home: &Path, unpacker: &Unpacker) -> Result<()> {
        for depth in 0.. {
            let mut zips = files_under(home, self.cancel)?;
            zips.retain(|path| (unpacker.can_open)(path));
            if zips.is_empty() {
                break;
            } else if depth == MOST_NESTED_ZIPS {
                fail!("its zips are nested more than {MOST_NESTED_ZIPS} deep");
            }
            zips.iter().try_for_each(|zip| self.unpack(zip, unpacker))?;
        }
        Ok(())
    }

    fn unpack(&mut self, zip: &Path, unpacker: &Unpacker) -> Result<()> {
        let name = zip.file_name().unwrap_or_default().display();
        let mut folder = without_ending(zip);
        let is_wanted: fn(&Path) -> bool = |path| !path.iter().any(is_left_out);
        // Whoever hands in a folder and a zip of it has handed in one thing.
        let is_code = |file: &PathBuf| self.catalog.language_of(file).is_some();
        if folder.is_dir() && files_under(&folder, self.cancel)?.iter().any(is_code) {
            self.remarks.push(format!("the folder was taken in place of {name}"));
        } else {
            if folder.exists() {
                folder.add_extension("unpacked");
            }
            match (unpacker.unpack)(zip, &folder, is_wanted, &mut self.allowance, self.cancel) {
                Ok(LeftOut { damaged, .. }) if !damaged.is_empty() => {
                    fail!("cannot unpack {name}: {}", damaged[0].1)
                }
                Ok(LeftOut { links, .. }) => {
                    links.iter().for_each(|link| self.leave_out_link(link))
                }
                Err(Error::Failed(why)) => fail!("cannot unpack {name}: {why}"),
                Err(error) => return Err(error),
            }
        }
        fs::remove_file(zip).context(|| format!("cannot remove the copy of {name}"))
    }

    fn leave_out_link(&mut self, name: &Path) {
        self.remarks.push(format!("the link {} was left out", name.shown()));
    }
}

fn is_left_out(name: &OsStr) -> bool {
    is_hidden(name)
        || GENERATED_FOLDERS.iter().any(|folder| name == *folder)
        || TOOLCHAIN_FILES.iter().any(|file| name == *file)
        || name.as_encoded_bytes().starts_with(b"cmake-build-")
}

/// Removes a file that was built, and makes code plain text. A zip may have lost a script's mode.
fn tidy(file: &Path, code: &CodeFiles) -> Result<()> {
    let attempt = || {
        let content = Content::open(file)?;
        let is_from_cmake =
            file.ends_with("CMakeCache.txt") || content.read(0..64)?.starts_with(CMAKE_MARK);
        if content.is_compiled()
            || is_from_cmake
            || BUILT_EXTENSIONS.contains(&paths::extension(file))
        {
            return fs::remove_file(file);
        }
        let is_script = *content.read(0..2)? == *b"#!";
        if (is_script || code.contains(file) || starts_a_build(file))
            && let Some(plain) = encoding::normalise(&content)?
        {
            fs::write(file, Vec::from(plain.bytes()?))?;
        }
        // Java's compiler would refuse even a comment that is in a system's own code page.
        if paths::extension(file) == "java" {
            fs::write(file, &*String::from_utf8_lossy(&fs::read(file)?))?;
        }
        if is_script { os::files::make_executable(file) } else { Ok(()) }
    };
    attempt().context(|| format!("cannot prepare {}", file.shown()))
}

/// Later copies are made file by file, and a program may expect a folder that it has handed in.
fn keep_empty_folders(home: &Path) -> Result<()> {
    let folders =
        WalkDir::new(home).into_iter().flatten().filter(|entry| entry.file_type().is_dir());
    let empty = folders.filter(|folder| entries_of(folder.path()).next().is_none());
    let marks = Vec::from_iter(empty.map(|folder| folder.path().join(".keep")));
    marks.iter().try_for_each(|mark| files::create(mark, &|_| Ok(())).map(drop))
}

fn starts_a_build(file: &Path) -> bool {
    MAKEFILES.iter().chain(&SCRIPTS).any(|name| file.ends_with(name))
}

/// The one folder in `folder` that holds all of its code, if there is such.
fn wrapped_by(
    folder: &Path,
    steps: &TreeSteps,
    catalog: &Catalog,
    cancel: &Cancel,
) -> Result<Option<PathBuf>> {
    let has_a_jar =
        entries_of(&folder.join("lib")).any(|entry| paths::extension(&entry.path()) == "jar");
    if has_a_jar || PROJECT_FILES.iter().any(|name| folder.join(name).is_file()) {
        return Ok(None);
    }
    let files = files_under(folder, cancel)?;
    let code =
        files.iter().filter(|file| catalog.language_of(file).is_some() || starts_a_build(file));
    let mut holders = code.map(|file| file.ancestors().find(|above| folder_of(above) == folder));
    let first = holders.next().flatten().filter(|first| first.is_dir());
    let is_named = |inner: &Path| {
        let name = inner.file_name().unwrap_or_default().to_string_lossy();
        SOURCE_FOLDERS.contains(&&*name) || steps.names_folder(&name)
    };
    let is_a_package =
        |inner: &Path| ["__init__.py", "__main__.py"].iter().any(|name| inner.join(name).exists());
    let only = first.filter(|inner| {
        !is_named(inner) && !is_a_package(inner) && holders.all(|other| other == first)
    });
    Ok(only.map(PathBuf::from))
}

/// Copies the data files that lie directly in one folder to another that lacks them, since nothing
/// says in which of the two its author ran the program.
pub fn lend_data(from: &Path, to: &Path, code: &CodeFiles) -> Result<()> {
    for entry in entries_of(from) {
        let (file, link) = (entry.path(), to.join(entry.file_name()));
        if file.is_file() && !code.contains(&file) && !link.exists() {
            fs::hard_link(&file, &link).context(|| format!("cannot make {}", link.shown()))?;
        }
    }
    Ok(())
}
