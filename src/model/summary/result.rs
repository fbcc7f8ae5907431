//! What came of one job.

use serde::{Deserialize, Serialize};

use crate::model::{Direction, FileDifference, JobId, Mismatch, Ruling, Verdict};
use crate::support::extras::Extras;
use crate::support::text::Printable;
use crate::support::units::{ByteSize, Nanos};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct JobResult {
    /// The case's id.
    pub id: String,
    #[serde(default)]
    pub engine: Printable,
    pub verdict: Verdict,
    /// Whether it fails as the list of known failures says, and so does not fail the run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub known: bool,
    /// Whether it comes from an earlier run, with that run's figures.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reused: bool,
    /// Whether it passed only after it had failed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub flaky: bool,
    /// Its failures before the last run, under `--retries`. Only the first has its detail.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_runs: Vec<JobResult>,
    /// The share of the case's marks, from 0 to 1.
    pub score: Option<f64>,
    /// The checker's own number, where that counts as it stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    /// How good the answer is, on a pass of a case that has an `objective`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objective: Option<Direction>,
    /// Whether it is WA only for its lack of full marks, and counts as accepted in its package.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub partly_accepted: bool,
    pub message: Option<Printable>,
    /// What the program's author may be told in place of `message`, where that has words which are for the judges.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub team_message: Option<Printable>,
    /// The line of the input that states the expectation which was not met, or the command that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_line: Option<u64>,
    /// On a failure, the command that runs the case again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun: Option<Printable>,
    /// In a merge of runs that were made in different folders, this case's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    pub wall_ns: Option<Nanos>,
    pub cpu_ns: Option<Nanos>,
    pub peak_memory_bytes: Option<ByteSize>,
    pub input_bytes: Option<ByteSize>,
    pub time_limit_ns: Option<Nanos>,
    pub mismatch: Option<Box<Mismatch>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr_mismatch: Option<Box<Mismatch>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<FileDifference>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stderr: Vec<Printable>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dialogue: Vec<Printable>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
    #[serde(flatten)]
    pub extras: Extras,
}

/// What else helps to mend a failure.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// Only if it is short.
    pub input: Vec<Printable>,
    /// What the program printed, where no diff shows that.
    pub output: Vec<Printable>,
    /// Where a debug build crashed, or the input's command that failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_line: Option<SourceLine>,
    pub hint: Option<Printable>,
    /// The paths of the files that hold the whole of what it printed.
    pub kept: Vec<Printable>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SourceLine {
    /// Such as `a.cpp:12`.
    pub place: Printable,
    pub code: Printable,
}

impl JobResult {
    /// CPU time, or else wall time.
    pub fn time(&self) -> Option<Nanos> {
        self.cpu_ns.or(self.wall_ns)
    }

    /// A result with no figures yet.
    pub fn new(job: JobId, ruling: &Ruling) -> Self {
        Self {
            id: job.case.to_owned(),
            engine: Printable::of(job.engine),
            verdict: ruling.verdict,
            known: false,
            reused: false,
            flaky: false,
            failed_runs: Vec::new(),
            score: ruling.marks.share,
            points: ruling.marks.points,
            value: ruling.marks.value,
            objective: None,
            partly_accepted: ruling.marks.is_accepted && !ruling.verdict.is_pass(),
            message: Some(Printable::of(&ruling.message)).filter(|message| !message.is_empty()),
            team_message: None,
            input_line: None,
            rerun: None,
            folder: None,
            wall_ns: None,
            cpu_ns: None,
            peak_memory_bytes: None,
            input_bytes: None,
            time_limit_ns: None,
            mismatch: None,
            stderr_mismatch: None,
            files: Vec::new(),
            stderr: Vec::new(),
            dialogue: Vec::new(),
            evidence: None,
            extras: Extras::default(),
        }
    }

    pub fn is_pass_or_known(&self) -> bool {
        self.verdict.is_pass() || self.known
    }

    pub fn is_new_failure(&self) -> bool {
        self.verdict.is_failure() && !self.known
    }

    /// Its verdict as a table shows it, such as `WA`, `known WA`, `reused WA` or `flaky AC`.
    pub fn verdict_text(&self) -> String {
        let leads = [(self.reused, "reused "), (self.known, "known "), (self.flaky, "flaky ")];
        leads.into_iter().filter(|(holds, _)| *holds).map(|(_, word)| word).collect::<String>()
            + &self.verdict.to_string()
    }

    /// Keeps the verdict, the message and the figures.
    pub fn drop_detail(&mut self) {
        self.mismatch = None;
        self.stderr_mismatch = None;
        self.files = Vec::new();
        self.failed_runs.iter_mut().for_each(Self::drop_detail);
        self.stderr = Vec::new();
        self.dialogue = Vec::new();
        self.evidence = None;
    }

    pub fn diffs(&self) -> impl Iterator<Item = &Mismatch> {
        let of_files = self.files.iter().flat_map(|file| &file.mismatch);
        self.mismatch.iter().chain(&self.stderr_mismatch).map(|diff| &**diff).chain(of_files)
    }

    pub fn diffs_mut(&mut self) -> impl Iterator<Item = &mut Mismatch> {
        let of_files = self.files.iter_mut().flat_map(|file| &mut file.mismatch);
        self.mismatch
            .iter_mut()
            .chain(&mut self.stderr_mismatch)
            .map(|diff| &mut **diff)
            .chain(of_files)
    }

    pub fn note_kept(&mut self, paths: Vec<Printable>) {
        if !paths.is_empty() {
            self.evidence.get_or_insert_default().kept = paths;
        }
    }

    /// Adds these flags, which start with a space, to its rerun command if it has one.
    pub fn extend_rerun(&mut self, flags: &str) {
        self.rerun = self.rerun.take().map(|command| format!("{command}{flags}").into());
    }

    pub fn job(&self) -> JobId<'_> {
        JobId { engine: &self.engine, case: &self.id }
    }

    /// The case's id, in a form that is safe to show.
    pub fn name(&self) -> Printable {
        Printable::of(&self.id)
    }

    /// Its name, with the line that a failure is about, as in `tests/add.lox:12`.
    pub fn place(&self) -> String {
        let line = self.input_line.map(|line| format!(":{line}"));
        format!("{}{}", self.name(), line.unwrap_or_default())
    }

    pub fn message(&self) -> &str {
        self.message.as_deref().unwrap_or_default()
    }
}
