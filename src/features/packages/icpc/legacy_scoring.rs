//! The score groups of the legacy format, in which every folder is one and has a grader.

use std::ffi::OsStr;

use super::data_folder::Folder;
use super::problem::ProblemSettings;
use crate::features::packages::yaml::{Parsed, Setting};
use crate::features::scoring::{
    Combine, Passing, SCORE_SLACK, ScoreGroup, ScorePart, VerdictRule, rounded,
};
use crate::model::{Direction, Marking, Notice};

const GRADINGS: [(&str, bool); 2] = [("default", false), ("custom", true)];

/// `data` holds `sample` and `secret`, in that order. This also gives the cases their shares.
pub fn groups(
    data: &mut Folder,
    problem: &ProblemSettings,
    notices: &mut Vec<Notice>,
) -> Parsed<Vec<ScoreGroup>> {
    let mut scoring = LegacyScoring { problem, groups: Vec::new(), notices };
    let rules = GroupRules::of(data)?;
    if rules.ignores_sample {
        scoring.add_without_sample(data, &rules)?;
    } else {
        scoring.add(data, 0)?;
    }
    if problem.direction == Direction::Minimize {
        // The top of a range is then the worst score, and nothing is full marks.
        for group in scoring.groups.iter_mut().filter(|group| group.max_score != 0.0) {
            group.max_score = f64::INFINITY;
        }
    }
    Ok(scoring.groups)
}

/// What a folder's settings come to.
struct GroupRules {
    /// With only the fields that say how it is graded.
    group: ScoreGroup,
    ignores_sample: bool,
    accept_score: f64,
    /// The top of its range, or infinity.
    most: f64,
    /// Its range, unless that is only handed down from above.
    own_range: Option<Setting>,
}

struct LegacyScoring<'a> {
    problem: &'a ProblemSettings,
    groups: Vec<ScoreGroup>,
    notices: &'a mut Vec<Notice>,
}

impl LegacyScoring<'_> {
    /// The samples are then worth nothing, though judging may still stop at them.
    fn add_without_sample(&mut self, data: &mut Folder, rules: &GroupRules) -> Parsed<()> {
        let sample = self.add(&mut data.children[0], 0)?;
        for group in &mut self.groups {
            (group.max_score, group.declared_range) = (0.0, None);
        }
        let Some(secret) = self.add(&mut data.children[1], 1)? else { return Ok(()) };
        let secret = &mut self.groups[secret];
        secret.requires.extend(sample.filter(|_| rules.group.stops_at_failure));
        if secret.max_score.is_infinite() {
            secret.max_score = rules.most;
            secret.declared_range = rules.group.declared_range;
        }
        self.notices.extend(rules.wrong_total(secret.max_score));
        Ok(())
    }

    /// Returns the new group's place, unless the folder has no cases.
    fn add(&mut self, folder: &mut Folder, position: usize) -> Parsed<Option<usize>> {
        let rules = GroupRules::of(folder)?;
        let (case_positions, child_positions) = positions(folder);
        let mut members = Vec::new();
        for (child, position) in folder.children.iter_mut().zip(child_positions) {
            members.extend(self.add(child, position)?);
        }
        let cases = folder.cases.len() + folder.absent_cases;
        if cases + members.len() == 0 {
            return Ok(None);
        }
        let case_marks = self.full_marks_of_a_case(&rules, cases + members.len());
        let marking = self.marking(folder, &rules, case_marks);
        for (declared, position) in folder.cases.iter_mut().zip(case_positions) {
            let group = self.groups.len();
            declared.case.set_score_part(Some(ScorePart {
                group,
                points: rules.accept_score,
                position,
            }));
            declared.case.marking = marking;
        }
        let mut of_parts = vec![case_marks; cases];
        of_parts.extend(members.iter().map(|&member| self.groups[member].max_score));
        let total = match rules.group.grader_arguments {
            Some(_) => f64::INFINITY,
            None => rules.group.combine.of(&of_parts),
        };
        self.notices.extend(rules.wrong_total(total));
        let depth = folder.name.iter().count();
        let is_subtask = if folder.name.starts_with("secret") {
            depth == 2 || folder.is_secret() && cases > 0
        } else {
            depth == 1
        };
        self.groups.push(ScoreGroup {
            name: folder.group_name(),
            members,
            position,
            cases,
            max_score: if total.is_finite() { total } else { rules.own_most() },
            // A total that is fixed has been held against the range already.
            declared_range: rules
                .group
                .declared_range
                .filter(|_| self.problem.has_validator_scores || total.is_infinite()),
            is_subtask,
            ..rules.group
        });
        Ok(Some(self.groups.len() - 1))
    }

    /// A validator's points are values where they are minimised, or no range bounds them.
    fn marking(&self, folder: &Folder, rules: &GroupRules, case_marks: f64) -> Marking {
        let ProblemSettings { direction, has_validator_scores, .. } = *self.problem;
        let is_minimised = direction == Direction::Minimize;
        let is_unbounded = rules.most.is_infinite() && folder.name.starts_with("secret");
        if has_validator_scores && (is_minimised || is_unbounded) {
            Marking::Valued(direction)
        } else {
            Marking::FullAt(case_marks)
        }
    }

    /// A range bounds a group's total. It tells a case's full marks only where no other case could
    /// make up for a lower score. Otherwise they are unknown, which is infinity.
    fn full_marks_of_a_case(&self, rules: &GroupRules, parts: usize) -> f64 {
        let is_each_decisive = rules.group.combine == Combine::Min || parts == 1;
        if !self.problem.has_validator_scores {
            rules.accept_score
        } else if rules.group.grader_arguments.is_none() && is_each_decisive {
            rules.own_most()
        } else {
            f64::INFINITY
        }
    }
}

