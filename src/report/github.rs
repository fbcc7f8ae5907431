//! GitHub Actions: annotations, the step summary, and keeping other text from being read as a command.

use std::borrow::Cow;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::assessment::Assessment;
use super::style::Ink;
use super::{failure, markdown, terminal};
use crate::model::summary::JobResult;
use crate::model::{Location, Notice, Verdict};
use crate::support::error::{Context, Result};
use crate::support::paths;
use crate::support::text::{Printable, path_text};
use crate::support::units::counted;

/// GitHub shows this many errors of a step, and as many warnings.
const ANNOTATIONS: usize = 10;
const MESSAGE_CHARS: usize = 4000;
const STEP_SUMMARY_BYTES: usize = 1 << 20;

// Stand-ins for `##[`, one for each kind of text.
pub const IN_TEXT: &str = "##⟦";
pub const IN_JSON: &str = "##\\u005b";
pub const IN_MARKUP: &str = "##&#91;";

pub fn is_active() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// GitHub's runner obeys `::` at the start of a line and `##[` anywhere in one. `stand_in` replaces
/// the latter, in a spelling that suits the format.
pub fn defused<'a>(text: &'a str, stand_in: &str) -> Cow<'a, str> {
    if !is_active() {
        return text.into();
    }
    let line = |line: &str| {
        let without_colours = anstream::adapter::strip_str(line).to_string();
        let lead = if without_colours.trim_start().starts_with("::") { "│" } else { "" };
        format!("{lead}{}", line.replace("##[", stand_in))
    };
    text.split_inclusive('\n').map(line).collect::<String>().into()
}

/// `root` is this project's, for a summary that does not say where it was made.
pub fn annotations(assessment: &Assessment, root: &Path) -> String {
    let summary = assessment.summary;
    let mut errors = Vec::new();
    for build in &summary.failed_builds {
        errors.push(command(
            "error",
            &[("title", format!("CE {}", build.engine))],
            &failure::quoted(&build.log, Ink::Plain),
        ));
    }
    if let Some(message) = &assessment.slowdown {
        errors.push(command("error", &[("title", "slower".into())], message));
    }
    let folder =
        summary.folder.as_ref().map_or_else(|| paths::place_in_checkout(root), PathBuf::from);
    errors.extend(
        assessment
            .board_faults
            .iter()
            .chain(assessment.faults())
            .map(|fault| fault_annotation(fault, &folder)),
    );
    if summary.kind.expects_passes() {
        let logs = summary.build_logs();
        let results = summary.results.iter();
        let to_annotate =
            results.filter(|result| !result.known && !terminal::has_log(result, &logs));
        errors.extend(to_annotate.filter_map(|result| annotation(result, &folder, assessment)));
    }

    let own_title = [("title", "caserun".to_owned())];
    if errors.len() > ANNOTATIONS {
        let more = counted(errors.split_off(ANNOTATIONS - 1).len(), "more failure");
        errors.push(command("error", &own_title, &format!("{more}; see the step summary")));
    }
    let flaky = summary.results.iter().filter(|result| result.flaky).map(|result| {
        let properties = [
            ("file", file_of(result, &folder)),
            ("title", format!("flaky {}", failure::subject(result, summary.kind))),
        ];
        command(
            "warning",
            &properties,
            &String::from_iter(
                result.failed_runs.iter().take(1).map(|first| failure::whole(first, Ink::Plain)),
            ),
        )
    });
    let warnings =
        assessment.warnings().map(|warning| command("warning", &own_title, &warning.text()));
    errors.into_iter().chain(warnings.chain(flaky).take(ANNOTATIONS)).collect()
}

fn fault_annotation(fault: &Notice, run_folder: &Path) -> String {
    let mut properties = Vec::new();
    if let Some(path) = fault.place.path() {
        properties.push((
            "file",
            path_text(&paths::resolve(run_folder, &*Printable::of(path_text(path)))),
        ));
    }
    if let Location::Setting(_, Some(line)) = fault.place {
        properties.push(("line", line.to_string()));
    }
    properties.push(("title", "fault".into()));
    command("error", &properties, &fault.text())
}

fn annotation(result: &JobResult, run_folder: &Path, assessment: &Assessment) -> Option<String> {
    let (kind, message) = match result.verdict {
        Verdict::Accepted => ("slower".into(), assessment.slower_jobs.get(&result.job())?.clone()),
        Verdict::Skipped => return None,
        verdict => (verdict.to_string(), failure::whole(result, Ink::Plain)),
    };
    let mut properties = vec![("file", file_of(result, run_folder))];
    properties.extend(result.input_line.map(|line| ("line", line.to_string())));
    properties
        .push(("title", format!("{kind} {}", failure::subject(result, assessment.summary.kind))));
    Some(command("error", &properties, &message))
}

fn file_of(result: &JobResult, run_folder: &Path) -> String {
    path_text(&paths::resolve(
        result.folder.as_ref().map_or(run_folder, Path::new),
        &*result.name(),
    ))
}

fn command(level: &str, properties: &[(&str, String)], message: &str) -> String {
    let escaped = |text: &str| {
        text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace("##[", IN_TEXT)
    };
    let property = |(name, value): &(&str, String)| {
        format!("{name}={}", escaped(value).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties: Vec<String> = properties.iter().map(property).collect();
    let message: String = message.trim_end().chars().take(MESSAGE_CHARS).collect();
    format!("::{level} {}::{}\n", properties.join(","), escaped(&message))
}

/// Adds as much of the Markdown report as fits to the step's summary, if the step has one.
pub fn append_step_summary(assessment: &Assessment) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let append = || {
        let mut file = File::options().append(true).create(true).open(&path)?;
        let room = STEP_SUMMARY_BYTES.saturating_sub(file.metadata()?.len() as usize + 1);
        let text = markdown::render(assessment, room);
        if text.is_empty() { Ok(()) } else { write!(file, "\n{text}") }
    };
    append().context(|| format!("cannot write the step summary {}", path.display()))
}
