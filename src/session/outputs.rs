//! Where a summary goes: the screen, the state folder, the reports, and GitHub.

use std::path::{Path, PathBuf};

use super::destination::{Destination, SUMMARY_FILE};
use super::old_reports;
use crate::config::{Report, Settings};
use crate::model::summary::{Changes, Status, Summary};
use crate::model::{Level, Notice, NoticeKind};
use crate::os;
use crate::report::assessment::Assessment;
use crate::report::console::Console;
use crate::report::format::Guard;
use crate::report::style::Ink;
use crate::report::{github, json, terminal};
use crate::run::History;
use crate::support::error::{Context, Error, Result};
use crate::support::files::Fill;
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::units::counted;

const WARNINGS_SHOWN: usize = 10;

pub struct Outputs<'a> {
    settings: &'a Settings,
    project: &'a Project,
    console: &'a Console,
    baseline: Option<Summary>,
    are_results_shown: bool,
}

impl<'a> Outputs<'a> {
    /// Checks every path before the run, so that no result is lost to a slip.
    pub fn prepare(
        settings: &'a Settings,
        files_read: impl IntoIterator<Item = PathBuf>,
        console: &'a Console,
    ) -> Result<Self> {
        let reports = Vec::from_iter(
            settings.reports.iter().filter_map(|report| Destination::of(report, settings.seams)),
        );
        Destination::check_all(&reports, files_read, settings, console)?;
        let baseline = settings
            .baseline
            .as_deref()
            .map(|path| Summary::read(path, settings.seams))
            .transpose()?;
        Ok(Self {
            settings,
            project: &settings.project,
            console,
            baseline,
            are_results_shown: false,
        })
    }

    /// For a command that has shown its results as they came.
    pub fn with_results_shown(self) -> Self {
        Self { are_results_shown: true, ..self }
    }

    /// For a run that has just been made: remembers it, then publishes it.
    pub fn record_and_publish(&self, summary: &mut Summary) -> Result<Status> {
        self.complete(summary)?;
        let saved = self.record(summary);
        if let Err(error) = &saved {
            self.console.warn(
                NoticeKind::HOUSEKEEPING,
                format!(
                    "{}; this run will not be remembered",
                    self.project.shorten(&error.to_string())
                ),
            );
        }
        self.publish(summary, saved.ok().as_deref())
    }

    /// Adds what has changed since the baseline, and the fields that every summary has.
    pub fn complete(&self, summary: &mut Summary) -> Result<()> {
        if let Some(baseline) = &self.baseline {
            summary.baseline =
                Some(Changes::between(baseline, summary, |id| self.project.absolute(id).exists()));
        }
        summary.read_parts(self.settings.seams).context(|| "cannot complete the summary")
    }

    pub fn publish(&self, summary: &Summary, saved_at: Option<&Path>) -> Result<Status> {
        let assessment = &Assessment::of(summary, self.settings.seams, Ink::Plain);
        // One report that cannot be written must not cost the others.
        let mut outcomes: Vec<_> =
            self.settings.reports.iter().map(|report| self.write(report, assessment)).collect();
        match self.console.ink() {
            Ink::Plain => self.show(assessment, saved_at),
            ink => self.show(&Assessment::of(summary, self.settings.seams, ink), saved_at),
        }
        if github::is_active() {
            self.console.print_commands(&github::annotations(assessment, self.project.root()));
            outcomes.push(github::append_step_summary(assessment).map(|()| None));
        }
        let mut status = assessment.status();
        for outcome in outcomes {
            match outcome {
                Ok(remark) => self.console.tell(&remark),
                Err(error) => {
                    self.console.error(&self.project.shorten(&error.to_string()));
                    status = if summary.interrupted { status } else { Status::Broken };
                }
            }
        }
        Ok(status)
    }

    /// For a command that shows no summary.
    pub fn write_reports(&self, summary: &Summary) -> Result<()> {
        let assessment = Assessment::of(summary, self.settings.seams, Ink::Plain);
        self.settings.reports.iter().try_for_each(|report| {
            self.write(report, &assessment).map(|remark| self.console.tell(&remark))
        })
    }

