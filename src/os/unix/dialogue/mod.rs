//! A program and its interactor, talking through the runner or directly.
//!
//! Relaying records what was said, and settles who gave up first. When the program fails, the
//! interactor is not told, so a rejection that follows was caused by what it had already read.

mod relay;
mod transcript;

use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use relay::Relay;
use transcript::{Speaker, Transcript};

use super::idle::{Partner, Sampler};
use super::supervisor::{LONGEST_WAIT, Running};
use super::{Activity, Dialogue, Ending, Launch, Overrun, Stderr, Supervisor, Wiring, poll};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};

/// How long the interactor has to reject what it has read, once the program has failed. A program
/// that closes its output and goes on running has as long to fail.
const GRACE: Duration = Duration::from_millis(500);

/// A dialogue is rapid if the speaker changes this often within this time of its start.
const RAPID_TURNS: u64 = 2000;
const RAPID_TIME: Duration = Duration::from_millis(500);
/// It stays relayed, and so counted, if this many times its output so far would pass the limit.
const OUTPUT_HEADROOM: u64 = 1000;

/// Runs both sides. The program is stopped at once unless the interactor ends with `acceptance`.
/// There is no dialogue if `wiring` had it given up.
pub fn converse(
    (program_supervisor, program): (&Supervisor, Launch),
    (interactor_supervisor, interactor): (&Supervisor, Launch),
    acceptance: Ending,
    wiring: Wiring,
    cancel: &Cancel,
) -> Result<Option<Dialogue>> {
    let began = Instant::now();
    let is_direct = wiring == Wiring::Direct;
    let join = if is_direct { Relay::bypassed } else { Relay::new };
    let relay = |speaker| join(speaker).context(|| "cannot make a pipe");
    let (queries, program_stdout, interactor_stdin) = relay(Speaker::Program)?;
    let (replies, interactor_stdout, program_stdin) = relay(Speaker::Interactor)?;
    let output_limit = program.bounds.output.0;
    let start = |supervisor, launch, stdin: std::io::PipeReader, stdout: std::io::PipeWriter| {
        Running::start(supervisor, launch, stdin.as_fd(), stdout.as_fd(), Stderr::Sampled)
    };
    let mut talk = Talk {
        program: start(program_supervisor, program, program_stdin, program_stdout)?,
        interactor: start(interactor_supervisor, interactor, interactor_stdin, interactor_stdout)?,
        queries,
        replies,
        transcript: Transcript::default(),
        is_direct,
        program_cpu: Duration::ZERO,
        interactor_cpu: Duration::ZERO,
        grace_began: None,
        interactor_ended_first: false,
    };
    let mut sampler = Sampler::start();
    while talk.program.ending().is_none() || talk.interactor.ending().is_none() {
        cancel.check()?;
        talk.pass_messages()?;
        talk.react_to_endings(&acceptance)?;
        if talk.queries.len() > output_limit {
            talk.program.stop(Ending::Stopped(Overrun::Output))?;
        }
        if wiring == Wiring::RelayedUnlessRapid
            && talk.transcript.turns() >= RAPID_TURNS
            && talk.queries.len() < output_limit / OUTPUT_HEADROOM
            && began.elapsed() < RAPID_TIME
            && talk.program.ending().or(talk.interactor.ending()).is_none()
        {
            return Ok(None);
        }
        if let Some(stretch) = sampler.next_stretch() {
            talk.count_idleness(stretch)?;
        }
    }
    // Last words may still be in the pipes.
    talk.pass_messages()?;
    let mut program = talk.program.finish()?;
    if talk.queries.len() > output_limit {
        program.ending = Ending::Stopped(Overrun::Output);
    }
    Ok(Some(Dialogue {
        program,
        interactor: talk.interactor.finish()?,
        interactor_ended_first: talk.interactor_ended_first,
        last_lines: if is_direct { Vec::new() } else { talk.transcript.lines() },
    }))
}

/// A dialogue in progress.
struct Talk<'a> {
    program: Running<'a>,
    interactor: Running<'a>,
    queries: Relay,
    replies: Relay,
    transcript: Transcript,
    is_direct: bool,
    /// These two are as of the last look.
    program_cpu: Duration,
    interactor_cpu: Duration,
    grace_began: Option<Instant>,
    interactor_ended_first: bool,
}

impl Talk<'_> {
    fn pass_messages(&mut self) -> Result<()> {
        let is_over = self.program.ending().is_some() && self.interactor.ending().is_some();
        // A direct pipe is the runner's to read only once its listener has gone.
        let may_read = |listener: &Running| !self.is_direct || listener.ending().is_some();
        let sources = [
            self.queries.source().filter(|_| may_read(&self.interactor)),
            self.replies.source().filter(|_| may_read(&self.program)),
            self.program.exit_source(),
            self.program.stderr_source(),
            self.interactor.exit_source(),
            self.interactor.stderr_source(),
        ];
        let timeout = if is_over { Duration::ZERO } else { LONGEST_WAIT };
        let [has_query, has_reply, program_ended, program_stderr, judge_ended, judge_stderr] =
            poll::wait(sources, timeout);
        if has_query {
            self.queries.advance(&mut self.transcript);
        }
        if has_reply {
            self.replies.advance(&mut self.transcript);
        }
        self.program.serve(program_ended, program_stderr)?;
        self.interactor.serve(judge_ended, judge_stderr)?;
        if judge_ended {
            let was_stopped = self.interactor.ending() == Some(&Ending::Cancelled);
            let saw_the_end = if self.is_direct {
                self.program.ending().is_some()
            } else {
                self.queries.has_hung_up()
            };
            self.interactor_ended_first = !saw_the_end && !was_stopped;
        }
        Ok(())
    }

    fn react_to_endings(&mut self, acceptance: &Ending) -> Result<()> {
        if self.replies.is_exhausted() {
            self.replies.hang_up();
        }
        if self.interactor_ended_first && self.interactor.ending() != Some(acceptance) {
            self.program.stop(Ending::Cancelled)?;
        }
        match self.program.ending() {
            Some(Ending::Exited(0)) if self.queries.is_exhausted() => self.queries.hang_up(),
            Some(Ending::Exited(0)) => {}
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
        if self.is_direct {
            // Its words cannot be heard, but a program that has run at all is taken to have spoken.
            let cpu = self.program.cpu_so_far();
            if cpu != std::mem::replace(&mut self.program_cpu, cpu) {
                self.queries.note_speech();
            }
        }
        let partner = Partner { activity, cpu_used, silence: self.queries.silence() };
        self.program.count_idleness(stretch, self.program.activity(), Some(&partner))
    }
}
