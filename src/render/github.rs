//! GitHub Actions: annotations, and keeping other text from being read as a command.

use std::borrow::Cow;
use std::path::PathBuf;

use super::style::unpainted;
use super::{bench, failure};
use crate::files;
use crate::summary::{CaseResult, Summary};
use crate::text::path_text;
use crate::units::counted;
use crate::verdict::Verdict;

/// GitHub shows this many errors of a step, and as many warnings.
const ANNOTATIONS: usize = 10;
const MESSAGE_CHARS: usize = 4000;
pub const STEP_SUMMARY_BYTES: usize = 1 << 20;

// Stand-ins for `##[`, one for each kind of text.
pub const IN_TEXT: &str = "##⟦";
pub const IN_JSON: &str = "##\\u005b";
pub const IN_MARKUP: &str = "##&#91;";

pub fn is_active() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// The runner obeys `::` at the start of a line and `##[` anywhere in one. `stand_in` replaces
/// the latter, in a spelling that suits the format.
pub fn defused<'a>(text: &'a str, stand_in: &str) -> Cow<'a, str> {
    if !is_active() {
        return text.into();
    }
    let line = |line: &str| {
        let lead = if unpainted(line).trim_start().starts_with("::") { "│" } else { "" };
        format!("{lead}{}", line.replace("##[", stand_in))
    };
    text.split_inclusive('\n').map(line).collect::<String>().into()
}

pub fn annotations(summary: &Summary) -> String {
    let builds = summary.failed_builds.iter().map(|build| {
        command(
            "error",
            &[("title", format!("CE {}", build.engine))],
            &failure::quoted("", &build.log),
        )
    });
    let suite = bench::suite_slowdown(summary)
        .map(|message| command("error", &[("title", "slower".into())], &message));
    let cases = summary.cases.iter().filter_map(|case| annotation(case, summary));
    let mut errors: Vec<_> = builds.chain(suite).chain(cases).collect();
    if errors.len() > ANNOTATIONS {
        let more = counted(errors.split_off(ANNOTATIONS - 1).len(), "more failure");
        errors.push(command(
            "error",
            &[("title", "caserun".into())],
            &format!("{more}; see the step summary"),
        ));
    }
    let warnings = summary
        .warnings
        .iter()
        .take(ANNOTATIONS)
        .map(|warning| command("warning", &[("title", "caserun".into())], warning));
    errors.into_iter().chain(warnings).collect()
}

fn annotation(case: &CaseResult, summary: &Summary) -> Option<String> {
    let (kind, message) = match case.verdict {
        Verdict::Accepted => ("slower".into(), bench::slowdown(case)?),
        Verdict::Skipped | Verdict::BuildFailed => return None,
        verdict => (verdict.to_string(), failure::whole(case)),
    };
    // A summary from release 1 does not say where it was made.
    let folder = case.folder.as_ref().or(summary.folder.as_ref());
    let folder = folder.map_or_else(files::place_in_checkout, PathBuf::from);
    let file = files::tidy(&folder.join(&*case.name()));
    Some(command(
        "error",
        &[("file", path_text(&file)), ("title", format!("{kind} {}", case.name()))],
        &message,
    ))
}

fn command(level: &str, properties: &[(&str, String)], message: &str) -> String {
    let data = |text: &str| {
        text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace("##[", IN_TEXT)
    };
    let property = |(name, value): &(&str, String)| {
        format!("{name}={}", data(value).replace(':', "%3A").replace(',', "%2C"))
    };
    let message: String = unpainted(message).trim_end().chars().take(MESSAGE_CHARS).collect();
    format!(
        "::{level} {}::{}\n",
        Vec::from_iter(properties.iter().map(property)).join(","),
        data(&message)
    )
}
