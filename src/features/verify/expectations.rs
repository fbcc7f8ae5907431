//! All that is said of one solution, arranged so that what is said of a case is quickly found.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::features::packages::{CaseSets, ExpectedVerdicts};
use crate::support::text::Content;

pub struct Expectations {
    pub all: Vec<ExpectedVerdicts>,
    /// The places of those that are about every case.
    general: Vec<usize>,
    sets: CaseSets,
    /// For each, whether the message that it expects has been said. A result keeps only a few lines
    /// of a message, so this is noted as each job ends.
    heard: Vec<AtomicBool>,
}

impl Expectations {
    pub fn new(all: Vec<ExpectedVerdicts>) -> Self {
        let sets = all
            .iter()
            .enumerate()
            .filter_map(|(place, expected)| Some((place, expected.cases.as_ref()?)));
        Self {
            general: (0..all.len()).filter(|&place| all[place].cases.is_none()).collect(),
            sets: CaseSets::new(sets),
            heard: all.iter().map(|_| AtomicBool::new(false)).collect(),
            all,
        }
    }

    /// The places of those that are about the case with this input.
    pub fn places_covering(&self, input: &Path) -> impl Iterator<Item = usize> {
        self.general.iter().copied().chain(self.sets.covering(input))
    }

    pub fn covering(&self, input: &Path) -> impl Iterator<Item = &ExpectedVerdicts> {
        self.places_covering(input).map(|place| &self.all[place])
    }

    /// The places of those that are about this group as a whole.
    pub fn places_naming(&self, group: &str) -> Vec<usize> {
        self.sets.naming(group)
    }

    pub fn listen(&self, input: &Path, said: &Content) {
        for place in self.places_covering(input) {
            let Some(words) = &self.all[place].message else { continue };
            let is_said = said.contains(words.as_bytes()).unwrap_or(false);
            self.heard[place].fetch_or(is_said, Ordering::Relaxed);
        }
    }

    pub fn has_heard(&self, place: usize) -> bool {
        self.heard[place].load(Ordering::Relaxed)
    }
}
