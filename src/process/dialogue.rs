//! A program and its interactor, talking through the runner.
//!
//! Relaying records what was said, and settles who gave up first: when the program fails, the
//! interactor is not told for a moment, so a rejection in that time was caused by what it had read.

use std::collections::VecDeque;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use super::{Ending, Launch, Overrun, Report, Supervisor};
use crate::cancel::Cancel;
use crate::error::{Context, Error, Result};
use crate::text::Printable;

const GRACE: Duration = Duration::from_millis(500);
const LINES_KEPT: usize = 10;
const BYTES_KEPT_A_LINE: usize = 160;

pub struct Dialogue {
    pub program: Report,
    pub interactor: Report,
    /// The interactor ended without having seen the program's output close.
    pub interactor_ended_first: bool,
    pub last_lines: Vec<Printable>,
}

/// Runs both sides. The program is stopped at once unless the interactor ends with `acceptance`.
pub fn converse(
    (program_warden, program): (&Supervisor, Launch),
    (interactor_warden, interactor): (&Supervisor, Launch),
    acceptance: Ending,
    cancel: &Cancel,
) -> Result<Dialogue> {
    let pipe = || io::pipe().context(|| "cannot make a pipe");
    let ((program_stdin, to_program), (from_program, program_stdout)) = (pipe()?, pipe()?);
    let ((interactor_stdin, to_interactor), (from_interactor, interactor_stdout)) =
        (pipe()?, pipe()?);
    let (transcript, stop_program) = (&Mutex::new(Transcript::default()), &cancel.child());
    let (hung_up, flooded) = (&AtomicBool::new(false), &AtomicBool::new(false));
    let (hang_up, may_hang_up) = mpsc::channel();
    let (hang_up, output_limit) = (&hang_up, program.bounds.output.0);
    let (program, interactor, interactor_ended_first) = thread::scope(|scope| {
        scope.spawn(move || {
            if relay(from_program.take(output_limit + 1), &to_interactor, "program:", transcript)
                == 0
            {
                flooded.store(true, SeqCst);
                stop_program.request();
            }
            let _ = may_hang_up.recv_timeout(GRACE);
            hung_up.store(true, SeqCst);
        });
        scope.spawn(move || {
            relay(from_interactor.take(u64::MAX), &to_program, "judge:", transcript)
        });
        let program = scope.spawn(move || {
            let report = program_warden.run(program, program_stdin, program_stdout, stop_program);
            if report.as_ref().is_ok_and(|report| report.ending == Ending::Exited(0)) {
                let _ = hang_up.send(());
            }
            report
        });
        let interactor =
            interactor_warden.run(interactor, interactor_stdin, interactor_stdout, cancel);
        let ended_first = !hung_up.load(SeqCst);
        if ended_first && !interactor.as_ref().is_ok_and(|report| report.ending == acceptance) {
            stop_program.request();
        }
        let _ = hang_up.send(());
        (program.join().unwrap_or(Err(Error::Cancelled)), interactor, ended_first)
    });
    cancel.check()?;
    let mut program = program?;
    if flooded.load(SeqCst) {
        program.ending = Ending::Stopped(Overrun::Output);
    }
    let last_lines = transcript.lock().unwrap_or_else(PoisonError::into_inner).shown();
    Ok(Dialogue { program, interactor: interactor?, interactor_ended_first, last_lines })
}

/// Copies until the end, and returns how much of the allowance is left. Reading goes on when the
/// listener has gone, so that no side dies of SIGPIPE.
fn relay(
    mut from: io::Take<PipeReader>,
    mut to: &PipeWriter,
    speaker: &'static str,
    transcript: &Mutex<Transcript>,
) -> u64 {
    let mut chunk = vec![0; 16 << 10];
    loop {
        match from.read(&mut chunk) {
            Ok(len @ 1..) => {
                transcript
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .record(speaker, &chunk[..len]);
                let _ = to.write_all(&chunk[..len]);
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return from.limit(),
        }
    }
}

#[derive(Default)]
struct Transcript {
    lines: VecDeque<(&'static str, Vec<u8>)>,
    /// Who is in the middle of the last line.
    speaking: Option<&'static str>,
}

impl Transcript {
    fn record(&mut self, speaker: &'static str, said: &[u8]) {
        for piece in said.split_inclusive(|&byte| byte == b'\n') {
            if self.speaking != Some(speaker) {
                self.lines.drain(..self.lines.len().saturating_sub(LINES_KEPT - 1));
                self.lines.push_back((speaker, Vec::new()));
            }
            if let Some((_, line)) = self.lines.back_mut() {
                line.extend(piece.iter().take(BYTES_KEPT_A_LINE - line.len()));
            }
            self.speaking = (!piece.ends_with(b"\n")).then_some(speaker);
        }
    }

    fn shown(&self) -> Vec<Printable> {
        let show = |(speaker, line): &(&str, Vec<u8>)| {
            format!("{speaker:8} {}", Printable::of(line.trim_ascii_end()).clipped(100)).into()
        };
        self.lines.iter().map(show).collect()
    }
}
