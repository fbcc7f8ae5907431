//! Building one engine, of whatever kind.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::compilation::Compilation;
use super::includes::{self, Assembled};
use super::precompiled::HeaderUse;
use super::source_copy::Draft;
use super::steps::{Announce, StepRunner, find_tool};
use super::{cargo, node};
use crate::config::{Constants, Language, ProgramRef, Settings};
use crate::program::built::{Built, Program};
use crate::program::command::dependencies::{self, Dependencies};
use crate::program::command::executable::{Executable, Workdir, locate};
use crate::program::command::placeholders::fill;
use crate::program::command::setup::Setup;
use crate::program::command::shell;
use crate::program::sandbox::Sandbox;
use crate::program::source::folder;
use crate::program::source::java::JavaSource;
use crate::program::source::named::{
    NamedSource, ProgramSource, SourceFile, Unusable, UnusableCause,
};
use crate::program::source::resolver::Resolver;
use crate::support::IS_WINDOWS;
use crate::support::error::{Error, Result, cause, fail, near_miss};
use crate::support::paths::{self, Shown};
use crate::support::text::encoding;

pub struct Builder<'a> {
    pub resolver: Resolver<'a>,
    pub steps: StepRunner<'a>,
    pub header_use: HeaderUse,
}

/// What a build came to, and the files that it depends on.
type BuildOutcome = (Built, Dependencies);

impl<'a> Builder<'a> {
    pub fn new(resolver: Resolver<'a>, announce: Announce<'a>) -> Self {
        let steps = StepRunner::new(&resolver.settings.project, resolver.cancel, announce);
        Self { resolver, steps, header_use: HeaderUse::Own }
    }

    /// An engine that cannot be built or cannot be used is no error.
    pub fn build(&mut self, named: &NamedSource) -> Result<Program> {
        let ProgramRef { hints, sandbox, .. } = &named.reference;
        self.enclose(&named.reference)?;
        let is_confined_folder = sandbox.is_some() && named.reference.path().is_dir();
        let (mut built, dependencies) = match (&named.source, &hints.constants) {
            (ProgramSource::Command { .. }, Some(constants)) => self.script(named, constants)?,
            (ProgramSource::Command { .. }, None) if is_confined_folder => {
                self.script(named, &Constants::default())?
            }
            (source, _) if sandbox.is_some() && source.has_own_build_step() => {
                let why = "has a build step that runs in the project, which the sandbox keeps shut";
                self.unusable(UnusableCause::Malformed.because(format!("{} {why}", named.name)))
            }
            _ => self.build_source(&named.name, &named.source)?,
        };
        let Resolver { settings, cancel, .. } = self.resolver;
        let has_data = || {
            let is_the_users =
                matches!(named.source, ProgramSource::File(_)) && hints.constants.is_none();
            is_the_users && folder::has_data(&named.reference.path(), &settings.catalog, cancel)
        };
        if let Built::Executable(program) = &mut built
            && named.reference.path().is_dir()
            && (hints.runs_among_its_files || has_data())
        {
            program.working_files.get_or_insert(named.reference.path());
        }
        Ok(self.enclosed(Program::new(named.clone(), built, dependencies)))
    }

    /// From now on builds are confined, if this engine is to be.
    pub fn enclose(&mut self, engine: &ProgramRef) -> Result<()> {
        let sandbox =
            engine.sandbox.as_ref().map(|options| Sandbox::new(options, self.resolver.settings));
        self.steps.sandbox = sandbox.transpose()?;
        Ok(())
    }

    /// Passes the build's sandbox on to the engine, with the engine's own files opened.
    pub fn enclosed(&mut self, engine: Program) -> Program {
        let Some(mut sandbox) = self.steps.sandbox.take() else { return engine };
        if let Some(program) = engine.executable() {
            let files = program.own_paths.iter().chain(&program.working_files).cloned();
            let setup_folder = engine.source.setup().map(|setup| setup.folder.clone());
            let folder = setup_folder.filter(|folder| *folder == engine.reference.path());
            let declared = engine.source.declared_files(self.steps.cancel);
            sandbox = sandbox.reading(files.chain(folder).chain(declared));
            sandbox = sandbox.running(program.argv[0].as_ref());
        }
        Program { sandbox: Some(sandbox.into()), ..engine }
    }

