//! Keeping today's programs, to run them again after an edit.
//!
//! A program's files are copied under their absolute paths, so that relative paths between them
//! still hold. It later runs from a temporary copy of that, where no search of the folders above
//! it can find today's code.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::dependencies::Dependencies;
use super::isolation::Today;
use super::program::{Program, Workdir, fill};
use super::{Body, Engine, Recipe};
use crate::error::{Context, Error, Result, fail};
use crate::files;
use crate::units::ByteSize;

const FORMAT: u32 = 1;
const MANIFEST: &str = "manifest.json";
const FILES: &str = "files";
const HOME: &str = "{home}";
const LARGEST: ByteSize = ByteSize::mib(1024);
/// A larger file that merely lies near a script is left out, unless `depends-on` names it.
const LARGEST_NEIGHBOUR: ByteSize = ByteSize::mib(4);

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    #[serde(default)]
    engines: Vec<Kept>,
}

/// `{home}` in any of these stands for the folder that holds the copies.
#[derive(Serialize, Deserialize)]
struct Kept {
    name: String,
    builtin: bool,
    argv: Vec<String>,
    roots: Vec<String>,
    /// A scratch folder when absent.
    folder: Option<String>,
}

/// Programs that have been copied but do not have a name yet.
pub struct Draft {
    home: Arc<TempDir>,
    engines: Vec<Kept>,
}

impl Draft {
    pub fn new() -> Result<Self> {
        Ok(Self { home: Arc::new(files::scratch_folder()?), engines: Vec::new() })
    }

    /// Copies the engine, and returns the copy so that the caller can prove that it works.
    pub fn add(&mut self, engine: &Engine) -> Result<Engine> {
        let kept = self
            .copy(engine)
            .map_err(|why| Error::Failed(format!("cannot keep {}: {why}", engine.name)))?;
        let body = Body::Program(kept.program(&self.home)?);
        self.engines.push(kept);
        Ok(Engine { body, ..engine.clone() })
    }

    fn copy(&self, engine: &Engine) -> Result<Kept> {
        let Body::Program(program) = &engine.body else { fail!("it did not build") };
        let own_files = program.own_files();
        let is_small =
            |path: &PathBuf| path.metadata().is_ok_and(|found| found.len() <= LARGEST_NEIGHBOUR.0);
        let certain = Dependencies { surroundings: None, ..program.loads.clone() }.list().files;
        let mut paths = program.files();
        paths.retain(|path| own_files.contains(path) || certain.contains(path) || is_small(path));
        if own_files.is_empty() {
            fail!(
                "its command names no file that holds the program; give -e the binary, script or source file"
            );
        }
        if paths
            .iter()
            .filter_map(|path| path.metadata().ok())
            .map(|found| found.len())
            .sum::<u64>()
            > LARGEST.0
        {
            fail!("its command names more than {LARGEST} of files");
        }
        Today::at(&files::absolute(Path::new(""))).check_program(program)?;
        for path in &paths {
            files::copy_tree(path, &self.home.path().join(path.strip_prefix("/").unwrap_or(path)))?;
        }
        let at_home = |path: &Path| format!("{HOME}{}", path.display());
        let moves: Vec<_> = program.roots.iter().map(|root| (root, at_home(root))).collect();
        Ok(Kept {
            name: engine.name.clone(),
            builtin: engine.builtin().is_some(),
            argv: program
                .argv
                .iter()
                .map(|word| fill(word, &moves).to_string_lossy().into())
                .collect(),
            roots: moves.into_iter().map(|(_, moved)| moved).collect(),
            folder: match &program.workdir {
                Workdir::Scratch => None,
                Workdir::Current { paths_from: folder } | Workdir::Copy(folder) => {
                    Some(at_home(&files::absolute(folder)))
                }
            },
        })
    }

