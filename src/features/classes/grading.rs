//! A class's part in a run: its engines, its plan, and its rows.

use std::collections::HashMap;
use std::sync::Arc;

use super::download::Class;
use super::options::{
    ClassSettings, FeedbackOptions, GRADESCOPE_KEY, gives_feedback, submission_table,
};
use super::summary::{Coverage, Student};
use crate::cases::SelectedCases;
use crate::config::{ProgramRef, Rulebook, Settings, SourceTree, flag};
use crate::model::summary::{JobResult, Solution, Summary};
use crate::os::SANDBOX_REFUSED;
use crate::program::{Program, ProgramCache, Resolver};
use crate::report::assessment::Assessment;
use crate::report::sheet::{Sheet, SheetColumn, as_text};
use crate::report::wording::shown;
use crate::run::RunPlan;
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};
use crate::support::text::Printable;

/// By the names of their engines.
#[derive(Clone)]
struct Students(HashMap<Printable, Student>);

pub fn lineup(selected: &mut SelectedCases, resolver: Resolver) -> Result<Option<Vec<ProgramRef>>> {
    let Some(wanted) = resolver.settings.extras.get::<ClassSettings>() else { return Ok(None) };
    let class = Class::read(wanted, resolver.settings, resolver.cancel)?;
    let engines = class.engines.clone();
    selected.extras.set(Arc::new(class));
    Ok(Some(engines))
}

/// Where the config has a `[submission]` table, a folder is one student's submission.
pub fn as_a_submission(engine: ProgramRef, resolver: Resolver) -> ProgramRef {
    match submission_table(resolver.settings) {
        Some(steps)
            if engine.tree.is_none()
                && !resolver.is_name(&engine.text)
                && engine.path().is_dir() =>
        {
            ProgramRef {
                tree: Some(SourceTree::of_folder(engine.path(), steps.clone()).into()),
                ..engine
            }
        }
        _ => engine,
    }
}

pub fn plan(plan: &mut RunPlan, cache: &mut ProgramCache) -> Result<()> {
    let settings = cache.settings();
    let wanted = settings.extras.get::<ClassSettings>();
    let Rulebook { flags, top_level, .. } = &settings.rulebook;
    plan.preamble.extras.store(Coverage {
        some_students: wanted.is_some_and(|class| !class.students.is_empty()),
        for_students: flags.sandbox.or(top_level.sandbox).is_some(),
    });
    plan.keeps_every_detail |= gives_feedback(settings);
    // Every submission has been built, so its unpacked files can go.
    let class = plan.preamble.extras.take::<Arc<Class>>();
    let mut students = HashMap::new();
    let mut rerun_flags: HashMap<String, Arc<str>> = HashMap::new();
    for job in &mut plan.jobs {
        let engine = &job.judge.engine;
        // A confined program can see the command lines of its other runs, and so could carry a hidden
        // input into the output of a visible case.
        job.goes_last |= job.case.is_hidden() && engine.sandbox.is_some();
        if engine.reference.tree.is_some() {
            students
                .entry(Printable::of(&engine.name))
                .or_insert_with(|| student_of(engine, class.as_deref()));
        }
        if class.is_some() {
            let flags = rerun_flags
                .entry(engine.name.clone())
                .or_insert_with_key(|name| rerun_flags_of(name, settings));
            job.rerun_flags = flags.clone();
        }
    }
    plan.preamble.extras.set(Students(students));
    let is_for_gradescope = settings.reports.iter().any(|report| report.format == GRADESCOPE_KEY);
    if is_for_gradescope
        && settings.options::<FeedbackOptions>().typed.is_some()
        && plan.engine_names().len() > 1
    {
        fail!(
            "--gradescope is for one engine, and this run has {}; see --feedback",
            plan.engine_names().len()
        );
    }
    Ok(())
}

/// A folder that is no part of a class has a student of its own name.
fn student_of(engine: &Program, class: Option<&Class>) -> Student {
    let lone = || Student { name: Printable::of(&engine.reference.text), ..Student::default() };
    let student =
        class.and_then(|class| class.students.get(&engine.name).cloned()).unwrap_or_else(lone);
    Student { built: engine.account.clone().unwrap_or_default(), ..student }
}

fn rerun_flags_of(student: &str, settings: &Settings) -> Arc<str> {
    let mut rerun = settings.rerun.clone();
    rerun.more += &flag("student", &student.into());
    rerun.text().into()
}

pub fn name_students(summary: &mut Summary, _: &RunPlan, _: &Settings, _: &Cancel) {
    let Some(Students(mut students)) = summary.extras.take() else { return };
    for solution in &mut summary.solutions {
        students
            .remove(&solution.engine)
            .into_iter()
            .for_each(|student| solution.extras.store(student));
    }
}

pub fn assess(assessment: &mut Assessment) {
    if !assessment.summary.is_of_a_class() {
        return;
    }
    assessment.engine_noun = "student";
    assessment.sheet_columns.push(add_columns);
    for row in assessment.boards.iter_mut().flat_map(|board| &mut board.rows) {
        let note = |student: &Student| {
            let late = if student.late { "late; " } else { "" };
            let is_news = row.results().any(JobResult::was_refused)
                && !student.built.contains(SANDBOX_REFUSED);
            format!("{late}{}{}", student.built, if is_news { "; the sandbox refused" } else { "" })
        };
        row.note = row.solution.student().map(note);
    }
}

fn add_columns<'a>(_: &'a Summary, _: &[&'a str], sheet: &mut Sheet<'a>) {
    for (place, heading) in ["name", "id", "late", "built"].into_iter().enumerate() {
        let field = move |solution: &Solution| {
            shown(solution.student().map(|student| student_fields(student)[place].clone()))
        };
        sheet.before_cases.push(SheetColumn::new(heading, field));
    }
}

/// Spreadsheets show a longer number with an exponent.
const LONGEST_ID: usize = 11;

/// An id stays a bare number where a spreadsheet would keep it whole, since an import matches on it.
fn student_fields(Student { name, id, late, built }: &Student) -> [String; 4] {
    let id = id.as_deref().unwrap_or_default();
    let survives =
        id.parse::<u64>().is_ok_and(|number| number.to_string() == id && id.len() <= LONGEST_ID);
    [
        as_text(name),
        if survives { id.into() } else { as_text(id) },
        late.to_string(),
        as_text(built),
    ]
}
