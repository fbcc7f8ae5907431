//! How flags, suites and the top level of a config come together.

use std::path::Path;

use super::options::CaseOptions;
use super::*;
use crate::model::CompareMode;
use crate::support::project::Project;
use crate::support::units::Nanos;

fn settings(config: &str, flags: &Flags) -> Result<Settings, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("caserun.toml"), config).unwrap();
    Settings::load(Project::at(folder.path()), flags).map_err(|error| error.to_string())
}

fn case_flags(keys: &str) -> Flags {
    let mut flags = Flags::default();
    flags.options.case = toml::from_str::<CaseOptions>(keys).unwrap();
    flags
}

fn rules_of(input: &str, config: &str, flags: &str) -> Rules {
    let settings = settings(config, &case_flags(flags)).unwrap();
    let suite = settings.rulebook.suite_of(Path::new(input), &settings.project);
    settings.rulebook.rules(suite, None, true).unwrap()
}

#[test]
fn flags_beat_a_suite_and_a_suite_beats_the_top_level() {
    let config = "time-limit = 1\n[[suite]]\nmatch = 'big'\ntime-limit = 2";
    let seconds = |input, flags| rules_of(input, config, flags).limits.time;
    assert_eq!(seconds("small/1.in", ""), Nanos::seconds(1));
    assert_eq!(seconds("a/big/1.in", ""), Nanos::seconds(2));
    assert_eq!(seconds("a/big/1.in", "time-limit = 3"), Nanos::seconds(3));
}

#[test]
fn a_flag_turns_off_a_switch_that_the_config_turned_on() {
    let mut flags = Flags::default();
    assert!(settings("strict = true", &flags).unwrap().strict);
    flags.options.strict.strict = Some(false);
    assert!(!settings("strict = true", &flags).unwrap().strict);
}

#[test]
fn a_comparison_replaces_a_weaker_checker_except_in_a_dialogue() {
    let replaced = rules_of("1.in", "checker = 'check'", "tolerance = 0.1");
    assert_eq!(
        (replaced.judging, replaced.comparison.mode),
        (Judging::Comparison, CompareMode::Tokens)
    );
    let kept = rules_of("1.in", "checker = 'check'\ninteractor = 'talk'", "tolerance = 0.1");
    assert_eq!(kept.judging.checker().unwrap().text, "check");
}

#[test]
fn an_exact_comparison_leaves_the_input_raw() {
    assert_eq!(rules_of("1.in", "", "").input_form, InputForm::Normalised);
    assert_eq!(rules_of("1.in", "compare = 'exact'", "").input_form, InputForm::Raw);
}

#[test]
fn an_unknown_key_is_named_with_its_place() {
    let error = settings("\nstrcit = true", &Flags::default()).err().unwrap();
    assert_eq!(error, "caserun.toml:2:1: unknown key `strcit`; did you mean `strict`?");
}

#[test]
fn rerun_flags_spell_each_value_exactly() {
    let flags = case_flags(
        "engine = 'a b'\ntime-limit = '1ms'\nmemory-limit = '1500KiB'\nignore-case = false\nchecker-args = '-x y'",
    );
    let text = settings("shard = '1/2'", &flags).unwrap().rerun.text();
    assert_eq!(
        text,
        " -e 'a b' --time-limit 0.001 --memory-limit 1500KiB --no-ignore-case --checker-args='-x y' --shard 1/1"
    );
}
