//! Arranging the help, so that what most people need comes first and fits a screen.

use clap::{Arg, Command};

const SIMULATION_COMMANDS: [&str; 3] = ["trace", "solve", "gen"];
/// `-h` lists these first, in this order and in these few words, in each command that has them.
const COMMON_FLAGS: [(&str, &str); 14] = [
    ("engine", "The program: a source file or a command"),
    ("base", "What to compare with; also saved:NAME or git:REV"),
    ("reference", "The program that is right"),
    ("gen", "Prints an input for a seed"),
    ("time-limit", "CPU time for each case [default: 10s]"),
    ("memory-limit", "Memory for each case [default: 2GiB]"),
    ("tolerance", "Accept numbers within E"),
    ("checker", "A program that judges the output"),
    ("filter", "Only the cases that match"),
    ("failed", "Only the cases that failed last time"),
    ("watch", "Run again after each edit"),
    ("debug", "Show the reason and the line of a crash"),
    ("strict", "Exit 1 on a warning"),
    ("verbose", "Show every failure and all of stderr"),
];
/// The other flags under these headings are shared by many commands, and only `--help` lists them.
const SHARED_HEADINGS: [&str; 8] =
    ["Run", "Class", "Limits", "Judge", "Golden files", "Select", "Report", "Screen"];

const EXAMPLES: &str = "Examples:
  caserun a.cpp                            run the cases that are named for it
  caserun tests -e sol.cpp -t 2 -m 256     run every case in a folder
  caserun bench -e new.cpp --base old.cpp  check an optimisation
  caserun run -h                           the usual options; --help has all

Every command takes --config FILE, -v, -q and --color WHEN. -V prints the version.
Exit codes: 0 passed, 1 failed, 2 error, 3 slower, 4 no cases, 130 interrupted";

pub fn with_short_help(command: Command) -> Command {
    // All that `report` has are shared flags.
    if command.get_name() == "report" { command } else { command.mut_args(arranged) }
}

/// Whatever has no heading is listed first.
fn arranged(flag: Arg) -> Arg {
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
                flag.get_help_heading().is_some_and(|own| SHARED_HEADINGS.contains(&own));
            flag.hide_short_help(is_shared)
        }
    }
}

/// clap has one list of commands, so the overview is written out here.
pub fn with_overview(program: Command) -> Command {
    let width =
        program.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or(0);
    let list = |wants_simulations: bool| {
        let is_wanted = |command: &&Command| {
            SIMULATION_COMMANDS.contains(&command.get_name()) == wants_simulations
        };
        let line = |command: &Command| {
            format!(
                "  {:width$}  {}\n",
                command.get_name(),
                command.get_about().cloned().unwrap_or_default()
            )
        };
        String::from_iter(program.get_subcommands().filter(is_wanted).map(line))
    };
    let overview = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\nCommands:\n{}\nFor the built-in simulations (stones, disks and dust):\n{}\n{EXAMPLES}\n",
        list(false),
        list(true)
    );
    program.help_template(overview).mut_args(arranged)
}
