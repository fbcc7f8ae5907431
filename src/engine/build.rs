//! From a recipe to something that runs.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use super::compile::Compilation;
use super::dependencies::{self, Dependencies, Surroundings};
use super::java::JavaSource;
use super::program::{Program, Workdir, fill, locate};
use super::recipe::{Setup, Source};
use super::{Body, Caller, Engine, Recipe, node};
use crate::builtin;
use crate::cancel::Cancel;
use crate::config::Config;
use crate::error::{Context, Result, fail, near_miss};
use crate::files;
use crate::process::Ending;
use crate::text::{Printable, encoding, head_lines};

const LOG_LINES: usize = 30;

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

    /// The lines to show, if the step failed. `folder` is where it ran.
    pub fn failure_log(&self, folder: &Path) -> Option<Vec<Printable>> {
        if self.is_success() {
            return None;
        }
        let mut log = head_lines(&without_folder(&self.printed, folder), LOG_LINES);
        if log.is_empty() || !matches!(self.ending, Ending::Exited(_)) {
            log.push(format!("the build {}", self.ending).into());
        }
        Some(log)
    }
}

pub struct Builder<'a> {
    caller: Caller,
    pub cancel: Cancel,
    pub announce: &'a dyn Fn(&str),
    /// Engines may share a build step, and sources a compiler.
    done: HashMap<(Vec<OsString>, PathBuf), StepOutput>,
}

impl<'a> Builder<'a> {
    pub fn new(announce: &'a dyn Fn(&str)) -> Self {
        Self { caller: Caller::alone(), cancel: Cancel::default(), announce, done: HashMap::new() }
    }

    pub fn build(&mut self, name: &str, recipe: &Recipe, config: &Config) -> Result<Engine> {
        let own_step = recipe.setup().filter(|setup| !setup.build.is_empty());
        let mut failure = None;
        if let Some(Setup { build, folder, .. }) = own_step {
            (self.announce)(&format!("building {name}"));
            failure = self.run_once(build, folder, name)?.failure_log(folder);
        }
        let (body, mut dependencies) = match (failure, recipe) {
            (Some(log), _) => (Body::Unbuilt(log), Dependencies::default()),
            (None, Recipe::Builtin(builtin)) => (Body::Builtin(*builtin), Dependencies::default()),
            (None, Recipe::Source(source)) => self.source(name, source, config)?,
            (None, Recipe::Command { words, setup }) => {
                let program = command(words, setup, config)?;
                let dependencies = program.loads.clone();
                (Body::Program(program), dependencies)
            }
        };
        if let Some(setup) = own_step {
            let of_step = Dependencies::of_own_step(setup, config);
            dependencies = Dependencies {
                declared: [dependencies.declared, of_step.declared].concat(),
                ..of_step
            };
        }
        Ok(Engine { name: name.into(), recipe: recipe.clone(), body, dependencies })
    }

    pub fn run(&mut self, mut step: Step) -> Result<StepOutput> {
        step.argv[0] = find_tool(&step.argv[0], step.folder, step.engine)?.into();
        self.caller.build(step, &self.cancel)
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

    fn source(
        &mut self,
        name: &str,
        source: &Source,
        config: &Config,
    ) -> Result<(Body, Dependencies)> {
        let text = encoding::read(&source.path)
            .context(|| format!("cannot read the source file {}", source.path.display()))?;
        let path = files::absolute(&source.path);
        let java = JavaSource::parse(&String::from_utf8_lossy(&text));
        let compilation =
            Compilation { name, source, path: &path, text: &text, java: &java, config };
        let mut values = compilation.source_placeholders();
        let mut program = Program::in_scratch(Vec::new(), Vec::new());
        let language = &source.language;
        if language.build.is_empty() || language.run.iter().any(|word| word.contains("{source")) {
            program.roots.push(path.clone());
            program.loads = script_dependencies(&program.roots, &source.setup, config);
            program.loads.declared = source.declared();
        }
        let mut dependencies = program.loads.clone();
        if !language.build.is_empty() {
            let compiled = compilation.run(self)?;
            let folder = match compiled.outcome {
                Ok(folder) => folder,
                Err(log) => return Ok((Body::Unbuilt(log), compiled.dependencies)),
            };
            values.extend(compilation.build_placeholders(&folder));
            program.roots.push(folder);
            program.homes.extend(compiled.home);
            dependencies = compiled.dependencies;
        }
        program.argv = language.run.iter().map(|word| fill(word, &values)).collect();
        program.argv[0] = find_tool(&program.argv[0], &source.setup.folder, name)?.into();
        node::allow_common_js(&mut program, &path)?;
        program.argv.extend(source.arguments.iter().map(OsString::from));
        Ok((Body::Program(program), dependencies))
    }
}

/// Compilers repeat the absolute paths that they are given, which makes their messages hard to read.
fn without_folder(output: &[u8], folder: &Path) -> Vec<u8> {
    let prefix = files::absolute(folder).join("");
    if prefix == Path::new("/") {
        output.into()
    } else {
        fill(OsStr::from_bytes(output), &[(prefix, "")]).into_vec()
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

/// The named files. No interpreter says what a script imports, so all that lies near one counts too.
fn script_dependencies(named: &[PathBuf], setup: &Setup, config: &Config) -> Dependencies {
    let is_script = |path: &&PathBuf| config.language_of(path).is_some() || files::is_script(path);
    let folders: Vec<PathBuf> =
        named.iter().filter(is_script).map(|script| files::folder_of(script).to_owned()).collect();
    Dependencies {
        known: named.iter().filter(|path| path.is_file()).cloned().collect(),
        declared: vec![setup.depends_on.clone()],
        surroundings: (!folders.is_empty())
            .then(|| Surroundings::of(folders, &setup.folder, config)),
    }
}

fn command(words: &[String], setup: &Setup, config: &Config) -> Result<Program> {
    let folder = &setup.folder;
    let Some((first, arguments)) = words.split_first().filter(|(first, _)| !first.is_empty())
    else {
        fail!("an engine's command is empty")
    };
    let Some(executable) = locate(first.as_ref(), folder) else {
        if folder.join(first).is_file() {
            fail!(
                "`{first}` is neither executable nor in a known language; run chmod +x on it, or add it under [languages]"
            );
        }
        let names = builtin::ALL.map(|simulation| simulation.name());
        let meant = near_miss(first, names.into_iter().chain(["auto"]));
        let advice = meant.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
        fail!("program `{first}` was not found, and no engine has that name{advice}");
    };
    let mut roots = dependencies::named_by(arguments, folder);
    let is_local =
        executable.canonicalize().is_ok_and(|real| real.starts_with(files::absolute(folder)));
    // An installed program that is handed a file or a name is only the interpreter of that.
    let stands_alone = roots.is_empty()
        && (first.contains('/') || arguments.iter().all(|word| word.starts_with(['-', '{'])));
    if is_local || stands_alone {
        roots.push(executable.clone());
    }
    let argv = [executable.into()].into_iter().chain(arguments.iter().map(OsString::from));
    Ok(Program {
        argv: argv.collect(),
        workdir: Workdir::Current { paths_from: files::relative(folder) },
        loads: script_dependencies(&roots, setup, config),
        roots,
        homes: Vec::new(),
    })
}
