//! Telling which end a commit is nearer, from rounds in which all three have run.

use super::search::Standing;
use crate::features::bench::stats::Centre;

/// The counts of rounds at which a commit is judged.
pub const LOOKS: [usize; 8] = [6, 12, 18, 30, 48, 72, 108, 162];
/// The chance of a wrong step at one look, for a commit that lies just on the line. One that lies
/// at either end has far less, and the answer is confirmed apart from this.
const TAIL: f64 = 0.02;
/// A commit that is still near the middle after this many rounds may have a part of the change.
const ROUNDS_FOR_A_PART: usize = 48;

/// How much worse than the good end the commit and the bad end were, as log ratios.
#[derive(Clone, Copy)]
pub struct Round {
    pub commit: f64,
    pub bad: f64,
}

impl Round {
    /// Above 0 if the commit has more than this share of the change.
    pub fn beyond(self, share: f64) -> f64 {
        self.commit - share * self.bad
    }
}

/// Absent while that is in doubt.
pub fn standing(rounds: &[Round]) -> Option<Standing> {
    let interval = |share| {
        Centre::of(&Vec::from_iter(rounds.iter().map(|round| round.beyond(share)))).interval(TAIL)
    };
    match interval(0.5)? {
        [low, _] if low > 0.0 => Some(Standing::Bad),
        [_, high] if high < 0.0 => Some(Standing::Good),
        _ => {
            (rounds.len() >= ROUNDS_FOR_A_PART && interval(0.25)?[0] > 0.0).then_some(Standing::Bad)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A commit with this share of a change of 10%, on a machine whose runs are off by up to `noise`.
    fn rounds(count: usize, share: f64, noise: f64) -> Vec<Round> {
        let off = |round: usize| noise * [-1.0, 0.9, -0.5, 0.6, -0.2, 0.2][round % 6];
        (0..count).map(|round| Round { commit: 0.1 * share + off(round), bad: 0.1 }).collect()
    }

    #[test]
    fn a_commit_is_like_the_end_that_it_is_nearer() {
        assert!(matches!(standing(&rounds(6, 0.0, 0.02)), Some(Standing::Good)));
        assert!(matches!(standing(&rounds(6, 1.0, 0.02)), Some(Standing::Bad)));
    }

    #[test]
    fn noise_leaves_a_doubt_until_there_are_more_rounds() {
        assert!(standing(&rounds(6, 1.0, 0.2)).is_none());
        assert!(matches!(standing(&rounds(162, 1.0, 0.2)), Some(Standing::Bad)));
    }

    #[test]
    fn half_of_the_change_is_never_taken_for_good() {
        assert!(standing(&rounds(18, 0.5, 0.02)).is_none());
        assert!(matches!(standing(&rounds(48, 0.5, 0.02)), Some(Standing::Bad)));
    }
}
