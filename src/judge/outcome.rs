//! What came of one job: what the engine did, and what was made of that.

use std::io;

use super::compare::{Both, Reduced};
use super::json::{self, NotJson};
use super::{diff, partial};
use crate::model::summary::JobResult;
use crate::model::{
    Comparison, DiffSize, FileDifference, Mismatch, Notice, OutputForm, Ruling, Stream, Verdict,
};
use crate::os::{Captured, Usage};
use crate::program::{Document, Execution};
use crate::support::error::{Context, Result};
use crate::support::paths::Shown;
use crate::support::text::Content;

#[derive(Clone)]
pub struct Outcome {
    /// As the program saw it. Absent if it could not be read.
    pub input: Option<Document>,
    /// Absent if the engine never ran.
    pub execution: Option<Execution>,
    pub judgement: Judgement,
    /// The whole of an ICPC validator's `judgemessage.txt`, which is empty if it wrote none.
    pub judge_message: Option<Content>,
    /// The start of its `teammessage.txt`, which is all that it lets the program's author be told.
    pub team_message: Option<String>,
    /// The job's failures before this run of it.
    pub failed_runs: Vec<JobResult>,
}

#[derive(Clone)]
pub struct Judgement {
    pub ruling: Ruling,
    /// The streams that are wrong.
    pub differences: Vec<Difference>,
    /// The first of the files that are wrong in the program's folder.
    pub files: Vec<FileDifference>,
    /// The line of the input that states what the program failed to do.
    pub input_line: Option<u64>,
    /// A reason to doubt a pass. It has no place yet.
    pub doubt: Option<Notice>,
    /// What a validator said, if it kept the engine from running.
    pub validator_stderr: Captured,
}

#[derive(Clone)]
pub struct Difference {
    pub stream: Stream,
    /// Absent where a checker found the stream wrong.
    pub diff: Option<Mismatch>,
}

impl Outcome {
    pub fn of(execution: Execution, judgement: Judgement) -> Self {
        Self {
            input: None,
            execution: Some(execution),
            judgement,
            judge_message: None,
            team_message: None,
            failed_runs: Vec::new(),
        }
    }

    /// Judged by nothing but how it ended.
    pub fn by_ending(execution: Execution) -> Self {
        let ruling = execution.failure.clone().unwrap_or(Verdict::Accepted.because(""));
        Self::of(execution, ruling.into())
    }

    pub fn verdict(&self) -> Verdict {
        self.judgement.ruling.verdict
    }

    pub fn message(&self) -> &str {
        &self.judgement.ruling.message
    }

    /// A reason to doubt its verdict.
    pub fn doubt(&self) -> Option<&Notice> {
        self.judgement.doubt.as_ref()
    }

    /// The engine's own. What `--prepare` used before it failed is not.
    pub fn usage(&self) -> Option<Usage> {
        let was_run = |execution: &&Execution| !execution.is_failed_preparation();
        self.execution.as_ref().filter(was_run).map(|execution| execution.record.usage)
    }

    /// The execution, if the engine ran to its end within its limits.
    pub fn finished(&self) -> Option<&Execution> {
        self.execution.as_ref().filter(|execution| execution.failure.is_none())
    }

    /// The engine's, or else that of the validator which kept it from running.
    pub fn stderr(&self) -> &Captured {
        let of_engine = self.execution.as_ref().map(|execution| &execution.record.stderr);
        of_engine.unwrap_or(&self.judgement.validator_stderr)
    }
}

/// For a job in which the engine never ran.
impl<T: Into<Judgement>> From<T> for Outcome {
    fn from(judgement: T) -> Self {
        Self {
            input: None,
            execution: None,
            judgement: judgement.into(),
            judge_message: None,
            team_message: None,
            failed_runs: Vec::new(),
        }
    }
}

impl From<Ruling> for Judgement {
    fn from(ruling: Ruling) -> Self {
        let validator_stderr = Captured::default();
        Self {
            ruling,
            differences: Vec::new(),
            files: Vec::new(),
            input_line: None,
            doubt: None,
            validator_stderr,
        }
    }
}

