//! A rayon pool in which each thread has its own means of running engines.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};
use rustix::process::{Resource, getrlimit};

use crate::cancel::Cancel;
use crate::engine::Caller;
use crate::error::{Error, Result};

/// What one job may hold open at once, in an interactive case, and what the process needs besides.
const FILES_A_JOB: u64 = 24;
const FILES_BESIDES: u64 = 16;

/// Events are collected in batches, since waking a thread for each costs more than a tiny case.
const BATCH: Duration = Duration::from_millis(20);

pub struct Crew {
    pool: ThreadPool,
    callers: Vec<Mutex<Caller>>,
}

impl Crew {
    /// One job a core unless `wanted`, and no more than there is work or open files for.
    pub fn new(wanted: Option<NonZeroUsize>, work: usize) -> Result<Self> {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let open_files = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
        let affordable =
            (open_files.saturating_sub(FILES_BESIDES) / FILES_A_JOB).min(1024) as usize;
        let jobs = wanted.map_or(cores, NonZeroUsize::get).min(work).min(affordable).max(1);
        let pool = ThreadPoolBuilder::new().num_threads(jobs).build();
        let pool =
            pool.map_err(|error| Error::Failed(format!("cannot start {jobs} threads: {error}")))?;
        Ok(Self {
            pool,
            callers: (0..jobs)
                .map(|_| Mutex::new(Caller::new(jobs.div_ceil(cores) as u32)))
                .collect(),
        })
    }

    pub fn jobs(&self) -> usize {
        self.callers.len()
    }

    /// For work done on the calling thread, between parallel stretches.
    pub fn caller(&self) -> MutexGuard<'_, Caller> {
        self.caller_of(0)
    }

    fn caller_of(&self, thread: usize) -> MutexGuard<'_, Caller> {
        self.callers[thread].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls `work` with 0, 1, 2... in that order of starting, each thread until it gets `None`.
    /// `receive` gets the results on this thread.
    fn stream<T: Send>(
        &self,
        work: impl Fn(&mut Caller, u64) -> Option<T> + Sync,
        mut receive: impl FnMut(T),
    ) {
        let (next, busy, listener) =
            (AtomicU64::new(0), AtomicUsize::new(self.jobs()), thread::current());
        let (sender, events) = mpsc::channel();
        self.pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, thread| {
                let _leaving = Leaving { busy: &busy, listener: &listener };
                let mut caller = self.caller_of(thread.index());
                while let Some(event) = work(&mut caller, next.fetch_add(1, Ordering::Relaxed)) {
                    let _ = sender.send(event);
                }
            });
            while busy.load(Ordering::Acquire) > 0 {
                thread::park_timeout(BATCH);
                events.try_iter().for_each(&mut receive);
            }
        });
        events.try_iter().for_each(receive);
    }

    /// Does `work` for each of `0..count`, starting in that order, until `cancel` is set. An error
    /// sets it, and the first is returned; work that was called off is no error.
    pub fn try_each<T: Send>(
        &self,
        count: usize,
        cancel: &Cancel,
        work: impl Fn(&mut Caller, usize) -> Result<T> + Sync,
        mut receive: impl FnMut(T),
    ) -> Result<()> {
        let attempt = |caller: &mut Caller, turn: u64| {
            let turn = Some(turn as usize).filter(|&turn| turn < count && !cancel.is_set())?;
            Some(work(caller, turn).inspect_err(|_| cancel.request()))
        };
        let mut error = None;
        self.stream(attempt, |event| match event {
            Ok(done) => receive(done),
            Err(Error::Cancelled) => {}
            Err(fault) => drop(error.get_or_insert(fault)),
        });
        error.map_or(Ok(()), Err)
    }

    /// The lowest turn for which `work` finds something, whatever the number of threads.
    /// `work` gives `None` when there are no more turns. `progress` hears of each empty one.
    pub fn first<T: Send>(
        &self,
        work: impl Fn(&mut Caller, u64) -> Option<Option<T>> + Sync,
        mut progress: impl FnMut(),
    ) -> Option<(u64, T)> {
        let (bound, mut lowest) = (AtomicU64::new(u64::MAX), None::<(u64, T)>);
        let attempt = |caller: &mut Caller, turn| {
            let finding = (turn < bound.load(Ordering::Relaxed)).then(|| work(caller, turn))??;
            Some(finding.map(|finding| {
                bound.fetch_min(turn, Ordering::Relaxed);
                (turn, finding)
            }))
        };
        self.stream(attempt, |event| match event {
            Some(found) if lowest.as_ref().is_none_or(|known| found.0 < known.0) => {
                lowest = Some(found)
            }
            Some(_) => {}
            None => progress(),
        });
        lowest
    }
}

/// Counts a thread out however it leaves, so that a panic cannot become a hang.
struct Leaving<'a> {
    busy: &'a AtomicUsize,
    listener: &'a thread::Thread,
}

impl Drop for Leaving<'_> {
    fn drop(&mut self) {
        self.busy.fetch_sub(1, Ordering::Release);
        self.listener.unpark();
    }
}
