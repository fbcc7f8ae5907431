//! Counting the instructions that a program executes, with valgrind.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::{ByteSlice, ByteVec};
use tempfile::TempDir;

use super::method::Side;
use super::sides::Sides;
use crate::engine::Executor;
use crate::model::summary::{Change, Finding};
use crate::os;
use crate::run::Job;
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::text::Content;
use crate::support::units::ByteSize;
use crate::support::{files, stats};

/// The file of a process's counts ends with their total, after this word.
const TOTAL_LABEL: &str = "summary:";
const TOTAL_BYTES: u64 = 100;

pub struct Counter {
    valgrind: PathBuf,
    /// Where each process of a run leaves its counts.
    folder: TempDir,
}

impl Counter {
    pub fn find() -> Result<Self> {
        let Ok(valgrind) = which::which("valgrind") else {
            fail!(
                "--measure instructions needs valgrind, which is not on PATH; install it with \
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
            let mut counts =
                [self.count(job, executor, cancel)?, self.count(job, executor, cancel)?];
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
    fn count(&self, job: &Job, executor: &mut Executor, cancel: &Cancel) -> Result<u64> {
        os::files::make_empty(self.folder.path())?;
        let Job { judge, case, .. } = job;
        let limits = judge.rules.limits.for_simulation();
        let engine = (*judge.engine).clone().wrapped_in(self.command(limits.stack()));
        let counted = job.with_limits(limits).with_engine(Arc::new(engine));
        let ruling = counted.run(executor, cancel)?.judgement.ruling;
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
        let totals =
            files::entries_of(self.folder.path()).filter_map(|file| total_in(&file.path()));
        match totals.sum() {
            0 => fail!("valgrind gave no count for {name} on {}", case.id()),
            total => Ok(total),
        }
    }

    fn command(&self, stack: ByteSize) -> Vec<OsString> {
        // Valgrind puts a process's number for `%p`, and a percent sign for `%%`.
        let folder = self.folder.path().as_os_str().as_encoded_bytes().replace("%", "%%");
        let in_folder = |flag: &str, name: &str| {
            [flag.as_bytes(), &folder, name.as_bytes()].concat().into_os_string_lossy()
        };
        vec![
            self.valgrind.clone().into(),
            // The user's own settings may be for another of its tools.
            "--command-line-only=yes".into(),
            "--tool=cachegrind".into(),
            "--cache-sim=no".into(),
            "--trace-children=yes".into(),
            "--vgdb=no".into(),
            format!("--main-stacksize={}", stack.0).into(),
            in_folder("--cachegrind-out-file=", "/%p.counts"),
            in_folder("--log-file=", "/%p.log"),
        ]
    }
}

fn total_in(path: &Path) -> Option<u64> {
    let file = Content::open(path).ok()?;
    let end = file.read(file.len().saturating_sub(TOTAL_BYTES)..file.len()).ok()?;
    end.rsplit_once_str(TOTAL_LABEL)?.1.to_str().ok()?.trim().parse().ok()
}
