//! Flags in, exit code out. There is a file for each command.

mod add;
mod bench;
mod bless;
mod destination;
mod generate;
mod grammar;
mod help;
mod helpers;
mod init;
mod list;
mod listen;
mod marks;
mod old_reports;
mod once;
mod outputs;
mod random_input;
mod report;
mod review;
mod run;
mod search;
mod session;
mod shrink;
mod solve;
mod stress;
mod trace;
mod typing;
mod verify;

use self::session::GlobalFlags;
use std::process::ExitCode;

use clap::FromArgMatches;
use grammar::{Cli, Command};
use session::Session;

use crate::model::summary::Status;
use crate::os;
use crate::support::error::{Error, Result};

/// Runs the `caserun` command that this process's arguments name.
///
/// The calling binary must do nothing else first, because caserun starts it again to supervise
/// programs.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     caserun::main()
/// }
/// ```
pub fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    if os::serve_if_warden(&words) {
        return ExitCode::SUCCESS;
    }
    os::prepare_runner();
    let (words, matches) = grammar::parse(words);
    let cli = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => {
            let _ = error.print();
            Session::new(GlobalFlags::default(), words).retire_old_reports();
            return ExitCode::from(Status::Broken as u8);
        }
        Err(help) => help.exit(),
    };
    let mut session = Session::new(cli.global, words);
    let outcome = dispatch(cli.command, &mut session);
    let status = match outcome.and_then(|status| session.console.finish().map(|()| status)) {
        Ok(status) => status,
        Err(error) => {
            session.show_error(&error);
            if old_reports::are_outdated_by(&error, &session.words) {
                session.retire_old_reports();
            }
            match error {
                Error::Failed(_) | Error::NotStarted(_) | Error::Machine(_) => Status::Broken,
                Error::NoCases(_) => Status::NoCases,
                Error::Cancelled => Status::Interrupted,
            }
        }
    };
    ExitCode::from(status as u8)
}

fn dispatch(command: Command, session: &mut Session) -> Result<Status> {
    match command {
        Command::Run(args) => run::run(args, session),
        Command::Add(args) => add::run(args, session),
        Command::Listen(args) => listen::run(args, session),
        Command::List(args) => list::run(args, session),
        Command::Bless(args) => bless::run(args, session),
        Command::Bench(args) => bench::run(args, session),
        Command::Verify(args) => verify::run(args, session),
        Command::Generate(args) => generate::run(args, session),
        Command::Report(args) => report::run(args, session),
        Command::Stress(args) => stress::run(args, session),
        Command::Shrink(args) => shrink::run(args, session),
        Command::Trace(args) => trace::run(&args, session),
        Command::Solve(args) => solve::run(&args, session),
        Command::Gen(args) => random_input::run(&args, session),
        Command::Init => init::run(session),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar::grammar(), "caserun", &mut script);
            session.console.emit(&script);
            Ok(Status::Passed)
        }
    }
}
