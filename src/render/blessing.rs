//! What `bless` did, or would do.

use super::failure;
use super::style::{CAUTION, GOOD, paint};
use crate::bless::{Blessed, Blessing, Effect};
use crate::runner::Task;
use crate::text::{Printable, path_text};
use crate::units::grouped;

pub fn account(blessed: &Blessed, tasks: &[Task], effect: Effect) -> String {
    let is_dry = effect == Effect::DryRun;
    let [create, replace] =
        if is_dry { ["would create", "would replace"] } else { ["created", "replaced"] };
    let (mut text, mut counts) = (String::new(), [0; 4]);
    for (index, blessing) in &blessed.cases {
        let path = Printable::of(path_text(tasks[*index].case.expected.path()));
        let (kind, line, detail) = match blessing {
            Blessing::Created(start) => {
                (0, format!("{} {path}\n", paint(GOOD, create)), failure::quoted("", start))
            }
            Blessing::Replaced(old) => (
                1,
                format!("{} {path}: {}\n", paint(CAUTION, replace), old.message()),
                failure::detail(old),
            ),
            Blessing::Unchanged => (2, String::new(), String::new()),
            Blessing::Spared(why) => (2, format!("left {path} alone: {why}\n"), String::new()),
            Blessing::Failed(case) => {
                (3, failure::headline(case) + &failure::detail(case), String::new())
            }
        };
        counts[kind] += 1;
        text += &line;
        text += if is_dry { &detail } else { "" };
    }
    let [created, replaced, unchanged, failed] = counts.map(grouped);
    text += &format!(
        "{create} {created}, {replace} {replaced}, left {unchanged} unchanged, could not bless {failed}"
    );
    if counts[1] > 0 && !is_dry {
        text += &format!(" · old answers are in {}", blessed.backups.display());
    }
    text + "\n"
}
