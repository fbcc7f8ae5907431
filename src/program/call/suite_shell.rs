//! Running a suite's `setup` and `teardown`, whose processes outlive them.

use std::ffi::OsString;
use std::time::Duration;

use crate::config::{Invocation, Limits, PrepareCode};
use crate::os::{self, Bounds, Captured, Ending, Launch, Stderr, Supervisor};
use crate::program::command::placeholders::{ROOT_VARIABLE, SCRATCH, SCRATCH_VARIABLE, VARIABLES};
use crate::program::command::shell;
use crate::support::cancel::Cancel;
use crate::support::error::Result;
use crate::support::files;
use crate::support::text::{Content, Printable, tail_lines};

const LOG_VARIABLE: &str = "CASERUN_LOG";
const LINES_SHOWN: usize = 20;

/// All that its steps have started ends when it is dropped, or when caserun dies.
pub struct SuiteShell {
    supervisor: Supervisor,
    variables: Vec<(OsString, OsString)>,
}

pub struct StepFailure {
    /// Such as `exited with code 1`.
    pub ending: String,
    pub last_lines: Vec<Printable>,
}

impl SuiteShell {
    /// The steps get the variables that the suite's cases do.
    pub fn start(invocation: &Invocation) -> Result<Self> {
        let variables =
            invocation.env.iter().map(|set| (set.name.clone().into(), set.value.clone().into()));
        Ok(Self { supervisor: Supervisor::start(1)?, variables: variables.collect() })
    }

    /// Refuses code with a placeholder that only a case has a value for.
    pub fn check(code: &str) -> Result<(), String> {
        match VARIABLES.iter().find(|(name, _)| *name != SCRATCH && code.contains(name)) {
            Some((name, _)) => {
                Err(format!("{name} has no value, since the code runs once for all the cases"))
            }
            None => shell::check(code),
        }
    }

    pub fn run(
        &self,
        name: &str,
        code: &PrepareCode,
        longest: Duration,
        cancel: &Cancel,
    ) -> Result<Option<StepFailure>> {
        let [log, scratch] = [name, "scratch"].map(|name| self.supervisor.scratch().join(name));
        files::make_folder(&scratch)?;
        let mut env = self.variables.clone();
        let own =
            [(LOG_VARIABLE, &log), (ROOT_VARIABLE, &code.folder), (SCRATCH_VARIABLE, &scratch)];
        env.extend(own.map(|(name, path)| (name.into(), path.into())));
        // A server that held a pipe of ours would be killed by its first write after the step.
        let text = format!("exec >>\"${LOG_VARIABLE}\" 2>&1; {}", code.text);
        let mut argv = Vec::from_iter(shell::command("").into_iter().map(OsString::from));
        argv[shell::CODE_POSITION] =
            shell::with_references(text.as_ref(), &[(SCRATCH, vec![scratch.into()])], &mut env);
        let bounds = Bounds { stack: os::inherited_stack(), ..Limits::for_build().bounds() };
        let launch =
            Launch { keeps_children: true, ..Launch::new(argv, &code.folder, env, bounds) };
        let (record, _) = self.supervisor.run(
            launch,
            &Content::default(),
            Stderr::Sampled,
            &cancel.child_for(longest),
        )?;
        cancel.check()?;
        let ending = match record.ending {
            Ending::Exited(0) => return Ok(None),
            Ending::Cancelled => format!(
                "was stopped after {} minutes; start a server in the background",
                longest.as_secs() / 60
            ),
            ending => ending.to_string(),
        };
        // A mistake in the code's first line is reported before the log is opened.
        let log = Content::open(&log).unwrap_or_default();
        let end = log
            .skip(log.len().saturating_sub(Captured::END_BYTES as u64))
            .bytes()
            .map(Vec::from)
            .unwrap_or_default();
        Ok(Some(StepFailure {
            ending,
            last_lines: tail_lines(&[record.stderr.end, end].concat(), LINES_SHOWN),
        }))
    }
}
