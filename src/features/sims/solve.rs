//! `caserun solve`

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::builtin::Builtin;
use crate::model::summary::Status;
use crate::os::thread_cpu_time;
use crate::program::{Budget, NoAnswer, Solver};
use crate::session::state::Session;
use crate::support::IS_WINDOWS;
use crate::support::error::{Context, Error, Result};
use crate::support::paths::Shown;
use crate::support::text::encoding;

/// Long enough to steady the median, short enough for the hundreds of runs in a benchmark.
const TIMING: Duration = Duration::from_millis(10);
const MOST_REPEATS: usize = 200;

/// Solve one input with a built-in, as a judge would run it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  caserun solve dust < room.in\n  caserun gen stones --seed 7 | caserun solve stones:naive"
)]
pub struct Args {
    /// stones, disks or dust; add :naive for the literal form
    builtin: Builtin,
    /// The input [default: stdin]
    file: Option<PathBuf>,
    /// Solve repeatedly, and print the median CPU time in nanoseconds to stderr
    #[arg(long)]
    timed: bool,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let input = read_input(args.file.as_deref())?;
    let mut times = Vec::new();
    let answer = loop {
        let (began, cpu_before) = (Instant::now(), thread_cpu_time());
        let answer = args.builtin.solve(input.as_slice().into(), &mut Budget::default());
        // Windows's CPU clock moves in steps that are longer than most solves.
        times.push(if IS_WINDOWS { began.elapsed() } else { thread_cpu_time() - cpu_before });
        if !args.timed || times.len() == MOST_REPEATS || times.iter().sum::<Duration>() >= TIMING {
            break answer;
        }
    };
    match answer {
        Ok(answer) => session.console.emit(&answer),
        Err(halt) => {
            // An invalid input is a case that did not pass, not a job that could not be done.
            session.show_error(&refusal(args.file.as_deref(), &halt));
            return Ok(Status::Failed);
        }
    }
    if args.timed {
        times.sort();
        writeln!(std::io::stderr(), "{}", times[times.len() / 2].as_nanos())
            .context(|| "cannot write to stderr")?;
    }
    Ok(Status::Passed)
}

/// A file, a pipe or stdin, decoded.
pub fn read_input(file: Option<&Path>) -> Result<Vec<u8>> {
    let read = || {
        let mut bytes = Vec::new();
        match file.filter(|path| *path != Path::new("-")) {
            Some(path) => bytes = std::fs::read(path)?,
            None => drop(std::io::stdin().read_to_end(&mut bytes)?),
        }
        encoding::decode(&bytes.into())?.bytes().map(Vec::from)
    };
    read().context(|| format!("cannot read {}", name_of(file)))
}

pub fn refusal(file: Option<&Path>, halt: &NoAnswer) -> Error {
    Error::Failed(format!("{}: {halt}", name_of(file)))
}

fn name_of(file: Option<&Path>) -> String {
    file.map_or("stdin".into(), |path| path.shown())
}
