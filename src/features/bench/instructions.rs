//! Counting the instructions that a program executes, with valgrind.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use bstr::{ByteSlice, ByteVec};
use tempfile::TempDir;

use super::method::Side;
use super::profile::{EXECS, FORKS, Profile};
use super::sides::Sides;
use super::stats;
use super::timing::{Change, Finding};
use crate::os;
use crate::os::files::collect_from_pipe;
use crate::program::{Built, Executor, Program};
use crate::run::Job;
use crate::support::IS_WINDOWS;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result, fail};
use crate::support::units::ByteSize;

/// Valgrind's log has this once for each program that is started.
const PROGRAM_LABEL: &str = "== Command: ";
const DUMPS: &str = "dumps";
const LOG: &str = "log";

pub struct Counter {
    valgrind: PathBuf,
    /// Where the pipes are that the processes of a run write to.
    folder: TempDir,
}

impl Counter {
    /// `flag` is the one that asks for counts.
    pub fn find(flag: &str) -> Result<Self> {
        if IS_WINDOWS {
            fail!("{flag} needs valgrind, which does not run on Windows");
        }
        let Ok(valgrind) = which::which("valgrind") else {
            fail!(
                "{flag} needs valgrind, which is not on PATH; install it with \
                 `sudo apt install valgrind` or `sudo dnf install valgrind`"
            );
        };
        Ok(Self { valgrind, folder: os::files::scratch_folder()? })
    }

    /// Counts each side twice, which shows up a program whose count does not repeat.
    pub fn compare(
        &self,
        sides: &Sides,
        threshold_percent: f64,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Finding> {
        let mut count_twice = |side| -> Result<[u64; 2]> {
            let job = sides.job(side);
            let mut counts = [
                self.count(job, executor, cancel)?.total,
                self.count(job, executor, cancel)?.total,
            ];
            counts.sort();
            Ok(counts)
        };
        let [least_new, most_new] = count_twice(Side::Candidate)?;
        let [least_base, most_base] = count_twice(Side::Base)?;
        let new = least_new.midpoint(most_new);
        let base = least_base.midpoint(most_base);
        let interval =
            [stats::log_ratio(least_new, most_base), stats::log_ratio(most_new, least_base)];
        let threshold = stats::log_of_percent(threshold_percent);
        Ok(Finding {
            change: Change::within(interval, threshold, threshold),
            base,
            new,
            ratio: stats::log_ratio(new, base).exp(),
            interval: interval.map(f64::exp),
            threshold_percent,
            detectable_percent: stats::percent_of_log(threshold + interval[1] - interval[0]),
        })
    }

    /// The instructions of one run, with those of the processes that it starts.
    pub fn count(&self, job: &Job, executor: &mut Executor, cancel: &Cancel) -> Result<Profile> {
        os::files::make_empty(self.folder.path())?;
        let Job { judge, case, .. } = job;
        let limits = judge.rules.limits.for_simulation();
        if judge.engine.sandbox.is_some() {
            fail!("instructions cannot be counted in the sandbox; give --no-sandbox");
        }
        let engine = (*judge.engine).clone().wrapped_in(self.command(limits.stack()));
        let counted = job.with_limits(limits).with_engine(Arc::new(engine));
        let [dumps, log] = [DUMPS, LOG].map(|name| self.folder.path().join(name));
        let run = || collect_from_pipe(&dumps, || counted.run_once(executor, cancel));
        let ((outcome, dumps), log) = collect_from_pipe(&log, run)?;
        let ruling = outcome.judgement.ruling;
        let name = &judge.engine.name;
        if !ruling.verdict.is_pass() {
            fail!(
                "cannot count the instructions of {name}: it passes {}, but gets {} under valgrind \
                 ({}); choose another --measure",
                case.id(),
                ruling.verdict,
                ruling.message
            );
        }
        let cannot_read = || "cannot read valgrind's counts";
        let profile = Profile::read(&dumps).context(cannot_read)?;
        let programs = log.bytes().context(cannot_read)?.find_iter(PROGRAM_LABEL).count();
        if profile.total == 0 {
            fail!("valgrind gave no count for {name} on {}", case.id());
        }
        if !profile.is_true(programs) {
            fail!(
                "cannot count the instructions of {name}: on {} it forks or execs without the C \
                 library's functions, so some would count twice or not at all; choose another --measure",
                case.id()
            );
        }
        if !profile.has_every_process() {
            fail!(
                "cannot count the instructions of {name}: on {} one of its processes is killed or \
                 left running, and so gives no count; choose another --measure",
                case.id()
            );
        }
        Ok(profile)
    }

    fn command(&self, stack: ByteSize) -> Vec<OsString> {
        // Valgrind reads `%%` as a percent sign.
        let folder = self.folder.path().as_os_str().as_encoded_bytes().replace("%", "%%");
        let in_folder = |flag: &str, name: &str| {
            [flag.as_bytes(), &folder, b"/", name.as_bytes()].concat().into_os_string_lossy()
        };
        let mut command = vec![
            self.valgrind.clone().into(),
            // The user's own settings may be for another of its tools.
            "--command-line-only=yes".into(),
            "--tool=callgrind".into(),
            "--trace-children=yes".into(),
            "--vgdb=no".into(),
            "--combine-dumps=yes".into(),
            "--compress-strings=no".into(),
            "--compress-pos=no".into(),
            "--separate-recs=1".into(),
            format!("--main-stacksize={}", stack.0).into(),
            in_folder("--callgrind-out-file=", DUMPS),
            in_folder("--log-file=", LOG),
        ];
        command
            .extend(FORKS.iter().chain(&EXECS).map(|name| format!("--dump-before={name}").into()));
        command
    }
}

impl Program {
    /// For a program: has `wrapper` run it, with its command as the last arguments.
    pub fn wrapped_in(mut self, wrapper: Vec<OsString>) -> Self {
        if let Built::Executable(program) = &mut self.built {
            program.wrapper = wrapper;
        }
        self
    }
}
