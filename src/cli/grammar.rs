//! The shape of the command line.

use std::ffi::OsString;
use std::path::Path;

use clap::{Arg, ArgAction, ArgMatches, CommandFactory, Parser, Subcommand};

use super::session::GlobalFlags;
use super::{
    bench, bless, generate, list, random_input, report, run, shrink, solve, stress, trace, verify,
};
use crate::config::options::Options;

const HELP_WORDS: [&str; 5] = ["help", "-h", "--help", "-V", "--version"];
/// These were free for a folder's name before they were commands.
const LATER_COMMANDS: [&str; 2] = ["verify", "generate"];
/// Help lists these first, in this order, in each command that has them.
const COMMON_FLAGS: [&str; 13] = [
    "engine", "base", "reference", "gen", "time-limit", "memory-limit", "tolerance", "checker",
    "filter", "failed", "jobs", "watch", "debug",
];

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
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: GlobalFlags,
}

#[derive(Subcommand)]
pub enum Command {
    Run(run::Args),
    List(list::Args),
    Bless(bless::Args),
    Bench(bench::Args),
    Verify(verify::Args),
    Generate(generate::Args),
    Report(report::Args),
    Stress(stress::Args),
    Shrink(shrink::Args),
    Trace(trace::Args),
    Solve(solve::Args),
    Gen(random_input::Args),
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

pub fn grammar() -> clap::Command {
    let keys = Options::keys();
    with_negations(Cli::command(), &keys)
        .mut_subcommands(|command| with_negations(command, &keys).mut_args(put_first))
}

/// Takes a common flag, or a path, from under its heading. Whatever has none is listed first.
fn put_first(flag: Arg) -> Arg {
    match COMMON_FLAGS.iter().position(|&name| flag.get_long() == Some(name)) {
        Some(place) => flag.help_heading(None).display_order(place),
        None if flag.is_positional() => flag.help_heading(None),
        None => flag,
    }
}

/// Exits if the words are a request for help, or make no sense.
pub fn parse(mut words: Vec<OsString>) -> ArgMatches {
    let grammar = grammar();
    if !words.is_empty() {
        let command = match command_position(&grammar, &words) {
            Some(at) => words.remove(at),
            None => "run".into(),
        };
        words.insert(1, command);
    }
    grammar.get_matches_from(words)
}

/// Gives each switch that a config can turn on a hidden `--no-` form, which turns it off.
fn with_negations(mut command: clap::Command, keys: &[String]) -> clap::Command {
    let is_switch = |flag: &&Arg| flag.get_num_args().is_some_and(|count| count.max_values() == 0);
    let switches: Vec<Arg> = command.get_arguments().filter(is_switch).cloned().collect();
    for switch in switches {
        let Some(key) = switch.get_long().filter(|&key| keys.iter().any(|known| known == key))
        else {
            continue;
        };
        let name = format!("no-{key}");
        let negation = Arg::new(&name).long(&name).action(ArgAction::SetTrue).hide(true);
        let negation = negation.overrides_with(switch.get_id()).global(switch.is_global_set());
        let turn_off = |flag: Arg| {
            if *flag.get_id() == *switch.get_id() {
                flag.default_value_if(&name, "true", "false")
            } else {
                flag
            }
        };
        command = command.mut_args(turn_off).arg(negation);
    }
    command
}

/// Where the command's name, or a request for help, stands among the words. Flags may come first.
fn command_position(grammar: &clap::Command, words: &[OsString]) -> Option<usize> {
    let mut has_only_global_flags = true;
    let mut words = words.iter().map(|word| word.to_string_lossy()).enumerate().skip(1);
    while let Some((at, word)) = words.next() {
        if has_only_global_flags && HELP_WORDS.contains(&&*word) {
            return Some(at);
        }
        if !word.starts_with('-') {
            // After `-e sol`, a folder that happens to be called `bench` holds the cases.
            let path = Path::new(&*word);
            let is_path = !has_only_global_flags && path.exists()
                || LATER_COMMANDS.contains(&&*word) && path.is_dir();
            return (grammar.find_subcommand(&*word).is_some() && !is_path).then_some(at);
        }
        let (flag, has_value) = find_flag(grammar, &word)?;
        has_only_global_flags &= flag.is_global_set();
        if takes_a_value(flag) && !has_value {
            words.next();
        }
    }
    None
}

/// The flag that `word` ends with, in any command, and whether the word also holds its value.
fn find_flag<'a>(grammar: &'a clap::Command, word: &str) -> Option<(&'a Arg, bool)> {
    let all = || {
        grammar
            .get_arguments()
            .chain(grammar.get_subcommands().flat_map(clap::Command::get_arguments))
    };
    if let Some(long) = word.strip_prefix("--") {
        let name = long.split('=').next();
        return Some((all().find(|flag| flag.get_long() == name)?, long.contains('=')));
    }
    let mut letters = word.chars().skip(1).peekable();
    loop {
        let letter = letters.next()?;
        let flag = all().find(|flag| flag.get_short() == Some(letter))?;
        if takes_a_value(flag) || letters.peek().is_none() {
            return Some((flag, letters.peek().is_some()));
        }
    }
}

fn takes_a_value(flag: &Arg) -> bool {
    flag.get_action().takes_values() && flag.get_num_args().is_none_or(|count| count.takes_values())
}
