//! From an engine's source to something that runs.

pub mod cache_entry;
mod compile;
mod fingerprint;
mod node;
mod precompiled;
pub mod toolchain;

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use compile::Compilation;

use super::built::{BuiltEngine, Engine};
use super::call::executor::Executor;
use super::command::dependencies::{self, Dependencies};
use super::command::placeholders::fill;
use super::command::program::{Program, Workdir, locate};
use super::command::shell;
use super::solver::Solvers;
use super::source::java::JavaSource;
use super::source::{EngineSource, NamedSource, Setup, SourceFile};
use crate::config::Settings;
use crate::os::Ending;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result, fail, near_miss};
use crate::support::text::{Printable, encoding, head_lines};

const LOG_LINES: usize = 30;

/// Is told of each build that is really made.
pub type Announce<'a> = Box<dyn Fn(&str) + 'a>;

/// One command of a build.
pub struct Step<'a> {
    pub argv: Vec<OsString>,
    pub folder: &'a Path,
    pub env: Vec<(OsString, OsString)>,
    /// The engine that needs it, for messages.
    pub engine: &'a str,
}

#[derive(Clone)]
pub struct StepOutput {
    pub ending: Ending,
    /// The start of stdout and stderr together.
    pub printed: Vec<u8>,
}

impl StepOutput {
    pub fn is_success(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// The start of what the step printed. `folder` is where it ran.
    pub fn log(&self, folder: &Path) -> Vec<Printable> {
        head_lines(&without_folder(&self.printed, folder), LOG_LINES)
    }

    /// The lines to show, if the step failed. `folder` is where it ran.
    pub fn failure_log(&self, folder: &Path) -> Option<Vec<Printable>> {
        if self.is_success() {
            return None;
        }
        let mut log = self.log(folder);
        if log.is_empty() || !matches!(self.ending, Ending::Exited(_)) {
            log.push(format!("the build {}", self.ending).into());
        }
        Some(log)
    }
}

pub struct Builder<'a> {
    pub settings: &'a Settings,
    pub solvers: &'a Solvers,
    pub cancel: &'a Cancel,
    pub announce: Announce<'a>,
    executor: Executor,
    /// Engines may share a build step, and sources a compiler.
    done: HashMap<(Vec<OsString>, PathBuf), StepOutput>,
}

impl<'a> Builder<'a> {
    pub fn new(
        settings: &'a Settings,
        solvers: &'a Solvers,
        cancel: &'a Cancel,
        announce: Announce<'a>,
    ) -> Self {
        let executor = Executor::new(&settings.project, 1);
        Self { settings, solvers, cancel, announce, executor, done: HashMap::new() }
    }

    pub fn build(&mut self, NamedSource { name, source }: &NamedSource) -> Result<Engine> {
        let own_step = source.setup().filter(|setup| !setup.build.is_empty());
        let mut failure = None;
        if let Some(Setup { build, folder, .. }) = own_step {
            (self.announce)(&format!("building {name}"));
            failure = self.run_once(build, folder, name)?.failure_log(folder);
        }
        let (built, mut dependencies) = match (failure, source) {
            (Some(log), _) => (BuiltEngine::Failed(log), Dependencies::default()),
            (None, EngineSource::InProcess(solver)) => {
                return Ok(Engine::in_process(name, solver.clone()));
            }
            (None, EngineSource::Unusable(why)) => {
                (BuiltEngine::Failed(vec![Printable::of(why)]), Dependencies::default())
            }
            (None, EngineSource::File(file)) => self.source_file(name, file)?,
            (None, EngineSource::Command { words, setup }) => {
                let program = self.command(words, setup)?;
                let dependencies = program.loads.clone();
                (program.into(), dependencies)
            }
        };
        if let Some(setup) = own_step {
            let declared = dependencies.declared;
            dependencies = Dependencies::of_own_step(setup, &self.settings.catalog);
            dependencies.declared.extend(declared);
        }
        Ok(Engine { name: name.clone(), source: source.clone(), built, dependencies })
    }

    pub fn run(&mut self, mut step: Step) -> Result<StepOutput> {
        step.argv[0] = find_tool(&step.argv[0], step.folder, step.engine)?.into();
        self.executor.build(step, self.cancel)
    }

    /// Like [`Self::run`], for a command that need not be repeated for another engine.
    pub fn run_once(
        &mut self,
        words: &[impl AsRef<OsStr>],
        folder: &Path,
        engine: &str,
    ) -> Result<StepOutput> {
        let argv: Vec<OsString> = words.iter().map(|word| word.as_ref().to_owned()).collect();
        let key = (argv.clone(), folder.to_owned());
        if let Some(known) = self.done.get(&key) {
            return Ok(known.clone());
        }
        let output = self.run(Step { argv, folder, env: Vec::new(), engine })?;
        self.done.insert(key, output.clone());
        Ok(output)
    }

