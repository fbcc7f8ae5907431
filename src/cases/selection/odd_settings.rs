//! Settings that are valid, and yet may not do what the user thinks.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use super::groups::CaseGroup;
use super::idle_options;
use crate::cases::bundle::{Bundle, is_folder_of_samples};
use crate::cases::inline::states_anything;
use crate::config::{Protocol, Rules, Settings, SuiteIndex};
use crate::model::{Location, Notice, NoticeKind};
use crate::support::paths::Shown;
use crate::support::text::Content;

/// With one of these, a bundle's cases are no longer judged as its judge would.
const JUDGING_KEYS: &[&str] = &[
    "compare", "ignore-case", "tolerance", "abs-tolerance", "rel-tolerance", "checker",
    "interactor", "protocol", "checker-args", "max-passes", "answers", "io-files", "args",
    "exit-code", "merge-stderr", "redact", "include", "inline", "prepare", "maximize", "minimize",
];
/// Whoever types a limit for a bundle means it, but a config may have been written for other cases.
const LIMIT_KEYS: &[&str] = &["time-limit", "memory-limit", "output-limit"];
/// A bundle says for itself which files are its cases.
const LAYOUT_KEYS: &[&str] =
    &["input", "expected", "expected-stderr", "expected-exit", "expected-files", "stdin"];

/// `left_out` are the inputs of the cases that `--filter` left out.
pub fn doubts(groups: &[CaseGroup], left_out: &[PathBuf], settings: &Settings) -> Vec<Notice> {
    let mut warnings = BTreeSet::new();
    let mut seen = HashSet::new();
    for group in groups {
        if let Some(bundle) = &group.bundle
            && seen.insert((&bundle.root, group.suite))
        {
            warnings.extend(overrides(bundle, group.suite, settings));
        }
    }
    if settings.searches_a_folder() {
        warnings.extend(unmatched_inline_rules(groups, left_out, settings));
    }
    let absurd = groups.iter().find_map(|group| absurd_tolerance(&group.rules));
    let absurd = absurd.map(|why| NoticeKind::NOTHING_COMPARED.says(why));
    let mistyped = mistyped_ruling_path(groups, settings).map(|why| Location::Run.unused(why));
    warnings.into_iter().chain(absurd).chain(mistyped).collect()
}

/// Under rules that match nothing, any program that prints nothing would pass.
fn unmatched_inline_rules(
    groups: &[CaseGroup],
    left_out: &[PathBuf],
    settings: &Settings,
) -> Vec<Notice> {
    let mut by_patterns: BTreeMap<Vec<&str>, Vec<&CaseGroup>> = BTreeMap::new();
    for group in groups.iter().filter(|group| group.rules.has_stated_answers()) {
        let patterns = group.rules.inline.iter().map(|rule| rule.pattern.0.as_str());
        by_patterns.entry(patterns.collect()).or_default().push(group);
    }
    by_patterns.retain(|_, groups| {
        let selected = groups.iter().flat_map(|group| &group.cases).map(|case| &case.input);
        !selected.chain(left_out).any(|input| {
            let input = Content::open(&settings.project.absolute(input));
            input.and_then(|text| states_anything(&text, &groups[0].rules.inline)).unwrap_or(false)
        })
    });
    let notice = |(patterns, groups): (Vec<&str>, Vec<&CaseGroup>)| {
        let cause =
            format!("no [[inline]] rule, such as `{}`, matches a line of any input", patterns[0]);
        let mut cases = groups.iter().flat_map(|group| &group.cases);
        let has_answers = cases.any(|case| case.expectation.has_stdout_file());
        let kind =
            if has_answers { NoticeKind::IDLE_SETTING } else { NoticeKind::NOTHING_COMPARED };
        Location::Setting(settings.config_path(), None).notice(kind, cause)
    };
    by_patterns.into_iter().map(notice).collect()
}

/// The input need not exist, but a path that leads to no rules at all is surely a slip.
fn mistyped_ruling_path(groups: &[CaseGroup], settings: &Settings) -> Option<String> {
    let path = settings.selection.rules_of.as_ref()?;
    let group = groups.first()?;
    let has_rules = group.suite.is_some() || group.bundle.is_some();
    (!has_rules && !settings.project.absolute(&group.folder).is_dir())
        .then(|| format!("--rules-of {} is in no suite, no package and no folder", path.shown()))
}