    /// Stores the programs under `name`, in place of any that had it.
    pub fn keep(self, name: &str) -> Result<()> {
        let target = folder_for(name)?;
        let _lock = files::lock(&files::state_path("saved.lock")?, None)?;
        let (new, old) = (target.with_file_name(".new"), target.with_file_name(".old"));
        let _ = [&new, &old].map(fs::remove_dir_all);
        files::copy_tree(self.home.path(), &new.join(FILES))?;
        let manifest = Manifest { format: FORMAT, engines: self.engines };
        files::replace(&new.join(MANIFEST), |out| {
            Ok(serde_json::to_writer_pretty(out, &manifest)?)
        })?;
        let _ = fs::rename(&target, &old);
        fs::rename(&new, &target).context(|| format!("cannot write {}", target.display()))?;
        let _ = fs::remove_dir_all(old);
        Ok(())
    }
}

impl Kept {
    fn program(&self, home: &Arc<TempDir>) -> Result<Program> {
        let placed = |word: &String| -> OsString { fill(word, &[(HOME, home.path())]) };
        let folder = self.folder.as_ref().map(placed).map(PathBuf::from);
        if let Some(folder) = &folder {
            fs::create_dir_all(folder).context(|| format!("cannot make {}", folder.display()))?;
        }
        let roots: Vec<PathBuf> = self.roots.iter().map(|root| placed(root).into()).collect();
        if self.argv.is_empty() || roots.iter().any(|root| !root.exists()) {
            fail!("some of its files are gone; save it again");
        }
        let workdir = folder.map_or(Workdir::Scratch, Workdir::Copy);
        Ok(Program {
            argv: self.argv.iter().map(placed).collect(),
            workdir,
            roots,
            loads: Dependencies {
                known: files::files_under(home.path())?.into_iter().collect(),
                ..Dependencies::default()
            },
            homes: vec![home.clone()],
        })
    }
}

pub fn folder_for(name: &str) -> Result<PathBuf> {
    if name.is_empty() || name.starts_with('.') || name.contains('/') {
        fail!(
            "`{name}` cannot name a saved engine: it must not be empty, start with a dot or hold a slash"
        );
    }
    Ok(Path::new(files::STATE).join("saved").join(name))
}

pub(super) fn load(name: &str, today: &Engine) -> Result<Program> {
    let folder = folder_for(name)?;
    let path = folder.join(MANIFEST);
    if !path.exists() {
        fail!(
            "nothing is saved under that name; `caserun bench --save {name}` keeps today's program"
        );
    }
    // A read-only checkout cannot be locked, but nor can it be saved to.
    let _lock = files::lock(&Path::new(files::STATE).join("saved.lock"), None);
    let text = fs::read(&path).context(|| format!("cannot read {}", path.display()))?;
    let manifest: Manifest =
        serde_json::from_slice(&text).context(|| format!("{} is damaged", path.display()))?;
    if manifest.format > FORMAT {
        fail!("it was saved in format {}, by a newer caserun", manifest.format);
    }
    // With `auto`, a source in another folder solves another problem.
    let is_elsewhere = |kept: &Kept| {
        let [old, new] = [&kept.name, &today.name].map(Path::new);
        kept.folder.is_none()
            && matches!(today.recipe, Recipe::Source(_))
            && files::folder_of(old) != files::folder_of(new)
    };
    let kept =
        match (manifest.engines.iter().find(|kept| kept.name == today.name), &manifest.engines[..])
        {
            (Some(kept), _) => kept,
            // The one saved program, since renamed or rewritten in another language.
            (None, [only]) if !only.builtin && today.builtin().is_none() && !is_elsewhere(only) => {
                only
            }
            (None, all) => fail!(
                "it holds only {}",
                Vec::from_iter(all.iter().map(|kept| &*kept.name)).join(", ")
            ),
        };
    let home = Arc::new(files::scratch_folder()?);
    files::copy_tree(&folder.join(FILES), home.path())?;
    kept.program(&home)
}
