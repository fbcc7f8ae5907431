//! Flags in, exit code out. There is a file for each command.

mod bless;
mod completions;
mod grammar;
mod help;
mod init;
mod list;
mod once;
mod report;
mod review;
mod run;
mod starter;

use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{ArgMatches, FromArgMatches};

use self::grammar::Cli;
use crate::features;
use crate::model::summary::Status;
use crate::os;
use crate::session::command::Command;
use crate::session::old_reports;
use crate::session::state::{GlobalFlags, Session};
use crate::support::error::{Error, Result, fail};
use crate::support::seams::{Plugs, Seams};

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
    let (words, matches) = grammar::parse(words, seams());
    let (cli, matches) =
        match matches.and_then(|matches| Ok((Cli::from_arg_matches(&matches)?, matches))) {
            Ok(parsed) => parsed,
            Err(error) if error.use_stderr() => {
                let _ = error.print();
                Session::new(GlobalFlags::default(), words, seams()).retire_old_reports();
                return ExitCode::from(Status::Broken as u8);
            }
            Err(help) => help.exit(),
        };
    let mut session = Session::new(cli.global, words, seams());
    let outcome = dispatch(&matches, &mut session);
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

/// The core's own commands and reports, and all that the features add.
pub fn seams() -> Seams {
    static SEAMS: LazyLock<Seams> = LazyLock::new(|| {
        let mut plugs = Plugs::default();
        plugs.add(Command::new("run", run::run));
        plugs.add(Command::new("bless", bless::run));
        plugs.add(Command::new("list", list::run));
        plugs.add(Command::new("report", report::run));
        plugs.add(Command::new("init", init::run));
        plugs.add(Command::new("completions", completions::run));
        features::plug_in(&mut plugs);
        plugs.finish()
    });
    *SEAMS
}

fn dispatch(matches: &ArgMatches, session: &mut Session) -> Result<Status> {
    let found = matches
        .subcommand()
        .and_then(|(name, matches)| Some((Command::named(name, session.seams)?, matches)));
    let Some((command, matches)) = found else { fail!("no command was given") };
    command.run(matches, session)
}
