//! Keeping a program as it is now, to run it again after an edit.
//!
//! A program's files are copied under their absolute paths, so that relative paths between them
//! still hold. It later runs from a temporary copy of that, where no search of the folders above
//! it can find the work tree.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::work_tree_guard::WorkTreeGuard;
use crate::cases::has_case_name;
use crate::config::{BuildOptions, Invocation, PrepareCode, Settings};
use crate::os;
use crate::program::{
    Dependencies, Executable, Program, ProgramSource, Reads, Workdir, fill, shell,
};
use crate::support::IS_WINDOWS;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result, fail};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::search::{files_under, is_hidden};
use crate::support::units::ByteSize;
use crate::support::{files, paths};

/// Its name in the state folder.
pub const FOLDER: &str = "saved";
const FORMAT: u32 = 1;
const MANIFEST: &str = "manifest.json";
const FILES: &str = "files";
const LOCK: &str = "saved.lock";
/// In a manifest, this stands for the folder that holds the copies.
const HOME: &str = "{home}";
const LARGEST: ByteSize = ByteSize::mib(1024);
/// A larger file that merely lies near a script is left out, unless `depends-on` names it.
const LARGEST_NEIGHBOUR: ByteSize = ByteSize::mib(4);

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    #[serde(default)]
    engines: Vec<SavedEngine>,
}

#[derive(Serialize, Deserialize)]
struct SavedEngine {
    name: String,
    /// Suites may build one source in several ways. Older releases did not note it.
    build: Option<BuildOptions>,
    builtin: bool,
    argv: Vec<String>,
    #[serde(rename = "roots")]
    own_paths: Vec<String>,
    /// A scratch folder when absent.
    folder: Option<String>,
    /// The folder of files that it finds where it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    working_files: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prepare: Option<SavedStep>,
}

#[derive(Serialize, Deserialize)]
struct SavedStep {
    code: String,
    folder: String,
}

/// A saved engine, in a copy of its own.
pub struct Loaded {
    pub program: Executable,
    /// Absent if that is not known.
    pub build: Option<BuildOptions>,
    pub preparation: Option<PrepareCode>,
}

/// Programs that have been copied but do not have a name yet.
pub struct Draft<'a> {
    project: &'a Project,
    cancel: &'a Cancel,
    home: Arc<TempDir>,
    engines: Vec<SavedEngine>,
}

impl<'a> Draft<'a> {
    pub fn new(project: &'a Project, cancel: &'a Cancel) -> Result<Self> {
        Ok(Self {
            project,
            cancel,
            home: Arc::new(os::files::scratch_folder()?),
            engines: Vec::new(),
        })
    }

    /// Copies the engine with the user's files among its `reads`, and returns the copy so that the caller
    /// can prove that it works.
    pub fn add(
        &mut self,
        engine: &Program,
        invocation: &Invocation,
        reads: &Reads,
    ) -> Result<Program> {
        let saved = self
            .copy(engine, invocation, reads)
            .map_err(|why| Error::Failed(format!("cannot keep {}: {why}", engine.name)))?;
        let Loaded { program, preparation, .. } = saved.loaded(&self.home, self.cancel)?;
        self.engines.push(saved);
        Ok(Program { built: program.into(), preparation, ..engine.clone() })
    }

    fn copy(
        &self,
        engine: &Program,
        invocation: &Invocation,
        reads: &Reads,
    ) -> Result<SavedEngine> {
        let Some(program) = engine.executable() else { fail!("it did not build") };
        let root = self.project.root();
        // A hidden folder holds tools, such as a virtual environment, and not the program.
        let is_code = |path: &PathBuf| {
            let way = paths::path_between(root, paths::folder_of(path));
            !has_case_name(path) && !way.iter().any(|name| name != ".." && is_hidden(name))
        };
        let read = reads.users_files(root).map(paths::tidy).filter(is_code);
        let prepare = invocation.prepare.as_ref();
        let wanted = files_to_copy(program, prepare, read, self.cancel)?;
        let guard = WorkTreeGuard::at(root);
        guard.check_program(program, self.cancel)?;
        prepare.iter().try_for_each(|code| guard.check_preparation(code, invocation))?;
        for path in &wanted {
            files::copy_tree(path, &paths::path_under(self.home.path(), path), self.cancel)?;
        }
        let at_home = |path: &Path| paths::path_under(HOME.as_ref(), path).shown();
        let moves: Vec<_> = program
            .own_paths
            .iter()
            .map(|path| (paths::with_slashes(path.clone()), at_home(path)))
            .collect();
        let as_spelled_there = |word: &OsString| {
            if Path::new(word).is_absolute() {
                paths::with_slashes(word.into()).into()
            } else {
                word.clone()
            }
        };
        Ok(SavedEngine {
            name: engine.full_name().into(),
            build: Some(engine.reference.build.clone()),
            builtin: engine.solver().is_some(),
            argv: program
                .argv
                .iter()
                .map(|word| fill(as_spelled_there(word), &moves).to_string_lossy().into())
                .collect(),
            own_paths: moves
                .into_iter()
                .filter(|(path, _)| path.exists())
                .map(|(_, moved)| moved)
                .collect(),
            folder: program.workdir.paths_from().map(at_home),
            working_files: program.working_files.as_deref().map(at_home),
            prepare: prepare
                .map(|code| SavedStep { code: code.text.clone(), folder: at_home(&code.folder) }),
        })
    }

