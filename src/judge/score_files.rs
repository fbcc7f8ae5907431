//! The files in which an ICPC validator that has accepted an output gives it its marks.

use std::path::Path;

use super::protocol::Decision;
use crate::model::{Marking, Marks};
use crate::support::text::Content;

const POINTS_FILE: &str = "score.txt";
const SHARE_FILE: &str = "score_multiplier.txt";
const LONGEST_FILE: u64 = 4096;
/// A third of 100 may have been written with a few decimals.
const SLACK: f64 = 1e-6;

/// `case_points` are what the case is worth, if it is worth anything.
pub fn decision(feedback: &Path, marking: Marking, case_points: Option<f64>) -> Decision {
    let (share, points) = (number_in(feedback, SHARE_FILE), number_in(feedback, POINTS_FILE));
    let most = match marking {
        Marking::AtMost(most) | Marking::FullAt(most) | Marking::OutOf(most) => most,
        Marking::Valued(_) => f64::INFINITY,
        Marking::AgainstAnswer => case_points.unwrap_or(0.0),
    };
    let is_bounded = !matches!(marking, Marking::FullAt(_) | Marking::Valued(_));
    // A case that is worth nothing, such as a sample, has no use for points.
    let points = points.filter(|_| most > 0.0 || !is_bounded);
    let value = points.filter(|_| marking.direction().is_some());
    let marked =
        |share, points| Decision::Marked(Marks { share, points, is_accepted: true, value });
    let broken = |what: String| Decision::Broken(format!("wrote {what}"));
    match (share, points) {
        (Some(_), Some(_)) => broken(format!("both {POINTS_FILE} and {SHARE_FILE}")),
        (_, None) if is_bounded && most.is_infinite() => {
            broken(format!("no {POINTS_FILE}, which a case with no highest score needs"))
        }
        (None | Some(1.0), None) => Decision::Accepted,
        (Some(share @ 0.0..1.0), None) if marking.accepts_partial_marks() => {
            marked(Some(share), None)
        }
        (Some(share @ 0.0..1.0), None) => Decision::Partial(share),
        (Some(_), None) => broken(format!("a {SHARE_FILE} that is not from 0 to 1")),
        (None, Some(points)) if is_bounded && !(0.0..=most + SLACK).contains(&points) => {
            broken(format!("a {POINTS_FILE} that is not from 0 to {most}"))
        }
        (None, Some(points)) if points.is_nan() => {
            broken(format!("a {POINTS_FILE} that holds no number"))
        }
        (None, Some(points)) if is_bounded && points >= most - SLACK => Decision::Accepted,
        (None, Some(points)) if !marking.accepts_partial_marks() => Decision::Points(points),
        (None, Some(points)) if points >= most - SLACK => marked(Some(1.0), Some(points)),
        (None, Some(points)) => {
            marked(most.is_finite().then(|| (points / most).max(0.0)), Some(points))
        }
    }
}

/// Absent if there is no such file, and NaN if it does not hold one finite number.
fn number_in(feedback: &Path, name: &str) -> Option<f64> {
    let file = Content::open(&feedback.join(name)).ok()?;
    let text = file.read(0..LONGEST_FILE).unwrap_or_default();
    let number = String::from_utf8_lossy(&text).trim().parse().ok();
    Some(number.filter(|number: &f64| number.is_finite()).unwrap_or(f64::NAN))
}
