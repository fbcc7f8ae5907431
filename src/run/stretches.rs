//! Running jobs one suite after another, each between its steps.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::job::Job;
use super::observer::Observer;
use super::plan::RunPlan;
use super::pool::Workers;
use crate::model::Notice;
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result};

/// Gives `run` the places in `queue` one stretch at a time: first those of the jobs that are in no
/// such suite, and then each suite's. So no two suites are set up at once, and they may use one port.
pub fn suite_by_suite(
    jobs: &[Job],
    queue: &[usize],
    cancel: &Cancel,
    observer: &mut dyn Observer,
    mut run: impl FnMut(&[usize], Workers, &mut dyn Observer) -> Result<()>,
) -> Result<Vec<Notice>> {
    let mut stretches: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
    for &index in queue {
        stretches
            .entry(jobs[index].suite.as_ref().map(|suite| suite.steps.line))
            .or_default()
            .push(index);
    }
    let mut notices = Vec::new();
    for mut stretch in stretches.into_values().take_while(|_| !cancel.is_set()) {
        let Some(suite) = &jobs[stretch[0]].suite else {
            run(&stretch, Workers::All, observer)?;
            continue;
        };
        let is_held_by_the_caller = suite.is_set_up();
        match suite.set_up(cancel, observer) {
            Ok(None) if suite.steps.is_serial => {
                stretch.sort();
                run(&stretch, Workers::One, observer)?;
            }
            Ok(None) => run(&stretch, Workers::All, observer)?,
            Ok(Some(fault)) => notices.push(fault),
            Err(Error::Cancelled) => {}
            Err(error) => return Err(error),
        }
        if !is_held_by_the_caller {
            notices.extend(suite.tear_down());
        }
    }
    Ok(notices)
}

impl RunPlan {
    /// These places in the plan, in order, with those of the cases that they may build on.
    pub fn with_earlier_cases(&self, places: &[usize]) -> Vec<usize> {
        let suite_of = |place: usize| self.jobs[place].judge.rules.invocation.serial_suite();
        let mut wanted = BTreeSet::from_iter(places.iter().copied());
        let last_of_suite: HashMap<_, _> =
            wanted.iter().filter_map(|&place| Some((suite_of(place)?, place))).collect();
        wanted.extend((0..self.jobs.len()).filter(|&place| {
            suite_of(place)
                .and_then(|suite| last_of_suite.get(&suite))
                .is_some_and(|&last| place < last)
        }));
        wanted.into_iter().collect()
    }

    /// For a command that comes back to its cases many times. They stay so until [`Self::tear_down_suites`].
    pub fn set_up_suites(&self, cancel: &Cancel, observer: &mut dyn Observer) -> Result<()> {
        for suite in self.jobs.iter().flat_map(|job| &job.suite) {
            if let Some(fault) = suite.set_up(cancel, observer)? {
                return Err(fault.into());
            }
        }
        Ok(())
    }

    pub fn tear_down_suites(&self) -> Vec<Notice> {
        self.jobs.iter().filter_map(|job| job.suite.as_ref()?.tear_down()).collect()
    }
}