    /// For a program that runs by a script of its own, and may be built by one, but not where it lies.
    fn script(&mut self, named: &NamedSource, constants: &Constants) -> Result<BuildOutcome> {
        let project = &self.resolver.settings.project;
        let original = named.reference.path();
        let builds_itself = named.source.has_own_build_step();
        let mut draft = Draft::default();
        if original.exists() && (builds_itself || !constants.is_empty()) {
            draft.lay(&original, constants, self.steps.cancel)?;
        }
        let copy = match (builds_itself, draft.has_constants) {
            (true, _) => draft.in_scratch()?,
            (false, true) => draft.keep(project, self.steps.cancel)?,
            (false, false) => return self.build_source(&named.name, &named.source),
        };
        let file_name = original.file_name().filter(|_| original.is_file());
        let path = file_name.map_or(copy.folder.clone(), |name| copy.folder.join(name));
        let source =
            self.resolver.resolve(&ProgramRef::of_path(&path, project), Path::new(""))?.source;
        let (mut built, mut dependencies) = self.with_own_step(&named.name, &source, true)?;
        if let Built::Executable(program) = &mut built
            && named.reference.hints.runs_among_its_files
        {
            program.working_files = Some(copy.folder.clone());
        }
        if let Built::Executable(program) = &mut built
            && self.steps.sandbox.is_some()
        {
            program.own_paths.push(copy.folder.clone());
        }
        copy.hand_over(&mut built, &mut dependencies, project);
        Ok((built, dependencies))
    }

    pub fn build_source(&mut self, name: &str, source: &ProgramSource) -> Result<BuildOutcome> {
        self.with_own_step(name, source, self.steps.sandbox.is_some())
    }

    fn with_own_step(
        &mut self,
        name: &str,
        source: &ProgramSource,
        is_a_copy: bool,
    ) -> Result<BuildOutcome> {
        let Some(setup) = source.setup().filter(|setup| !setup.build.is_empty()) else {
            return self.after_own_step(name, source);
        };
        let mut dependencies =
            Dependencies { declared: vec![setup.depends_on.clone()], ..Dependencies::default() };
        if let Err(why) = find_tool(setup.build[0].as_ref(), &setup.folder, name) {
            return Ok((Built::Unusable(why), dependencies));
        }
        (self.steps.announce)(&format!("building {name}"));
        let step = if is_a_copy {
            self.steps.run_in_copy(&setup.build, &setup.folder, name)?
        } else {
            self.steps.run_own_step(&setup.build, &setup.folder, name)?
        };
        dependencies.of_build = step.reads.clone();
        if let Some(log) = step.failure_log(&setup.folder) {
            return Ok((Built::Failed(log), dependencies));
        }
        let (built, later) = self.after_own_step(name, source)?;
        dependencies.declared.extend(later.declared);
        dependencies.of_build.add(later.of_build);
        Ok((built, dependencies))
    }

    fn after_own_step(&mut self, name: &str, source: &ProgramSource) -> Result<BuildOutcome> {
        match source {
            ProgramSource::InProcess(solver) => {
                Ok((Built::InProcess(solver.clone()), Dependencies::default()))
            }
            ProgramSource::Tree => fail!("{name} has not been unpacked"),
            ProgramSource::Unusable(why) => Ok(self.unusable(why.clone())),
            ProgramSource::File(file) => match includes::assemble(file, self.resolver) {
                Ok(None) => self.where_it_lies(name, file),
                Ok(Some(assembled)) => self.assembled(name, assembled),
                Err(Error::Failed(why)) => Ok(self.unusable(UnusableCause::NotFound.because(why))),
                Err(error) => Err(error),
            },
            ProgramSource::Command { words, setup } => Ok(match self.command(words, setup) {
                Ok(program) => {
                    let dependencies = program.loads.clone();
                    (program.into(), dependencies)
                }
                Err(why) => self.unusable(why),
            }),
        }
    }

