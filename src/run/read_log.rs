//! All that the jobs of a run have read, with each path once.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Mutex;

use crate::os::Way;
use crate::program::Reads;
use crate::support::locked;

#[derive(Default)]
pub struct ReadLog(Mutex<(Reads, HashSet<(PathBuf, Way)>)>);

impl ReadLog {
    pub fn add(&self, mut reads: Reads) {
        let (all, noted) = &mut *locked(&self.0);
        reads.accesses.retain(|access| noted.insert((access.path.clone(), access.way)));
        all.add(reads);
    }

    pub fn take(&self) -> Reads {
        std::mem::take(&mut *locked(&self.0)).0
    }
}
