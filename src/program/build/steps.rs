//! Running the commands of a build.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::config::Limits;
use crate::model::Verdict;
use crate::os::{self, Bounds, Ending, Launch, Overrun};
use crate::program::call::executor::Executor;
use crate::program::call::leavings::check_room;
use crate::program::command::executable::locate;
use crate::program::reads::list::Reads;
use crate::program::reads::observation::Work;
use crate::program::sandbox::Sandbox;
use crate::program::source::named::{Unusable, UnusableCause};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::paths::prefixes_of;
use crate::support::project::Project;
use crate::support::text::{Printable, head_lines};
use crate::support::units::Nanos;

const LOG_LINES: usize = 30;
/// In the user's cache folder.
const COMPILER_CACHES: [&str; 3] = ["caserun", "go-build", "ccache"];
/// A shared target folder would put the old build in place of the new, and a hook's variables would
/// lead a `git` in the build step to the real repository.
const UNSET_IN_ISOLATION: [&str; 3] = ["CARGO_TARGET_DIR", "GIT_DIR", "GIT_INDEX_FILE"];
/// Reading a compiler's memory slows it down, and the user's own build is far from any limit.
const BUILD_TICK: Nanos = Nanos::seconds(1);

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

impl Step<'_> {
    fn launch(self, bounds: Bounds) -> Result<Launch> {
        let Self { mut argv, folder, env, engine } = self;
        argv[0] = find_tool(&argv[0], folder, engine)?.into();
        Ok(Launch::new(argv, folder, env, bounds))
    }
}

#[derive(Clone)]
pub struct StepOutput {
    pub ending: Ending,
    /// The start of stdout and stderr together.
    pub printed: Vec<u8>,
    /// Empty for a command that only asks a tool about itself.
    pub reads: Reads,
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

pub struct StepRunner<'a> {
    pub cancel: &'a Cancel,
    pub announce: Announce<'a>,
    /// That of the engine that is being built.
    pub sandbox: Option<Sandbox>,
    /// A compiler finds its way into these by what it has read elsewhere, so they are not among its reads.
    pub caches: Vec<PathBuf>,
    /// Present while an earlier version is built. Its temporary files go there, since a compiler that is
    /// stopped leaves them behind.
    pub isolated_in: Option<PathBuf>,
    executor: Executor,
    /// Engines may share a build step, and sources a compiler.
    done: HashMap<(Vec<OsString>, PathBuf), StepOutput>,
}

impl<'a> StepRunner<'a> {
    pub fn new(project: &Project, cancel: &'a Cancel, announce: Announce<'a>) -> Self {
        let cache = os::files::user_cache_folder();
        Self {
            cancel,
            announce,
            sandbox: None,
            caches: cache
                .iter()
                .flat_map(|folder| COMPILER_CACHES.map(|name| folder.join(name)))
                .collect(),
            isolated_in: None,
            executor: Executor::new(project, 1),
            done: HashMap::new(),
        }
    }

    pub fn project(&self) -> &Project {
        self.executor.project()
    }

    /// For a command that is caserun's own.
    pub fn run(&mut self, step: Step) -> Result<StepOutput> {
        let name = step.engine;
        let launch = step.launch(unconfined_bounds())?;
        let (ending, printed) = self.executor.run_tool(launch, name, Vec::new(), self.cancel)?;
        checked(StepOutput { ending, printed, reads: Reads::default() }, &[])
    }