    fn unusable(&self, why: Unusable) -> BuildOutcome {
        let message = self.resolver.settings.project.shorten(&why.message);
        (Built::Unusable(why.cause.because(message)), Dependencies::default())
    }

    fn where_it_lies(&mut self, name: &str, source: &SourceFile) -> Result<BuildOutcome> {
        let usual_caches = self.steps.caches.clone();
        let in_a_package = cargo::in_its_package(source, &mut self.steps, name)?;
        let outcome = self.source_file(name, in_a_package.as_ref().unwrap_or(source));
        // To another build, what is in the package's `target` may be an input.
        self.steps.caches = usual_caches;
        outcome
    }

    fn assembled(&mut self, name: &str, assembled: Assembled) -> Result<BuildOutcome> {
        let Assembled { source, copy, has_data } = assembled;
        let (mut built, mut dependencies) = self.source_file(name, &source)?;
        if let Built::Executable(program) = &mut built {
            program.working_files = has_data.then(|| copy.folder.clone());
            if has_data || source.language.build.is_empty() {
                program.own_paths.push(copy.folder.clone());
            }
        }
        copy.hand_over(&mut built, &mut dependencies, &self.resolver.settings.project);
        Ok((built, dependencies))
    }

    fn source_file(&mut self, name: &str, source: &SourceFile) -> Result<BuildOutcome> {
        let in_a_module = source.in_its_go_module();
        let source = in_a_module.as_ref().unwrap_or(source);
        let SourceFile { path, language, setup, arguments, .. } = source;
        let settings = self.resolver.settings;
        let text = match read_source(path).and_then(|text| find_tools(source, name).map(|()| text))
        {
            Ok(text) => text,
            Err(why) => return Ok(self.unusable(why)),
        };
        let interpreter = &language.run[0];
        if language.may_be_a_stub
            && !self.steps.run_once(&[interpreter, "--version"], &setup.folder, name)?.is_success()
        {
            let why = format!("{name} needs `{interpreter}`, which does not start; install it");
            return Ok(self.unusable(UnusableCause::ToolMissing.because(why)));
        }
        let java = JavaSource::parse(&String::from_utf8_lossy(&text));
        let compilation = Compilation { name, source, text: &text, java: &java, settings };
        let mut values = compilation.source_placeholders();
        let mut program = Executable::in_scratch(Vec::new(), Vec::new());
        if language.build.is_empty() || language.run.iter().any(|word| word.contains("{source")) {
            program.own_paths.push(path.clone());
            program.loads = Dependencies::of_scripts(&program.own_paths, setup, &settings.catalog);
            program.loads.declared = source.declared();
        }
        let mut dependencies = program.loads.clone();
        if !language.build.is_empty() {
            let compiled = compilation.run(&mut self.steps, self.header_use)?;
            let folder = match compiled.outcome {
                Ok(folder) => folder,
                Err(log) => return Ok((Built::Failed(log), compiled.dependencies)),
            };
            values.extend(compilation.build_placeholders(&folder));
            program.own_paths.push(folder);
            program.temporary_folders.extend(compiled.temporary_folder);
            dependencies = compiled.dependencies;
        }
        program.argv = language.run.iter().map(|word| fill(word, &values)).collect();
        match find_tool(&program.argv[0], &setup.folder, name) {
            Ok(found) => program.argv[0] = found.into(),
            Err(why) => return Ok((self.unusable(why).0, dependencies)),
        }
        node::allow_common_js(&mut program, path)?;
        program.argv.extend(arguments.iter().map(OsString::from));
        Ok((program.into(), dependencies))
    }

