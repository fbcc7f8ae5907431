//! Where a summary goes: the screen, the state folder, the reports, and GitHub.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::config::Config;
use crate::config::options::ReportOptions;
use crate::discover::is_case_file;
use crate::error::{Context, Result, fail};
use crate::files;
use crate::render::console::{Console, Stream};
use crate::render::progress::lists_every_case;
use crate::render::{bench, github, html, junit, markdown, terminal};
use crate::runner::Selection;
use crate::summary::history::History;
use crate::summary::{Changes, Status, Summary};

const WARNINGS_SHOWN: usize = 10;
const AN_INPUT: &str = "a file that this command reads";

type Writer = fn(&Summary, &mut dyn Write) -> io::Result<()>;

/// A file that the user asked for, or stdout.
pub struct Destination {
    flag: &'static str,
    path: PathBuf,
}

impl Destination {
    pub fn of(flag: &'static str, path: Option<&PathBuf>) -> Option<Self> {
        Some(Self { flag, path: path?.clone() })
    }

    fn is_stdout(&self) -> bool {
        self.path == Path::new("-") || self.path == Path::new("/dev/stdout")
    }

    /// Refuses to overwrite anything of the user's, and finds out now whether it can be written.
    pub fn check_all<'a>(
        destinations: impl IntoIterator<Item = &'a Self>,
        config: &Config,
        inputs: &[PathBuf],
        console: &mut Console,
    ) -> Result<()> {
        let mut taken = HashSet::new();
        for destination @ Self { flag, path } in destinations {
            let target = if destination.is_stdout() { "-".into() } else { real(path) };
            if !taken.insert(target.clone()) && target != Path::new("/dev/null") {
                fail!("{flag} {} is where another report goes", path.display());
            }
            if destination.is_stdout() {
                console.results = Stream::Stderr;
                continue;
            }
            let is_config = config.path.iter().any(|file| real(file) == target)
                || Config::NAMES.iter().any(|name| path.ends_with(name));
            let is_program = config.language_of(&target).is_some() || files::is_program(&target);
            let what = match () {
                () if is_case_file(path) || is_case_file(&target) => "a case file",
                () if *flag != "--json" && target.ends_with(".caserun/summary.json") => {
                    "the summary"
                }
                () if is_config => "the config",
                () if is_program => "a program or its source",
                () if inputs.iter().any(|input| real(input) == target) => AN_INPUT,
                () => {
                    files::check_writable(path)?;
                    continue;
                }
            };
            return destination.refuse_to_overwrite(what);
        }
        Ok(())
    }

    fn refuse_to_overwrite(&self, what: &str) -> Result<()> {
        let (flag, path) = (self.flag, self.path.display());
        fail!("{flag} {path} would overwrite {what}; {flag} takes the path of the report to write")
    }

    pub fn write(
        &self,
        console: &Console,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        if !self.is_stdout() {
            return files::replace(&self.path, fill);
        }
        let mut bytes = Vec::new();
        fill(&mut bytes).context(|| format!("cannot write {}", self.flag))?;
        let bracket = match self.flag {
            "--json" => github::IN_JSON,
            "--markdown" => github::IN_TEXT,
            _ => github::IN_MARKUP,
        };
        console.emit(github::defused(&String::from_utf8_lossy(&bytes), bracket).as_bytes());
        Ok(())
    }
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| files::absolute(path))
}

pub struct Outputs {
    reports: Vec<(Destination, Writer)>,
    baseline: Option<Summary>,
}

impl Outputs {
    /// `inputs` finds the files that the command reads, beyond cases and the config. That can take
    /// a search of the project, so it is called only if there is a report to write.
    pub fn prepare(
        flags: &ReportOptions,
        config: &Config,
        inputs: impl FnOnce() -> Vec<PathBuf>,
        console: &mut Console,
    ) -> Result<Self> {
        let file = &config.options.report;
        let as_markdown: Writer =
            |summary, out| out.write_all(markdown::render(summary, usize::MAX).as_bytes());
        let formats: [(_, _, _, Writer); 4] = [
            ("--json", &flags.json, &file.json, Summary::write_json),
            ("--junit", &flags.junit, &file.junit, junit::write),
            ("--markdown", &flags.markdown, &file.markdown, as_markdown),
            ("--html", &flags.html, &file.html, html::write),
        ];
        let report = |(flag, typed, configured, writer): (_, &Option<_>, &Option<_>, _)| {
            Some((Destination::of(flag, typed.as_ref().or(configured.as_ref()))?, writer))
        };
        let reports: Vec<_> = formats.into_iter().filter_map(report).collect();
        let destinations = || reports.iter().map(|report| &report.0);
        if !reports.is_empty() {
            Destination::check_all(destinations(), config, &inputs(), console)?;
        }
        let read_baseline = |path: &PathBuf| {
            // Only JSON may take the baseline's place, as the next baseline.
            let mut others = destinations().filter(|to| to.flag != "--json" && !to.is_stdout());
            if let Some(to) = others.find(|to| real(&to.path) == real(path)) {
                to.refuse_to_overwrite(AN_INPUT)?;
            }
            Summary::read(path)
        };
        let baseline =
            flags.baseline.as_ref().or(file.baseline.as_ref()).map(read_baseline).transpose()?;
        Ok(Self { reports, baseline })
    }

