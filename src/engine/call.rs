//! Running an engine once: its folder, its files and its process.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};

use super::build::{Step, StepOutput};
use super::execution::{Execution, fault, solve};
use super::program::{INPUT_PLACEHOLDER, Program, Workdir, fill};
use super::{Body, Document, Engine, Origin};
use crate::cancel::Cancel;
use crate::config::{IoFiles, Limits};
use crate::error::{Context, Error, Result, fail};
use crate::files;
use crate::process::dialogue::{Dialogue, converse};
use crate::process::{Ending, Launch, Report, Stderr, Supervisor, Usage};
use crate::text::Content;
use crate::verdict::{Ruling, Verdict};

const BUILD_OUTPUT_KEPT: u64 = 1 << 20;

pub struct Call<'a> {
    pub engine: &'a Engine,
    pub input: &'a Document,
    pub arguments: Vec<OsString>,
    pub limits: Limits,
    pub io_files: Option<&'a IoFiles>,
}

impl<'a> Call<'a> {
    /// For a checker, generator or the like, which serves an engine that has these limits.
    pub fn helper(
        engine: &'a Engine,
        input: &'a Document,
        arguments: Vec<OsString>,
        limits: &Limits,
    ) -> Self {
        Self { engine, input, arguments, limits: limits.for_helper(), io_files: None }
    }
}

/// One thread's means of running engines. Its processes start when first needed.
pub struct Caller {
    /// Jobs to a core.
    crowding: u32,
    supervisors: Vec<Supervisor>,
}

impl Caller {
    pub fn alone() -> Self {
        Self::new(1)
    }

    pub fn new(crowding: u32) -> Self {
        Self { crowding, supervisors: Vec::new() }
    }

    pub fn call(&mut self, call: &Call, cancel: &Cancel) -> Result<Execution> {
        match &call.engine.body {
            Body::Builtin(builtin) => solve(*builtin, call, cancel),
            Body::Program(program) => self.run(program, call, cancel),
            Body::Unbuilt(_) => {
                let ending = Ending::NotStarted("its build failed".into());
                let report = Report { ending, usage: Usage::default(), stderr: Vec::new() };
                let why = format!("{} failed to build", call.engine.name);
                Ok(Execution::failed(report, Verdict::BuildFailed.because(why)))
            }
        }
    }

    fn run(&mut self, program: &Program, call: &Call, cancel: &Cancel) -> Result<Execution> {
        let input = self.input_path(program, call.input)?;
        let launch = self.launch(program, call, &input, "work")?;
        let folder = PathBuf::from(launch.folder.clone().unwrap_or_default());
        if let Some(names) = call.io_files {
            write_scratch(&folder.join(&names.input), &call.input.content)?;
        }
        let (report, mut output) =
            self.capture(launch, &call.input.content, Stderr::Apart, cancel)?;
        let mut no_output = None;
        if let Some(names) = call.io_files {
            output = Content::open(&folder.join(&names.output)).unwrap_or_else(|_| {
                let why = format!("the program did not write {}", names.output);
                no_output = Some(Verdict::WrongAnswer.because(why));
                Vec::new().into()
            });
            // A program that could not write is not at fault, and what it did write is no answer.
            if files::is_disk_full(&folder) {
                fail!("no space is left in {}; free some, or set TMPDIR", folder.display());
            }
        }
        let failure = fault(&report, output.len(), &call.limits).or(no_output);
        Ok(Execution { failure, report, output })
    }

    /// Runs a program against an interactor, whose verdict is a pass if it exits with `acceptance`.
    pub fn converse(
        &mut self,
        program: &Call,
        interactor: &Call,
        acceptance: i32,
        cancel: &Cancel,
    ) -> Result<(Dialogue, Option<Ruling>)> {
        let (Body::Program(ours), Body::Program(theirs)) =
            (&program.engine.body, &interactor.engine.body)
        else {
            fail!("a built-in cannot take part in an interactive case");
        };
        let input = self.input_path(theirs, interactor.input)?;
        let ours = self.launch(ours, program, Path::new("/dev/stdin"), "work")?;
        let theirs = self.launch(theirs, interactor, &input, "interactor")?;
        self.supervisor(1)?;
        let dialogue = converse(
            (&self.supervisors[0], ours),
            (&self.supervisors[1], theirs),
            Ending::Exited(acceptance),
            cancel,
        )?;
        let failure = fault(&dialogue.program, 0, &program.limits);
        Ok((dialogue, failure))
    }

