//! `caserun bisect`

use std::io;
use std::path::PathBuf;

use super::builds::Builds;
use super::conclusion::Conclusion;
use super::failures::Failures;
use super::history::History;
use super::measures::Measures;
use super::search::{Search, Test};
use crate::config::options::JobOptions;
use crate::features::bench::options::MeasureOptions;
use crate::features::bench::timing::Measure;
use crate::features::versions::git::Repository;
use crate::model::summary::Status;
use crate::program::ProgramCache;
use crate::report::format::JSON;
use crate::report::progress::Progress;
use crate::run::JobList;
use crate::session::destination::Destination;
use crate::session::state::{CaseFlags, Session};
use crate::support::error::{Error, Result, fail};

/// Find the commit that made a case fail, or get slower
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun bisect tests -e sol.cpp --good v1.2
  caserun bisect tests -e sol.cpp --good v1.2 --measure cpu --explain

With no --measure it looks for a case that fails. It runs today's cases on copies of the commits.
It exits 0 if it found the commit, 1 if the two ends do not differ, and 2 if a doubt remains.")]
pub struct Args {
    /// A revision at which all was well
    #[arg(long, value_name = "REV", help_heading = "Bisect")]
    good: String,
    /// A revision at which a case fails or, with --measure, is worse
    #[arg(long, value_name = "REV", default_value = "HEAD", help_heading = "Bisect")]
    bad: String,
    /// Name the functions that the commit changed most; needs --measure and valgrind
    #[arg(long, help_heading = "Bisect")]
    explain: bool,
    /// Write `first_bad`, or else `candidates`; `-` is stdout
    #[arg(long, value_name = "FILE", help_heading = "Bisect")]
    json: Option<PathBuf>,
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    jobs: JobOptions,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let mut flags = session.flags_with(args.cases);
    // The config's `measure` is for `bench`, and must not turn a search for a failure into another.
    let typed = flags.extras.get::<MeasureOptions>().cloned().unwrap_or_default();
    if typed.measure.is_empty() && (typed.threshold.is_some() || typed.budget.is_some()) {
        fail!("--threshold and --budget need a --measure, such as cpu");
    }
    if args.explain && typed.measure.iter().all(|&measure| measure == Measure::Score) {
        fail!("--explain says why the time changed, so it needs a --measure such as cpu");
    }
    flags.options.jobs = args.jobs;
    flags.options.fail_fast.fail_fast = Some(false);
    session.take_engines_from_paths(&mut flags);
    let settings = session.start(&flags)?;
    let (console, project) = (&session.console, &settings.project);
    let history = History(Repository::around(project.root())?);
    let ends = [&history.commit(&args.good)?, &history.commit(&args.bad)?];
    let [good, bad] = ends;
    if good != bad && history.forks(good, bad)?.contains(bad) {
        fail!(
            "{} comes before {}, and bisect looks for a change for the worse; swap them",
            args.bad,
            args.good
        );
    }
    let mut builds =
        Builds::new(ProgramCache::new(session.programs(&settings).resolver(), Box::new(|_| {})));
    let list = JobList::select(&mut builds.cache)?;
    session.introduce_one_engine(&list, &settings)?;
    if list.jobs.is_empty() {
        return Err(Error::NoCases("this shard has no case".into()));
    }
    let plan = builds.plan(list)?;
    session.show_doubts(&plan.preamble.notices);
    let json = args.json.map(|path| Destination { format: &JSON, path });
    Destination::check_all(&json, plan.files_read(&builds.cache), &settings, console)?;

    let mut progress = Progress::new(console);
    let test: Result<Box<dyn Test>, String> = if good == bad {
        Err(format!(
            "{} and {} are one commit, and edits that are not committed do not count",
            args.good, args.bad
        ))
    } else if typed.measure.is_empty() {
        Failures::between(ends, &plan, &mut builds, &mut progress)?.map(|test| Box::new(test) as _)
    } else {
        Measures::between(ends, plan, args.explain, &mut builds, &mut progress)?
            .map(|test| Box::new(test) as _)
    };
    let found = match test {
        Ok(mut test) => {
            Ok(Search { history: &history, good, bad, test: &mut *test, observer: &mut progress }
                .run()?)
        }
        Err(why) => Err(why),
    };
    drop(progress);

    let conclusion = Conclusion { ends, found };
    console.print(&(conclusion.lines(&history, console.ink())?.join("\n") + "\n"));
    if let Some(json) = json {
        if json.path.is_file() && !json.is_stdout() {
            project.keep_copy("replaced", &project.absolute(&json.path))?;
        }
        json.write(None, console, &|out| {
            serde_json::to_writer_pretty(&mut *out, &conclusion.record())
                .map_err(io::Error::from)
                .and_then(|()| writeln!(out))
        })?;
    }
    Ok(conclusion.status())
}