    /// For a command that takes in an engine's files, and so is confined if the engine is. It may then
    /// read `own` too, and write in `written`.
    pub fn run_on(
        &mut self,
        step: Step,
        files: Vec<PathBuf>,
        written: &[&Path],
    ) -> Result<StepOutput> {
        let name = step.engine;
        let mut launch = match self.sandbox.as_ref().map(|sandbox| sandbox.reading(files)) {
            None => step.launch(unconfined_bounds())?,
            Some(sandbox) => {
                let home = self.executor.empty_folder("home")?;
                let launch = step.launch(Limits::for_confined_build().bounds())?;
                sandbox.confine(launch, &[], &[&[&*home], written].concat())
            }
        };
        if let Some(folder) = &self.isolated_in {
            launch.unset.extend(UNSET_IN_ISOLATION.map(OsString::from));
            launch.env.insert(0, (os::files::TEMP_VARIABLE.into(), folder.into()));
        }
        let fleeting = Vec::from_iter(written.iter().map(PathBuf::from).chain(self.caches.clone()));
        let ((ending, printed), reads) = self.executor.observed(
            Work::Build,
            |executor| executor.run_tool(launch.clone(), name, fleeting.clone(), self.cancel),
            |(ending, _)| {
                if *ending == Ending::Exited(0) { Verdict::Accepted } else { Verdict::BuildFailed }
            },
        )?;
        checked(StepOutput { ending, printed, reads }, written)
    }

    /// For an engine's own build step, where `copy` is a folder that is that engine's alone.
    pub fn run_in_copy(
        &mut self,
        words: &[String],
        copy: &Path,
        engine: &str,
    ) -> Result<StepOutput> {
        let argv = words.iter().map(OsString::from).collect();
        self.run_on(Step { argv, folder: copy, env: Vec::new(), engine }, Vec::new(), &[copy])
    }

    /// For an engine's own build step, which runs in the project and may serve other engines too.
    pub fn run_own_step(
        &mut self,
        words: &[String],
        folder: &Path,
        engine: &str,
    ) -> Result<StepOutput> {
        self.once(words, folder, engine, |steps, step| steps.run_on(step, Vec::new(), &[]))
    }

    /// Like [`Self::run`], for a command that need not be repeated for another engine.
    pub fn run_once(
        &mut self,
        words: &[impl AsRef<OsStr>],
        folder: &Path,
        engine: &str,
    ) -> Result<StepOutput> {
        self.once(words, folder, engine, Self::run)
    }

    fn once(
        &mut self,
        words: &[impl AsRef<OsStr>],
        folder: &Path,
        engine: &str,
        run: fn(&mut Self, Step) -> Result<StepOutput>,
    ) -> Result<StepOutput> {
        let argv: Vec<OsString> = words.iter().map(|word| word.as_ref().to_owned()).collect();
        let key = (argv.clone(), folder.to_owned());
        if let Some(known) = self.done.get(&key) {
            return Ok(known.clone());
        }
        let output = run(self, Step { argv, folder, env: Vec::new(), engine })?;
        self.done.insert(key, output.clone());
        Ok(output)
    }
}

fn unconfined_bounds() -> Bounds {
    Bounds { tick: BUILD_TICK, ..Limits::for_build().bounds() }
}

/// `written` are the folders that the step writes in, besides the temporary one.
fn checked(output: StepOutput, written: &[&Path]) -> Result<StepOutput> {
    if output.ending == Ending::Stopped(Overrun::TempFolder) {
        return Err(Error::Machine(format!("its build {}", output.ending)));
    }
    if !output.is_success() {
        written.iter().copied().chain([&*std::env::temp_dir()]).try_for_each(check_room)?;
    }
    Ok(output)
}

/// Compilers repeat the absolute paths that they are given, which makes their messages hard to read.
fn without_folder(output: &[u8], folder: &Path) -> Vec<u8> {
    prefixes_of(folder).iter().fold(output.into(), |output, prefix| output.replace(prefix, ""))
}

/// The path of a compiler or an interpreter.
pub fn find_tool(tool: &OsStr, folder: &Path, engine: &str) -> Result<PathBuf, Unusable> {
    locate(tool, folder).ok_or_else(|| {
        let advice =
            os::advice_on_absent(tool).unwrap_or("install it, or name another in the config");
        let tool = tool.display();
        UnusableCause::ToolMissing
            .because(format!("{engine} needs `{tool}`, which was not found; {advice}"))
    })
}
