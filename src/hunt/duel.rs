//! One input, put to the engine and to a reference.

use std::sync::Arc;

use crate::builtin::Builtin;
use crate::cancel::Cancel;
use crate::config::Rules;
use crate::engine::{Caller, Document, Engine};
use crate::error::{Error, Result};
use crate::judge::{Outcome, Plan};
use crate::text::{Content, tail_lines};
use crate::units::Nanos;
use crate::verdict::Verdict;

#[derive(Clone)]
pub struct Duel {
    pub plan: Plan,
    reference: Plan,
}

pub enum Bout {
    Agreed,
    Disagreed(Box<Failure>),
    /// The input shows nothing about the engine, for this reason, which names the culprit.
    Void(String),
}

pub struct Failure {
    pub input: Vec<u8>,
    pub answer: Content,
    pub outcome: Outcome,
    reference_time: Nanos,
}

impl Duel {
    pub fn new(plan: Plan, reference: Arc<Engine>) -> Result<Self> {
        plan.engine.require_built("engine")?;
        reference.require_built("reference")?;
        plan.validator
            .iter()
            .flatten()
            .try_for_each(|validator| validator.require_built("validator"))?;
        plan.checker.iter().flatten().try_for_each(|checker| checker.require_built("checker"))?;
        let mut rules: Rules = plan.rules.clone();
        rules.limits = rules.limits.for_helper();
        Ok(Self { reference: Plan { engine: reference, rules, ..plan.clone() }, plan })
    }

    /// The built-in problem that is being solved, if either side says.
    pub fn builtin(&self) -> Option<Builtin> {
        self.reference.engine.builtin().or(self.plan.engine.builtin())
    }

    /// With limits cut to what inputs smaller than `failure` could need, so that a malformed one
    /// which sends a program into a loop costs little.
    pub fn hastened(&self, failure: &Failure) -> Self {
        let mut duel = self.clone();
        let own_time = failure.outcome.usage.unwrap_or_default().cpu;
        for (plan, time) in
            [(&mut duel.plan, own_time), (&mut duel.reference, failure.reference_time)]
        {
            let limit = &mut plan.rules.limits.time;
            *limit = Nanos(time.0.saturating_mul(10)).max(Nanos::seconds(1)).min(*limit);
        }
        if failure.outcome.ruling.verdict == Verdict::TimeLimit {
            duel.plan.rules.limits = self.plan.rules.limits;
        }
        duel
    }

    pub fn bout(&self, caller: &mut Caller, input: Vec<u8>, cancel: &Cancel) -> Result<Bout> {
        let document = Document::from(input.clone());
        if let Some(refusal) = self.plan.validate(caller, &document, cancel)? {
            return Ok(Bout::Void(refusal.ruling.message + &last_words(&refusal.stderr)));
        }
        let reference = self.reference.answer(caller, &document, cancel)?;
        if !reference.ruling.verdict.is_pass() {
            let what = format!("got {}: {}", reference.ruling.verdict, reference.ruling.message);
            return Ok(Bout::Void(blame(
                "reference",
                &self.reference.engine,
                &what,
                &reference.stderr,
            )));
        }
        let answer = reference.output.unwrap_or_else(|| Vec::new().into());
        let outcome = self.plan.judge(caller, &document, &answer.clone().into(), cancel)?;
        let reference_time = reference.usage.unwrap_or_default().cpu;
        Ok(match outcome.ruling.verdict {
            Verdict::Accepted => Bout::Agreed,
            Verdict::JudgeError => Bout::Void(outcome.ruling.message),
            _ => Bout::Disagreed(Box::new(Failure { input, answer, outcome, reference_time })),
        })
    }

    /// Like [`Self::bout`], where an input that shows nothing is an error.
    pub fn failure_on(
        &self,
        caller: &mut Caller,
        input: Vec<u8>,
        cancel: &Cancel,
    ) -> Result<Option<Failure>> {
        match self.bout(caller, input, cancel)? {
            Bout::Agreed => Ok(None),
            Bout::Disagreed(failure) => Ok(Some(*failure)),
            Bout::Void(why) => Err(Error::Failed(why)),
        }
    }
}

pub fn blame(role: &str, engine: &Engine, what: &str, stderr: &[u8]) -> String {
    format!("the {role} {} {what}{}", engine.name, last_words(stderr))
}

fn last_words(stderr: &[u8]) -> String {
    tail_lines(stderr, 5).iter().map(|line| format!("\n{line}")).collect()
}