    /// Stores the programs under `name`, in place of any that had it.
    pub fn keep(self, name: &str) -> Result<()> {
        check_name(name)?;
        let _lock = files::lock(&self.project.writable_state_path(LOCK)?, self.cancel)?;
        let all = self.project.writable_state_path(FOLDER)?;
        let [target, new, old] = [name, ".new", ".old"].map(|name| all.join(name));
        for leftover in [&new, &old] {
            let _ = fs::remove_dir_all(leftover);
        }
        files::copy_tree(self.home.path(), &new.join(FILES), self.cancel)?;
        let manifest = Manifest { format: FORMAT, engines: self.engines };
        files::create(&new.join(MANIFEST), &|out| {
            Ok(serde_json::to_writer_pretty(out, &manifest)?)
        })?;
        let _ = files::rename(&target, &old);
        files::rename(&new, &target).context(|| format!("cannot write {}", target.shown()))?;
        let _ = fs::remove_dir_all(old);
        Ok(())
    }
}

fn files_to_copy(
    program: &Executable,
    prepare: Option<&PrepareCode>,
    read: impl Iterator<Item = PathBuf>,
    cancel: &Cancel,
) -> Result<BTreeSet<PathBuf>> {
    let size = |path: &PathBuf| ByteSize(path.metadata().map_or(0, |found| found.len()));
    let mut wanted = program.own_files(cancel)?;
    if let Some(PrepareCode { text, folder }) = prepare {
        // What an earlier run of the step has left is not the program.
        wanted.retain(|file| !shell::may_write(text, file));
        wanted.extend(
            shell::files_named_in(text, folder)
                .into_iter()
                .filter(|file| !program.own_paths.contains(file)),
        );
    }
    if wanted.is_empty() {
        fail!(
            "its command names no file that holds the program; give -e the binary, script or source file"
        );
    }
    if let Some(folder) = &program.working_files {
        wanted.extend(files_under(folder, cancel)?);
    }
    wanted.extend(program.own_files(cancel)?);
    wanted.extend(program.loads.list_certain(cancel).files);
    wanted.extend(read.filter(|path| size(path) <= LARGEST_NEIGHBOUR));
    wanted.extend(
        program.loads.list(cancel).files.into_iter().filter(|path| size(path) <= LARGEST_NEIGHBOUR),
    );
    if wanted.iter().map(|path| size(path).0).sum::<u64>() > LARGEST.0 {
        fail!("its command names more than {LARGEST} of files");
    }
    Ok(wanted)
}

impl SavedEngine {
    fn loaded(&self, home: &Arc<TempDir>, cancel: &Cancel) -> Result<Loaded> {
        let placed = |word: &String| -> OsString { fill(word, &[(HOME, home.path())]) };
        let folder = self.folder.as_ref().map(placed).map(PathBuf::from);
        folder.as_deref().map(files::make_folder).transpose()?;
        let own_paths: Vec<PathBuf> =
            self.own_paths.iter().map(|path| placed(path).into()).collect();
        if self.argv.is_empty() || own_paths.iter().any(|path| !path.exists()) {
            fail!("some of its files are gone; save it again");
        }
        let known = files_under(home.path(), cancel)?.into_iter().collect();
        let program = Executable {
            workdir: folder.map_or(Workdir::Scratch, Workdir::Copy),
            working_files: self.working_files.as_ref().map(placed).map(PathBuf::from),
            loads: Dependencies { known, ..Dependencies::default() },
            temporary_folders: vec![home.clone()],
            ..Executable::in_scratch(self.argv.iter().map(placed).collect(), own_paths)
        };
        let preparation = self.prepare.as_ref().map(|step| PrepareCode {
            text: step.code.clone(),
            folder: placed(&step.folder).into(),
        });
        Ok(Loaded { program, build: self.build.clone(), preparation })
    }

