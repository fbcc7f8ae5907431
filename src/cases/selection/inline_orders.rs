//! Giving cases the commands that their inputs state, and taking out those that say to be skipped.

use std::collections::HashMap;
use std::path::Path;

use super::groups::CaseGroup;
use crate::cases::inline::BadInlineLine;
use crate::cases::inline::near_miss::Keywords;
use crate::cases::inline::orders::InlineOrders;
use crate::config::{Rules, Settings};
use crate::model::summary::LeftOutCase;
use crate::model::{Location, Notice, NoticeKind};
use crate::support::cancel::Cancel;
use crate::support::error::{Error, Result, fail};
use crate::support::paths::Shown;
use crate::support::project::Project;
use crate::support::text::Content;
use crate::support::units::grouped;

/// More than this many in one input are a habit of its author's, and each would say the same.
const NEAR_MISSES_NAMED: usize = 3;

/// Returns the cases that were taken out. It fails if none is left.
pub fn follow(
    groups: &mut Vec<CaseGroup>,
    notices: &mut Vec<Notice>,
    settings: &Settings,
    cancel: &Cancel,
) -> Result<Vec<LeftOutCase>> {
    let mut skipped = Vec::new();
    // Making the keywords of a suite costs more than reading many of its inputs.
    let mut rules = HashMap::new();
    for group in groups.iter().filter(|group| !group.rules.inline.is_empty()) {
        rules.entry(group.suite).or_insert_with(|| group.rules.inline.clone());
    }
    let keywords: HashMap<_, _> =
        rules.iter().map(|(suite, rules)| (*suite, Keywords::of(rules))).collect();
    for group in groups.iter_mut() {
        let Some(keywords) = keywords.get(&group.suite) else { continue };
        for mut case in std::mem::take(&mut group.cases) {
            cancel.check()?;
            let InlineOrders { commands, skip_line, near_misses } =
                orders_in(&case.input, &group.rules, keywords, &settings.project)?;
            notices.extend(near_misses.iter().take(NEAR_MISSES_NAMED).map(|(line, keyword)| {
                let place = Location::Setting(case.input.clone(), Some(*line as usize));
                place.notice(
                    NoticeKind::NEAR_MISS,
                    format!("no [[inline]] rule matches this line, though it nearly has `{keyword}`; mend it, or add a rule for it"),
                )
            }));
            case.commands = commands;
            match skip_line {
                Some(line) => skipped.push(LeftOutCase { id: case.id(), line }),
                None => group.cases.push(case),
            }
        }
    }
    groups.retain(|group| !group.cases.is_empty());
    if let [LeftOutCase { id, line }, others @ ..] = &skipped[..] {
        if groups.is_empty() {
            return Err(Error::NoCases(format!(
                "every case is skipped by a line of its own, such as {id}:{line}"
            )));
        }
        let more = if others.is_empty() {
            String::new()
        } else {
            format!(", and so do {} more", grouped(others.len()))
        };
        notices.push(Notice::note(format!("{id}:{line} says to skip its case{more}")));
    }
    Ok(skipped)
}

/// An input that cannot be read gives none, and fails when its case is run.
fn orders_in(
    input: &Path,
    rules: &Rules,
    keywords: &Keywords,
    project: &Project,
) -> Result<InlineOrders> {
    match Content::open(&project.absolute(input))
        .and_then(|text| InlineOrders::read(&text, rules, keywords))
    {
        Ok(Err(BadInlineLine { line, cause })) => fail!("{}:{line}: {cause}", input.shown()),
        Ok(Ok(orders)) => Ok(orders),
        Err(_) => Ok(InlineOrders::default()),
    }
}
