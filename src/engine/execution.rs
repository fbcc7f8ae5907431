//! What one run of an engine came to, and whether it stayed within its limits.

use std::time::Instant;

use super::Call;
use crate::builtin::{Budget, Builtin, Halt, thread_cpu_time};
use crate::cancel::Cancel;
use crate::config::Limits;
use crate::error::{Context, Error, Result};
use crate::process::{self, Ending, Overrun, Report, Usage};
use crate::text::{Content, encoding};
use crate::verdict::{Ruling, Verdict};

pub struct Execution {
    pub report: Report,
    pub output: Content,
    /// Why the output is not worth comparing.
    pub failure: Option<Ruling>,
}

impl Execution {
    pub(super) fn failed(report: Report, failure: Ruling) -> Self {
        Self { report, output: Vec::new().into(), failure: Some(failure) }
    }
}

/// Runs a built-in on this thread. The time covers parsing, solving and formatting.
pub(super) fn solve(builtin: Builtin, call: &Call, cancel: &Cancel) -> Result<Execution> {
    let text = encoding::decode(&call.input.content).context(|| "cannot read an input")?;
    let input = text.bytes().context(|| "cannot read an input")?;
    let cpu_before = thread_cpu_time();
    let mut budget = Budget::until(cpu_before + call.limits.bounds().cpu.duration(), cancel);
    let began = Instant::now();
    let answer = builtin.solve(&input, &mut budget);
    let wall = began.elapsed();
    // Reading the CPU clock is a system call, part of which falls inside its own interval.
    let usage = Usage {
        wall: wall.into(),
        cpu: (thread_cpu_time() - cpu_before).min(wall).into(),
        peak_memory: None,
    };
    let report = |ending| Report { ending, usage, stderr: Vec::new() };
    let (report, output) = match answer {
        Ok(output) => (report(Ending::Exited(0)), Content::from(output)),
        Err(Halt::OutOfTime) => (report(Ending::Stopped(Overrun::Cpu)), Vec::new().into()),
        Err(Halt::Cancelled) => return Err(Error::Cancelled),
        Err(refusal) => {
            return Ok(Execution::failed(
                report(Ending::Exited(1)),
                Verdict::Invalid.because(refusal.to_string()),
            ));
        }
    };
    Ok(Execution { failure: fault(&report, output.len(), &call.limits), report, output })
}

/// Why a run's output is not worth comparing, if it is not. A limit outranks a crash.
pub(super) fn fault(report: &Report, printed: u64, limits: &Limits) -> Option<Ruling> {
    broken_limit(report, printed, limits).or_else(|| crash(&report.ending, limits))
}

pub fn broken_limit(report: &Report, printed: u64, limits: &Limits) -> Option<Ruling> {
    let Report { ending, usage, .. } = report;
    let was_stopped = |overrun| *ending == Ending::Stopped(overrun);
    let (wall, cpu) = (usage.wall, usage.cpu);
    let peak = usage.peak_memory.unwrap_or_default();
    let (verdict, message) = if peak > limits.memory {
        (Verdict::MemoryLimit, format!("used {peak} of memory; the limit is {}", limits.memory))
    } else if printed > limits.output.0 || was_stopped(Overrun::Output) {
        (Verdict::OutputLimit, format!("wrote more than the limit of {}", limits.output))
    } else if *ending == Ending::Signalled(libc::SIGXFSZ) {
        let cap = process::file_size_cap(limits.output);
        (Verdict::OutputLimit, format!("wrote a file larger than the limit for files, {cap}"))
    } else if cpu > limits.time || was_stopped(Overrun::Cpu) {
        let verb = if matches!(ending, Ending::Stopped(_)) { "stopped after" } else { "took" };
        (Verdict::TimeLimit, format!("{verb} {cpu} of CPU time; the limit is {}", limits.time))
    } else if was_stopped(Overrun::Idle) {
        let deadline = limits.bounds().idle;
        let message = format!(
            "stopped after {wall} with only {cpu} of CPU time: it was sleeping or blocked, and the wall-clock deadline for that is {deadline}"
        );
        (Verdict::TimeLimit, message)
    } else if was_stopped(Overrun::Dialogue) {
        let message = format!(
            "stopped after {wall}, still sending queries: that is the wall-clock deadline for a dialogue with a time limit of {}",
            limits.time
        );
        (Verdict::TimeLimit, message)
    } else {
        return None;
    };
    Some(verdict.because(message))
}

fn crash(ending: &Ending, limits: &Limits) -> Option<Ruling> {
    let stack = limits.stack();
    let message = match ending {
        Ending::Exited(0) => return None,
        Ending::Signalled(libc::SIGSEGV) if stack < limits.default_stack() => {
            format!("{ending}; its stack was limited to {stack}")
        }
        _ => ending.to_string(),
    };
    Some(Verdict::RuntimeError.because(message))
}
