//! One run of an engine: what is asked for, what it came to, and whether it kept to its limits.

use std::any::Any;
use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use bstr::ByteSlice;

use super::document::Document;
use crate::config::{Invocation, Limits};
use crate::model::{ExpectedExit, Ruling, Stream, Verdict};
use crate::os::FolderContents;
use crate::os::{
    self, Captured, Ending, Overrun, RunRecord, SANDBOX_REFUSED, Signal, Stderr, Usage,
    thread_cpu_time,
};
use crate::program::built::Program;
use crate::program::command::executable::Executable;
use crate::program::command::shell;
use crate::program::solver::{Budget, NoAnswer, Solver};
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Error, Result};
use crate::support::text::{Content, Printable, encoding};

/// A request to run an engine once.
pub struct Call<'a> {
    pub program: &'a Program,
    /// For `{input}`.
    pub input: &'a Document,
    pub stdin: &'a Document,
    /// What it finds where it runs, if its case is a folder.
    pub files: Option<&'a FolderContents>,
    /// These two are for the `{case.*}` placeholders.
    pub case_input: &'a Document,
    pub case_arguments: &'a [String],
    /// Added to the end of the command.
    pub arguments: Vec<OsString>,
    pub limits: Limits,
    pub invocation: &'a Invocation,
    pub stderr: Stderr,
    pub exit: ExpectedExit,
}

#[derive(Clone)]
pub struct Execution {
    pub record: RunRecord,
    /// What it printed, however it ended. After a dialogue, the RESULT that the interactor wrote.
    pub output: Content,
    /// Why the output is not worth comparing.
    pub failure: Option<Ruling>,
    /// The name of a file that it wrote in its scratch folder, if it printed nothing.
    pub left_file: Option<String>,
    /// The last lines that it and an interactor exchanged.
    pub dialogue: Vec<Printable>,
    /// What it left where it ran, if that is judged.
    pub files: FolderContents,
    /// If it ended before the last of its case's own commands: how many follow the one that it had reached.
    pub commands_left: Option<usize>,
}

impl<'a> Call<'a> {
    /// For a checker, generator or the like, which serves an engine that has these limits.
    pub fn helper(
        engine: &'a Program,
        input: &'a Document,
        arguments: Vec<OsString>,
        limits: &Limits,
    ) -> Self {
        Self {
            program: engine,
            input,
            stdin: input,
            files: None,
            arguments,
            limits: limits.for_helper(),
            case_input: input,
            case_arguments: &[],
            invocation: Invocation::PLAIN,
            stderr: Stderr::Sampled,
            exit: ExpectedExit::default(),
        }
    }

    /// Why a run's output is not worth comparing, if it is not. A limit outranks a crash.
    pub fn failure(&self, record: &RunRecord, printed: u64) -> Option<Ruling> {
        let crash =
            || self.crash(&record.ending).map(|crash| self.refusal(record).unwrap_or(crash));
        broken_limit(record, printed, &self.limits).or_else(crash)
    }

    /// The ruling on a confined program that has crashed for something that a right one may do.
    fn refusal(&self, record: &RunRecord) -> Option<Ruling> {
        self.program.sandbox.as_ref()?;
        let says = |words: &str| record.stderr.end.contains_str(words);
        let what = if says("multiprocessing/") && says("Operation not permitted") {
            "the socket that multiprocessing wanted"
        } else if record.ending == Ending::Exited(shell::NOT_FOUND_EXIT_CODE) && says(": /tmp/") {
            "to keep what its build made in /tmp"
        } else {
            return None;
        };
        Some(
            Verdict::JudgeError
                .because(format!("{}, since {SANDBOX_REFUSED} {what}", record.ending)),
        )
    }

    pub fn crash(&self, ending: &Ending) -> Option<Ruling> {
        let stack = self.limits.stack();
        let is_shell = self.program.executable().is_some_and(Executable::is_shell_command);
        let message = match (ending, self.exit) {
            (Ending::Exited(shell::FIRST_OWN_EXIT_CODE..), ExpectedExit::Any) if is_shell => {
                format!(
                    "{ending}, which is how a shell says that a command was killed or not found"
                )
            }
            (Ending::Exited(shell::BROKEN_PIPE_EXIT_CODE), expected)
                if is_shell && !expected.allows(shell::BROKEN_PIPE_EXIT_CODE) =>
            {
                format!("{ending}: a command wrote to a pipe that the next one had stopped reading")
            }
            (Ending::Exited(code), expected) => wrong_exit(*code, expected)?,
            (Ending::Killed(Signal::BadMemoryAccess | Signal::StackOverflow), _)
                if stack < self.limits.default_stack() =>
            {
                format!("{ending}; its stack was limited to {stack}")
            }
            _ => ending.to_string(),
        };
        Some(Verdict::RuntimeError.because(message))
    }
}

/// What is wrong with this exit code, if anything is.
pub fn wrong_exit(code: i32, expected: ExpectedExit) -> Option<String> {
    let ending = Ending::Exited(code);
    match expected {
        _ if expected.allows(code) => None,
        ExpectedExit::NonZero => Some(format!("{ending}, but a code from 1 to 125 was expected")),
        ExpectedExit::Code(right @ 1..) => Some(format!("{ending}, but {right} was expected")),
        _ => Some(ending.to_string()),
    }
}

