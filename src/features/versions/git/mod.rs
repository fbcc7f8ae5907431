//! Building an engine as it was at a git revision, away from the work tree and its index.

mod caserun;
mod repository;

pub use repository::Repository;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::work_tree_guard::WorkTreeGuard;
use crate::config::{Catalog, ConfigFile, PrepareCode, ProgramRef, Settings};
use crate::os;
use crate::program::{
    Builder, Built, Executable, Program, ProgramSource, ROOT_VARIABLE, Setup, SourceFile, Workdir,
    defined_source, shell,
};
use crate::run::Job;
use crate::support::error::{Result, fail};
use crate::support::project::Project;
use crate::support::{files, paths};

pub use caserun::build_work_tree;

use crate::support::paths::Shown;

/// A revision's files, in a temporary folder.
pub struct Revision {
    /// The id of its file tree.
    id: OsString,
    work_tree: PathBuf,
    scratch: Arc<TempDir>,
}

impl Revision {
    pub fn export(name: &str, project: &Project) -> Result<Self> {
        let repository = Repository::around(project.root())?;
        let id = repository.id_of("tree", name)?;
        let revision = Self {
            id,
            work_tree: repository.top.clone(),
            scratch: Arc::new(os::files::scratch_folder()?),
        };
        repository.export(
            &revision.id,
            &revision.tree(),
            &revision.scratch.path().join("index"),
        )?;
        Ok(revision)
    }

    /// Also returns the revision's own `prepare`, if its cases have one today.
    pub fn build(&self, job: &Job, builder: &mut Builder) -> Result<(Built, Option<PrepareCode>)> {
        let (current, invocation) = (&*job.judge.engine, &job.judge.rules.invocation);
        let settings = builder.resolver.settings;
        let old_path = settings
            .catalog
            .file
            .as_ref()
            .and_then(|path| self.place_of(path).ok())
            .filter(|path| path.exists());
        let is_wanted = current.solver().is_none() || invocation.prepare.is_some();
        let config = old_path
            .filter(|_| is_wanted)
            .map(|path| ConfigFile::read(&path, &settings.project, settings.seams))
            .transpose()?;
        let preparation = invocation
            .prepare
            .as_ref()
            .map(|code| self.old_preparation(code, &job.case.input, config.as_ref(), settings))
            .transpose()?;
        let built =
            self.build_engine(current, config.as_ref().map(|file| &file.catalog), builder)?;
        if let (Built::Executable(program), None) = (&built, current.solver()) {
            let guard = WorkTreeGuard::at(&self.work_tree);
            for (old, today) in preparation.iter().zip(&invocation.prepare) {
                guard.check_preparation(old, invocation)?;
                self.check_has_tools(old, today)?;
            }
            if program.workdir.paths_from().is_some() {
                self.check_runs_old_files(program, preparation.as_ref())?;
            }
        }
        Ok((built, preparation))
    }

    /// A flag holds for every revision. Otherwise it is that of the revision's own config, if that has one.
    fn old_preparation(
        &self,
        code: &PrepareCode,
        input: &Path,
        config: Option<&ConfigFile>,
        settings: &Settings,
    ) -> Result<PrepareCode> {
        let rulebook = &settings.rulebook;
        let suite = settings.suite_of(input).map(|index| &*rulebook.suites[index].name);
        let old = config
            .filter(|_| rulebook.flags.prepare.is_none())
            .and_then(|config| config.preparation(suite));
        Ok(PrepareCode {
            text: old.unwrap_or(code).text.clone(),
            folder: self.place_of(&code.folder)?,
        })
    }

    /// A compiler that git does not track is in a revision only if that has built it.
    fn check_has_tools(&self, old: &PrepareCode, today: &PrepareCode) -> Result<()> {
        let mut tools = shell::programs_run_by(&old.text, &today.folder).into_iter();
        if let Some(tool) = tools.find(|tool| self.place_of(tool).is_ok_and(|old| !old.exists())) {
            fail!(
                "its `prepare` runs {}, which is not in that revision; give the engine a `build` step under [engines] that makes it",
                tool.shown()
            );
        }
        Ok(())
    }

    fn build_engine(
        &self,
        current: &Program,
        old_catalog: Option<&Catalog>,
        builder: &mut Builder,
    ) -> Result<Built> {
        if current.solver().is_some() {
            return caserun::build_revision(&current.name, &self.id, &self.tree(), builder);
        }
        let cancel = builder.resolver.cancel;
        let guard = WorkTreeGuard::at(&self.work_tree);
        let mut source = self.source_of(current, old_catalog)?;
        self.take_old_includes(&mut source)?;
        check_build(&source, &guard)?;
        builder.steps.isolated_in = Some(self.scratch.path().into());
        let outcome = builder.build_source(&format!("{} as it was", current.name), &source);
        builder.steps.isolated_in = None;
        let (built, dependencies) = outcome?;
        guard.check_inputs(&dependencies.known)?;
        let mut program = match built {
            Built::Executable(program) => program,
            Built::Unusable(why) => return Err(why.into()),
            other => return Ok(other),
        };
        if let ProgramSource::Command { setup, .. } = &source {
            program.workdir = Workdir::Copy(setup.folder.clone());
        }
        guard.check_program(&program, cancel)?;
        program.temporary_folders.push(self.scratch.clone());
        Ok(Built::Executable(program))
    }

    fn tree(&self) -> PathBuf {
        paths::resolve(self.scratch.path(), "tree")
    }

