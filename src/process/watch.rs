//! Watching one program until it ends or oversteps, then ending all that it started.

use std::io::{PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::system::{self, Family};
use super::{Bounds, Ending, Overrun, Report, Usage};
use crate::units::ByteSize;

/// How often limits are checked. Times never come from polling, only from the kernel's accounts.
const TICK: Duration = Duration::from_millis(10);
const STDERR_KEPT: usize = 4096;

pub struct Running {
    pub pid: Pid,
    pub began: Instant,
    /// Its stdout, if that is a file.
    pub output: Option<OwnedFd>,
    /// The writing end is held too, so that the program closing its own wakes nobody.
    pub stderr: Option<(PipeReader, PipeWriter)>,
}

pub struct Watcher<'a> {
    runner: &'a UnixStream,
    /// Readable when a child has ended.
    child_ended: UnixStream,
    family: Family,
}

/// What is known of a program so far.
#[derive(Default)]
struct Account {
    reaped_cpu: Duration,
    peak_memory: ByteSize,
    stderr: Vec<u8>,
}

impl<'a> Watcher<'a> {
    pub fn new(runner: &'a UnixStream, child_ended: UnixStream) -> Self {
        Self { runner, child_ended, family: Family::default() }
    }

    pub fn watch(&mut self, mut running: Running, bounds: &Bounds) -> Report {
        let mut account = Account::default();
        let ending = self.await_ending(&mut running, bounds, &mut account);
        let wall = running.began.elapsed().into();
        let _ = kill_process_group(running.pid, Signal::KILL);
        // Those that left the group come here as their parents die.
        while account.reap(running.pid).children_remain {
            for child in system::children() {
                let _ = kill_process(child, Signal::KILL);
            }
            std::thread::sleep(Duration::from_micros(200));
        }
        while running
            .stderr
            .as_ref()
            .is_some_and(|(pipe, _)| readable([Some(pipe)], Duration::ZERO)[0])
        {
            account.read_stderr(&mut running);
        }
        let usage =
            Usage { wall, cpu: account.reaped_cpu.into(), peak_memory: Some(account.peak_memory) };
        Report { ending, usage, stderr: account.stderr }
    }

    fn await_ending(
        &mut self,
        running: &mut Running,
        bounds: &Bounds,
        account: &mut Account,
    ) -> Ending {
        self.family.start(running.pid);
        let mut next_tick = TICK;
        loop {
            let patience = next_tick.saturating_sub(running.began.elapsed());
            let stderr = running.stderr.as_ref().map(|(pipe, _)| pipe.as_fd());
            let sources = [Some(self.child_ended.as_fd()), Some(self.runner.as_fd()), stderr];
            let [child_ended, called_off, has_stderr] = readable(sources, patience);
            if has_stderr {
                account.read_stderr(running);
            }
            if child_ended {
                let _ = (&self.child_ended).read(&mut [0; 64]);
                if let Some(ending) = account.reap(running.pid).main_ending {
                    return ending;
                }
            }
            let mut stop = called_off.then_some(Ending::CalledOff);
            if running.began.elapsed() >= next_tick {
                stop = stop.or(self.overrun(running, bounds, account).map(Ending::Stopped));
                next_tick = running.began.elapsed() + TICK;
            }
            if let Some(ending) = stop {
                let _ = kill_process(running.pid, Signal::KILL);
                return ending;
            }
        }
    }

    fn overrun(
        &mut self,
        running: &Running,
        bounds: &Bounds,
        account: &mut Account,
    ) -> Option<Overrun> {
        let now = self.family.read();
        account.peak_memory = account.peak_memory.max(now.memory);
        let printed = running.output.as_ref().and_then(|file| rustix::fs::fstat(file).ok());
        let checks = [
            (Overrun::Memory, account.peak_memory > bounds.memory),
            (Overrun::Output, printed.is_some_and(|file| file.st_size as u64 > bounds.output.0)),
            (Overrun::Cpu, account.reaped_cpu + now.cpu > bounds.cpu.duration()),
            (Overrun::Wall, running.began.elapsed() > bounds.wall.duration()),
        ];
        checks.into_iter().find_map(|(overrun, happened)| happened.then_some(overrun))
    }
}

struct Reaped {
    main_ending: Option<Ending>,
    children_remain: bool,
}

impl Account {
    /// Collects every child that has ended, without waiting for others.
    fn reap(&mut self, main: Pid) -> Reaped {
        let mut main_ending = None;
        loop {
            let mut status = 0;
            // SAFETY: rusage is plain integers, and wait4 writes only through the two live pointers.
            let (pid, usage) = unsafe {
                let mut usage: libc::rusage = std::mem::zeroed();
                (libc::wait4(-1, &mut status, libc::WNOHANG, &mut usage), usage)
            };
            if pid <= 0 {
                return Reaped { main_ending, children_remain: pid == 0 };
            }
            for time in [usage.ru_utime, usage.ru_stime] {
                self.reaped_cpu += Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
            }
            self.peak_memory =
                self.peak_memory.max(ByteSize(usage.ru_maxrss as u64 * system::PEAK_MEMORY_UNIT));
            if pid == main.as_raw_pid() {
                main_ending = Some(match libc::WIFSIGNALED(status) {
                    true => Ending::Signalled(libc::WTERMSIG(status)),
                    false => Ending::Exited(libc::WEXITSTATUS(status)),
                });
            }
        }
    }

    fn read_stderr(&mut self, running: &mut Running) {
        let mut chunk = [0; 16 << 10];
        match running.stderr.as_mut().map(|(pipe, _)| pipe.read(&mut chunk)) {
            Some(Ok(len @ 1..)) => {
                self.stderr.extend(&chunk[len.saturating_sub(STDERR_KEPT)..len]);
                self.stderr.drain(..self.stderr.len().saturating_sub(STDERR_KEPT));
            }
            _ => running.stderr = None,
        }
    }
}

/// Waits until one of `sources` can be read, a signal comes, or `patience` runs out.
fn readable<const N: usize>(sources: [Option<impl AsFd>; N], patience: Duration) -> [bool; N] {
    let mut polled: Vec<_> =
        sources.iter().flatten().map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
    let _ = poll(&mut polled, patience.try_into().ok().as_ref());
    let mut answers = polled.iter().map(|fd| !fd.revents().is_empty());
    sources.each_ref().map(|source| source.is_some() && answers.next() == Some(true))
}
