//! What `generate` did, or would do.

use super::account::{Account, Change, Mode};
use crate::config::Verbosity;
use crate::report::console::Console;
use crate::report::style::{BAD, CAUTION, GOOD, Ink};
use crate::report::terminal::lists_every_job;
use crate::support::text::{Printable, path_text};
use crate::support::units::{counted, grouped};

const FAULTS_SHOWN: usize = 10;

/// The changes if they are few, the faults, and a last line.
fn account(account: &Account, mode: Mode, verbosity: Verbosity, ink: Ink) -> String {
    let is_listed = |change| !matches!(change, Change::Unchanged | Change::Failed);
    let changes = Vec::from_iter(account.changes.iter().filter(|(_, change)| is_listed(*change)));
    let shown = match mode {
        _ if lists_every_job(verbosity, changes.len()) => changes.len(),
        // These are why a check fails.
        Mode::Check => FAULTS_SHOWN,
        Mode::Write => 0,
    };
    let mut text = String::new();
    for (path, change) in changes.into_iter().take(shown) {
        let colour = if *change == Change::Created { GOOD } else { CAUTION };
        let path = Printable::of(path_text(path));
        text += &format!("{} {path}\n", ink.paint(colour, verb(*change, mode)));
    }
    let most = if verbosity == Verbosity::Verbose { usize::MAX } else { FAULTS_SHOWN };
    for fault in account.faults().take(most) {
        let lines =
            Vec::from_iter(fault.to_string().lines().map(|line| Printable::of(line).to_string()));
        text += &format!("{} {}\n", ink.paint(BAD, "fault:"), lines.join("\n    │ "));
    }
    if account.faults().count() > most {
        let more = counted(account.faults().count() - most, "more fault");
        text += &format!("and {more}, which -v shows\n");
    }
    text + &last_line(account, mode, ink)
}

fn last_line(account: &Account, mode: Mode, ink: Ink) -> String {
    let part = |change| format!("{} {}", verb(change, mode), grouped(account.count(change)));
    let mut parts = vec![part(Change::Created), part(Change::Replaced)];
    parts.extend((account.count(Change::Removed) > 0).then(|| part(Change::Removed)));
    parts.push(part(Change::Unchanged) + " unchanged");
    if account.count(Change::Failed) > 0 {
        parts.push(ink.paint(BAD, part(Change::Failed)));
    } else if account.faults().next().is_some() {
        parts.push(ink.paint(BAD, counted(account.faults().count(), "fault")));
    }
    parts.join(", ") + "\n"
}

fn verb(change: Change, mode: Mode) -> &'static str {
    match (change, mode) {
        (Change::Created, Mode::Write) => "created",
        (Change::Created, Mode::Check) => "would create",
        (Change::Replaced, Mode::Write) => "replaced",
        (Change::Replaced, Mode::Check) => "would replace",
        (Change::Removed, Mode::Write) => "removed",
        (Change::Removed, Mode::Check) => "would remove",
        (Change::Unchanged, _) => "left",
        (Change::Failed, _) => "could not make",
    }
}

pub fn show(done: &Account, mode: Mode, console: &Console) {
    console.print(&account(done, mode, console.verbosity(), console.ink()));
}
