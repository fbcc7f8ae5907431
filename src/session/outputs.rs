//! Where a summary goes: the screen, the state folder, the reports, and GitHub.

use std::path::{Path, PathBuf};

use super::destination::{Destination, SUMMARY_FILE};
use super::{marks, old_reports};
use crate::config::{Report, Settings};
use crate::model::summary::{Changes, Status, Summary};
use crate::model::{Notice, NoticeKind};
use crate::os;
use crate::report::console::Console;
use crate::report::{self, bench, bench_conclusion, earlier, github, grid, json, terminal};
use crate::run::History;
use crate::support::error::{Error, Result};
use crate::support::files::Fill;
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
        let reports = Vec::from_iter(settings.reports.iter().map(Destination::of));
        Destination::check_all(&reports, files_read, settings, console)?;
        let baseline = settings.baseline.as_deref().map(Summary::read).transpose()?;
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
        self.compare_with_baseline(summary);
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

    pub fn compare_with_baseline(&self, summary: &mut Summary) {
        if let Some(baseline) = &self.baseline {
            summary.baseline =
                Some(Changes::between(baseline, summary, |id| self.project.absolute(id).exists()));
        }
    }

    pub fn publish(&self, summary: &Summary, saved_at: Option<&Path>) -> Result<Status> {
        // One report that cannot be written must not cost the others.
        let write = |report| self.write(report, summary);
        let mut outcomes: Vec<_> = self.settings.reports.iter().map(write).collect();
        self.show(summary, saved_at);
        if github::is_active() {
            self.console.print_commands(&github::annotations(summary, self.project.root()));
            outcomes.push(github::append_step_summary(summary).map(|()| None));
        }
        let mut status = summary.status();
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

    /// Returns what the user must be told of where the report went.
    fn write(&self, report: &Report, summary: &Summary) -> Result<Option<Notice>> {
        let Self { settings, project, console, .. } = *self;
        let path = project.absolute(&report.path);
        if let Some(why) = marks::reason_to_keep(report, summary, settings) {
            let aside =
                project.writable_state_path("partial")?.join(path.file_name().unwrap_or_default());
            let to = Destination { format: report.format, path: aside.clone() };
            report::write(to.format, summary, project, &|name, fill| {
                to.write(name, console, fill)
            })?;
            let message = format!(
                "the marks in {} are kept, and this run's are in {}, since {why}",
                report.path.display(),
                project.relative(aside).display()
            );
            return if report.is_configured {
                Ok(Some(Notice::note(message)))
            } else {
                Err(Error::Failed(message))
            };
        }
        let to = Destination::of(report);
        let replace = |name: Option<&str>, fill: Fill| {
            let file = name.map_or(path.clone(), |name| path.join(name));
            // Staff often correct marks by hand, and a slip may name any file at all.
            let may_be_a_persons =
                !to.is_stdout() && file.is_file() && !earlier::is_report(to.format, &file);
            if may_be_a_persons && !would_stay_the_same(&file, fill) {
                project.keep_copy("replaced", &file)?;
            }
            to.write(name, console, fill)
        };
        report::write(to.format, summary, project, &replace)
            .inspect_err(|_| old_reports::retire(report.format, &path, project, console))?;
        let lacks_text =
            report.format.is_for_students() && !summary.for_students && !summary.is_of_a_class();
        Ok(lacks_text.then(|| {
            Notice::note(
                "the run had no --sandbox, so students are shown nothing that its programs printed",
            )
        }))
    }

    /// Returns where the summary was saved.
    fn record(&self, summary: &Summary) -> Result<PathBuf> {
        let path = self.project.writable_state_path(SUMMARY_FILE)?;
        os::files::replace(&path, &|out| json::write(summary, out))?;
        History::record(summary, self.project)?;
        Ok(self.project.relative(path))
    }

    fn show(&self, summary: &Summary, saved_at: Option<&Path>) {
        let console = self.console;
        let ink = console.ink();
        if !self.are_results_shown {
            show_results(summary, self.settings, console);
        }
        if let Some(changes) = &summary.baseline {
            console.print(&(terminal::since_baseline(changes, ink).join("\n") + "\n\n"));
        }
        let conclusion: String =
            bench_conclusion::lines(summary, ink).into_iter().map(|line| line + "\n").collect();
        console.print(&(conclusion + &terminal::last_line(summary, saved_at, ink)));
    }
}

/// An empty file has nothing to lose either.
fn would_stay_the_same(file: &Path, fill: Fill) -> bool {
    let mut new = Vec::new();
    std::fs::read(file).is_ok_and(|old| old.is_empty() || fill(&mut new).is_ok() && new == old)
}

/// The tables, the failures and the warnings.
pub fn show_results(summary: &Summary, settings: &Settings, console: &Console) {
    let with_values = settings.rerun.has_values().then(|| {
        let mut summary = summary.clone();
        for command in summary.results.iter_mut().flat_map(|result| &mut result.rerun) {
            *command = settings.rerun.with_values(command).into();
        }
        summary
    });
    let summary = with_values.as_ref().unwrap_or(summary);
    let ink = console.ink();
    let lists_all = terminal::lists_every_job(console.verbosity(), summary.results.len());
    let mut text = String::new();
    if summary.bench.is_some() {
        text = bench::tables(summary, |result| lists_all || bench::stands_out(result), ink);
    }
    if summary.kind.is_table() && summary.bench.is_none() {
        text = grid::render(summary, console.width(), ink);
    } else if lists_all || !text.is_empty() {
        text += "\n";
    }
    console.print(&(text + &terminal::findings(summary, console.verbosity(), ink)));
    show_warnings(summary, console);
}

fn show_warnings(summary: &Summary, console: &Console) {
    console.tell(summary.warnings().take(WARNINGS_SHOWN));
    let more = summary.warnings().skip(WARNINGS_SHOWN).count();
    if more > 0 {
        console.note(&format!("the summary has {}", counted(more, "more warning")));
    }
}