    /// Where a path of the work tree is in this revision.
    fn place_of(&self, path: &Path) -> Result<PathBuf> {
        match path.strip_prefix(&self.work_tree) {
            Ok(inside) => Ok(paths::resolve(&self.tree(), inside)),
            Err(_) => fail!("{} is outside the repository", path.shown()),
        }
    }

    fn check_runs_old_files(
        &self,
        program: &Executable,
        preparation: Option<&PrepareCode>,
    ) -> Result<()> {
        let tree = paths::real_path(&self.tree());
        let is_old =
            |path: &PathBuf| paths::canonical(path).is_ok_and(|real| real.starts_with(&tree));
        let is_current = |path: &&PathBuf| !is_old(path) && path.starts_with(&self.work_tree);
        if let Some(path) = program.own_paths.iter().find(is_current) {
            fail!("its command names {}, which is today's; use a relative path", path.shown());
        }
        let is_prepared_by_old_files = |code: &PrepareCode| {
            code.text.contains(ROOT_VARIABLE)
                || shell::files_named_in(&code.text, &code.folder).iter().any(is_old)
        };
        if !program.own_paths.iter().any(is_old)
            && !preparation.is_some_and(is_prepared_by_old_files)
        {
            let advice = "give -e a source file, or a `build` step under [engines]";
            fail!("its command names no file that the revision holds or builds; {advice}");
        }
        Ok(())
    }

    /// By the revision's own config, if it has one, since a changed compiler flag is a change too.
    fn source_of(&self, current: &Program, old_catalog: Option<&Catalog>) -> Result<ProgramSource> {
        if let Some(catalog) = old_catalog
            && let Some(definition) = catalog.engines.get(&current.name)
        {
            let through_shell = current.source.setup().is_some_and(|setup| setup.through_shell);
            let source = defined_source(definition, catalog, through_shell)?;
            return Ok(source.adapted_to(&current.reference));
        }
        match &current.source {
            ProgramSource::File(file) => self.old_file(file, &current.reference, old_catalog),
            ProgramSource::Command { words, setup } => self.old_command(words, setup),
            ProgramSource::InProcess(_) | ProgramSource::Tree | ProgramSource::Unusable(_) => {
                Ok(current.source.clone())
            }
        }
    }

    fn old_file(
        &self,
        file: &SourceFile,
        reference: &ProgramRef,
        old_catalog: Option<&Catalog>,
    ) -> Result<ProgramSource> {
        let path = self.place_of(&file.path)?;
        if !path.exists() {
            fail!("{} is not in that revision", file.path.shown());
        }
        let old_language = old_catalog.and_then(|catalog| catalog.language_of(&path));
        let source = ProgramSource::File(Box::new(SourceFile {
            language: old_language.unwrap_or(&file.language).clone(),
            others: file
                .others
                .iter()
                .filter_map(|path| self.place_of(path).ok())
                .filter(|old| old.exists())
                .collect(),
            arguments: file.arguments.clone(),
            setup: self.old_setup(&file.setup)?,
            folder: file.folder.as_ref().map(|folder| self.place_of(folder)).transpose()?,
            hints: file.hints.clone(),
            program_name: file.program_name.clone(),
            path,
        }));
        // Today's language has had the engine's flags added already.
        Ok(if old_language.is_some() { source.adapted_to(reference) } else { source })
    }

    /// A grader in the repository is a part of the program, and may have changed too.
    fn take_old_includes(&self, source: &mut ProgramSource) -> Result<()> {
        let ProgramSource::File(file) = source else { return Ok(()) };
        file.hints.includes = file.hints.includes_for(&file.language.name);
        for include in &mut file.hints.includes {
            let Ok(old) = self.place_of(&include.path) else { continue };
            if !old.exists() {
                fail!("{} is not in that revision", include.path.shown());
            }
            include.path = old;
        }
        Ok(())
    }

    fn old_command(&self, words: &[String], setup: &Setup) -> Result<ProgramSource> {
        let is_untracked = |word: &&String| {
            let path = paths::resolve(&setup.folder, word);
            path.is_file() && self.place_of(&path).is_ok_and(|old| !old.exists())
        };
        if let Some(word) = words
            .iter()
            .find(is_untracked)
            .filter(|_| setup.build.is_empty() && !setup.has_prepare_step)
        {
            fail!(
                "{word} is not in that revision; give -e the source file, or a `build` step under [engines]"
            );
        }
        Ok(ProgramSource::Command { words: words.into(), setup: self.old_setup(setup)? })
    }

    fn old_setup(&self, setup: &Setup) -> Result<Setup> {
        let folder = self.place_of(&setup.folder)?;
        let depends_on = setup.depends_on.clone().starting_from(&folder);
        Ok(Setup { folder, depends_on, ..setup.clone() })
    }
}

/// Makes sure that nothing in the build of `source` leads back to the work tree.
fn check_build(source: &ProgramSource, guard: &WorkTreeGuard) -> Result<()> {
    let setup = match source {
        ProgramSource::InProcess(_) | ProgramSource::Tree | ProgramSource::Unusable(_) => {
            return Ok(());
        }
        ProgramSource::Command { setup, .. } => setup,
        ProgramSource::File(file) => {
            guard.check_build(&file.language.build)?;
            &file.setup
        }
    };
    files::make_folder(&setup.folder)?;
    guard.check_build(&setup.build)
}
