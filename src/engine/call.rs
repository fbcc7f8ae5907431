//! Running an engine once: its folder, its files and its process.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Seek;
use std::path::{Path, PathBuf};

use super::execution::{Execution, fault, solve};
use super::program::{Program, Workdir, fill};
use super::{Body, Engine};
use crate::cancel::Cancel;
use crate::config::{IoFiles, Limits};
use crate::error::{Context, Error, Result, fail};
use crate::files;
use crate::process::dialogue::{Dialogue, converse};
use crate::process::{Bounds, Ending, Launch, Report, Stderr, Supervisor, Usage};
use crate::text::Content;
use crate::units::Nanos;
use crate::verdict::{Ruling, Verdict};

/// Bytes, and the file that holds exactly those, if one does.
#[derive(Clone)]
pub struct Document {
    pub content: Content,
    pub path: Option<PathBuf>,
}

impl<T: Into<Content>> From<T> for Document {
    fn from(content: T) -> Self {
        Self { content: content.into(), path: None }
    }
}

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
    /// Jobs to a core, by which wall deadlines stretch.
    crowding: u64,
    supervisors: Vec<Supervisor>,
    /// Reused, since making a file costs more than running a tiny case.
    stdout: Option<File>,
}

impl Caller {
    pub fn alone() -> Self {
        Self::new(1)
    }

    pub fn new(crowding: u64) -> Self {
        Self { crowding, supervisors: Vec::new(), stdout: None }
    }

    pub fn call(&mut self, call: &Call, cancel: &Cancel) -> Result<Execution> {
        match &call.engine.body {
            Body::Builtin(builtin) => solve(*builtin, call, cancel),
            Body::Program(program) => self.run(program, call, cancel),
            Body::Unbuilt(_) => {
                let ending = Ending::NotStarted("its build failed".into());
                let failure =
                    Verdict::BuildFailed.because(format!("{} failed to build", call.engine.name));
                Ok(Execution::failed(
                    Report { ending, usage: Usage::default(), stderr: Vec::new() },
                    failure,
                ))
            }
        }
    }

    fn run(&mut self, program: &Program, call: &Call, cancel: &Cancel) -> Result<Execution> {
        let input = self.file_for(call.input, "input")?;
        let launch = self.launch(program, call, &input, "work")?;
        let folder = PathBuf::from(launch.folder.clone().unwrap_or_default());
        if let Some(names) = call.io_files {
            write_scratch(&folder.join(&names.input), &call.input.content)?;
        }
        let stdin = match File::open(&input) {
            Ok(file) => file,
            // It was read a moment ago, so the case can still be run from those bytes.
            Err(_) => File::open(self.file_for(&call.input.content.clone().into(), "input")?)
                .context(|| "cannot open an input")?,
        };
        let (report, mut output) = self.capture(launch, stdin, cancel)?;
        let mut failure = None;
        if let Some(names) = call.io_files {
            output = Content::open(&folder.join(&names.output)).unwrap_or_else(|_| {
                failure = Some(
                    Verdict::WrongAnswer
                        .because(format!("the program did not write {}", names.output)),
                );
                Vec::new().into()
            });
        }
        Ok(Execution {
            failure: fault(&report, output.len(), &call.limits).or(failure),
            report,
            output,
        })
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
        let input = self.file_for(interactor.input, "input")?;
        let ours = self.launch(ours, program, Path::new("/dev/stdin"), "work")?;
        let mut theirs = self.launch(theirs, interactor, &input, "interactor")?;
        // In a deadlock it is the program that must run out of time.
        theirs.bounds.wall.0 += ours.bounds.wall.0;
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

    /// Runs a build step, and returns how it ended and the start of all that it printed.
    pub(super) fn build(
        &mut self,
        argv: Vec<OsString>,
        folder: &Path,
        cancel: &Cancel,
    ) -> Result<(Ending, Vec<u8>)> {
        let bounds = self.bounds(&Limits::for_build());
        let launch =
            Launch { argv, folder: Some(folder.into()), stderr: Stderr::WithStdout, bounds };
        let (report, output) = self.capture(
            launch,
            File::open("/dev/null").context(|| "cannot open /dev/null")?,
            cancel,
        )?;
        Ok((
            report.ending,
            output.read(0..1 << 20).context(|| "cannot read a build's output")?.into(),
        ))
    }

    /// An absolute path at which a program can read `document`.
    pub fn file_for(&mut self, document: &Document, scratch_name: &str) -> Result<PathBuf> {
        if let Some(path) = &document.path {
            return Ok(files::absolute(path));
        }
        let path = self.supervisor(0)?.scratch().join(scratch_name);
        write_scratch(&path, &document.content)?;
        Ok(path)
    }

    pub fn empty_folder(&mut self, name: &str) -> Result<PathBuf> {
        let folder = self.supervisor(0)?.scratch().join(name);
        let is_empty = fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_none());
        if !is_empty {
            let _ = fs::remove_dir_all(&folder);
            fs::create_dir(&folder).context(|| format!("cannot make {}", folder.display()))?;
        }
        Ok(folder)
    }

