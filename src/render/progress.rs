//! What is shown while work goes on: a bar on a terminal, and a line a case in small runs.

use std::collections::BTreeMap;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::console::{Console, Verbosity};
use super::terminal::CaseLines;
use crate::runner::{Observer, Task};
use crate::summary::CaseResult;
use crate::units::grouped;

/// In a larger run only the failures are shown.
const SMALL_RUN: usize = 60;

pub struct Progress<'a> {
    console: &'a Console,
    bar: ProgressBar,
    lines: Option<CaseLines>,
    /// Lines wait here so that they come out in case order.
    waiting: BTreeMap<usize, String>,
    printed: usize,
    failed: usize,
}

impl<'a> Progress<'a> {
    pub fn new(console: &'a Console) -> Self {
        Self {
            console,
            bar: ProgressBar::hidden(),
            lines: None,
            waiting: BTreeMap::new(),
            printed: 0,
            failed: 0,
        }
    }

    pub fn listing(console: &'a Console, tasks: &[Task]) -> Self {
        let mut progress = Self::new(console);
        if lists_every_case(console, tasks.len()) {
            progress.lines = Some(CaseLines::fitting(
                tasks.iter().map(|task| (task.case.id(), &*task.plan.engine.name)),
            ));
        }
        progress
    }
}

pub fn lists_every_case(console: &Console, cases: usize) -> bool {
    console.verbosity == Verbosity::Verbose
        || console.verbosity == Verbosity::Normal && cases <= SMALL_RUN
}

impl Observer for Progress<'_> {
    fn note(&mut self, text: &str) {
        self.bar.suspend(|| self.console.note(text));
    }

    fn begin(&mut self, label: &str, steps: Option<u64>) {
        self.bar.finish_and_clear();
        // indicatif hides itself off a terminal.
        let (bar, template) = match steps {
            _ if self.console.verbosity == Verbosity::Quiet => return,
            Some(steps) => (
                ProgressBar::new(steps),
                "{prefix} {bar:24} {human_pos}/{human_len}{msg} · {eta} left",
            ),
            None => (ProgressBar::no_length(), "{prefix} {spinner} {human_pos} tried · {elapsed}"),
        };
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        self.bar = bar.with_style(style).with_prefix(label.to_owned());
        self.bar.enable_steady_tick(Duration::from_millis(120));
    }

    fn advance(&mut self, steps: u64) {
        if !self.bar.is_hidden() {
            self.bar.inc(steps);
        }
    }

    fn finished(&mut self, index: usize, result: &CaseResult) {
        if !result.verdict.is_pass() {
            self.failed += 1;
            self.bar.set_message(format!(", {} failed", grouped(self.failed)));
        }
        self.advance(1);
        let Some(lines) = &self.lines else { return };
        self.waiting.insert(index, lines.line(result));
        while let Some(line) = self.waiting.remove(&self.printed) {
            self.bar.suspend(|| self.console.print(&line));
            self.printed += 1;
        }
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
        self.waiting.values().for_each(|line| self.console.print(line));
    }
}