impl Execution {
    pub fn new(record: RunRecord, output: Content, failure: Option<Ruling>) -> Self {
        Self {
            record,
            output,
            failure,
            left_file: None,
            dialogue: Vec::new(),
            files: FolderContents::default(),
            commands_left: None,
        }
    }

    /// Whether it is that of a `--prepare` step which failed, so that the engine never ran.
    pub fn is_failed_preparation(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| {
            matches!(failure.verdict, Verdict::BuildFailed | Verdict::JudgeError)
        })
    }

    pub fn stream(&self, stream: Stream) -> &Content {
        match stream {
            Stream::Stdout => &self.output,
            Stream::Stderr => &self.record.stderr.start,
        }
    }

    /// One that printed nothing.
    pub fn failed(ending: Ending, usage: Usage, failure: Ruling) -> Self {
        let record = RunRecord { ending, usage, stderr: Captured::default(), accesses: None };
        Self::new(record, Content::default(), Some(failure))
    }
}

/// Runs a solver on this thread. The time covers parsing, solving and formatting.
pub fn solve(solver: &dyn Solver, call: &Call, cancel: &Cancel) -> Result<Execution> {
    let text = encoding::decode(&call.stdin.content).context(|| "cannot read an input")?;
    let input = text.bytes().context(|| "cannot read an input")?;
    let cpu_before = thread_cpu_time();
    let mut budget = Budget::until(cpu_before + call.limits.bounds().cpu.duration(), cancel);
    let began = Instant::now();
    let answer = catch_unwind(AssertUnwindSafe(|| solver.solve(input, &mut budget)));
    let wall = began.elapsed();
    // Reading the CPU clock is a system call, part of which falls inside its own interval.
    let cpu = (thread_cpu_time() - cpu_before).min(wall);
    let usage = Usage { wall: wall.into(), cpu: Some(cpu.into()), peak_memory: None };
    let failed = |ruling| Ok(Execution::failed(Ending::Exited(1), usage, ruling));
    let (ending, output) = match answer {
        Ok(Ok(output)) => (Ending::Exited(0), Content::from(output)),
        Ok(Err(NoAnswer::OutOfTime)) => (Ending::Stopped(Overrun::Cpu), Content::default()),
        Ok(Err(NoAnswer::Cancelled)) => return Err(Error::Cancelled),
        Ok(Err(refusal)) => return failed(Verdict::Invalid.because(refusal.to_string())),
        Err(panic) => return failed(Verdict::RuntimeError.because(describe_panic(&*panic))),
    };
    let record = RunRecord { ending, usage, stderr: Captured::default(), accesses: None };
    let failure = call.failure(&record, output.len());
    Ok(Execution::new(record, output, failure))
}

pub fn describe_panic(payload: &(dyn Any + Send)) -> String {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    match formatted.or(payload.downcast_ref::<&str>().copied()) {
        Some(message) => format!("panicked: {message}"),
        None => "panicked".into(),
    }
}

/// The ruling on a run that broke one of its limits, having printed this many bytes.
pub fn broken_limit(record: &RunRecord, printed: u64, limits: &Limits) -> Option<Ruling> {
    let ending = &record.ending;
    let Usage { wall, cpu, peak_memory } = record.usage;
    let (time, clock) = (record.usage.time(), if cpu.is_some() { "CPU time" } else { "wall time" });
    let was_stopped = |overrun| *ending == Ending::Stopped(overrun);
    let peak = peak_memory.unwrap_or_default();
    let (verdict, message) = if was_stopped(Overrun::TempFolder) {
        (Verdict::JudgeError, ending.to_string())
    } else if peak > limits.memory {
        (Verdict::MemoryLimit, format!("used {peak} of memory; the limit is {}", limits.memory))
    } else if printed > limits.output.0 || was_stopped(Overrun::Output) {
        (Verdict::OutputLimit, format!("wrote more than the limit of {}", limits.output))
    } else if was_stopped(Overrun::Scratch) {
        (Verdict::OutputLimit, ending.to_string())
    } else if was_stopped(Overrun::Threads) {
        (Verdict::RuntimeError, ending.to_string())
    } else if *ending == Ending::Killed(Signal::FileTooLarge) {
        let cap = os::file_size_cap(limits.output);
        (Verdict::OutputLimit, format!("wrote a file larger than the limit for files, {cap}"))
    } else if time > limits.time || was_stopped(Overrun::Cpu) {
        let verb = if matches!(ending, Ending::Stopped(_)) { "stopped after" } else { "took" };
        (Verdict::TimeLimit, format!("{verb} {time} of {clock}; the limit is {}", limits.time))
    } else if was_stopped(Overrun::Idle) {
        let deadline = format!("the wall-clock deadline for that is {}", limits.bounds().idle);
        let how = format!("stopped after {wall} with only {time} of {clock}");
        (Verdict::TimeLimit, format!("{how}: it was sleeping or blocked, and {deadline}"))
    } else if was_stopped(Overrun::Dialogue) {
        let deadline =
            format!("the wall-clock deadline for a dialogue with a time limit of {}", limits.time);
        (
            Verdict::TimeLimit,
            format!("stopped after {wall}, still sending queries: that is {deadline}"),
        )
    } else {
        return None;
    };
    Some(verdict.because(message))
}
