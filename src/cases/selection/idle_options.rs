//! Options that are given, and yet do nothing in any case that they apply to.

use super::groups::CaseGroup;
use crate::config::options::CaseOptions;
use crate::config::{InlineRule, MissingAnswerPolicy, Protocol, Rules, Settings};
use crate::model::{Dialect, Stream};

struct IdleOption {
    is_given: fn(&CaseOptions) -> bool,
    has_effect: fn(&Rules) -> bool,
    note: &'static str,
}

const IDLE_OPTIONS: [IdleOption; 9] = [
    IdleOption {
        is_given: |options| !options.substitute.is_empty(),
        has_effect: Rules::has_stated_commands,
        note: "no [[inline]] rule has a `command`, so `substitute` does nothing",
    },
    IdleOption {
        is_given: |options| !options.allow_read.is_empty(),
        has_effect: |rules| rules.invocation.sandbox.is_some(),
        note: "there is no --sandbox, so --allow-read does nothing",
    },
    IdleOption {
        is_given: |options| options.checker_args.is_some() || options.protocol.is_some(),
        has_effect: |rules| {
            rules.judging.uses_a_program() || rules.comparison.dialect != Dialect::Own
        },
        note: "there is no checker or interactor, so --checker-args and --protocol do nothing",
    },
    IdleOption {
        is_given: CaseOptions::asks_to_compare,
        has_effect: is_compared,
        note: "a checker or interactor judges every case, in place of the comparison that was asked for",
    },
    IdleOption {
        is_given: |options| options.max_passes.is_some(),
        has_effect: |rules| rules.judging.uses_a_program() && rules.protocol == Protocol::Icpc,
        note: "there is no ICPC checker or interactor, so --max-passes does nothing",
    },
    IdleOption {
        is_given: |options| options.answers == Some(MissingAnswerPolicy::Optional),
        has_effect: |rules| rules.judging.uses_a_program(),
        note: "there is no checker or interactor, so --answers optional does nothing; see --answers empty and --compare none",
    },
    IdleOption {
        is_given: |options| {
            options.answers.is_some_and(|policy| policy != MissingAnswerPolicy::Empty)
        },
        has_effect: |rules| !rules.has_stated_answers(),
        note: "under [[inline]] rules an absent answer means no output, whatever --answers says",
    },
    IdleOption {
        is_given: bears_on_output,
        has_effect: |rules| rules.judges_output() || rules.invocation.has_its_folder_judged,
        note: "no output is compared, so the options and inline rules about output do nothing",
    },
    IdleOption {
        is_given: |options| options.allow_zero.is_some(),
        has_effect: |rules| rules.objective.is_some(),
        note: "there is no --maximize or --minimize, so --allow-zero does nothing",
    },
];

pub fn notes(groups: &[CaseGroup], settings: &Settings) -> Vec<String> {
    let is_idle = |option: &&IdleOption| {
        let has_it = |group: &&CaseGroup| layers_meant_for(group, settings).any(option.is_given);
        let mut given_to = groups.iter().filter(has_it).peekable();
        given_to.peek().is_some() && !given_to.any(|group| (option.has_effect)(&group.rules))
    };
    IDLE_OPTIONS.iter().filter(is_idle).map(|option| option.note.into()).collect()
}

/// A checker among the flags sets the config's way of judging aside on purpose. In a run of only some
/// cases, the config's top level may be meant for others.
fn layers_meant_for<'a>(
    group: &CaseGroup,
    Settings { rulebook, selection, .. }: &'a Settings,
) -> impl Iterator<Item = &'a CaseOptions> {
    let flags = &rulebook.flags;
    let keeps_judging = flags.checker.is_none() && flags.interactor.is_none();
    let is_whole_run = selection.named_paths.is_empty() && selection.filter.is_empty();
    let suite = group.suite.map(|index| &rulebook.suites[index].options);
    let of_config = suite.into_iter().chain(is_whole_run.then_some(&rulebook.top_level));
    of_config.filter(move |_| keeps_judging).chain([flags])
}

/// A testlib interactor's RESULT can be compared.
fn is_compared(rules: &Rules) -> bool {
    let is_icpc_dialogue = rules.judging.interactor().is_some() && rules.protocol == Protocol::Icpc;
    rules.judging.checker().is_none() && !is_icpc_dialogue
}

fn bears_on_output(options: &CaseOptions) -> bool {
    let tunes_comparison =
        options.tolerance.or(options.abs_tolerance).or(options.rel_tolerance).is_some()
            || options.ignore_case.is_some();
    let states_output = |rule: &InlineRule| {
        [Stream::Stdout, Stream::Stderr].into_iter().any(|stream| rule.template(stream).is_some())
    };
    tunes_comparison
        || options.inline.iter().flatten().any(states_output)
        || options.merge_stderr == Some(true)
        || options.expected.is_some()
        || options.expected_stderr.is_some()
        || options.answers.is_some()
        || !options.redact.is_empty()
}
