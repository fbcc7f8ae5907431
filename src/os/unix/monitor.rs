//! In a warden: watching one program until it ends or oversteps, then ending all that it started.

use std::io::Read;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::os::Launch;
use crate::os::unix::confine::Confined;
use crate::os::unix::poll::{self, readable};
use crate::os::unix::system::{self, Family};
use crate::os::unix::wire::Exit;
use crate::os::unix::{Bounds, Ending, Overrun, Sample, Usage, signals};
use crate::support::units::ByteSize;

/// For a program whose children's time is known only from samples.
const FAST_TICK: Duration = Duration::from_millis(1);

pub struct Monitor<'a> {
    /// Readable when the runner wants the program stopped, or has died.
    runner: &'a UnixStream,
    /// Readable when a child has ended.
    child_ended: UnixStream,
    /// The process groups of the programs whose children were left running.
    kept_groups: Vec<Pid>,
}

/// What a program has used so far.
#[derive(Default)]
struct Account {
    /// The kernel's figure for the processes that the warden has collected.
    reaped_cpu: Duration,
    sampled_cpu: Duration,
    peak_memory: ByteSize,
}

impl<'a> Monitor<'a> {
    pub fn new(runner: &'a UnixStream, child_ended: UnixStream) -> Self {
        Self { runner, child_ended, kept_groups: Vec::new() }
    }

    pub fn watch(
        &mut self,
        main: Pid,
        began: Instant,
        launch: &Launch,
        mut sandbox: Option<Confined>,
    ) -> Exit {
        let mut account = Account::default();
        let ending = self.await_ending(main, &launch.bounds, sandbox.as_mut(), &mut account);
        let wall = began.elapsed().into();
        if launch.keeps_children {
            self.kept_groups.push(main);
        } else {
            let _ = kill_process_group(main, Signal::KILL);
            account.end_children(main);
        }
        let cpu = Some(account.reaped_cpu.max(account.sampled_cpu).into());
        let usage = Usage { wall, cpu, peak_memory: Some(account.peak_memory) };
        Exit { ending, usage, accesses: sandbox.and_then(Confined::finish) }
    }

    fn await_ending(
        &self,
        main: Pid,
        bounds: &Bounds,
        mut sandbox: Option<&mut Confined>,
        account: &mut Account,
    ) -> Ending {
        let mut family = Family::of(main);
        let mut next_tick = Instant::now() + bounds.tick.duration();
        loop {
            let timeout = next_tick.saturating_duration_since(Instant::now());
            let request = sandbox.as_ref().and_then(|sandbox| sandbox.request_source());
            let sources = [readable(&self.child_ended), readable(self.runner), request];
            let [child_ended, is_cancelled, has_request] = poll::wait(sources, timeout);
            if child_ended {
                let _ = (&self.child_ended).read(&mut [0; 64]);
                if let Some(ending) = account.reap(main).main_ending {
                    return ending;
                }
            }
            if let Some(sandbox) = sandbox.as_mut().filter(|_| has_request)
                && let Some(overrun) = sandbox.answer_request()
            {
                return Ending::Stopped(overrun);
            }
            let mut stop = is_cancelled.then_some(Ending::Cancelled);
            if Instant::now() >= next_tick {
                // This comes first, since reading the figures of a crowd would let it grow.
                if let Some(overrun) = sandbox.as_mut().and_then(|sandbox| sandbox.check()) {
                    return Ending::Stopped(overrun);
                }
                let sample = family.read();
                stop = stop.or(account.add(&sample, bounds).map(Ending::Stopped));
                let tick = if sample.disowns_children { FAST_TICK } else { bounds.tick.duration() };
                next_tick = Instant::now() + tick;
            }
            if let Some(ending) = stop {
                let _ = kill_process(main, Signal::KILL);
                return ending;
            }
        }
    }
}

impl Drop for Monitor<'_> {
    fn drop(&mut self) {
        for &group in &self.kept_groups {
            // The number of a group that has long been empty may be another's by now, so this is a last resort.
            if !system::ADOPTS_ORPHANS {
                let _ = kill_process_group(group, Signal::KILL);
            }
            Account::default().end_children(group);
        }
    }
}

struct Reaped {
    main_ending: Option<Ending>,
    children_remain: bool,
}

impl Account {
    /// Returns the bound that the program has now passed, if any.
    fn add(&mut self, sample: &Sample, bounds: &Bounds) -> Option<Overrun> {
        self.peak_memory = self.peak_memory.max(sample.memory);
        self.sampled_cpu = sample.sampled_cpu;
        let cpu = (self.reaped_cpu + sample.cpu).max(self.sampled_cpu);
        if self.peak_memory > bounds.memory {
            Some(Overrun::Memory)
        } else if cpu > bounds.cpu.duration() {
            Some(Overrun::Cpu)
        } else {
            None
        }
    }

    /// Those that left the program's group become the warden's children as their parents die.
    fn end_children(&mut self, main: Pid) {
        while self.reap(main).children_remain {
            for child in system::children() {
                let _ = kill_process(child, Signal::KILL);
            }
            std::thread::sleep(Duration::from_micros(200));
        }
    }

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
            let peak = ByteSize(usage.ru_maxrss as u64 * system::PEAK_MEMORY_UNIT);
            self.peak_memory = self.peak_memory.max(peak);
            if pid == main.as_raw_pid() {
                main_ending = Some(ending_of(status));
            }
        }
    }
}

fn ending_of(status: i32) -> Ending {
    if libc::WIFSIGNALED(status) {
        Ending::Killed(signals::identify(libc::WTERMSIG(status)))
    } else {
        Ending::Exited(libc::WEXITSTATUS(status))
    }
}