    fn supervisor(&mut self, index: usize) -> Result<&Supervisor> {
        while self.supervisors.len() <= index {
            self.supervisors.push(Supervisor::start()?);
        }
        Ok(&self.supervisors[index])
    }

    fn bounds(&self, limits: &Limits) -> Bounds {
        let wall = (limits.time.0 * 2 + Nanos::seconds(1).0)
            .saturating_mul(self.crowding)
            .min(u64::MAX / 2);
        Bounds {
            cpu: limits.cpu_cutoff(),
            wall: Nanos(wall),
            memory: limits.memory,
            output: limits.output,
            stack: limits.stack(),
        }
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
        let stack = call.limits.stack().0;
        let values =
            [("{input}", input.into()), ("{stack_kib}", OsString::from((stack >> 10).to_string()))];
        let is_io_file = |word: &OsString| {
            call.io_files.is_some_and(|names| *word == *names.input || *word == *names.output)
        };
        let word = |word: &OsString| match paths_from.map(|from| from.join(word)) {
            Some(path) if !word.is_empty() && !is_io_file(word) && path.exists() => {
                files::absolute(&path).into()
            }
            _ => fill(word, &values),
        };
        let argv = program.argv.iter().map(word).chain(call.arguments.iter().cloned()).collect();
        Ok(Launch {
            argv,
            folder: folder.map(PathBuf::into),
            stderr: Stderr::KeepEnd,
            bounds: self.bounds(&call.limits),
        })
    }

    fn capture(
        &mut self,
        launch: Launch,
        stdin: File,
        cancel: &Cancel,
    ) -> Result<(Report, Content)> {
        let doing =
            || format!("cannot keep a program's output in {}", std::env::temp_dir().display());
        let mut stdout = self.stdout.take().map_or_else(tempfile::tempfile, Ok).context(doing)?;
        let report = self.supervisor(0)?.run(launch, stdin, &stdout, cancel)?;
        if report.ending == Ending::CalledOff {
            return Err(Error::Cancelled);
        }
        // A program that could not write is not at fault, and what it did write is no answer.
        if rustix::fs::fstatvfs(&stdout).is_ok_and(|disk| disk.f_blocks > 0 && disk.f_bavail == 0) {
            fail!("{}: no space is left; free some, or set TMPDIR", doing());
        }
        let len = stdout.metadata().context(doing)?.len();
        if len > Content::SMALL {
            return Ok((report, Content::on_disk(stdout, len)));
        }
        let output = Content::load(&stdout, len).context(doing)?;
        stdout.set_len(0).and_then(|()| stdout.rewind()).context(doing)?;
        self.stdout = Some(stdout);
        Ok((report, output))
    }
}

fn write_scratch(path: &Path, content: &Content) -> Result<()> {
    // Truncating instead would make ext4 write the file out when it is closed.
    let _ = fs::remove_file(path);
    File::create(path)
        .and_then(|mut file| content.write_to(&mut file))
        .context(|| format!("cannot write {}", path.display()))
}
