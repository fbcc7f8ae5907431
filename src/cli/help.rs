//! Arranging the help, so that what most people need comes first and fits a screen.

use clap::{Arg, Command};

use crate::session::command::Command as Subcommand;
use crate::support::seams::Seams;

/// `-h` lists these first, in this order and in these few words, in each command that has them.
const COMMON_FLAGS: [(&str, &str); 16] = [
    ("engine", "The program: a source file or a command"),
    ("base", "What to compare with; also saved:NAME or git:REV"),
    ("reference", "The program that is right"),
    ("gen", "Prints an input for a seed"),
    ("time-limit", "CPU time for each case [default: 10s]"),
    ("memory-limit", "Memory for each case [default: 2GiB]"),
    ("tolerance", "Accept numbers within E"),
    ("checker", "A program that judges the output"),
    ("input", "The inputs' names, such as '*.sql'"),
    ("expected", "The answers' names, such as '*.golden'"),
    ("filter", "Only the cases that match"),
    ("failed", "Only the cases that failed last time"),
    ("watch", "Run again after each edit"),
    ("debug", "Show the reason and the line of a crash"),
    ("strict", "Exit 1 on a warning"),
    ("verbose", "Show every failure, whole diffs and all of stderr"),
];
/// `--help` lists them in this order, after any that are a command's own. `-h` has only their common flags.
const SHARED_HEADINGS: [&str; 9] = [
    "Run",
    "Select",
    "Golden files",
    "Limits",
    "Judge",
    "Report",
    "Screen",
    "Checkers and interactors",
    "Class",
];

const EXAMPLES: &str = "Examples:
  caserun a.cpp                            run the cases that are named for it
  caserun tests -e sol.cpp -t 2 -m 256     run every case in a folder
  caserun bench -e new.cpp --base old.cpp  check an optimisation
  caserun run -h                           the usual options; --help has all

Every command takes --config FILE, -v, -q and --color WHEN. -V prints the version.
Exit codes: 0 passed, 1 failed, 2 error, 3 slower, 4 no cases, 130 interrupted";

pub fn arranged(mut command: Command) -> Command {
    // All that `report` has are shared flags.
    if command.get_name() != "report" {
        command = command.mut_args(with_short_help);
    }
    // clap lists the headings as it meets them, and a flag that is changed goes to the end.
    for heading in SHARED_HEADINGS {
        let flags = command.get_arguments().filter(|flag| flag.get_help_heading() == Some(heading));
        for id in Vec::from_iter(flags.map(|flag| flag.get_id().clone())) {
            command = command.mut_arg(id, |flag| flag);
        }
    }
    command
}

/// Whatever has no heading is listed first.
fn with_short_help(flag: Arg) -> Arg {
    let common = COMMON_FLAGS.iter().position(|(name, _)| flag.get_long() == Some(name));
    match common {
        Some(place) => {
            let whole = flag.get_help().cloned().unwrap_or_default();
            flag.help_heading(None)
                .display_order(place)
                .help(COMMON_FLAGS[place].1)
                .long_help(whole)
        }
        None if flag.is_positional() => flag.help_heading(None),
        None => {
            let is_shared =
                flag.get_help_heading().is_some_and(|heading| SHARED_HEADINGS.contains(&heading));
            flag.hide_short_help(is_shared)
        }
    }
}

/// clap has one list of commands, so the overview is written out here.
pub fn with_overview(program: Command, seams: Seams) -> Command {
    let mut listed = Vec::from_iter(seams.all::<Subcommand>().zip(program.get_subcommands()));
    let width = listed.iter().map(|(command, _)| command.name.len()).max().unwrap_or(0);
    listed.sort_by_key(|(command, _)| command.heading);
    let mut overview = String::from("{about}\n\n{usage-heading} {usage}\n");
    for group in listed.chunk_by(|a, b| a.0.heading == b.0.heading) {
        overview += &format!("\n{}:\n", group[0].0.heading);
        for (command, grammar) in group {
            overview += &format!(
                "  {:width$}  {}\n",
                command.name,
                grammar.get_about().cloned().unwrap_or_default()
            );
        }
    }
    overview += &format!("\n{EXAMPLES}\n");
    program.help_template(overview).mut_args(with_short_help)
}
