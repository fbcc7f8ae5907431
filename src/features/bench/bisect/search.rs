//! Halving the commits between a good one and a bad one, whatever makes a commit bad.

use std::collections::HashMap;

use super::history::{Commit, History};
use crate::run::Observer;
use crate::support::error::{Error, Result, fail};
use crate::support::units::counted;

/// How a commit compares with the two ends.
pub enum Standing {
    Good,
    Bad,
    /// It cannot be told, for this reason.
    Skipped(String),
}

/// What a commit does that its parent does not.
pub struct Confirmation {
    /// How much of the difference between the ends that is, where 1 is all of it.
    pub share: f64,
    pub lines: Vec<String>,
}

/// One way for a commit to be bad.
pub trait Test {
    fn judge(&mut self, commit: &Commit, observer: &mut dyn Observer) -> Result<Standing>;

    /// Absent if fresh runs do not show `commit` to be worse than `parent`.
    fn confirm(
        &mut self,
        commit: &Commit,
        parent: &Commit,
        observer: &mut dyn Observer,
    ) -> Result<Option<Confirmation>>;
}

/// With why it was skipped, if it was.
type Candidate = (Commit, Option<String>);

pub enum Found {
    /// With the commit that it was confirmed against.
    FirstBad(Commit, Commit, Confirmation),
    /// It is one of these. The last is known to be bad.
    Candidates(Vec<Candidate>),
    /// The search ended at this commit, which is not measurably worse than its parent.
    Unconfirmed(Commit),
}

pub struct Search<'a> {
    pub history: &'a History,
    pub good: &'a Commit,
    pub bad: &'a Commit,
    pub test: &'a mut dyn Test,
    pub observer: &'a mut dyn Observer,
}

/// What one pass over the history knows.
struct Bounds {
    good: Vec<Commit>,
    bad: Commit,
    skipped: HashMap<Commit, String>,
}

impl Search<'_> {
    /// An answer that is not confirmed may come of one wrong step, so the search is then made once more.
    pub fn run(mut self) -> Result<Found> {
        match self.pass()? {
            Found::Unconfirmed(commit) => {
                self.observer.note(&format!(
                    "{commit} is no worse than its parent, so the search starts again"
                ));
                self.pass()
            }
            found => Ok(found),
        }
    }

    fn pass(&mut self) -> Result<Found> {
        let mut bounds = Bounds {
            good: vec![self.good.clone()],
            bad: self.bad.clone(),
            skipped: HashMap::new(),
        };
        self.check_forks()?;
        let mut skips_in_a_row = 0;
        loop {
            let mut suspects = self.history.suspects(&bounds.bad, &bounds.good)?;
            let count = suspects.len();
            suspects.retain(|commit| *commit != bounds.bad && !bounds.skipped.contains_key(commit));
            // Broken commits come in runs, so each skip moves further from the middle.
            let place = 2_usize.saturating_pow(skips_in_a_row).min(suspects.len().div_ceil(2));
            let Some(commit) = suspects.into_iter().nth(place.saturating_sub(1)) else {
                return self.conclude(bounds);
            };
            let standing = self.judge(&commit, &format!("{} left", counted(count, "commit")))?;
            skips_in_a_row =
                if matches!(standing, Standing::Skipped(_)) { skips_in_a_row + 1 } else { 0 };
            match standing {
                Standing::Good => bounds.good.push(commit),
                Standing::Bad => bounds.bad = commit,
                Standing::Skipped(why) => drop(bounds.skipped.insert(commit, why)),
            }
        }
    }

    /// The search takes every ancestor of a good commit for good, which on another branch need not hold.
    fn check_forks(&mut self) -> Result<()> {
        let (good, bad) = (self.good, self.bad);
        for fork in self.history.forks(good, bad)?.into_iter().filter(|fork| fork != good) {
            if matches!(self.judge(&fork, "where the ends part")?, Standing::Bad) {
                fail!(
                    "{fork}, where the two ends part, is bad already, and {good} has mended it since; give --good an ancestor of that"
                );
            }
        }
        Ok(())
    }

    fn judge(&mut self, commit: &Commit, lead: &str) -> Result<Standing> {
        let standing = match self.test.judge(commit, self.observer) {
            Err(Error::NotStarted(why)) => Standing::Skipped(why),
            judged => judged?,
        };
        let title = self.history.title(commit)?;
        self.observer.end();
        self.observer.note(&match &standing {
            Standing::Good => format!("{lead}: good {title}"),
            Standing::Bad => format!("{lead}: bad  {title}"),
            Standing::Skipped(why) => format!("{lead}: skip {title} ({why})"),
        });
        Ok(standing)
    }

    fn conclude(&mut self, Bounds { good, bad, mut skipped }: Bounds) -> Result<Found> {
        let suspects = self.history.suspects_in_order(&bad, &good)?;
        if suspects.len() > 1 {
            return Ok(Found::Candidates(
                suspects
                    .into_iter()
                    .map(|commit| (commit.clone(), skipped.remove(&commit)))
                    .collect(),
            ));
        }
        let parent = match self.runnable_parent(&bad, &good)? {
            Ok(parent) => parent,
            Err(skipped) => return Ok(Found::Candidates([skipped, vec![(bad, None)]].concat())),
        };
        Ok(match self.test.confirm(&bad, &parent, self.observer)? {
            Some(confirmation) => Found::FirstBad(bad, parent, confirmation),
            None => Found::Unconfirmed(bad),
        })
    }

    /// A parent may be good only by being the ancestor of one that is, and may not even build.
    fn runnable_parent(
        &mut self,
        commit: &Commit,
        good: &[Commit],
    ) -> Result<Result<Commit, Vec<Candidate>>> {
        let mut skipped = Vec::new();
        for parent in self.history.parents(commit)? {
            let standing = if good.contains(&parent) {
                Standing::Good
            } else {
                self.judge(&parent, "its parent")?
            };
            match standing {
                Standing::Skipped(why) => {
                    skipped.push((parent, Some(format!("{why}; it may be an earlier one too"))))
                }
                _ => return Ok(Ok(parent)),
            }
        }
        Ok(Err(skipped))
    }
}