    pub fn for_selection(
        flags: &ReportOptions,
        config: &Config,
        selection: &Selection,
        console: &mut Console,
    ) -> Result<Self> {
        let sources = || {
            let mut seen = HashSet::new();
            let engines = selection.tasks.iter().flat_map(|task| task.plan.engines());
            engines
                .filter(|engine| seen.insert(&engine.name))
                .flat_map(|engine| engine.dependencies.known.clone())
                .collect()
        };
        Self::prepare(flags, config, sources, console)
    }

    /// For a run that has just been made: remembers it, then publishes it.
    pub fn record_and_publish(&self, summary: &mut Summary, console: &Console) -> Result<Status> {
        self.compare_with_baseline(summary);
        let saved = files::state_path("summary.json").and_then(|path| {
            files::replace(&path, |out| summary.write_json(out))?;
            History::record(summary).map(|()| path)
        });
        if let Err(error) = &saved {
            console.warn(&format!("{error}; this run will not be remembered"));
        }
        self.publish(summary, saved.ok().as_deref(), console)
    }

    pub fn compare_with_baseline(&self, summary: &mut Summary) {
        if let Some(baseline) = &self.baseline {
            summary.baseline = Some(Changes::between(baseline, summary));
        }
    }

    pub fn publish(
        &self,
        summary: &Summary,
        saved_at: Option<&Path>,
        console: &Console,
    ) -> Result<Status> {
        // One report that cannot be written must not cost the others.
        let mut outcomes: Vec<_> = self
            .reports
            .iter()
            .map(|(to, writer)| to.write(console, |out| writer(summary, out)))
            .collect();
        show(summary, saved_at, console);
        if github::is_active() {
            console.print_commands(&github::annotations(summary));
            outcomes.extend(
                std::env::var_os("GITHUB_STEP_SUMMARY")
                    .filter(|path| !path.is_empty())
                    .map(|path| append_step_summary(summary, path.as_ref())),
            );
        }
        outcomes.into_iter().collect::<Result<()>>()?;
        Ok(summary.status())
    }
}

fn show(summary: &Summary, saved_at: Option<&Path>, console: &Console) {
    let lists_all = lists_every_case(console, summary.cases.len());
    let table = summary.bench.as_ref().map(|_| {
        bench::table(summary.cases.iter().filter(|case| lists_all || bench::stands_out(case)))
    });
    let gap =
        if lists_all || table.as_ref().is_some_and(|table| !table.is_empty()) { "\n" } else { "" };
    console.print(&format!(
        "{}{gap}{}",
        table.unwrap_or_default(),
        terminal::findings(summary, console.verbosity)
    ));
    summary.warnings.iter().take(WARNINGS_SHOWN).for_each(|warning| console.warn(warning));
    if summary.warnings.len() > WARNINGS_SHOWN {
        console
            .warn(&format!("{} more are in the summary", summary.warnings.len() - WARNINGS_SHOWN));
    }
    let conclusion: String =
        bench::conclusion(summary).into_iter().map(|line| line + "\n").collect();
    console.print(&(conclusion + &terminal::last_line(summary, saved_at)));
}

fn append_step_summary(summary: &Summary, path: &Path) -> Result<()> {
    let append = || {
        let mut file = File::options().append(true).create(true).open(path)?;
        let room = github::STEP_SUMMARY_BYTES.saturating_sub(file.metadata()?.len() as usize + 1);
        let text = markdown::render(summary, room);
        if text.is_empty() { Ok(()) } else { write!(file, "\n{text}") }
    };
    append().context(|| format!("cannot write the step summary {}", path.display()))
}