    /// Returns what the user must be told of where the report went.
    fn write(&self, report: &Report, assessment: &Assessment) -> Result<Option<Notice>> {
        let Self { settings, project, console, .. } = *self;
        let path = project.absolute(&report.path);
        let Some(to) = Destination::of(report, settings.seams) else { return Ok(None) };
        if let Some(Guard { contents, reason_to_keep }) =
            to.format.guard.as_ref().filter(|_| !to.is_stdout())
            && let Some(why) = reason_to_keep(&path, assessment.summary, settings)
        {
            let aside =
                project.writable_state_path("partial")?.join(path.file_name().unwrap_or_default());
            let to = Destination { path: aside.clone(), ..to };
            (to.format.write)(assessment, settings, &|name, fill| to.write(name, console, fill))?;
            let message = format!(
                "the {contents} in {} are kept, and this run's are in {}, since {why}",
                report.path.shown(),
                project.relative(aside).shown()
            );
            return if report.is_configured {
                Ok(Some(Notice::note(message)))
            } else {
                Err(Error::Failed(message))
            };
        }

        let replace = |name: Option<&str>, fill: Fill| {
            let file = name.map_or(path.clone(), |name| path.join(name));
            // People correct some reports by hand, and a slip may name any file at all.
            let may_be_a_persons =
                !to.is_stdout() && file.is_file() && !(to.format.is_disposable)(&file);
            if may_be_a_persons && !would_stay_the_same(&file, fill) {
                project.keep_copy("replaced", &file)?;
            }
            to.write(name, console, fill)
        };
        (to.format.write)(assessment, settings, &replace)
            .inspect_err(|_| old_reports::retire(to.format, &path, project, console))
    }

    /// Returns where the summary was saved.
    fn record(&self, summary: &Summary) -> Result<PathBuf> {
        let path = self.project.writable_state_path(SUMMARY_FILE)?;
        os::files::replace(&path, &|out| json::write(summary, out))?;
        History::record(summary, self.project)?;
        Ok(self.project.relative(path))
    }

    fn show(&self, assessment: &Assessment, saved_at: Option<&Path>) {
        let console = self.console;
        if !self.are_results_shown {
            show_results(assessment, self.settings, console);
        }
        if let Some(changes) = &assessment.summary.baseline {
            console.print(&(terminal::since_baseline(changes, assessment.ink).join("\n") + "\n\n"));
        }
        let conclusion =
            String::from_iter(assessment.conclusion.iter().map(|line| format!("{line}\n")));
        console.print(&(conclusion + &terminal::last_line(assessment, saved_at)));
    }
}

/// An empty file has nothing to lose either.
fn would_stay_the_same(file: &Path, fill: Fill) -> bool {
    let mut new = Vec::new();
    std::fs::read(file).is_ok_and(|old| old.is_empty() || fill(&mut new).is_ok() && new == old)
}

/// The tables, the failures and the warnings.
pub fn show_results(assessment: &Assessment, settings: &Settings, console: &Console) {
    let text = |assessment: &Assessment| {
        let (verbosity, width) = (console.verbosity(), console.width());
        terminal::overview(assessment, verbosity, width)
            + &terminal::findings(assessment, verbosity, width)
    };
    if settings.rerun.has_values() {
        let mut summary = assessment.summary.clone();
        for command in summary.results.iter_mut().flat_map(|result| &mut result.rerun) {
            *command = settings.rerun.with_values(command).into();
        }
        console.print(&text(&Assessment::of(&summary, settings.seams, assessment.ink)));
    } else {
        console.print(&text(assessment));
    }
    console.tell(assessment.notices.iter().filter(|notice| notice.level == Level::Note));
    show_warnings(assessment, console);
}

fn show_warnings(assessment: &Assessment, console: &Console) {
    console.tell(assessment.warnings().take(WARNINGS_SHOWN));
    let more = assessment.warnings().skip(WARNINGS_SHOWN).count();
    if more > 0 {
        console.note(&format!("the summary has {}", counted(more, "more warning")));
    }
}
