//! What `bless` did, or would do.

use std::collections::BTreeMap;
use std::path::Path;

use super::failure;
use super::style::{BAD, CAUTION, GOOD, Ink};
use super::wording::some_of;
use crate::cases::ListChange;
use crate::run::{Blessed, Blessing, Effect, Proposal};
use crate::support::paths::Shown;
use crate::support::text::{Printable, path_text};
use crate::support::units::grouped;

const FILES_NAMED: usize = 3;
/// Somebody who asks to see a new answer is shown this much of it.
const SHOWN_LINES: usize = 1000;
const SHOWN_BYTES: u64 = 1 << 20;

pub fn account(blessed: &Blessed, effect: Effect, ink: Ink) -> String {
    let mut text = String::new();
    let mut spared: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (path, blessing) in &blessed.files {
        match blessing {
            Blessing::Spared(why) => spared.entry(why).or_default().push(path_text(path)),
            _ => text += &change(path, blessing, effect, ink),
        }
    }
    for (why, paths) in spared {
        text += &format!("left {} alone: {why}\n", some_of(&paths, FILES_NAMED));
    }
    text + &last_line(blessed, effect)
}

/// A change as it is put to the user.
pub fn proposal(Proposal { path, blessing, .. }: &Proposal, ink: Ink) -> String {
    change(path, blessing, Effect::DryRun, ink)
}

pub fn new_answer(proposal: &Proposal, ink: Ink) -> String {
    failure::quoted(&proposal.new.preview(SHOWN_LINES, SHOWN_BYTES), ink)
}

/// What is yet to be done comes with a preview.
fn change(path: &Path, blessing: &Blessing, effect: Effect, ink: Ink) -> String {
    let path = Printable::of(path_text(path));
    let (line, preview) = match blessing {
        Blessing::Created(start) => (
            format!("{} {path}", ink.paint(GOOD, verb("create", effect))),
            failure::quoted(start, ink),
        ),
        Blessing::Replaced(old) => (
            format!("{} {path}: {}", ink.paint(CAUTION, verb("replace", effect)), old.message()),
            failure::detail(old, ink),
        ),
        Blessing::Removed(old) => (
            format!("{} {path}: there is no output", ink.paint(CAUTION, verb("remove", effect))),
            failure::detail(old, ink),
        ),
        Blessing::Failed(result) => {
            return failure::headline(result, ink) + &failure::detail(result, ink);
        }
        Blessing::Refused(why) => {
            return format!("{} {path}: {}\n", ink.paint(BAD, "refused"), Printable::of(why));
        }
        Blessing::Unchanged | Blessing::Spared(_) => return String::new(),
    };
    format!("{line}\n{}", if effect == Effect::DryRun { &preview } else { "" })
}

fn last_line(blessed: &Blessed, effect: Effect) -> String {
    let count = |is_counted: fn(&Blessing) -> bool| {
        blessed.files.iter().filter(|(_, blessing)| is_counted(blessing)).count()
    };
    let created = count(|blessing| matches!(blessing, Blessing::Created(_)));
    let replaced = count(|blessing| matches!(blessing, Blessing::Replaced(_)));
    let removed = count(|blessing| matches!(blessing, Blessing::Removed(_)));
    let unchanged = count(|blessing| matches!(blessing, Blessing::Unchanged | Blessing::Spared(_)));
    let failed = count(Blessing::leaves_a_failure);
    let mut parts = vec![
        format!("{} {}", verb("create", effect), grouped(created)),
        format!("{} {}", verb("replace", effect), grouped(replaced)),
    ];
    parts.extend((removed > 0).then(|| format!("{} {}", verb("remove", effect), grouped(removed))));
    parts.push(format!("left {} unchanged", grouped(unchanged)));
    parts.push(format!("could not bless {}", grouped(failed)));
    parts.extend(blessed.was_stopped.then(|| "did not review the rest".into()));
    let has_backups = replaced + removed > 0 && effect == Effect::Write;
    let backups = has_backups.then_some(&blessed.backups);
    let place = backups.map(|folder| format!(" · old answers are in {}", folder.shown()));
    format!("{}{}\n", parts.join(", "), place.unwrap_or_default())
}

/// The warning on answers that hold the project's own path, if there are any.
pub fn own_path_warning(blessed: &Blessed, root: &Path) -> Option<String> {
    let paths = Vec::from_iter(blessed.with_own_path.iter().map(|path| path_text(path)));
    (!paths.is_empty()).then(|| {
        format!(
            "the path {} is in {}, which no other checkout will match; pass {{case.path}}, or `redact` it",
            root.shown(),
            some_of(&paths, FILES_NAMED)
        )
    })
}

/// One change to the list of known failures.
pub fn list_change(ListChange { id, old, new }: &ListChange, effect: Effect, ink: Ink) -> String {
    let (colour, action, verdicts) = match (old, new) {
        (None, Some(new)) => (BAD, "add", new.to_string()),
        (Some(old), Some(new)) => (CAUTION, "change", format!("{old} to {new}")),
        (Some(old), None) => (GOOD, "remove", old.to_string()),
        (None, None) => return String::new(),
    };
    format!("{} {verdicts} {}\n", ink.paint(colour, verb(action, effect)), Printable::of(id))
}

pub fn last_line_of_list(file: &Path, changes: &[ListChange], effect: Effect) -> String {
    let added = changes.iter().filter(|change| change.old.is_none()).count();
    let removed = changes.iter().filter(|change| change.new.is_none()).count();
    let counts = [("add", added), ("change", changes.len() - added - removed), ("remove", removed)];
    let parts =
        counts.map(|(action, count)| format!("{} {}", verb(action, effect), grouped(count)));
    format!("{} in {}\n", parts.join(", "), Printable::of(path_text(file)))
}

/// `created`, or `would create`.
fn verb(action: &str, effect: Effect) -> String {
    match effect {
        Effect::Write => format!("{}ed", action.trim_end_matches('e')),
        Effect::DryRun => format!("would {action}"),
    }
}
