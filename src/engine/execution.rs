//! What one run of an engine came to, and whether it stayed within its limits.

use std::time::Instant;

use super::Call;
use crate::builtin::{Budget, Builtin, Halt, thread_cpu_time};
use crate::cancel::Cancel;
use crate::config::Limits;
use crate::error::{Context, Error, Result};
use crate::process::{Ending, Overrun, Report, Usage};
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
    let mut budget = Budget::until(cpu_before + call.limits.cpu_cutoff().duration(), cancel);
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

/// A limit outranks a crash.
pub(super) fn fault(
    Report { ending, usage, .. }: &Report,
    printed: u64,
    limits: &Limits,
) -> Option<Ruling> {
    let stopped = |overrun| *ending == Ending::Stopped(overrun);
    let peak = usage.peak_memory.unwrap_or_default();
    Some(if peak > limits.memory {
        Verdict::MemoryLimit
            .because(format!("used {peak} of memory; the limit is {}", limits.memory))
    } else if printed > limits.output.0
        || stopped(Overrun::Output)
        || *ending == Ending::Signalled(libc::SIGXFSZ)
    {
        Verdict::OutputLimit.because(format!("wrote more than the limit of {}", limits.output))
    } else if usage.cpu > limits.time || stopped(Overrun::Cpu) {
        let verb = if matches!(ending, Ending::Stopped(_)) { "stopped after" } else { "took" };
        Verdict::TimeLimit
            .because(format!("{verb} {} of CPU time; the limit is {}", usage.cpu, limits.time))
    } else if stopped(Overrun::Wall) {
        let (wall, cpu) = (usage.wall, usage.cpu);
        Verdict::TimeLimit.because(format!("stopped at the wall-clock deadline, after {wall} with only {cpu} of CPU time: it was sleeping or blocked"))
    } else if *ending == Ending::Exited(0) {
        return None;
    } else {
        Verdict::RuntimeError.because(ending.to_string())
    })
}
