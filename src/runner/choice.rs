//! From paths and options to the cases that were asked for, and the rules of each.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::builtin::Builtin;
use crate::case::Case;
use crate::config::options::{CaseOptions, SelectOptions};
use crate::config::{Config, Rules, Shard, Spec};
use crate::discover::{Found, discover, select};
use crate::engine::digest;
use crate::error::{Error, Result};
use crate::files;
use crate::summary::ShardOf;
use crate::summary::history::History;
use crate::text::Printable;

/// Nothing is built yet.
#[derive(Default)]
pub struct Choice {
    /// Each with the index of its group.
    pub cases: Vec<(Case, usize)>,
    pub groups: Vec<Group>,
    pub warnings: Vec<Printable>,
    /// On options that have no effect, which is usually a slip.
    pub notes: Vec<String>,
    pub shard: Option<ShardOf>,
}

/// The cases of one suite in one folder, which all run alike.
pub struct Group {
    pub folder: PathBuf,
    pub rules: Rules,
    pub suite_has_answers: bool,
    suite: Option<usize>,
}

impl Choice {
    pub fn make(
        paths: &[PathBuf],
        config: &Config,
        flags: &CaseOptions,
        options: &SelectOptions,
    ) -> Result<Self> {
        let (mut found, mut choice) = (search(paths, config)?, Self::default());
        let suite_of = config.suite_finder();
        // What is known of a suite must not depend on which of its cases are selected.
        let (mut held, mut answered) = (HashSet::new(), HashSet::new());
        for case in &found.cases {
            let suite = suite_of(&case.input);
            held.extend(suite);
            answered.extend(case.expected.is_found().then_some(suite));
        }
        answered.extend(found.answered_nearby.iter().map(|input| suite_of(input)));
        narrow(&mut found, options)?;
        for case in found.cases {
            let (suite, folder) =
                (suite_of(&case.input), case.input.parent().unwrap_or(Path::new("")));
            let is_alike =
                |group: &Group| group.suite == suite && group.folder.as_os_str() == folder;
            if !choice.groups.last().is_some_and(is_alike) {
                let mut rules = config.rules(flags, suite)?;
                rules.engine = rules.engine.or_else(|| engine_named_by(folder, config));
                let suite_has_answers = answered.contains(&suite);
                choice.groups.push(Group {
                    folder: folder.into(),
                    rules,
                    suite_has_answers,
                    suite,
                });
            }
            choice.cases.push((case, choice.groups.len() - 1));
        }
        choice.warnings = found.warnings.into_iter().map(|(_, warning)| warning.into()).collect();
        choice.notes.extend(idle_flags(flags, &choice.groups).map(String::from));
        // Only a search of all the configured cases can show that a suite has none.
        if paths.is_empty() {
            let empty =
                config.suite_labels().enumerate().filter(|(suite, _)| !held.contains(suite));
            choice
                .notes
                .extend(empty.map(|(_, label)| format!("{label} holds none of these cases")));
        }
        Ok(match options.shard {
            Some(shard) => choice.share(shard),
            None => choice,
        })
    }

    fn share(self, Shard { index, count }: Shard) -> Self {
        let described = |(case, group): &(Case, usize)| {
            format!("{} {:?}", case.id(), self.groups[*group].rules)
        };
        let (suite, suite_cases) = (digest(self.cases.iter().map(described)), self.cases.len());
        Self {
            cases: self.cases.into_iter().skip(index - 1).step_by(count).collect(),
            shard: Some(ShardOf { index, count, suite, suite_cases }),
            ..self
        }
    }
}

/// Finds at least one case.
fn search(paths: &[PathBuf], config: &Config) -> Result<Found> {
    let usual = config.folder().join("cases");
    let roots = match (paths, &config.cases[..]) {
        ([], []) if !usual.exists() => {
            let advice = "name a folder, or start one with `caserun init`";
            return Err(Error::NoCases(format!("there is no `cases` folder here; {advice}")));
        }
        ([], []) => &[files::relative(&usual)],
        ([], roots) | (roots, _) => roots,
    };
    let found = discover(roots)?;
    if found.cases.is_empty() {
        let places = Vec::from_iter(roots.iter().map(|root| root.display().to_string())).join(", ");
        let advice = match roots.iter().any(|root| config.language_of(root).is_some()) {
            true => "a program goes after -e",
            false => "a case is a pair of files such as 1.in and 1.out",
        };
        return Err(Error::NoCases(format!("no cases in {places}; {advice}")));
    }
    Ok(found)
}

/// Leaves at least one case.
fn narrow(found: &mut Found, options: &SelectOptions) -> Result<()> {
    select::filter(found, &options.filter)?;
    if found.cases.is_empty() {
        let patterns = options.filter.join(" or ");
        return Err(Error::NoCases(format!("no case matches --filter {patterns}")));
    }
    if options.failed {
        let history = History::load()?;
        found.cases.retain(|case| history.not_passed.contains(&case.id()));
        if found.cases.is_empty() {
            let why = "no case failed when it last ran, so --failed selects none";
            return Err(Error::NoCases(why.into()));
        }
    }
    Ok(())
}

/// The nearest folder that has an engine's name.
fn engine_named_by(folder: &Path, config: &Config) -> Option<Spec> {
    let is_engine =
        |name: &&str| config.engines.contains_key(*name) || Builtin::named(name).is_some();
    files::absolute(folder)
        .iter()
        .rev()
        .filter_map(|name| name.to_str())
        .find(is_engine)
        .map(|name| name.to_owned().into())
}

fn idle_flags(flags: &CaseOptions, groups: &[Group]) -> Option<&'static str> {
    let judged = groups.iter().filter(|group| group.rules.has_own_judge()).count();
    if judged == 0 && (flags.checker_args.is_some() || flags.protocol.is_some()) {
        Some("there is no checker or interactor, so --checker-args and --protocol do nothing")
    } else if judged == groups.len() && (flags.choose_a_comparison() || flags.ignore_case.is_some())
    {
        Some(
            "a checker or interactor judges every case, in place of the comparison that was asked for",
        )
    } else {
        None
    }
}
