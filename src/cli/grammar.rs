//! The shape of the command line.

use std::ffi::OsString;
use std::path::Path;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, CommandFactory, Parser};

use super::help;
use crate::config::option_keys;
use crate::session::command::Command;
use crate::session::state::GlobalFlags;
use crate::support::error::near_miss;
use crate::support::seams::Seams;
use crate::support::text::Printable;

const HELP_WORDS: [&str; 5] = ["help", "-h", "--help", "-V", "--version"];
/// What other tools call the things that these do.
const OTHER_NAMES: [(&str, &str); 4] =
    [("test", "run"), ("judge", "run"), ("watch", "--watch"), ("grade", "--submissions")];

/// Runs test cases: true verdicts, clear diffs, and timings you can gate CI on
#[derive(Parser)]
#[command(name = "caserun", bin_name = "caserun", version, max_term_width = 100)]
#[command(
    override_usage = "caserun [run] [PATH]... [-e ENGINE] [OPTIONS]\n       caserun <COMMAND> [OPTIONS]"
)]
pub struct Cli {
    #[command(flatten)]
    pub global: GlobalFlags,
}

pub fn grammar(seams: Seams) -> clap::Command {
    let keys = option_keys(seams);
    let commands = seams
        .all::<Command>()
        .map(|command| help::arranged(with_negations(command.grammar(seams), &keys)));
    with_negations(Cli::command(), &keys)
        .subcommands(commands)
        .subcommand_required(true)
        .arg_required_else_help(true)
}

/// Also returns the words, with the command's name in second place. The error may be a request for help.
pub fn parse(
    mut words: Vec<OsString>,
    seams: Seams,
) -> (Vec<OsString>, clap::error::Result<ArgMatches>) {
    let mut grammar = help::with_overview(grammar(seams), seams);
    let first = first_word(&grammar, &words);
    if let Some(Word { at, follows_only_global_flags: true }) = first
        && let Some(advice) = mistyped_command(&words[at].to_string_lossy(), &grammar)
    {
        words.insert(1, "run".into());
        return (words, Err(grammar.error(ErrorKind::InvalidSubcommand, advice)));
    }
    if !words.is_empty() {
        let command = match first.filter(|first| first.is_a_command(&words, &grammar)) {
            Some(first) => words.remove(first.at),
            None => "run".into(),
        };
        words.insert(1, command);
    }
    let matches = grammar.try_get_matches_from(&words);
    (words, matches)
}

/// What to say of a first word that is no command and no path, and is like a command.
fn mistyped_command(word: &str, grammar: &clap::Command) -> Option<String> {
    let is_taken = grammar.find_subcommand(word).is_some() || HELP_WORDS.contains(&word);
    if is_taken || word.contains(['-', '.', '/']) || Path::new(word).symlink_metadata().is_ok() {
        return None;
    }
    let names = || grammar.get_subcommands().map(clap::Command::get_name).chain(["help"]);
    let other_name = OTHER_NAMES.iter().find(|(name, _)| *name == word).map(|(_, ours)| *ours);
    let begun = || names().find(|name| word.len() >= 3 && name.starts_with(word));
    let meant = other_name.or_else(|| near_miss(word, names())).or_else(begun)?;
    Some(format!(
        "`{}` is neither a command nor a path; did you mean `caserun {meant}`?",
        Printable::of(word)
    ))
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

/// One of the command line's words that is no flag and no flag's value, or that asks for help.
#[derive(Clone, Copy)]
struct Word {
    at: usize,
    follows_only_global_flags: bool,
}

impl Word {
    fn is_a_command(self, words: &[OsString], grammar: &clap::Command) -> bool {
        let word = &*words[self.at].to_string_lossy();
        self.follows_only_global_flags && HELP_WORDS.contains(&word)
            || grammar.find_subcommand(word).is_some()
    }
}

/// Flags may come before the command's name.
fn first_word(grammar: &clap::Command, words: &[OsString]) -> Option<Word> {
    let mut has_only_global_flags = true;
    let mut words = words.iter().map(|word| word.to_string_lossy()).enumerate().skip(1);
    while let Some((at, word)) = words.next() {
        if !word.starts_with('-') || has_only_global_flags && HELP_WORDS.contains(&&*word) {
            return Some(Word { at, follows_only_global_flags: has_only_global_flags });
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