    fn source_file(
        &mut self,
        name: &str,
        source: &SourceFile,
    ) -> Result<(BuiltEngine, Dependencies)> {
        let SourceFile { path, language, setup, arguments, .. } = source;
        let settings = self.settings;
        let text = encoding::read(path)
            .context(|| format!("cannot read the source file {}", path.display()))?;
        let java = JavaSource::parse(&String::from_utf8_lossy(&text));
        let compilation = Compilation { name, source, text: &text, java: &java, settings };
        let mut values = compilation.source_placeholders();
        let mut program = Program::in_scratch(Vec::new(), Vec::new());
        if language.build.is_empty() || language.run.iter().any(|word| word.contains("{source")) {
            program.own_paths.push(path.clone());
            program.loads = Dependencies::of_scripts(&program.own_paths, setup, &settings.catalog);
            program.loads.declared = source.declared();
        }
        let mut dependencies = program.loads.clone();
        if !language.build.is_empty() {
            let compiled = compilation.run(self)?;
            let folder = match compiled.outcome {
                Ok(folder) => folder,
                Err(log) => return Ok((BuiltEngine::Failed(log), compiled.dependencies)),
            };
            values.extend(compilation.build_placeholders(&folder));
            program.own_paths.push(folder);
            program.temporary_folders.extend(compiled.temporary_folder);
            dependencies = compiled.dependencies;
        }
        program.argv = language.run.iter().map(|word| fill(word, &values)).collect();
        program.argv[0] = find_tool(&program.argv[0], &setup.folder, name)?.into();
        if language.may_be_a_stub
            && !self.run_once(&[&language.run[0], "--version"], &setup.folder, name)?.is_success()
        {
            fail!("{name} needs `{}`, which does not start; install it", language.run[0]);
        }
        node::allow_common_js(&mut program, path)?;
        program.argv.extend(arguments.iter().map(OsString::from));
        Ok((program.into(), dependencies))
    }

    fn command(&self, words: &[String], setup: &Setup) -> Result<Program> {
        let folder = &setup.folder;
        let Some((first, arguments)) = words.split_first().filter(|(first, _)| !first.is_empty())
        else {
            fail!("an engine's command is empty")
        };
        let Some(executable) = locate(first.as_ref(), folder) else {
            fail!("{}", self.why_not_found(first, folder));
        };
        let mut own_paths = dependencies::named_by(arguments, folder);
        if setup.through_shell && shell::is_shell_command(words) {
            own_paths = shell::files_named_in(&words[shell::CODE_POSITION], folder);
        }
        let is_local = executable.canonicalize().is_ok_and(|real| real.starts_with(folder));
        // An installed program that is handed a file or a name is only the interpreter of that.
        let stands_alone = own_paths.is_empty()
            && (first.contains('/') || arguments.iter().all(|word| word.starts_with(['-', '{'])));
        if is_local || stands_alone {
            own_paths.push(executable.clone());
        }
        let argv = [executable.into()].into_iter().chain(arguments.iter().map(OsString::from));
        Ok(Program {
            argv: argv.collect(),
            wrapper: Vec::new(),
            workdir: Workdir::Root { paths_from: folder.clone() },
            loads: Dependencies::of_scripts(&own_paths, setup, &self.settings.catalog),
            own_paths,
            temporary_folders: Vec::new(),
        })
    }

    fn why_not_found(&self, program: &str, folder: &Path) -> String {
        if folder.join(program).is_file() {
            let advice = "run chmod +x on it, or add it under [languages]";
            return format!("`{program}` is neither executable nor in a known language; {advice}");
        }
        let names = self.solvers.keys().chain(self.settings.catalog.engines.keys());
        let meant = near_miss(program, names.map(String::as_str).chain(["auto"]));
        let advice = meant.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        format!("program `{program}` was not found, and no engine has that name{advice}")
    }
}

/// Compilers repeat the absolute paths that they are given, which makes their messages hard to read.
fn without_folder(output: &[u8], folder: &Path) -> Vec<u8> {
    match folder.parent() {
        Some(_) => output.replace(folder.join("").as_os_str().as_encoded_bytes(), ""),
        None => output.into(),
    }
}

/// The path of a compiler or an interpreter.
pub fn find_tool(tool: &OsStr, folder: &Path, engine: &str) -> Result<PathBuf> {
    let Some(path) = locate(tool, folder) else {
        let tool = tool.display();
        fail!(
            "{engine} needs `{tool}`, which was not found; install it, or name another in the config"
        );
    };
    Ok(path)
}
