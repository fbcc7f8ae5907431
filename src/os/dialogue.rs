//! A program and its interactor, talking through the runner.
//!
//! Relaying records what was said, and settles who gave up first. When the program fails, the
//! interactor is not told, so a rejection that follows was caused by what it had already read.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::idle::{Activity, Partner, Sampler};
use super::platform::{Relay, Running, Supervisor, pass_messages};
use super::transcript::{Speaker, Transcript};
use super::{Dialogue, Ending, LONGEST_WAIT, Overrun, Participant};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};
use crate::support::locked;

/// How long the interactor has to reject what it has read, once the program has failed. A program
/// that closes its output and goes on running has as long to fail.
const GRACE: Duration = Duration::from_millis(500);

/// Runs both sides. The program is stopped at once if the interactor ends in any way but cleanly.
pub fn converse(
    (program_supervisor, program): (&Supervisor, Participant),
    (interactor_supervisor, interactor): (&Supervisor, Participant),
    cancel: &Cancel,
) -> Result<Dialogue> {
    let transcript = Arc::new(Mutex::new(Transcript::default()));
    let relay = |speaker| Relay::new(speaker, transcript.clone()).context(|| "cannot make a pipe");
    let (queries, program_stdout, interactor_stdin) = relay(Speaker::Executable)?;
    let (replies, interactor_stdout, program_stdin) = relay(Speaker::Interactor)?;
    let output_limit = program.launch.bounds.output.0;
    let start = Running::in_dialogue;
    let mut dialogue = RunningDialogue {
        longest_reply: interactor.launch.bounds.idle.duration(),
        program: start(program_supervisor, program.launch, program_stdin, program_stdout)?,
        interactor: start(
            interactor_supervisor, interactor.launch, interactor_stdin, interactor_stdout,
        )?,
        queries,
        replies,

        interactor_cpu: Duration::ZERO,
        grace_began: None,
        interactor_ended_first: false,
    };
    let mut sampler = Sampler::start();
    while dialogue.program.ending().is_none() || dialogue.interactor.ending().is_none() {
        cancel.check()?;
        dialogue.pass_messages()?;
        dialogue.react_to_endings(program.is_clean_ending, interactor.is_clean_ending)?;
        if dialogue.queries.len() > output_limit {
            dialogue.program.stop(Ending::Stopped(Overrun::Output))?;
        }
        if let Some(stretch) = sampler.next_stretch() {
            dialogue.count_idleness(stretch)?;
        }
    }
    // Last words may still be in the pipes.
    dialogue.pass_messages()?;
    let mut program = dialogue.program.finish()?;
    if dialogue.queries.len() > output_limit {
        program.ending = Ending::Stopped(Overrun::Output);
    }
    Ok(Dialogue {
        program,
        interactor: dialogue.interactor.finish()?,
        interactor_ended_first: dialogue.interactor_ended_first,
        last_lines: locked(&transcript).lines(),
    })
}

struct RunningDialogue<'a> {
    program: Running<'a>,
    interactor: Running<'a>,
    queries: Relay,
    replies: Relay,
    /// How long the interactor may be idle.
    longest_reply: Duration,
    /// As of the last look.
    interactor_cpu: Duration,
    grace_began: Option<Instant>,
    interactor_ended_first: bool,
}

impl RunningDialogue<'_> {
    fn pass_messages(&mut self) -> Result<()> {
        let is_over = self.program.ending().is_some() && self.interactor.ending().is_some();
        let was_running = self.interactor.ending().is_none();
        let timeout = if is_over { Duration::ZERO } else { LONGEST_WAIT };
        pass_messages(
            [&mut self.queries, &mut self.replies],
            [&mut self.program, &mut self.interactor],
            timeout,
        )?;
        if was_running && self.interactor.ending().is_some() {
            let was_stopped = self.interactor.ending() == Some(&Ending::Cancelled);
            self.interactor_ended_first = !self.queries.has_hung_up() && !was_stopped;
        }
        Ok(())
    }

    fn react_to_endings(
        &mut self,
        is_clean_for_program: &dyn Fn(&Ending) -> bool,
        is_clean_for_interactor: &dyn Fn(&Ending) -> bool,
    ) -> Result<()> {
        if self.replies.is_exhausted() {
            self.replies.hang_up();
        }
        let has_accepted = self.interactor.ending().is_some_and(is_clean_for_interactor);
        if self.interactor_ended_first && !has_accepted {
            self.program.stop(Ending::Cancelled)?;
        }
        match self.program.ending() {
            Some(ending) if is_clean_for_program(ending) => {
                if self.queries.is_exhausted() {
                    self.queries.hang_up();
                }
            }
            Some(_) => {
                if self.is_grace_over() {
                    self.interactor.stop(Ending::Cancelled)?;
                }
            }
            None => {
                if self.queries.is_exhausted() && self.is_grace_over() {
                    self.queries.hang_up();
                }
            }
        }
        Ok(())
    }

    /// The first call starts the time of grace.
    fn is_grace_over(&mut self) -> bool {
        self.grace_began.get_or_insert_with(Instant::now).elapsed() > GRACE
    }

    fn count_idleness(&mut self, stretch: Duration) -> Result<()> {
        let activity = self.interactor.activity();
        // While both wait for each other, it is the program that must run out of time.
        if activity == Activity::Sleeping || self.program.ending().is_some() {
            self.interactor.count_idleness(stretch, activity, None)?;
        }
        let cpu = self.interactor.cpu_so_far();
        let cpu_used = cpu.saturating_sub(std::mem::replace(&mut self.interactor_cpu, cpu));
        let silence = self.queries.silence();
        let partner = Partner { activity, cpu_used, silence, longest_reply: self.longest_reply };
        let activity = self.program.activity();
        self.program.count_idleness(stretch, activity, Some(&partner))
    }
}