    pub(super) fn build(&mut self, step: Step, cancel: &Cancel) -> Result<StepOutput> {
        let Step { argv, folder, env, .. } = step;
        let bounds = Limits::for_build().bounds();
        let launch = Launch { argv, folder: Some(folder.into()), env, bounds };
        let (report, output) =
            self.capture(launch, &Vec::new().into(), Stderr::WithStdout, cancel)?;
        let printed =
            output.read(0..BUILD_OUTPUT_KEPT).context(|| "cannot read a build's output")?;
        Ok(StepOutput { ending: report.ending, printed: printed.into() })
    }

    /// An absolute path at which a program can read `document`, under the name that its file has.
    /// `role` keeps the copies of different documents apart.
    pub fn file_for(&mut self, document: &Document, role: &str) -> Result<PathBuf> {
        if let Origin::File(path) = &document.origin {
            return Ok(files::absolute(path));
        }
        let name = document.path().and_then(Path::file_name).unwrap_or(role.as_ref());
        let path = self.empty_folder(role)?.join(name);
        write_scratch(&path, &document.content)?;
        Ok(path)
    }

    /// The value of `{input}`, which for most programs is never needed.
    fn input_path(&mut self, program: &Program, input: &Document) -> Result<PathBuf> {
        if program.is_given_the_input_path() {
            self.file_for(input, "input")
        } else {
            Ok(PathBuf::new())
        }
    }

    pub fn empty_folder(&mut self, name: &str) -> Result<PathBuf> {
        let folder = self.supervisor(0)?.scratch().join(name);
        files::make_empty(&folder)?;
        Ok(folder)
    }

    fn supervisor(&mut self, index: usize) -> Result<&Supervisor> {
        while self.supervisors.len() <= index {
            self.supervisors.push(Supervisor::start(self.crowding)?);
        }
        Ok(&self.supervisors[index])
    }

    fn launch(
        &mut self,
        program: &Program,
        call: &Call,
        input: &Path,
        scratch_name: &str,
    ) -> Result<Launch> {
        let (folder, paths_from) = match (&program.workdir, call.io_files) {
            (Workdir::Scratch, _) => (Some(self.empty_folder(scratch_name)?), None),
            (Workdir::Current { paths_from: from } | Workdir::Copy(from), Some(_)) => {
                (Some(self.empty_folder(scratch_name)?), Some(from))
            }
            (Workdir::Current { paths_from }, None) => {
                (None, Some(paths_from).filter(|from| *from != Path::new(".")))
            }
            (Workdir::Copy(folder), None) => (Some(folder.clone()), None),
        };
        let mut values = call
            .limits
            .placeholders()
            .map(|(name, value)| (name, value.to_string().into()))
            .to_vec();
        values.push((INPUT_PLACEHOLDER, OsString::from(input)));
        let is_io_file = |word: &OsString| {
            call.io_files.is_some_and(|names| *word == *names.input || *word == *names.output)
        };
        let word = |word: &OsString| match paths_from {
            Some(from) if !is_io_file(word) && is_path(word, from) => {
                files::absolute(&from.join(word)).into()
            }
            _ => fill(word, &values),
        };
        let argv = program.argv.iter().map(word).chain(call.arguments.iter().cloned()).collect();
        let mut env = Vec::new();
        if matches!(program.workdir, Workdir::Scratch) {
            // Interpreted languages have no other place where contest templates can look for it.
            env.push(("ONLINE_JUDGE".into(), "1".into()));
        }
        Ok(Launch { argv, folder: folder.map(PathBuf::into), env, bounds: call.limits.bounds() })
    }

    fn capture(
        &mut self,
        launch: Launch,
        stdin: &Content,
        stderr: Stderr,
        cancel: &Cancel,
    ) -> Result<(Report, Content)> {
        let (report, output) = self.supervisor(0)?.run(launch, stdin, stderr, cancel)?;
        if report.ending == Ending::Cancelled {
            return Err(Error::Cancelled);
        }
        Ok((report, output))
    }
}

/// Whether an argument is a path from `folder`. Words such as `.` and `test` happen to name folders,
/// so a folder counts only when it is spelled as in `./classes`.
fn is_path(word: &OsString, folder: &Path) -> bool {
    let path = folder.join(word);
    let text = word.to_string_lossy();
    let is_spelled_as_path = (text.starts_with("./") || text.starts_with("../"))
        && Path::new(word).file_name().is_some();
    path.is_file() || is_spelled_as_path && path.is_dir()
}

fn write_scratch(path: &Path, content: &Content) -> Result<()> {
    File::create(path)
        .and_then(|file| content.copy_into(&file))
        .context(|| format!("cannot write {}", path.display()))
}
