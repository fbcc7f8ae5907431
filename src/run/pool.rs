//! A rayon pool in which each thread has its own means of running engines.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::config::Settings;
use crate::os;
use crate::program::Executor;
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};
use crate::support::locked;

/// What one worker may hold open at once, in an interactive case, and what the process needs besides.
const FILES_A_WORKER: u64 = 24;
const FILES_BESIDES: u64 = 16;
const MOST_WORKERS: usize = 1024;

/// Events are collected in batches, since waking a thread for each costs more than a tiny case.
const BATCH: Duration = Duration::from_millis(20);

pub struct WorkerPool {
    threads: ThreadPool,
    executors: Vec<Mutex<Executor>>,
}

/// What one turn of a search came to.
pub enum Attempt<T> {
    Found(T),
    Nothing,
    NoMoreTurns,
}

/// How many of a pool's workers take part.
#[derive(Clone, Copy, PartialEq)]
pub enum Workers {
    All,
    One,
}

impl WorkerPool {
    /// One worker a core unless `--jobs` says otherwise, and no more than there are `tasks` or open
    /// files for.
    pub fn new(settings: &Settings, tasks: usize) -> Result<Self> {
        Self::with_threads(ThreadPoolBuilder::new(), settings, tasks)
    }

    /// Programs that share a folder may spoil each other's files, and nothing would show that the
    /// answers are wrong. So they run one at a time, unless `--jobs` says otherwise.
    pub fn to_write_answers(
        settings: &Settings,
        tasks: usize,
        shares_a_folder: bool,
    ) -> Result<Self> {
        Self::new(settings, if shares_a_folder && settings.jobs.is_none() { 1 } else { tasks })
    }

    pub fn with_threads(
        threads: ThreadPoolBuilder,
        settings: &Settings,
        tasks: usize,
    ) -> Result<Self> {
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let affordable = os::open_file_limit().saturating_sub(FILES_BESIDES) / FILES_A_WORKER;
        let most = tasks.min(MOST_WORKERS).min(affordable.try_into().unwrap_or(usize::MAX));
        let workers = settings.jobs.map_or(cores, NonZeroUsize::get).min(most).max(1);
        let threads = threads.num_threads(workers).build();
        let threads = threads
            .map_err(|error| Error::Failed(format!("cannot start {workers} threads: {error}")))?;
        let workers_per_core = workers.div_ceil(cores) as u32;
        let executors =
            (0..workers).map(|_| Mutex::new(Executor::new(&settings.project, workers_per_core)));
        Ok(Self { threads, executors: executors.collect() })
    }

    pub fn workers(&self) -> usize {
        self.executors.len()
    }

    /// For work done on the calling thread, between parallel stretches.
    pub fn executor(&self) -> MutexGuard<'_, Executor> {
        locked(&self.executors[0])
    }

    /// Does `work` for each of `0..count`, starting in that order, until `cancel` is set. An error
    /// sets it, and the first is returned; work that was cancelled is no error.
    pub fn try_each<T: Send>(
        &self,
        count: usize,
        cancel: &Cancel,
        work: impl Fn(&mut Executor, usize) -> Result<T> + Sync,
        receive: impl FnMut(T),
    ) -> Result<()> {
        self.try_each_on(Workers::All, count, cancel, work, receive)
    }

    pub fn try_each_on<T: Send>(
        &self,
        workers: Workers,
        count: usize,
        cancel: &Cancel,
        work: impl Fn(&mut Executor, usize) -> Result<T> + Sync,
        mut receive: impl FnMut(T),
    ) -> Result<()> {
        let take_turn = |executor: &mut Executor, turn: u64| {
            if turn >= count as u64 || cancel.is_set() {
                return None;
            }
            Some(work(executor, turn as usize).inspect_err(|_| cancel.request()))
        };
        let mut first_error = None;
        self.stream(workers, take_turn, |event| match event {
            Ok(done) => receive(done),
            Err(Error::Cancelled) => {}
            Err(error) => first_error = first_error.take().or(Some(error)),
        });
        first_error.map_or(Ok(()), Err)
    }

    /// The lowest turn for which `work` finds something, whatever the number of threads.
    /// `progress` hears of each turn that finds nothing.
    pub fn find_first<T: Send>(
        &self,
        work: impl Fn(&mut Executor, u64) -> Attempt<T> + Sync,
        mut progress: impl FnMut(),
    ) -> Option<(u64, T)> {
        let lowest_found = AtomicU64::new(u64::MAX);
        let take_turn = |executor: &mut Executor, turn| {
            if turn > lowest_found.load(Ordering::Relaxed) {
                return None;
            }
            match work(executor, turn) {
                Attempt::NoMoreTurns => None,
                Attempt::Nothing => Some(None),
                Attempt::Found(found) => {
                    lowest_found.fetch_min(turn, Ordering::Relaxed);
                    Some(Some((turn, found)))
                }
            }
        };
        let mut finds = Vec::new();
        self.stream(Workers::All, take_turn, |event| match event {
            Some(find) => finds.push(find),
            None => progress(),
        });
        finds.into_iter().min_by_key(|(turn, _)| *turn)
    }

    /// Calls `take_turn` with 0, 1, 2... in that order of starting, each thread until it gets `None`.
    /// `receive` gets the results on this thread.
    fn stream<T: Send>(
        &self,
        workers: Workers,
        take_turn: impl Fn(&mut Executor, u64) -> Option<T> + Sync,
        mut receive: impl FnMut(T),
    ) {
        let next_turn = AtomicU64::new(0);
        let busy_workers = AtomicUsize::new(self.workers());
        let listener = thread::current();
        let events = Mutex::new(Vec::new());
        let mut receive_all = || {
            let batch = std::mem::take(&mut *locked(&events));
            batch.into_iter().for_each(&mut receive);
        };
        self.threads.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, thread| {
                let _busy = BusyWorker { count: &busy_workers, listener: &listener };
                if workers == Workers::One && thread.index() > 0 {
                    return;
                }
                let mut executor = locked(&self.executors[thread.index()]);
                while let Some(event) =
                    take_turn(&mut executor, next_turn.fetch_add(1, Ordering::Relaxed))
                {
                    locked(&events).push(event);
                }
            });
            while busy_workers.load(Ordering::Acquire) > 0 {
                thread::park_timeout(BATCH);
                receive_all();
            }
        });
        receive_all();
    }
}

/// Counts a worker out however it leaves, so that a panic cannot become a hang.
struct BusyWorker<'a> {
    count: &'a AtomicUsize,
    listener: &'a thread::Thread,
}

impl Drop for BusyWorker<'_> {
    fn drop(&mut self) {
        self.count.fetch_sub(1, Ordering::Release);
        self.listener.unpark();
    }
}
