//! What `bless` did, or would do.

use super::failure;
use super::style::{CAUTION, GOOD, Ink};
use crate::support::text::{Printable, path_text};
use crate::support::units::grouped;
use crate::workflow::bless::{Blessed, Blessing, Effect};

#[derive(Default)]
struct Counts {
    created: usize,
    replaced: usize,
    unchanged: usize,
    failed: usize,
}

pub fn account(blessed: &Blessed, effect: Effect, ink: Ink) -> String {
    let is_dry = effect == Effect::DryRun;
    let [create, replace] =
        if is_dry { ["would create", "would replace"] } else { ["created", "replaced"] };
    let preview = |text: String| if is_dry { text } else { String::new() };
    let mut text = String::new();
    let mut counts = Counts::default();
    for (path, blessing) in &blessed.files {
        let path = Printable::of(path_text(path));
        match blessing {
            Blessing::Created(start) => {
                counts.created += 1;
                text += &format!(
                    "{} {path}\n{}",
                    ink.paint(GOOD, create),
                    preview(failure::quoted(start, ink))
                );
            }
            Blessing::Replaced(old) => {
                counts.replaced += 1;
                text += &format!("{} {path}: {}\n", ink.paint(CAUTION, replace), old.message());
                text += &preview(failure::detail(old, ink));
            }
            Blessing::Unchanged => counts.unchanged += 1,
            Blessing::Spared(why) => {
                counts.unchanged += 1;
                text += &format!("left {path} alone: {why}\n");
            }
            Blessing::Failed(result) => {
                counts.failed += 1;
                text += &(failure::headline(result, ink) + &failure::detail(result, ink));
            }
        }
    }
    let [created, replaced, unchanged, failed] =
        [counts.created, counts.replaced, counts.unchanged, counts.failed].map(grouped);
    text += &format!(
        "{create} {created}, {replace} {replaced}, left {unchanged} unchanged, could not bless {failed}"
    );
    if let Some(backups) = blessed.backups.as_ref().filter(|_| counts.replaced > 0 && !is_dry) {
        text += &format!(" · old answers are in {}", backups.display());
    }
    text + "\n"
}
