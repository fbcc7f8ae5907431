//! Suites whose cases run together: one at a time, or between a `setup` and a `teardown`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::observer::Observer;
use crate::config::{Invocation, Settings, SuiteSteps};
use crate::model::{Location, Notice, NoticeKind};
use crate::program::{StepFailure, SuiteShell};
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::paths::Shown;
use crate::support::text::shell_path;
use crate::support::{locked, paths};

const LONGEST_SETUP: Duration = Duration::from_secs(30 * 60);
/// Ctrl-C does not stop a teardown, so this is how long the user may have to wait.
const LONGEST_TEARDOWN: Duration = Duration::from_secs(2 * 60);

/// One such suite in one run. Whatever ends the run, one that has been set up is torn down.
pub struct SuiteRun {
    pub steps: SuiteSteps,
    invocation: Invocation,
    config: PathBuf,
    /// Present from the start of its setup to the end of its teardown.
    shell: Mutex<Option<SuiteShell>>,
    has_failed: AtomicBool,
}

impl SuiteRun {
    /// `invocation` is that of its cases.
    pub fn new(steps: &SuiteSteps, invocation: &Invocation, settings: &Settings) -> Result<Self> {
        let config = settings.config_path();
        for (name, code) in [("setup", &steps.setup), ("teardown", &steps.teardown)] {
            if let Some(Err(why)) = code.as_ref().map(|code| SuiteShell::check(&code.text)) {
                fail!("{}:{}: in {name}, {why}", config.shown(), steps.line);
            }
        }
        Ok(Self {
            steps: steps.clone(),
            invocation: invocation.clone(),
            config,
            shell: Mutex::default(),
            has_failed: AtomicBool::new(false),
        })
    }

    pub fn is_set_up(&self) -> bool {
        locked(&self.shell).is_some()
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    /// Returns the fault if that fails. It does nothing to a suite that is set up already.
    pub fn set_up(&self, cancel: &Cancel, observer: &mut dyn Observer) -> Result<Option<Notice>> {
        let mut shell = locked(&self.shell);
        if shell.is_some() || self.steps.setup.is_none() && self.steps.teardown.is_none() {
            return Ok(None);
        }
        let shell = shell.insert(SuiteShell::start(&self.invocation)?);
        let Some(code) = &self.steps.setup else { return Ok(None) };
        observer.note(&format!("setting up the suite `{}`", self.steps.name));
        let failure = shell.run("setup", code, LONGEST_SETUP, cancel)?;
        self.has_failed.store(failure.is_some(), Relaxed);
        Ok(failure.map(|failure| self.notice(NoticeKind::ERROR, "setup", failure)))
    }

    /// Returns a warning if that fails. It follows a failed setup too, which may have got half way.
    pub fn tear_down(&self) -> Option<Notice> {
        let shell = locked(&self.shell).take()?;
        let ran = shell.run(
            "teardown",
            self.steps.teardown.as_ref()?,
            LONGEST_TEARDOWN,
            &Cancel::default(),
        );
        let failure = ran.unwrap_or_else(|error| {
            Some(StepFailure {
                ending: format!("could not be run: {error}"),
                last_lines: Vec::new(),
            })
        });
        failure.map(|failure| self.notice(NoticeKind::HOUSEKEEPING, "teardown", failure))
    }

    fn notice(
        &self,
        kind: NoticeKind,
        step: &str,
        StepFailure { ending, last_lines }: StepFailure,
    ) -> Notice {
        let words = Vec::from_iter(last_lines.iter().map(|line| line.trim())).join(" / ");
        let colon = if words.is_empty() { "" } else { ": " };
        let message =
            format!("the {step} of the suite `{}` {ending}{colon}{words}", self.steps.name);
        Location::Setting(self.config.clone(), Some(self.steps.line)).notice(kind, message)
    }
}

impl Drop for SuiteRun {
    fn drop(&mut self) {
        self.tear_down();
    }
}

/// The paths that a rerun of each job must name too, since a case of a serial suite may build on those before it.
#[derive(Default)]
pub struct EarlierCases<'a>(HashMap<usize, (Vec<&'a Path>, &'a Path)>);

impl<'a> EarlierCases<'a> {
    /// Beyond this many, their folder stands for them.
    const MOST_NAMED: usize = 5;

    /// The cases must come in order. Each path has a space before it.
    pub fn before(&mut self, input: &'a Path, suite: usize) -> String {
        let (inputs, folder) = self.0.entry(suite).or_insert((Vec::new(), paths::folder_of(input)));
        let named = if inputs.len() > Self::MOST_NAMED { &[*folder][..] } else { &inputs[..] };
        let words = named.iter().map(|path| format!(" {}", shell_path(path))).collect();
        *folder = folder
            .ancestors()
            .find(|above| input.starts_with(above) && !above.as_os_str().is_empty())
            .unwrap_or(".".as_ref());
        inputs.push(input);
        words
    }
}