impl GroupRules {
    fn of(folder: &Folder) -> Parsed<Self> {
        let settings = &folder.settings;
        let range = settings.range.as_ref().map(range).transpose()?;
        let on_reject = settings.on_reject.as_ref().and_then(|word| word.text().ok());
        let mut rules = Self {
            group: ScoreGroup {
                reject_score: settings.reject_score.as_ref().map_or(Ok(0.0), score)?,
                combine: Combine::Sum,
                passing: Passing::Every,
                verdict_rule: VerdictRule::WorstError,
                stops_at_failure: on_reject.as_deref() != Some("continue"),
                declared_range: range,
                ..ScoreGroup::default()
            },
            ignores_sample: false,
            accept_score: settings.accept_score.as_ref().map_or(Ok(1.0), score)?,
            most: range.map_or(f64::INFINITY, |(_, most)| most),
            own_range: settings.range.clone().filter(|range| range.is_in(&folder.file)),
        };
        let flags = settings.grader_flags.as_ref();
        if settings.grading.as_ref().map_or(Ok(false), |word| word.one_of(&GRADINGS))? {
            rules.group.grader_arguments = Some(flags.map_or(Ok(Vec::new()), Setting::words)?);
        } else if let Some(flags) = flags {
            rules.follow(flags)?;
        }
        Ok(rules)
    }

    /// Of two flags of the default grader that conflict, the later holds.
    fn follow(&mut self, flags: &Setting) -> Parsed<()> {
        let group = &mut self.group;
        let mut accepts_any = false;
        for flag in flags.words()? {
            match flag.as_str() {
                "sum" => group.combine = Combine::Sum,
                "avg" => group.combine = Combine::Mean,
                "min" => group.combine = Combine::Min,
                "max" => group.combine = Combine::Max,
                "worst_error" | "no_errors" => {
                    (group.passing, group.verdict_rule) = (Passing::Every, VerdictRule::WorstError)
                }
                "first_error" => {
                    (group.passing, group.verdict_rule) = (Passing::Every, VerdictRule::FirstError)
                }
                "always_accept" => group.passing = Passing::Always,
                "accept_if_any_accepted" => accepts_any = true,
                "ignore_sample" => self.ignores_sample = true,
                _ => {
                    let why = format!("has `{flag}`, which is no flag of the default grader");
                    return Err(flags.complaint(why));
                }
            }
        }
        if accepts_any && group.passing == Passing::Every {
            group.passing = Passing::Any;
        }
        Ok(())
    }

    /// A range that is handed down bounds the whole, and says nothing of each part's full marks.
    fn own_most(&self) -> f64 {
        if self.own_range.is_some() { self.most } else { f64::INFINITY }
    }

    /// `total` is what full marks on every part come to, or infinity if that is unknown.
    fn wrong_total(&self, total: f64) -> Option<Notice> {
        let is_known = total.is_finite() && self.most.is_finite();
        let (most, total) = (self.most, rounded(total));
        let range =
            self.own_range.as_ref().filter(|_| is_known && (total - most).abs() > SCORE_SLACK)?;
        Some(range.complaint(format!("goes up to {most} points, but full marks come to {total}")))
    }
}

/// Those of a folder's cases, and those of its folders. All go in one order, by their base names.
fn positions(folder: &Folder) -> (Vec<usize>, Vec<usize>) {
    let of_cases =
        Vec::from_iter(folder.cases.iter().map(|declared| declared.case.input.file_stem()));
    let of_children = Vec::from_iter(folder.children.iter().map(|child| child.name.file_name()));
    let mut names = [&of_cases[..], &of_children].concat();
    names.sort();
    let position = |name: &Option<&OsStr>| names.partition_point(|other| other < name);
    (of_cases.iter().map(position).collect(), of_children.iter().map(position).collect())
}

fn score(setting: &Setting) -> Parsed<f64> {
    match setting.numbers().as_deref() {
        Some(&[score]) if score.is_finite() => Ok(score),
        _ => Err(setting.must_be("a number")),
    }
}

fn range(setting: &Setting) -> Parsed<(f64, f64)> {
    match setting.numbers().as_deref() {
        Some(&[least, most]) if least <= most => Ok((least, most)),
        _ => Err(setting.must_be("the least score and the most, such as `0 100`")),
    }
}