    fn command(&self, words: &[String], setup: &Setup) -> Result<Executable, Unusable> {
        let folder = &setup.folder;
        let Some((first, arguments)) = words.split_first().filter(|(first, _)| !first.is_empty())
        else {
            return Err(UnusableCause::Malformed.because("an engine's command is empty"));
        };
        let mut own_paths = dependencies::named_by(arguments, folder);
        if shell::is_shell_command(words) {
            shell::check(&words[shell::CODE_POSITION])
                .map_err(|why| UnusableCause::Malformed.because(why))?;
        }
        let yet_to_be_made = || {
            (setup.has_prepare_step && paths::has_separator(first))
                .then(|| paths::resolve(folder, first))
        };
        let Some(executable) = locate(first.as_ref(), folder).or_else(yet_to_be_made) else {
            return Err(self.why_not_found(first, folder, &own_paths));
        };
        if setup.through_shell && shell::is_shell_command(words) {
            own_paths = shell::files_named_in(&words[shell::CODE_POSITION], folder);
        }
        let is_local =
            paths::canonical(&executable).as_ref().unwrap_or(&executable).starts_with(folder);
        // An installed program that is handed a file or a name is only the interpreter of that.
        let stands_alone = own_paths.is_empty()
            && (paths::has_separator(first)
                || arguments.iter().all(|word| word.starts_with(['-', '{'])));
        if is_local || stands_alone {
            own_paths.push(executable.clone());
        }
        let argv = [executable.into()].into_iter().chain(arguments.iter().map(OsString::from));
        let Settings { project, catalog, .. } = self.resolver.settings;
        // A config's commands must do the same from whichever folder that config is found.
        let is_configured = catalog.is_from_elsewhere && *folder == catalog.folder;
        let runs_in = if is_configured { folder } else { project.root() };
        Ok(Executable {
            workdir: Workdir::Project { folder: runs_in.into(), paths_from: folder.clone() },
            loads: Dependencies::of_scripts(&own_paths, setup, &self.resolver.settings.catalog),
            ..Executable::in_scratch(argv.collect(), own_paths)
        })
    }

    /// `named` are the files among the program's arguments.
    fn why_not_found(&self, program: &str, folder: &Path, named: &[PathBuf]) -> Unusable {
        if let Some(advice) = crate::os::advice_on_absent(program.as_ref()) {
            return UnusableCause::ToolMissing
                .because(format!("shell code needs `{program}`, which was not found; {advice}"));
        }
        if folder.join(program).is_file() {
            let advice = if IS_WINDOWS {
                "give it a #! line, or add it under [languages]"
            } else {
                "run chmod +x on it, or add it under [languages]"
            };
            return UnusableCause::UnknownLanguage.because(format!(
                "`{program}` is neither executable nor in a known language; {advice}"
            ));
        }
        if folder.join(program).is_dir() {
            let why = format!(
                "`{program}` is a folder, which takes no arguments; name its main source file"
            );
            return UnusableCause::NotFound.because(why);
        }
        let Resolver { settings, solvers, .. } = self.resolver;
        let names = solvers.keys().chain(settings.catalog.engines.keys());
        let meant = near_miss(program, names.map(String::as_str).chain(["auto"]));
        let advice = meant.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        let is_an_interpreter = !named.is_empty() && !paths::has_separator(program);
        let cause =
            if is_an_interpreter { UnusableCause::ToolMissing } else { UnusableCause::NotFound };
        cause.because(format!(
            "program `{program}` was not found, and no engine has that name{advice}"
        ))
    }
}

fn read_source(path: &Path) -> Result<Vec<u8>, Unusable> {
    encoding::read(path).map_err(|error| {
        let why = format!("cannot read the source file {}: {}", path.shown(), cause(&error));
        UnusableCause::NotFound.because(why)
    })
}

/// Looks for the programs of a source's language, but for one that the build itself makes.
fn find_tools(source: &SourceFile, name: &str) -> Result<(), Unusable> {
    let Language { build, version, run, .. } = &source.language;
    let asked_for_version = version.first().filter(|_| !build.is_empty());
    let interpreter = run.first().filter(|word| !word.contains('{'));
    let mut tools = [build.first(), asked_for_version, interpreter].into_iter().flatten();
    tools.try_for_each(|tool| find_tool(tool.as_ref(), &source.setup.folder, name).map(drop))
}
