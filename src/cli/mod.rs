//! Flags in, exit code out.

mod bench;
mod bless;
mod generate;
mod hunt;
mod init;
mod list;
mod outputs;
mod report;
mod run;
mod session;
mod shrink;
mod solve;
mod stress;
mod trace;

use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use session::Session;

use crate::config::options::ScreenOptions;
use crate::error::{Error, Result};
use crate::process::{self, warden};
use crate::summary::Status;

/// Runs folders of test cases: true verdicts, clear diffs, and timings you can gate CI on
#[derive(Parser)]
#[command(name = "caserun", version, max_term_width = 100)]
#[command(
    override_usage = "caserun [run] [PATH]... [-e ENGINE] [OPTIONS]\n       caserun <COMMAND> [OPTIONS]"
)]
#[command(after_help = "Examples:
  caserun                                  run everything under ./cases
  caserun tests -e sol.cpp -t 2 -m 256     judge a solution
  caserun bench -e new.cpp --base old.cpp  check an optimisation
  caserun run --help                       the options for running cases

Exit codes: 0 passed, 1 failed, 2 could not do the job, 3 slower, 4 no cases, 130 interrupted")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    screen: ScreenOptions,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    List(list::Args),
    Bless(bless::Args),
    Bench(bench::Args),
    Report(report::Args),
    Stress(stress::Args),
    Shrink(shrink::Args),
    Trace(trace::Args),
    Solve(solve::Args),
    Gen(generate::Args),
    /// Start a config and a few cases here; overwrites nothing
    #[command(after_help = "Example:\n  caserun init && caserun")]
    Init,
    /// Print a completion script for a shell
    #[command(
        after_help = "Examples:\n  source <(caserun completions bash)\n  caserun completions fish > ~/.config/fish/completions/caserun.fish"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Runs the command that this process's arguments name. The calling binary must do nothing else
/// first, because caserun starts it again to supervise programs.
pub fn main() -> ExitCode {
    let mut words: Vec<_> = std::env::args_os().collect();
    if let [_, mode, scratch] = &words[..]
        && mode == warden::ARGUMENT
    {
        warden::serve(Path::new(scratch));
        return ExitCode::SUCCESS;
    }
    let _ = process::survive_file_size_limit();
    process::keep_freed_memory();
    let grammar = Cli::command();
    if !names_a_command(&grammar, &words) {
        words.insert(words.len().min(1), "run".into());
    }
    let matches = grammar.get_matches_from(words);
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let mut session = Session::new(cli.screen);
    let outcome = dispatch(cli.command, &mut session)
        .and_then(|status| session.console.finish().map(|()| status));
    ExitCode::from(outcome.unwrap_or_else(|error| session.complain(&error)) as u8)
}

/// `run` is implied unless a command, or a request for help, comes first but for the screen's flags.
fn names_a_command(grammar: &clap::Command, words: &[std::ffi::OsString]) -> bool {
    let mut words = words.iter().skip(1).map(|word| word.to_string_lossy());
    while let Some(word) = words.next() {
        match &*word {
            "--color" => drop(words.next()),
            "-v" | "--verbose" | "-q" | "--quiet" => {}
            flag if flag.starts_with("--color=") => {}
            "help" | "-h" | "--help" | "-V" | "--version" => return true,
            word => return grammar.find_subcommand(word).is_some(),
        }
    }
    false
}

fn dispatch(command: Command, session: &mut Session) -> Result<Status> {
    match command {
        Command::Run(args) => run::run(&args, session),
        Command::List(args) => list::run(&args, session),
        Command::Bless(args) => bless::run(&args, session),
        Command::Bench(args) => bench::run(&args, session),
        Command::Report(args) => report::run(&args, session),
        Command::Stress(args) => stress::run(&args, session),
        Command::Shrink(args) => shrink::run(&args, session),
        Command::Trace(args) => trace::run(&args, session),
        Command::Solve(args) => solve::run(&args, session),
        Command::Gen(args) => generate::run(&args, session),
        Command::Init => init::run(session),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "caserun", &mut script);
            session.console.emit(&script);
            Ok(Status::Passed)
        }
    }
}

impl From<&Error> for Status {
    fn from(error: &Error) -> Self {
        match error {
            Error::Failed(_) => Self::Broken,
            Error::NoCases(_) => Self::NoCases,
            Error::Cancelled => Self::Interrupted,
        }
    }
}
