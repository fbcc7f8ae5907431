//! All that judging one case brings to light.

use super::compare::Both;
use super::diff;
use crate::model::summary::{Evidence, JobResult};
use crate::model::{Comparison, JobId, Mismatch, Ruling, Verdict};
use crate::os::{Captured, Usage};
use crate::support::error::{Context, Result};
use crate::support::text::{Content, Printable};
use crate::support::units::ByteSize;

#[derive(Clone)]
pub struct Outcome {
    pub ruling: Ruling,
    /// Absent if the engine never ran.
    pub usage: Option<Usage>,
    pub mismatch: Option<Mismatch>,
    pub stderr_mismatch: Option<Mismatch>,
    /// Whether stdout was right, or not judged, in a case that stderr alone has failed.
    pub is_only_stderr_wrong: bool,
    pub stderr: Captured,
    pub dialogue: Vec<Printable>,
    /// Present if the engine ran to its end within its limits.
    pub output: Option<Content>,
    /// What the engine printed, however it ended.
    pub printed: Content,
    pub input: Option<Content>,
    /// The name of the engine's main file, by which its lines in a stack trace are known.
    pub source_name: Option<String>,
    pub hint: Option<String>,
    /// The paths at which its streams have been kept.
    pub kept: Vec<Printable>,
    /// A reason to doubt a pass.
    pub warning: Option<String>,
    /// The size of the input, as the program saw it.
    pub input_size: Option<ByteSize>,
    pub was_input_normalised: bool,
}

impl From<Ruling> for Outcome {
    fn from(ruling: Ruling) -> Self {
        Self {
            ruling,
            usage: None,
            mismatch: None,
            stderr_mismatch: None,
            is_only_stderr_wrong: false,
            stderr: Captured::default(),
            dialogue: Vec::new(),
            output: None,
            printed: Content::default(),
            input: None,
            source_name: None,
            hint: None,
            kept: Vec::new(),
            warning: None,
            input_size: None,
            was_input_normalised: false,
        }
    }
}

impl Outcome {
    /// The part that is worth keeping once the case is over.
    pub fn into_result(self, job: JobId) -> JobResult {
        let mut result = JobResult::new(job, &self.ruling);
        result.wall_ns = self.usage.map(|usage| usage.wall);
        result.cpu_ns = self.usage.map(|usage| usage.cpu);
        result.peak_memory_bytes = self.usage.and_then(|usage| usage.peak_memory);
        result.input_bytes = self.input_size;
        if !self.ruling.verdict.is_pass() {
            result.evidence = Some(Box::new(self.evidence()))
                .filter(|evidence| **evidence != Evidence::default());
            if self.stderr_mismatch.is_none() {
                result.stderr = self.stderr_lines();
            }
            result.dialogue = self.dialogue;
        }
        result.mismatch = self.mismatch.map(Box::new);
        result.stderr_mismatch = self.stderr_mismatch.map(Box::new);
        result
    }

    /// Makes this a wrong answer, with its diff, if the texts differ.
    pub(super) fn compare(&mut self, comparison: &Comparison, texts: Both<Content>) -> Result<()> {
        if let Some((message, mismatch)) =
            diff::explain(comparison, &texts).context(|| "cannot compare an output")?
        {
            self.ruling = Verdict::WrongAnswer.because(message);
            self.mismatch = Some(mismatch);
        }
        Ok(())
    }

    pub(super) fn compare_stderr(
        &mut self,
        comparison: &Comparison,
        expected: &Content,
    ) -> Result<()> {
        let texts = Both { expected: expected.clone(), actual: self.stderr.start.clone() };
        let difference = diff::explain(comparison, &texts).context(|| "cannot compare stderr")?;
        let Some((message, mismatch)) = difference else { return Ok(()) };
        self.stderr_mismatch = Some(mismatch);
        self.is_only_stderr_wrong = self.ruling.verdict.is_pass();
        if self.is_only_stderr_wrong {
            self.ruling = Verdict::WrongAnswer.because(format!("stderr, {message}"));
        } else {
            self.ruling.message += &format!("; stderr, {message}");
            self.ruling.score = 0.0;
        }
        Ok(())
    }
}