impl Judgement {
    /// A pass, a wrong answer with its diff, or JE if the expected text is of no use.
    pub(super) fn by_comparing(
        stream: Stream,
        expected: &Document,
        actual: &Content,
        comparison: &Comparison,
        size: DiffSize,
    ) -> Result<Self> {
        let texts = Both { expected: expected.content.clone(), actual: actual.clone() };
        // An answer that no file holds can say that there is no output, which is no JSON value.
        let expects_nothing = expected.path().is_none() && expected.content.len() == 0;
        let cannot_compare = || "cannot compare an output";

        let explanation = match comparison.form {
            OutputForm::Unjudged => None,
            OutputForm::Json if stream == Stream::Stdout && !expects_nothing => {
                match json::explain(comparison, &texts, size).context(cannot_compare)? {
                    Ok(explanation) => explanation,
                    Err(fault) => return Ok(unusable_answer(expected, &fault).into()),
                }
            }
            OutputForm::Numbers if stream == Stream::Stdout => {
                explain_numbers(comparison, &texts, size).context(cannot_compare)?
            }
            _ => explain_text(comparison, &texts, size).context(cannot_compare)?,
        };
        let Some((message, diff)) = explanation else {
            return Ok(Verdict::Accepted.because("").into());
        };
        let lead = if stream == Stream::Stderr { "stderr, " } else { "" };
        let ruling = Verdict::WrongAnswer.because(format!("{lead}{message}"));
        Ok(Self { differences: vec![Difference { stream, diff: Some(diff) }], ..ruling.into() })
    }

    /// A checker's ruling on stdout.
    pub(super) fn by_checker(ruling: Ruling) -> Self {
        let is_wrong = ruling.verdict == Verdict::WrongAnswer;
        let difference = is_wrong.then_some(Difference { stream: Stream::Stdout, diff: None });
        Self { differences: Vec::from_iter(difference), ..ruling.into() }
    }

    /// The judgement on two parts of the work together, which passes only if both do.
    pub(super) fn and(self, later: Self) -> Self {
        if later.ruling.verdict.is_pass() {
            return Self { doubt: self.doubt.or(later.doubt), ..self };
        }
        if self.ruling.verdict.is_pass() {
            return later;
        }
        let message = format!("{}; {}", self.ruling.message, later.ruling.message);
        Self {
            ruling: self.ruling.verdict.because(message),
            differences: [self.differences, later.differences].concat(),
            files: [self.files, later.files].concat(),
            ..self
        }
    }

    pub fn difference_in(&self, stream: Stream) -> Option<&Difference> {
        self.differences.iter().find(|difference| difference.stream == stream)
    }
}

fn explain_numbers(
    comparison: &Comparison,
    texts: &Both<Content>,
    size: DiffSize,
) -> io::Result<Option<(String, Mismatch)>> {
    // The same text has the same numbers, and that is far quicker to see.
    if Comparison::default().accepts(texts)? {
        return Ok(None);
    }
    let comparison = comparison.of_numbers();
    let Reduced { texts: compared, has_only_words } = comparison.reduced(texts)?;
    let lead = if has_only_words {
        "the answer has no number, so its words count: "
    } else {
        "among the numbers, "
    };
    Ok(diff::explain(&comparison, &compared, size)?
        .map(|(message, diff)| (format!("{lead}{message}"), diff)))
}

fn unusable_answer(answer: &Document, fault: &NotJson) -> Ruling {
    let NotJson { line, column, cause } = fault;
    Verdict::JudgeError.because(match answer.path() {
        Some(path) => format!("{}:{line}:{column}: the expected file {cause}", path.shown()),
        None => format!("at its line {line}, column {column}, the answer {cause}"),
    })
}

/// For any text but stdout, which alone can be taken for JSON or for numbers.
pub fn explain_text(
    comparison: &Comparison,
    texts: &Both<Content>,
    size: DiffSize,
) -> io::Result<Option<(String, Mismatch)>> {
    match comparison.form {
        OutputForm::Pattern | OutputForm::Contains => partial::explain(comparison, texts, size),
        _ => diff::explain(comparison, texts, size),
    }
}
