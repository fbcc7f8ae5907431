//! What is shown while work goes on: a bar on a terminal, and a line a job in small runs.

use std::collections::BTreeMap;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::console::Console;
use super::terminal::{JobLines, lists_every_job};
use crate::config::Verbosity;
use crate::model::JobId;
use crate::model::summary::JobResult;
use crate::run::{Job, Observer};
use crate::support::units::grouped;

const TICK: Duration = Duration::from_millis(120);
const BAR: &str = "{prefix} {bar:24} {human_pos}/{human_len}{msg} · {eta} left";
const SPINNER: &str = "{prefix} {spinner} {human_pos} tried · {elapsed}";

pub struct Progress<'a> {
    console: &'a Console,
    bar: ProgressBar,
    lines: Option<JobLines>,
    /// Lines wait here so that they come out in the plan's order.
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

    /// One that also prints a line for each job, if there are few enough.
    pub fn listing(console: &'a Console, jobs: &[Job]) -> Self {
        let mut progress = Self::new(console);
        if lists_every_job(console.verbosity(), jobs.len()) {
            let ids: Vec<String> = jobs.iter().map(|job| job.case.id()).collect();
            let named = jobs
                .iter()
                .zip(&ids)
                .map(|(job, case)| JobId { engine: &job.judge.engine.name, case });
            progress.lines = Some(JobLines::fitting(&Vec::from_iter(named)));
        }
        progress
    }
}

impl Observer for Progress<'_> {
    fn note(&mut self, text: &str) {
        self.bar.suspend(|| self.console.note(text));
    }

    fn begin(&mut self, label: &str, steps: Option<u64>) {
        self.bar.finish_and_clear();
        if self.console.verbosity() == Verbosity::Quiet {
            return;
        }
        // indicatif hides itself off a terminal.
        let (bar, template) = match steps {
            Some(steps) => (ProgressBar::new(steps), BAR),
            None => (ProgressBar::no_length(), SPINNER),
        };
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        self.bar = bar.with_style(style).with_prefix(label.to_owned());
        self.bar.enable_steady_tick(TICK);
    }

    fn advance(&mut self, steps: u64) {
        if !self.bar.is_hidden() {
            self.bar.inc(steps);
        }
    }

    fn end(&mut self) {
        self.bar.finish_and_clear();
        self.bar = ProgressBar::hidden();
        self.failed = 0;
    }

    fn finished(&mut self, index: usize, result: &JobResult) {
        if !result.is_pass_or_known() {
            self.failed += 1;
            self.bar.set_message(format!(", {} failed", grouped(self.failed)));
        }
        self.advance(1);
        let Some(lines) = &self.lines else { return };
        self.waiting.insert(index, lines.line(result, self.console.ink()));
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
