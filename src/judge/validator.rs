//! Asking a validator whether an input is valid. Every command asks here.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::last_words::end_of;
use super::outcome::Judgement;
use crate::config::{InputForm, Invocation, Limits};
use crate::model::Verdict;
use crate::os::{Captured, Ending, Stderr};
use crate::program::{Call, Document, Executor, Program, broken_limit};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};

#[derive(Clone)]
pub struct InputValidator {
    pub program: Arc<Program>,
    /// The exit codes by which it accepts.
    pub acceptances: &'static [i32],
    pub input_form: InputForm,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Validity {
    Valid,
    Refused(Complaint),
    /// The validator gave no verdict.
    Broken(Complaint),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Complaint {
    /// The validator's name.
    pub validator: String,
    /// How it ended, such as `exited with code 1`.
    pub ending: String,
    /// Its stdout and its stderr, as one stream. Only their end is stored.
    #[serde(serialize_with = "store_end", deserialize_with = "from_end")]
    pub printed: Captured,
}

fn store_end<S: Serializer>(printed: &Captured, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(&printed.end))
}

fn from_end<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Captured, D::Error> {
    let end = String::deserialize(deserializer)?.into_bytes();
    Ok(Captured { start: end.clone().into(), end })
}

impl InputValidator {
    /// One that `--validator` names, which may follow testlib's convention or ICPC's.
    pub fn named(engine: Arc<Program>) -> Self {
        Self { program: engine, acceptances: &[0, 42], input_form: InputForm::Raw }
    }

    /// `limits` are those of the engine that it serves.
    pub fn check(
        &self,
        raw_input: &Document,
        arguments: &[String],
        working_files: Option<&Path>,
        limits: &Limits,
        executor: &mut Executor,
        cancel: &Cancel,
    ) -> Result<Validity> {
        let complaint =
            |ending, printed| Complaint { validator: self.program.name.clone(), ending, printed };
        if let Some(why) = self.why_it_cannot_run() {
            return Ok(Validity::Broken(complaint(why, Captured::default())));
        }
        let input = raw_input.in_form(self.input_form).context(|| "cannot read an input")?;
        let arguments = arguments.iter().map(OsString::from).collect();
        let invocation = Invocation::with_files(working_files);
        let call = Call::helper(&self.program, &input, arguments, limits);
        let call = Call { invocation: &invocation, stderr: Stderr::WithStdout, ..call };
        let execution = executor.call(&call, cancel)?;
        let limit = broken_limit(&execution.record, execution.output.len(), &call.limits);
        let printed = Captured { end: end_of(&execution.output), start: execution.output };
        Ok(match (limit, execution.record.ending) {
            (Some(limit), _) => {
                let ending = format!("broke its own limit ({})", limit.message);
                Validity::Broken(complaint(ending, printed))
            }
            (None, Ending::Exited(code)) if self.acceptances.contains(&code) => Validity::Valid,
            (None, ending @ Ending::NotStarted(_)) => {
                Validity::Broken(complaint(ending.to_string(), printed))
            }
            // Many validators refuse by a failed assertion, so a signal counts as a refusal too.
            (None, ending) => {
                let ending = execution.failure.map_or(ending.to_string(), |how| how.message);
                Validity::Refused(complaint(ending, printed))
            }
        })
    }

    fn why_it_cannot_run(&self) -> Option<String> {
        if let Some(why) = self.program.unusable() {
            return Some(format!("cannot start: {}", why.message));
        }
        let log = self.program.build_log()?;
        let cause = log.iter().find(|line| line.contains("error")).or(log.first());
        Some(format!("failed to build: {}", cause.cloned().unwrap_or_default()))
    }
}

impl Validity {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Valid => Verdict::Accepted,
            Self::Refused(_) => Verdict::Invalid,
            Self::Broken(_) => Verdict::JudgeError,
        }
    }

    /// The judgement on a job whose input is not known to be valid.
    pub fn objection(self) -> Option<Judgement> {
        let (verdict, lead, Complaint { validator, ending, printed }) = match self {
            Self::Valid => return None,
            Self::Refused(complaint) => (Verdict::Invalid, "refused the input: ", complaint),
            Self::Broken(complaint) => (Verdict::JudgeError, "", complaint),
        };
        let ruling = verdict.because(format!("the validator {validator} {lead}{ending}"));
        Some(Judgement { validator_stderr: printed, ..ruling.into() })
    }
}