    /// Whether this can be `current`, since renamed or rewritten in another language.
    fn could_have_become(&self, current: &Program) -> bool {
        // With `auto`, a source in another folder solves another problem.
        let are_sources = self.folder.is_none() && matches!(current.source, ProgramSource::File(_));
        let has_moved =
            paths::folder_of(self.name.as_ref()) != paths::folder_of(current.name.as_ref());
        !(self.builtin || current.solver().is_some() || are_sources && has_moved)
    }
}

pub fn check_name(name: &str) -> Result<()> {
    if name.is_empty()
        || name.starts_with('.')
        || paths::has_separator(name)
        || IS_WINDOWS && name.contains(':')
    {
        fail!(
            "`{name}` cannot name a saved engine: it must not be empty, start with a dot or hold a slash"
        );
    }
    Ok(())
}

/// The version of `current` that was saved under `name`.
pub fn load(
    name: &str,
    current: &Program,
    invocation: &Invocation,
    project: &Project,
    cancel: &Cancel,
) -> Result<Loaded> {
    check_name(name)?;
    let folder = project.state_path(FOLDER).map(|all| all.join(name));
    let Some(folder) = folder.filter(|folder| folder.join(MANIFEST).exists()) else {
        fail!(
            "nothing is saved under that name; `caserun bench --save {name}` keeps today's program"
        );
    };
    // A read-only checkout cannot be locked, but nor can it be saved to.
    let _lock = project.state_path(LOCK).map(|path| files::lock(&path, cancel));
    let engines = read_manifest(&folder.join(MANIFEST))?.engines;
    let mut namesakes =
        Vec::from_iter(engines.iter().filter(|saved| saved.name == current.full_name()));
    // Suites may prepare for one engine in several ways.
    let step_of = |saved: &SavedEngine| saved.prepare.as_ref().map(|step| step.code.clone());
    if namesakes.iter().any(|saved| step_of(saved) != step_of(namesakes[0])) {
        namesakes.retain(|saved| {
            step_of(saved).as_ref() == invocation.prepare.as_ref().map(|code| &code.text)
        });
        if namesakes.is_empty() {
            fail!("it holds that with several `prepare` steps, and none is today's");
        }
    }
    let built_with = |options: &BuildOptions| {
        namesakes.iter().find(|saved| saved.build.as_ref() == Some(options))
    };
    // Up to release 3, every build was made as for a judge.
    let built_alike = built_with(&current.reference.build).or_else(|| {
        built_with(&BuildOptions { is_for_no_judge: false, ..current.reference.build.clone() })
    });
    let saved = match (built_alike, &namesakes[..], &engines[..]) {
        // A change of flags may be the very change that is to be measured.
        (Some(&saved), ..) | (None, &[saved], _) => saved,
        (None, [_, ..], _) => fail!("it holds several builds of that, and none with today's flags"),
        (None, [], [only]) if only.could_have_become(current) => only,
        (None, [], all) => fail!(
            "it holds only {}",
            Vec::from_iter(all.iter().map(|saved| &*saved.name)).join(", ")
        ),
    };
    if invocation.prepare.is_some() && saved.prepare.is_none() {
        fail!(
            "it was saved with no `prepare`, and would be given what today's makes; save it again"
        );
    }
    let home = Arc::new(os::files::scratch_folder()?);
    files::copy_tree(&folder.join(FILES), home.path(), cancel)?;
    saved.loaded(&home, cancel)
}

fn read_manifest(path: &Path) -> Result<Manifest> {
    let text = fs::read(path).context(|| format!("cannot read {}", path.shown()))?;
    let manifest: Manifest =
        serde_json::from_slice(&text).context(|| format!("{} is damaged", path.shown()))?;
    if manifest.format > FORMAT {
        fail!("it was saved in format {}, by a newer caserun", manifest.format);
    }
    Ok(manifest)
}

pub fn protect(real: &Path, settings: &Settings) -> Option<&'static str> {
    let folder = paths::real_path(&settings.project.state_path(FOLDER)?);
    real.starts_with(folder).then_some("a saved engine")
}
