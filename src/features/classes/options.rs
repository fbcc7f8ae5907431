//! What the flags and the config say of a class's submissions.

use std::path::PathBuf;

use clap::Args;
use serde::Deserialize;
use toml::Spanned;

use super::gradescope::Release;
use super::spelling::StudentPattern;
use crate::config::options::values::like_flag;
use crate::config::options::words::one_or_many;
use crate::config::{
    ConfigTable, ConfigText, Flags, Reserved, Settings, TreeSteps, flag, path_flag,
};
use crate::support::error::{Result, fail};
use crate::support::extras::Extras;
use crate::support::paths::real_path;

/// The submissions that take the place of the engines.
pub struct ClassSettings {
    /// A folder or a zip. It is absolute.
    pub download: PathBuf,
    /// The names or ids of the students to grade. With none, all are graded.
    pub students: Vec<String>,
    pub pattern: Option<StudentPattern>,
}

#[derive(Debug, Clone, Default, Args, Deserialize)]
#[serde(default)]
pub struct ClassOptions {
    /// A folder, a zip or a tar file with an entry for each student, to run in place of an engine
    #[arg(long, value_name = "PATH", help_heading = "Class")]
    pub submissions: Option<PathBuf>,
    /// Only the student with this name or id; may be repeated
    #[arg(long, value_name = "NAME", help_heading = "Class")]
    #[serde(deserialize_with = "one_or_many")]
    pub student: Vec<String>,
    /// How the entries are named, by the groups `name`, `id`, `file`, `late` and `attempt`
    #[arg(long, value_name = "REGEX", help_heading = "Class")]
    #[serde(rename = "student-pattern", deserialize_with = "like_flag")]
    pub student_pattern: Option<StudentPattern>,
}

#[derive(clap::Args, Deserialize)]
#[command(next_help_heading = "Class")]
pub struct FeedbackOptions {
    /// Write a file for each student, with nothing of the hidden cases but their verdicts
    #[arg(long, value_name = "DIR")]
    feedback: Option<PathBuf>,
    /// Write the same for one engine, as Gradescope's results.json
    #[arg(long, value_name = "FILE")]
    gradescope: Option<PathBuf>,
    /// When Gradescope shows students their hidden cases and their score [default: visible]
    #[arg(long, value_name = "WHEN")]
    #[serde(rename = "gradescope-hidden")]
    pub gradescope_hidden: Option<Release>,
}

pub const TABLE: ConfigTable =
    ConfigTable { name: "submission", keys: &["build", "run", "main"], read };

/// Is among the settings' extras if the programs are students', or if a report is to go to students.
struct ForStudents;

pub fn is_for_students(settings: &Settings) -> bool {
    settings.extras.get::<ForStudents>().is_some()
}

pub fn gives_feedback(settings: &Settings) -> bool {
    settings.reports.iter().any(|report| [FEEDBACK_KEY, GRADESCOPE_KEY].contains(&report.format))
}

pub const FEEDBACK_KEY: &str = "feedback";
pub const GRADESCOPE_KEY: &str = "gradescope";

pub fn submission_table(settings: &Settings) -> Option<&TreeSteps> {
    settings.extras.get()
}

fn read(text: &ConfigText, extras: &mut Extras) -> Result<()> {
    #[derive(Deserialize)]
    struct Tables {
        submission: Option<Spanned<TreeSteps>>,
    }
    let Some(table) = text.part::<Tables>()?.submission else { return Ok(()) };
    if table.get_ref().run.is_some() && table.get_ref().main.is_some() {
        return Err(text.error(table.span().start, "[submission] takes `run` or `main`, not both"));
    }
    extras.set(table.into_inner());
    Ok(())
}

pub fn settle(settings: &mut Settings, flags: &Flags) -> Result<()> {
    let class = class_to_grade(settings)?;
    let given = settings.options::<ClassOptions>();
    let (typed, download) =
        (given.typed.cloned(), given.path(|options| options.submissions.clone()));
    let reports = settings.options::<FeedbackOptions>();
    let takes_reports = reports.typed.is_some();
    let feedback = reports.both_paths(|options| options.feedback.clone());
    let gradescope = reports.both_paths(|options| options.gradescope.clone());
    let [has_typed_report, has_configured_report] =
        [0, 1].map(|at| feedback[at].is_some() || gradescope[at].is_some());

    let is_always_for_students = class.is_some()
        || submission_table(settings).is_some()
        || typed.is_some() && has_configured_report;
    if is_always_for_students || has_typed_report {
        settings.extras.set(ForStudents);
        if settings.rulebook.top_level.sandbox.is_none() {
            settings.rulebook.top_level.sandbox = Some(true);
            // A rerun writes no report, so it must be told.
            let sandbox = &mut settings.rerun.options.sandbox;
            *sandbox = sandbox.or((!is_always_for_students).then_some(true));
        }
    }
    if takes_reports {
        settings.add_report(FEEDBACK_KEY, feedback, flags);
        settings.add_report(GRADESCOPE_KEY, gradescope, flags);
    }
    let typed = typed.unwrap_or_default();
    if !typed.student.is_empty() {
        // The marks of one student must not replace those of the class.
        settings.reports.retain(|report| !report.is_configured || report.format == FEEDBACK_KEY);
    }
    settings.rerun.more += &path_flag("--submissions", &typed.submissions);
    settings.rerun.more += &flag(
        "student-pattern",
        &typed.student_pattern.as_ref().map(|pattern| pattern.0.as_str()).into(),
    );
    let path = download.map(|path| real_path(&settings.project.absolute(path)));
    settings
        .selection
        .reserved
        .extend(path.map(|path| Reserved { path, contents: "the submissions" }));
    class.into_iter().for_each(|class| settings.extras.set(class));
    Ok(())
}

fn class_to_grade(settings: &Settings) -> Result<Option<ClassSettings>> {
    let given = settings.options::<ClassOptions>();
    let Some(typed) = given.typed else { return Ok(None) };
    let has_an_engine = !settings.rulebook.flags.engine.is_empty();
    if typed.submissions.is_some() && has_an_engine {
        fail!("--submissions names the programs to run, so it cannot go with an engine");
    }
    // An engine that is typed beats the config's submissions, as it does the config's engine.
    let download = given.path(|options| options.submissions.clone()).filter(|_| !has_an_engine);
    if download.is_none() && !typed.student.is_empty() {
        fail!("--student chooses among the submissions, so it needs --submissions");
    }
    let students =
        given.value(|options| Some(options.student.clone()).filter(|names| !names.is_empty()));
    Ok(download.map(|path| ClassSettings {
        download: settings.project.absolute(path),
        students: students.unwrap_or_default(),
        pattern: given.value(|options| options.student_pattern.clone()),
    }))
}
