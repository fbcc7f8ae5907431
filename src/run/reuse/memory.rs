//! The results of earlier runs, and those that this run adds to them.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::keys::{Key, KeyMaker, KeyParts};
use super::store::{self, Store};
use crate::config::Settings;
use crate::run::observer::Observer;
use crate::run::pool::locked;
use crate::support::cancel::Cancel;
use crate::support::error::Result;

/// A larger result is not worth its room.
const LARGEST_VALUE: usize = 128 << 10;

pub struct Reuse {
    keys: KeyMaker,
    store: Store,
    used: Mutex<Vec<String>>,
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
            Ok(Self {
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
        let value = serde_json::from_str(self.store.get(&key.digest)?).ok()?;
        locked(&self.used).push(key.digest.clone());
        Some(value)
    }

    pub fn keep(&self, key: Key, value: &impl Serialize) {
        let Ok(text) = serde_json::to_string(value) else { return };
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

    /// What `check` found when it last had this key, or else what it finds now. That is kept if
    /// `is_lasting` says so.
    pub fn check<T: Serialize + DeserializeOwned>(
        reuse: Option<&Self>,
        key: impl FnOnce(&Self) -> KeyParts,
        check: impl FnOnce() -> Result<T>,
        is_lasting: fn(&T) -> bool,
    ) -> Result<T> {
        let Some((reuse, key)) = reuse.and_then(|own| Some((own, key(own).finish()?))) else {
            return check();
        };
        if let Some(found) = reuse.recall(&key) {
            reuse.recalled_checks.fetch_add(1, Ordering::Relaxed);
            return Ok(found);
        }
        let found = check()?;
        if is_lasting(&found) {
            reuse.keep(key, &found);
        }
        Ok(found)
    }

    /// How many checks have been reused since this was last asked.
    pub fn take_count_of_checks(&self) -> usize {
        self.recalled_checks.swap(0, Ordering::Relaxed)
    }

    /// Saves this run's results, and says what could not be reused.
    pub fn close(&self, observer: &mut dyn Observer) {
        for obstacle in self.keys.obstacles() {
            observer.note(&format!("{obstacle}, so its results are not reused"));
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
        let used = used.iter().filter_map(|key| Some((&**key, self.store.get(key)?)));
        if let Err(why) = store::save(added.chain(used), &self.keys.project) {
            observer.note(&format!("{why}; this run's results will not be reused"));
        }
    }
}
