//! Running one program at a time, in a job of its own, until it ends or oversteps.

use std::cell::RefCell;
use std::io::{self, PipeReader, PipeWriter, Seek};
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};

use super::capture::Capture;
use super::commands::command_for;
use super::crashes::ending_of;
use super::job::{Job, memory_of, wait_for_any};
use super::meter::Meter;
use crate::os::idle::{Activity, IdleClock, Partner, Sampler};
use crate::os::stream::{KeptStream, cannot_keep};
use crate::os::{Bounds, Ending, LONGEST_WAIT, Launch, Overrun, RunRecord, Stderr, Usage, files};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::text::Content;

/// How long the last of a stream may take to be read, once all its writers have ended.
const DRAINING: Duration = Duration::from_secs(60);
/// The same where children live on, and may hold the pipe open for good.
const DRAINING_BESIDE_CHILDREN: Duration = Duration::from_millis(100);

pub struct Supervisor {
    /// Those of the programs whose children were left running. They end before the folder is removed.
    kept_jobs: RefCell<Vec<Job>>,
    scratch: TempDir,
    workers_per_core: u32,
}

impl Supervisor {
    /// `workers_per_core` is the number of jobs to a core.
    pub fn start(workers_per_core: u32) -> Result<Self> {
        // SAFETY: it is given only a number. Children inherit the mode, and so open no dialog.
        unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
        Ok(Self {
            kept_jobs: RefCell::default(),
            scratch: files::scratch_folder()?,
            workers_per_core,
        })
    }

    /// A private folder.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Returns the program's report and its stdout, once it and all that it started are gone.
    pub fn run(
        &self,
        launch: Launch,
        stdin: &Content,
        stderr: Stderr,
        cancel: &Cancel,
    ) -> Result<(RunRecord, Content)> {
        let (output_limit, patience) = (launch.bounds.output.0, patience_for(&launch));
        let wait = launch.bounds.tick.duration().min(LONGEST_WAIT);
        let stdin = private_copy(stdin).context(|| cannot_keep("input"))?;
        let (stdout, writer) =
            Capture::start(KeptStream::within(output_limit)).context(|| "cannot make a pipe")?;
        let mut running = Running::start(self, launch, stdin, writer, stderr)?;
        let mut sampler = Sampler::start();
        while running.ending().is_none() {
            Running::watch(&mut [&mut running], wait)?;
            if cancel.is_set() {
                running.stop(Ending::Cancelled)?;
            } else if stdout.len() > output_limit {
                running.stop(Ending::Stopped(Overrun::Output))?;
            } else if let Some(stretch) = sampler.next_stretch() {
                let activity = running.activity();
                running.count_idleness(stretch, activity, None)?;
            }
        }
        let output = stdout.finish(patience).context(|| cannot_keep("output"))?;
        let record = running.finish()?;
        // Ctrl-Break reaches the program too, and its death by that is no verdict.
        let ending = if cancel.is_set() { Ending::Cancelled } else { record.ending };
        Ok((RunRecord { ending, ..record }, output.start))
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.kept_jobs.get_mut().iter().for_each(Job::end_all);
    }
}

fn patience_for(launch: &Launch) -> Duration {
    if launch.keeps_children { DRAINING_BESIDE_CHILDREN } else { DRAINING }
}

/// A real file, since fast-input code maps it, but not the user's own.
fn private_copy(content: &Content) -> io::Result<Stdio> {
    let mut file = tempfile::tempfile()?;
    content.write_to(&mut file)?;
    file.rewind()?;
    Ok(file.into())
}

/// A program that has been asked to start.
pub struct Running<'a> {
    supervisor: &'a Supervisor,
    launch: Launch,
    /// Absent once it has ended.
    live: Option<Live>,
    exit: Option<(Ending, Usage)>,
    stderr: Option<Capture>,
    /// Set if the output limit holds for stderr too.
    stderr_limit: Option<u64>,
    meter: Meter,
    clock: IdleClock,
    /// When its activity was last asked for.
    cpu_before: Option<Duration>,
}

struct Live {
    job: Job,
    main: Child,
    began: Instant,
}

impl<'a> Running<'a> {
    pub fn in_dialogue(
        supervisor: &'a Supervisor,
        launch: Launch,
        stdin: PipeReader,
        stdout: PipeWriter,
    ) -> Result<Self> {
        Self::start(supervisor, launch, stdin.into(), stdout, Stderr::Sampled)
    }

