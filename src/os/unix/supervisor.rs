//! The runner's end of a warden.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Seek};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::Pid;
use tempfile::TempDir;

use super::capture::Capture;
use super::poll::{self, Source};
use super::wire::{self, Exit, WardenRequest};
use super::{Ending, Launch, Overrun, RunRecord, Stderr, system, warden};
use crate::os::idle::{Activity, IdleClock, Partner, Sampler};
use crate::os::stream::{KeptStream, cannot_keep};
use crate::os::{LONGEST_WAIT, files};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::text::Content;

/// A trivial program ends within this time, and its output can then be read without a wake-up.
const QUICK_EXIT: Duration = Duration::from_millis(2);

const LOST_WARDEN: &str = "lost the process that watches programs";

/// Runs one program at a time.
pub struct Supervisor {
    socket: UnixStream,
    warden: Child,
    scratch: TempDir,
    workers_per_core: u32,
}

impl Supervisor {
    /// `workers_per_core` is the number of jobs to a core.
    pub fn start(workers_per_core: u32) -> Result<Self> {
        let scratch = files::scratch_folder()?;
        let spawn = || -> io::Result<_> {
            let (socket, theirs) = UnixStream::pair()?;
            let mut command = Command::new(system::own_executable()?);
            command.arg0(warden::NAME).arg(warden::ARGUMENT).arg(scratch.path());
            // In a group of its own, it outlives any signal sent to the runner's and can clean up.
            command.process_group(0).stdin(OwnedFd::from(theirs)).stdout(Stdio::null());
            Ok((socket, command.spawn()?))
        };
        let (socket, warden) = spawn().context(|| "cannot start a process")?;
        Ok(Self { socket, warden, scratch, workers_per_core })
    }

    /// A private folder that is removed even if the runner is killed.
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
        let output_limit = launch.bounds.output.0;
        let stdin = private_copy(stdin, &launch).context(|| cannot_keep("input"))?;
        let mut stdout =
            Capture::new(KeptStream::within(output_limit)).context(|| "cannot make a pipe")?;
        let mut running = Running::start(self, launch, stdin.as_fd(), stdout.writer(), stderr)?;
        let mut sampler = Sampler::start();
        let [has_ended] = poll::wait([running.exit_source()], QUICK_EXIT);
        running.serve(has_ended, false)?;
        while running.ending().is_none() {
            let sources = [running.exit_source(), running.stderr_source(), stdout.source()];
            let [has_ended, has_stderr, has_stdout] = poll::wait(sources, LONGEST_WAIT);
            running.serve(has_ended, has_stderr)?;
            if has_stdout {
                stdout.read_some().context(|| cannot_keep("output"))?;
            }
            if cancel.is_set() {
                running.stop(Ending::Cancelled)?;
            } else if stdout.len() > output_limit {
                running.stop(Ending::Stopped(Overrun::Output))?;
            } else if let Some(stretch) = sampler.next_stretch() {
                let activity = running.activity();
                running.count_idleness(stretch, activity, None)?;
            }
        }
        let output = stdout.finish().context(|| cannot_keep("output"))?;
        Ok((running.finish()?, output.start))
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        let _ = self.warden.wait();
    }
}

/// A real file, since fast-input code maps it, but not the user's own, which the program could
/// open again for writing.
fn private_copy(content: &Content, launch: &Launch) -> io::Result<File> {
    // A confined program could not open `/dev/stdin` if that led to a file on a disk.
    let is_in_memory = content.len() <= Content::SMALL || launch.confinement.is_some();
    let mut file = if is_in_memory { system::file_in_memory()? } else { tempfile::tempfile()? };
    content.write_to(&mut file)?;
    file.rewind()?;
    Ok(file)
}

/// A program that a warden has been asked to start.
pub struct Running<'a> {
    socket: &'a UnixStream,
    warden: Pid,
    stderr: Option<Capture>,
    /// Set if the output limit holds for stderr too.
    stderr_limit: Option<u64>,
    clock: IdleClock,
    /// Why the runner asked for the program to be stopped, if it has.
    stop_reason: Option<Ending>,
    exit: Option<Exit>,
}

