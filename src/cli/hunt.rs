//! What `stress` and `shrink` share: their options, and all that follows a failure.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::session::{ConfigFile, Session, jobs};
use crate::cancel::{Cancel, interrupted};
use crate::config::Config;
use crate::config::options::{CaseOptions, HuntOptions, JobOptions};
use crate::engine::Workshop;
use crate::error::{Result, fail};
use crate::files;
use crate::hunt::{self, Duel, Failure};
use crate::render::failure;
use crate::render::progress::Progress;
use crate::runner::{Crew, RerunFlags, plan_for};
use crate::summary::{CaseResult, Status};
use crate::text::{Printable, head_lines, path_text};
use crate::units::{counted, grouped};

pub const SHRINKING_TIME: Duration = Duration::from_secs(60);
const INPUT_LINES: usize = 20;

#[derive(clap::Args)]
#[group(id = "hunt")]
pub struct Args {
    #[command(flatten)]
    pub options: HuntOptions,
    #[command(flatten)]
    pub case: CaseOptions,
    #[command(flatten)]
    jobs: JobOptions,
    #[command(flatten)]
    pub file: ConfigFile,
}

pub struct Hunt {
    pub duel: Duel,
    pub crew: Crew,
    pub duration: Option<Duration>,
    folder: PathBuf,
    rerun: RerunFlags,
}

impl Hunt {
    /// `input` is the file being shrunk, whose suite's rules apply.
    pub fn prepare(
        args: &Args,
        input: Option<&Path>,
        config: &Config,
        workshop: &mut Workshop,
    ) -> Result<Self> {
        let (flags, file) = (&args.options, &config.options.hunt);
        let near = input.and_then(Path::parent).unwrap_or(Path::new(""));
        let rules = config.rules(&args.case, input.and_then(config.suite_finder()))?;
        let plan = plan_for(&rules, input.unwrap_or("stress".as_ref()), near, workshop)?;
        let Some(reference) = flags.reference.as_ref().or(file.reference.as_ref()) else {
            fail!("name the engine that is right with --reference, such as --reference brute.py");
        };
        let reference = workshop.counterpart(reference, &plan.engine, near)?;
        let folder = flags
            .save_to
            .clone()
            .or(file.save_to.clone())
            .map_or_else(|| files::state_path("found"), Ok)?;
        files::check_writable(&folder.join("case.in"))?;
        let mut rerun = RerunFlags::new(&args.case, config).selecting_any_case(config);
        // The saved input lies elsewhere, so it would get another suite, or another `auto` source.
        let is_auto = rules.engine.as_ref().is_some_and(|spec| spec.text.trim() == "auto");
        let new_suite = config.suite_finder()(&folder.join("case.in"));
        if is_auto || new_suite != input.and_then(config.suite_finder()) {
            rerun = rerun.like(input.unwrap_or("stress".as_ref()));
        }
        let (crew, duration) =
            (Crew::new(jobs(&args.jobs, config), usize::MAX)?, flags.duration.or(file.duration));
        Ok(Self {
            duel: Duel::new(plan, reference)?,
            crew,
            duration: duration.map(|time| time.duration()),
            folder,
            rerun,
        })
    }

    /// Saves the failure, shrinks it, saves that, and shows it.
    pub fn conclude(
        &self,
        original: &Failure,
        stem: &str,
        patience: Duration,
        session: &Session,
    ) -> Result<Status> {
        let console = &session.console;
        let original_path = hunt::keep(original, &self.folder, stem)?;
        let shrunk = hunt::shrink::shrink(
            &self.duel,
            original,
            &self.crew,
            &Cancel::after(patience),
            &mut Progress::new(console),
        )?;
        let (before, smallest) =
            (counted(original.input.len(), "byte"), shrunk.failure.as_ref().unwrap_or(original));
        let (path, progress) = match &shrunk.failure {
            Some(failure) => (
                hunt::keep(failure, &self.folder, &format!("{stem}-shrunk"))?,
                match failure.input.len() {
                    len if len == original.input.len() => {
                        format!("simplified, at the same {before}")
                    }
                    len => format!("shrunk from {before} to {}", grouped(len)),
                },
            ),
            None => (
                original_path.clone(),
                format!("nothing smaller than these {before} fails in the same way"),
            ),
        };
        let ending = if shrunk.is_finished { "" } else { " (stopped early: the best so far)" };
        console.print(&format!(
            "{progress}{ending}\n\n{}\n",
            failure::quoted("input", &head_lines(&smallest.input, INPUT_LINES))
        ));
        let case = CaseResult::new(
            path_text(&path),
            &self.duel.plan.engine.name,
            smallest.outcome.clone(),
        );
        let rerun = self.rerun.command(&path);
        console.print(&format!("{}{}\n", failure::headline(&case), failure::detail(&case)));
        console.print(&format!(
            "original:  {}\nrerun:     {rerun}\n",
            Printable::of(path_text(&original_path))
        ));
        if shrunk.failure.is_some() && !shrunk.is_known_valid {
            console
                .note("with no --validator, the shrunk input may break the problem's constraints");
        }
        Ok(if interrupted() { Status::Interrupted } else { Status::Failed })
    }
}