    fn start(
        supervisor: &'a Supervisor,
        launch: Launch,
        stdin: Stdio,
        stdout: PipeWriter,
        stderr: Stderr,
    ) -> Result<Self> {
        let Bounds { output, .. } = launch.bounds;
        let piped = KeptStream::of_stderr(stderr, output.0).map(Capture::start).transpose();
        let (capture, own_pipe) = piped.context(|| "cannot make a pipe")?.unzip();
        let spawn = || {
            if launch.confinement.is_some() {
                return Err(io::ErrorKind::Unsupported.into());
            }
            let mut command = command_for(&launch)?;
            command
                .stdin(stdin)
                .stderr(own_pipe.map_or_else(|| stdout.try_clone(), Ok)?)
                .stdout(stdout);
            let mut job = Job::new()?;
            job.start(command).map(|(main, began)| Live { job, main, began })
        };
        let (live, exit) = match spawn() {
            Ok(live) => (Some(live), None),
            Err(error) => (None, Some((Ending::not_started(&error), Usage::default()))),
        };
        Ok(Self {
            clock: IdleClock::new(&launch.bounds, supervisor.workers_per_core),
            supervisor,
            launch,
            live,
            exit,
            stderr: capture,
            stderr_limit: (stderr == Stderr::Whole).then_some(output.0),
            meter: Meter::default(),
            cpu_before: None,
        })
    }

    /// Waits until one of them ends or `timeout` passes, and then looks at each.
    pub fn watch(programs: &mut [&mut Running], timeout: Duration) -> Result<()> {
        let alive = Vec::from_iter(
            programs.iter().flat_map(|program| &program.live).map(|live| live.main.as_raw_handle()),
        );
        if !alive.is_empty() {
            wait_for_any(&alive, timeout);
        }
        programs.iter_mut().try_for_each(|program| program.look())
    }

    fn look(&mut self) -> Result<()> {
        let Some(Live { job, main, began }) = &mut self.live else { return Ok(()) };
        if let Some(status) = main.try_wait().context(|| "cannot watch a program")? {
            return self.stop(ending_of(status.code().unwrap_or_default()));
        }
        self.meter.read(&job.accounts(), &job.memory());
        let has_flooded = self
            .stderr
            .as_ref()
            .zip(self.stderr_limit)
            .is_some_and(|(stderr, limit)| stderr.len() > limit);
        match self
            .meter
            .overrun(began.elapsed(), &self.launch.bounds)
            .or(has_flooded.then_some(Overrun::Output))
        {
            Some(overrun) => self.stop(Ending::Stopped(overrun)),
            None => Ok(()),
        }
    }

    /// `None` while the program runs.
    pub fn ending(&self) -> Option<&Ending> {
        self.exit.as_ref().map(|(ending, _)| ending)
    }

    /// Has no effect on a program that has ended.
    pub fn stop(&mut self, reason: Ending) -> Result<()> {
        let Some(Live { mut job, main, began }) = self.live.take() else { return Ok(()) };
        let wall = began.elapsed();
        let keeps_children = self.launch.keeps_children && matches!(reason, Ending::Exited(_));
        self.meter.read(&job.accounts(), &job.memory());
        if !keeps_children {
            job.end_all();
        }
        let is_whole = memory_of(&main).PeakWorkingSetSize > 0 && !job.has_missed_one();
        self.exit = Some((reason, self.meter.usage(wall, is_whole, &self.launch.bounds)));
        self.supervisor.kept_jobs.borrow_mut().extend(keeps_children.then_some(job));
        Ok(())
    }

    /// Windows does not say what a thread waits for, so this goes by whether any has run since the last call.
    pub fn activity(&mut self) -> Activity {
        match (std::mem::replace(&mut self.cpu_before, self.meter.cpu()), self.meter.cpu()) {
            (_, None) => Activity::Unknown,
            (before, now) if before != now => Activity::Runnable,
            // It may only be waiting for a core.
            _ if self.supervisor.workers_per_core > 1 => Activity::Unknown,
            _ => Activity::Waiting,
        }
    }

    pub fn cpu_so_far(&self) -> Duration {
        self.meter.cpu().unwrap_or_default()
    }

    /// Stops the program if this stretch takes it past its bound.
    pub fn count_idleness(
        &mut self,
        stretch: Duration,
        activity: Activity,
        partner: Option<&Partner>,
    ) -> Result<()> {
        match self.clock.count(stretch, activity, partner) {
            Some(overrun) => self.stop(Ending::Stopped(overrun)),
            None => Ok(()),
        }
    }

    /// For a program that has ended.
    pub fn finish(mut self) -> Result<RunRecord> {
        let (ending, usage) = self.exit.take().unwrap_or((Ending::Cancelled, Usage::default()));
        let stderr =
            self.stderr.take().map(|stderr| stderr.finish(patience_for(&self.launch))).transpose();
        let stderr = stderr.context(|| cannot_keep("stderr"))?.unwrap_or_default();
        let is_over_limit = self.stderr_limit.is_some_and(|limit| stderr.start.len() > limit);
        let ending = if is_over_limit { Ending::Stopped(Overrun::Output) } else { ending };
        Ok(RunRecord { ending, usage, stderr, accesses: None })
    }
}

/// Its scratch folder cannot be used again while it has a file open there.
impl Drop for Running<'_> {
    fn drop(&mut self) {
        let _ = self.stop(Ending::Cancelled);
    }
}