impl<'a> Running<'a> {
    pub fn in_dialogue(
        supervisor: &'a Supervisor,
        launch: Launch,
        stdin: PipeReader,
        stdout: PipeWriter,
    ) -> Result<Self> {
        Self::start(supervisor, launch, stdin.as_fd(), stdout.as_fd(), Stderr::Sampled)
    }

    fn start(
        supervisor: &'a Supervisor,
        launch: Launch,
        stdin: BorrowedFd,
        stdout: BorrowedFd,
        stderr: Stderr,
    ) -> Result<Self> {
        let output_limit = launch.bounds.output.0;
        let stderr_limit = (stderr == Stderr::Whole).then_some(output_limit);
        let stderr = KeptStream::of_stderr(stderr, output_limit)
            .map(Capture::new)
            .transpose()
            .context(|| "cannot make a pipe")?;
        let clock = IdleClock::new(&launch.bounds, supervisor.workers_per_core);
        let streams = [stdin, stdout, stderr.as_ref().map_or(stdout, Capture::writer)];
        let socket = &supervisor.socket;
        wire::send(socket, &WardenRequest::Run(launch.into()), &streams).context(|| LOST_WARDEN)?;
        let warden = Pid::from_child(&supervisor.warden);
        Ok(Self { socket, warden, stderr, stderr_limit, clock, stop_reason: None, exit: None })
    }

    /// Ready when the program has ended.
    pub fn exit_source(&self) -> Source<'_> {
        poll::readable(self.socket).filter(|_| self.exit.is_none())
    }

    pub fn stderr_source(&self) -> Source<'_> {
        self.stderr.as_ref()?.source()
    }

    /// Reads whichever of the two sources is ready.
    pub fn serve(&mut self, has_ended: bool, has_stderr: bool) -> Result<()> {
        if let Some(stderr) = self.stderr.as_mut().filter(|_| has_stderr) {
            stderr.read_some().context(|| cannot_keep("stderr"))?;
        }
        if has_ended {
            self.receive_exit()?;
        }
        if self
            .stderr
            .as_ref()
            .zip(self.stderr_limit)
            .is_some_and(|(stderr, limit)| stderr.len() > limit)
        {
            self.stop(Ending::Stopped(Overrun::Output))?;
        }
        Ok(())
    }

    fn receive_exit(&mut self) -> Result<()> {
        let (mut exit, _): (Exit, _) = wire::receive(self.socket).context(|| LOST_WARDEN)?;
        if let (Ending::Cancelled, Some(reason)) = (&exit.ending, &self.stop_reason) {
            exit.ending = reason.clone();
        }
        self.exit = Some(exit);
        Ok(())
    }

    /// `None` while the program runs.
    pub fn ending(&self) -> Option<&Ending> {
        self.exit.as_ref().map(|exit| &exit.ending)
    }

    /// Has no effect on a program that has ended, or is being stopped already.
    pub fn stop(&mut self, reason: Ending) -> Result<()> {
        if self.exit.is_none() && self.stop_reason.is_none() {
            self.stop_reason = Some(reason);
            wire::send(self.socket, &WardenRequest::Stop, &[]).context(|| LOST_WARDEN)?;
        }
        Ok(())
    }

    pub fn activity(&mut self) -> Activity {
        system::activity_under(self.warden)
    }

    pub fn cpu_so_far(&self) -> Duration {
        system::cpu_under(self.warden)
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

    /// Waits for the program to end.
    pub fn finish(mut self) -> Result<RunRecord> {
        let Exit { ending, usage, accesses } = match &mut self.exit {
            Some(exit) => {
                Exit { accesses: exit.accesses.take(), ending: exit.ending.clone(), ..*exit }
            }
            None => return self.receive_exit().and_then(|()| self.finish()),
        };
        let stderr = self.stderr.take().map(Capture::finish).transpose();
        let stderr = stderr.context(|| cannot_keep("stderr"))?.unwrap_or_default();
        let is_over_limit = self.stderr_limit.is_some_and(|limit| stderr.start.len() > limit);
        let ending = if is_over_limit { Ending::Stopped(Overrun::Output) } else { ending };
        Ok(RunRecord { ending, usage, stderr, accesses })
    }
}

/// After an error, the warden's answer must not be left for the next program to find.
impl Drop for Running<'_> {
    fn drop(&mut self) {
        if self.exit.is_none() && self.stop(Ending::Cancelled).is_ok() {
            let _ = self.receive_exit();
        }
    }
}
