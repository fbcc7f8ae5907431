//! Grading a class: its download, what students may see, their feedback, and their marks.

mod doubts;
mod download;
mod earlier;
mod entry;
mod feedback;
mod formats;
mod gradescope;
mod grading;
mod marks;
mod neighbours;
mod options;
mod spelling;
mod summary;
mod visibility;

pub use options::ClassOptions;

use self::neighbours::HideOptions;
use self::options::FeedbackOptions;
use crate::config::{AfterLoading, OptionGroup};
use crate::report::assessment::Assessor;
use crate::run::{AfterPlanning, AfterRunning, AfterSelecting, Lineup, Renaming};

use crate::support::seams::Plugs;

pub fn plug_in(plugs: &mut Plugs) {
    plugs.add(OptionGroup::of::<ClassOptions>(&["run", "list"]));
    plugs.add(OptionGroup::of::<FeedbackOptions>(&["run", "report"]));
    plugs.add(OptionGroup::of::<HideOptions>(&["run"]));
    plugs.add(options::TABLE);
    plugs.add(visibility::KEYS);
    plugs.add(AfterLoading(options::settle));
    plugs.add(Lineup(grading::lineup));
    plugs.add(Renaming(grading::as_a_submission));
    plugs.add(AfterSelecting(visibility::hide));
    plugs.add(AfterPlanning(neighbours::keep_apart));
    plugs.add(AfterPlanning(grading::plan));
    plugs.add(AfterRunning(neighbours::hide_in_reruns));
    plugs.add(AfterRunning(grading::name_students));
    plugs.add(summary::PART);
    plugs.add(Assessor(grading::assess));
    plugs.add(formats::SHEET);
    plugs.add(formats::FEEDBACK);
    plugs.add(formats::GRADESCOPE);
}
