//! The results of earlier runs, and those that this run adds to them.

use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::keys::{Key, KeyMaker, KeyParts};
use super::store::{self, Store};
use crate::config::Settings;
use crate::model::Verdict;
use crate::os::files::Stamp;
use crate::program::{Executor, ReadStore, Reads, ReadsId, Standing, Work};
use crate::run::observer::Observer;
use crate::run::read_log::ReadLog;
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::locked;
use crate::support::units::counted;

/// A larger result is not worth its room.
const LARGEST_VALUE: usize = 128 << 10;

pub struct Reuse {
    keys: KeyMaker,
    store: Store,
    reads: ReadStore,
    used: Mutex<Vec<(String, ReadsId)>>,
    /// For each program, one reason why a result of its was not kept.
    obstacles: Mutex<BTreeMap<String, String>>,
    added: Mutex<Added>,
    recalled_checks: AtomicUsize,
}

#[derive(Default)]
struct Added {
    values: Vec<(Key, String)>,
    bytes: u64,
}

impl Reuse {
    /// There is none unless the settings ask for it.
    pub fn open(settings: &Settings, cancel: &Cancel) -> Result<Option<Self>> {
        let open = || {
            // A file that was written just before a job began would seem to have changed during it.
            Stamp::after_a_pause()?;
            Ok(Self {
                reads: ReadStore::of(&settings.project),
                obstacles: Mutex::default(),
                keys: KeyMaker::new(&settings.project, cancel)?,
                store: Store::load(&settings.project),
                used: Mutex::default(),
                added: Mutex::default(),
                recalled_checks: AtomicUsize::new(0),
            })
        };
        settings.reuse.then(open).transpose()
    }

    /// `kind` keeps the keys of different kinds of result apart.
    pub fn key(&self, kind: &str) -> KeyParts<'_> {
        self.keys.start(kind)
    }

    pub fn recall<T: DeserializeOwned>(&self, key: &Key) -> Option<T> {
        let (reads, value) = serde_json::from_str(self.store.get(&key.digest)?).ok()?;
        (self.reads.standing(&reads) == Standing::Same).then(|| {
            locked(&self.used).push((key.digest.clone(), reads));
            value
        })
    }

    /// `reads` are those of the programs that gave the value.
    pub fn keep(&self, key: Key, reads: &Reads, value: &impl Serialize) {
        if let Some((name, gap)) = &reads.gap {
            locked(&self.obstacles).entry(name.clone()).or_insert_with(|| gap.to_string());
            return;
        }
        let Ok(text) = serde_json::to_string(&(self.reads.keep(reads), value)) else { return };
        let mut added = locked(&self.added);
        if text.len() <= LARGEST_VALUE && added.bytes < store::LARGEST.0 {
            added.bytes += text.len() as u64;
            added.values.push((key, text));
        }
    }

    /// For a run whose results have turned out to be in doubt.
    pub fn keep_nothing(&self) {
        locked(&self.added).values.clear();
    }

    /// What `check` found when it last had this key, or else what it finds now. That is kept unless
    /// `verdict` takes it for a failure of the judging.
    pub fn check<T: Serialize + DeserializeOwned>(
        reuse: Option<&Self>,
        key: impl FnOnce(&Self) -> KeyParts,
        executor: &mut Executor,
        mut check: impl FnMut(&mut Executor) -> Result<T>,
        verdict: fn(&T) -> Verdict,
    ) -> Result<T> {
        let Some((reuse, key)) = reuse.and_then(|reuse| Some((reuse, key(reuse).finish()?))) else {
            return check(executor);
        };
        if let Some(found) = reuse.recall(&key) {
            reuse.recalled_checks.fetch_add(1, Ordering::Relaxed);
            return Ok(found);
        }
        let (found, reads) = executor.observed(Work::Job, check, verdict)?;
        if verdict(&found) != Verdict::JudgeError {
            reuse.keep(key, &reads, &found);
        }
        Ok(found)
    }

    /// How many checks have been reused since this was last asked.
    pub fn take_count_of_checks(&self) -> usize {
        self.recalled_checks.swap(0, Ordering::Relaxed)
    }

    /// Adds what the programs had read, for the results that were recalled.
    pub fn add_recalled_reads(&self, log: &ReadLog) {
        let used = locked(&self.used);
        let lists: HashSet<_> = used.iter().map(|(_, reads)| reads).collect();
        lists.into_iter().filter_map(|id| self.reads.recall(id)).for_each(|reads| log.add(reads));
    }

    /// Saves this run's results, and says what could not be reused.
    pub fn close(&self, observer: &mut dyn Observer) {
        let obstacles = locked(&self.obstacles);
        if let Some((name, why)) = obstacles.first_key_value() {
            let others = match obstacles.len() - 1 {
                0 => String::new(),
                count => format!(", like some of {}", counted(count, "other program")),
            };
            let note = format!("{name} {why}, so that result is not kept for reuse{others}");
            observer.note(&self.keys.project.shorten(&note));
        }
        self.keys.digests.save();
        let (added, used) = (locked(&self.added), locked(&self.used));
        if added.values.is_empty() {
            return;
        }
        let changed = self.keys.digests.changed_files();
        let is_sound = |key: &Key| {
            key.sources.iter().all(|set| changed.iter().all(|path| !set.paths.contains(path)))
        };
        let added = added.values.iter().filter(|(key, _)| is_sound(key));
        let added = added.map(|(key, value)| (&*key.digest, &**value));
        let used = used.iter().filter_map(|(key, _)| Some((&**key, self.store.get(key)?)));
        if let Err(why) = store::save(added.chain(used), &self.keys.project) {
            observer.note(&format!("{why}; this run's results will not be reused"));
        }
    }
}