pub fn notes(groups: &[CaseGroup], settings: &Settings) -> Vec<String> {
    let is_debug = groups.iter().any(|group| group.rules.invocation.build.is_debug);
    let on_debugging =
        "--debug builds run slowly, so the time and memory limits are five times as large";
    let mut notes = idle_options::notes(groups, settings);
    notes.extend(is_debug.then(|| on_debugging.into()));
    notes.extend(unknown_placeholder(groups));
    let mut stdin_files = groups.iter().flat_map(|group| &group.cases).flat_map(|case| &case.stdin);
    if let Some(first) = stdin_files.clone().next().filter(|_| settings.searches_a_folder())
        && !stdin_files.any(|path| settings.project.absolute(path).exists())
    {
        notes.push(format!(
            "no case has a file for --stdin, such as {}, so stdin is always empty",
            first.shown()
        ));
    }
    notes
}

fn unknown_placeholder(groups: &[CaseGroup]) -> Option<String> {
    let commands = groups.iter().flat_map(|CaseGroup { rules, .. }| {
        let engines = rules.engines.iter().map(|engine| &engine.text);
        let replacements = rules.substitutions.iter().map(|substitution| &substitution.replacement);
        engines
            .chain(rules.invocation.prepare.iter().map(|code| &code.text))
            .chain(&rules.invocation.arguments)
            .chain(replacements)
    });
    let mut names = commands
        .flat_map(|text| text.split("{case.").skip(1))
        .filter_map(|rest| rest.split_once('}'));
    let (name, _) = names.find(|(name, _)| !["path", "dir", "stem", "args"].contains(name))?;
    Some(format!(
        "{{case.{name}}} is no placeholder, so it stays as it is; did you mean {{case.path}}?"
    ))
}

/// What the flags and the config change of a bundle's own judging, for the cases of one suite.
fn overrides(bundle: &Bundle, suite: Option<SuiteIndex>, settings: &Settings) -> Vec<Notice> {
    let rulebook = &settings.rulebook;
    let name = settings.project.relative(&bundle.root);
    let in_config = |line| Location::Setting(settings.config_path(), line);
    let table = suite.map(|index| &rulebook.suites[index]);
    let mut layers = vec![(&rulebook.flags, Location::Run), (&rulebook.top_level, in_config(None))];
    layers.extend(table.map(|table| (&table.options, in_config(Some(table.line)))));
    let own_keys = bundle.options.given_keys();
    let mut notices = Vec::new();
    for (options, place) in layers {
        for key in options.given_keys() {
            let is_among = |keys: &[&str]| keys.contains(&key.as_str());
            let is_flag = place == Location::Run;
            // The format has no way to say that a checker is testlib's, so that is no override.
            if options.protocol == Some(Protocol::Testlib)
                && !is_flag
                && (key == "protocol" || key == "checker" && bundle.options.checker.is_none())
            {
                continue;
            }
            // Samples do not say how the judge compares, so that is for the user to say.
            let effect =
                if is_among(JUDGING_KEYS) && !is_folder_of_samples(&bundle.root, settings.seams) {
                    "overrides the judging of"
                } else if is_among(LIMIT_KEYS) && !is_flag && own_keys.contains(&key) {
                    "overrides the limit of"
                } else if is_among(LAYOUT_KEYS) {
                    "does not apply to the cases of"
                } else {
                    continue;
                };
            let setting = if is_flag { format!("--{key}") } else { format!("`{key}`") };
            notices.push(place.clone().notice(
                NoticeKind::OVERRIDE,
                format!("{setting} {effect} the package {}", name.shown()),
            ));
        }
    }

    notices
}

fn absurd_tolerance(rules: &Rules) -> Option<String> {
    let relative = rules.comparison.tolerance?.relative;
    let advice = "is a minus sign missing, as in 1e-6, or did you mean --abs-tolerance?";
    (relative >= 1.0)
        .then(|| format!("a relative tolerance of {relative} accepts nearly any number; {advice}"))
}
