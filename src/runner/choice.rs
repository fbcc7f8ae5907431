//! From paths and options to the cases that were asked for, and the rules of each.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::RerunFlags;
use crate::builtin::Builtin;
use crate::case::Case;
use crate::config::options::{CaseOptions, SelectOptions};
use crate::config::{Answers, Config, Protocol, Rules, Shard, Spec};
use crate::discover::{Found, discover, select};
use crate::engine::{Recipe, digest};
use crate::error::{Error, Result};
use crate::files;
use crate::summary::ShardOf;
use crate::summary::history::History;
use crate::text::Printable;

/// What was asked for on the command line.
pub struct Request<'a> {
    pub paths: &'a [PathBuf],
    pub flags: &'a CaseOptions,
    pub select: SelectOptions,
    /// Every case gets the suite and the engine that an input at this path would.
    pub rules_of: Option<&'a Path>,
}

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
    /// Whether `--filter` or `--failed` left cases out.
    pub is_partial: bool,
    pub rerun_flags: RerunFlags,
}

/// The cases of one suite in one folder, which all run alike.
pub struct Group {
    pub folder: PathBuf,
    pub rules: Rules,
    pub needs_no_answer: bool,
    pub rerun: Arc<RerunFlags>,
    suite: Option<usize>,
}

impl Choice {
    pub fn make(request: &Request, config: &Config) -> Result<Self> {
        let mut found = search(request.paths, config)?;
        let found_count = found.cases.len();
        let rules_of = request.rules_of.map(files::relative);
        let find_suite = config.suite_finder();
        let suite_of = |input: &Path| find_suite(rules_of.as_deref().unwrap_or(input));
        // What is known of a suite must not depend on which of its cases are selected.
        let (mut held, mut answered) = (HashSet::new(), HashSet::new());
        for case in &found.cases {
            let suite = suite_of(&case.input);
            held.extend(suite);
            if case.expected.is_found() {
                answered.insert(suite);
            }
        }
        answered.extend(found.answered_nearby.iter().map(|input| suite_of(input)));
        select::filter(&mut found, &request.select.filter)?;
        if found.cases.is_empty() {
            let patterns = request.select.filter.join(" or ");
            return Err(Error::NoCases(format!("no case matches --filter {patterns}")));
        }
        let mut choice =
            Self { rerun_flags: request.rerun_flags(request.flags, config), ..Self::default() };
        for case in found.cases {
            let suite = suite_of(&case.input);
            let folder = rules_of.as_ref().unwrap_or(&case.input).parent().unwrap_or(Path::new(""));
            let is_alike =
                |group: &Group| group.suite == suite && group.folder.as_os_str() == folder;
            if !choice.groups.last().is_some_and(is_alike) {
                choice.groups.push(Group::new(
                    folder,
                    suite,
                    answered.contains(&suite),
                    request,
                    config,
                )?);
            }
            choice.cases.push((case, choice.groups.len() - 1));
        }
        if request.select.failed {
            choice.keep_failed(config)?;
        }
        choice.is_partial = choice.cases.len() < found_count;
        choice.warnings = found.warnings.into_iter().map(|(_, warning)| warning.into()).collect();
        choice.notes.extend(idle_flags(request.flags, &choice.groups).map(String::from));
        // Only a search of all the configured cases can show that a suite has none.
        if request.paths.is_empty() {
            let empty =
                config.suite_labels().enumerate().filter(|(suite, _)| !held.contains(suite));
            choice
                .notes
                .extend(empty.map(|(_, label)| format!("{label} holds none of these cases")));
        }
        Ok(match request.select.shard {
            Some(shard) => choice.share(shard),
            None => choice,
        })
    }

    /// Leaves at least one case.
    fn keep_failed(&mut self, config: &Config) -> Result<()> {
        let history = History::load()?;
        let names = self.groups.iter().map(|group| group.engine_name(config));
        let names = names.collect::<Result<Vec<_>>>()?;
        self.cases.retain(|(case, group)| {
            history.has_failed(names[*group].as_deref().unwrap_or_default(), &case.id())
        });
        if self.cases.is_empty() {
            let why = "no case failed when it last ran, so --failed selects none";
            return Err(Error::NoCases(why.into()));
        }
        Ok(())
    }

    fn share(self, Shard { index, count }: Shard) -> Self {
        // Shards may be checked out anywhere, and a command may name its program by a full path.
        let checkout =
            format!("{}/", files::absolute(Path::new("")).display()).escape_debug().to_string();
        let describe = |group: &Group| format!("{:?}", group.rules).replace(&checkout, "");
        let rules: Vec<String> = self.groups.iter().map(describe).collect();
        let described =
            self.cases.iter().map(|(case, group)| format!("{} {}", case.id(), rules[*group]));
        let (suite, suite_cases) = (digest(described), self.cases.len());
        Self {
            cases: self.cases.into_iter().skip(index - 1).step_by(count).collect(),
            shard: Some(ShardOf { index, count, suite, suite_cases }),
            ..self
        }
    }
}

impl Request<'_> {
    fn rerun_flags(&self, flags: &CaseOptions, config: &Config) -> RerunFlags {
        let rerun = RerunFlags::new(flags, config).selecting_any_case(config);
        match self.rules_of {
            Some(original) => rerun.like(original),
            None => rerun,
        }
    }
}

impl Group {
    fn new(
        folder: &Path,
        suite: Option<usize>,
        suite_has_answers: bool,
        request: &Request,
        config: &Config,
    ) -> Result<Self> {
        let mut rules = config.rules(request.flags, suite)?;
        rules.engine = rules.engine.or_else(|| engine_named_by(folder, config));
        let by_suite = if suite_has_answers { Answers::Required } else { Answers::Optional };
        let needs_no_answer =
            rules.has_own_judge() && rules.answers.unwrap_or(by_suite) == Answers::Optional;
        let rerun = Arc::new(request.rerun_flags(request.flags, config));
        Ok(Self { folder: folder.into(), rules, needs_no_answer, rerun, suite })
    }

    /// The engine's name as results spell it, if there is an engine.
    pub fn engine_name(&self, config: &Config) -> Result<Option<String>> {
        let named = self.rules.engine.as_ref().map(|spec| Recipe::of(spec, config, &self.folder));
        Ok(named.transpose()?.map(|(name, _)| name))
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
    // A testlib interactor's RESULT can be compared.
    let is_never_compared = |Group { rules, .. }: &Group| {
        rules.checker.is_some() || rules.interactor.is_some() && rules.protocol == Protocol::Icpc
    };
    if judged == 0 && (flags.checker_args.is_some() || flags.protocol.is_some()) {
        Some("there is no checker or interactor, so --checker-args and --protocol do nothing")
    } else if groups.iter().all(is_never_compared)
        && (flags.choose_a_comparison() || flags.ignore_case.is_some())
    {
        Some(
            "a checker or interactor judges every case, in place of the comparison that was asked for",
        )
    } else {
        None
    }
}
