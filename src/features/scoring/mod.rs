//! Adding up what cases earn: points for suites, groups and their graders, and rankings by value.

mod grader;
mod grades;
mod group;
mod order;
mod part;
mod points;
mod ranking;
pub mod score;
mod screen;
mod totals;

pub use grades::Grades;
pub use group::{
    Combine, Passing, SCORE_SLACK, ScoreGroup, VerdictRule, max_total, rounded, subtasks_of,
};
pub use order::dependency_order;
pub use part::ScorePart;
pub use points::{has_points, weigh_idle_suite};
pub use score::{Score, StoredGroups, out_of};
pub use totals::NamedGraders;

use serde_json::json;

use crate::cases::AfterGathering;
use crate::model::summary::{Summary, SummaryPart};
use crate::report::assessment::Assessor;
use crate::run::{AfterPlanning, AfterRunning};
use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    plugs.add(points::KEYS);
    plugs.add(AfterGathering(points::give_points));
    plugs.add(AfterPlanning(totals::build_graders));
    plugs.add(AfterRunning(totals::add_scores));
    plugs.add(SummaryPart {
        read,
        identity: |summary| json!(summary.score_groups()),
        merge: totals::merge_scores,
    });
    plugs.add(Assessor(screen::assess));
}

fn read(summary: &mut Summary) -> serde_json::Result<()> {
    summary.extras.read::<StoredGroups>()?;
    summary.solutions.iter_mut().try_for_each(|solution| solution.extras.read::<Score>())?;
    part::read_parts(summary)
}
