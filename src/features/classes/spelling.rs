//! The names that services give to the entries of a download.

use std::str::FromStr;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::config::options::values::not_a_regex;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const GROUPS: [&str; 5] = ["name", "id", "file", "late", "attempt"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Service {
    Moodle,
    Blackboard,
    Brightspace,
    Canvas,
}

/// The first that matches holds. Canvas has two more groups: `upload`, and `page` for what was typed in.
static SERVICES: LazyLock<[(Service, Regex); 5]> = LazyLock::new(|| {
    let day = format!(r"({})[a-z]*\.? [0-9]{{1,2}}, [0-9]{{4}}", MONTHS.join("|"));
    let of_canvas = r"((?<upload>[1-9][0-9]*)_(?<file>.+)|(?<page>(text|link)\.html))";
    let patterns = [
        // `Ann Lee_4107_assignsubmission_file`, a folder, or the same with `_hw1.py`. The default group has no number.
        (
            Service::Moodle,
            r"(?<name>.+?)(_(?<id>[0-9]+))?_assignsubmission_[a-z]+_?(?<file>.*)".into(),
        ),
        // `HW 1_alee_attempt_2024-01-02-10-11-12_hw1.py`, or the same with only `.txt` for the receipt.
        (
            Service::Blackboard,
            r"(?<name>.+?_.+?)_attempt_(?<attempt>[0-9]{4}(-[0-9]{2}){5})_?(?<file>.*)".into(),
        ),
        // `4107-220 - Ann Lee - Oct 4, 2018 915 AM`, a folder, or the same with ` - hw1.py`.
        (
            Service::Brightspace,
            format!(
                r"(?<id>[0-9]+)-[0-9]+ - (?<name>.+?) ?- (?<attempt>{day} [0-9]{{3,4}} [AP]M)( - )?(?<file>.*)"
            ),
        ),
        // `LATE_anon_Xk3pQ_880213_hw1.py`, under anonymous grading.
        (Service::Canvas, format!("((?<late>LATE)_)?anon_(?<id>[A-Za-z0-9]{{5}})_{of_canvas}")),
        // `leeann_LATE_4107_880213_hw1-1.py`. A group's name stands where a student's would.
        (
            Service::Canvas,
            format!("((?<name>.+?)_)??((?<late>LATE|late)_)?(?<id>[1-9][0-9]*)_{of_canvas}"),
        ),
    ];
    patterns.map(|(service, pattern): (_, String)| {
        (service, Regex::new(&format!("(?s)^{pattern}$")).expect("the pattern is valid"))
    })
});

/// Canvas numbers a file whose name the student has used before, even in another assignment.
static REPEAT_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^(?<stem>.+)-[0-9]{1,3}(?<extension>\.[^.]+)?$").expect("the pattern is valid")
});

/// The user's own pattern, for a service that is not known.
#[derive(Debug, Clone)]
pub struct StudentPattern(pub Regex);

impl FromStr for StudentPattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let pattern = Regex::new(text).map_err(|error| not_a_regex(text, &error))?;
        let groups = Vec::from_iter(pattern.capture_names().flatten());
        if let Some(unknown) = groups.iter().find(|group| !GROUPS.contains(group)) {
            return Err(format!("the group `{unknown}` is none of {}", GROUPS.join(", ")));
        }
        if !groups.contains(&"name") && !groups.contains(&"id") {
            return Err(format!("`{text}` has no group for the student, such as (?<name>[^_]+)"));
        }
        Ok(Self(pattern))
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Spelling {
    /// Absent for the user's own pattern, and for an entry that follows none.
    pub service: Option<Service>,
    pub name: String,
    pub id: Option<String>,
    pub is_late: bool,
    /// The file's own name. It is empty for a folder that holds the submission itself.
    pub file: String,
    /// Canvas's number for the upload, which is higher for a later one.
    pub upload: Option<u64>,
    /// Greater for a later attempt.
    pub attempt: Vec<u64>,
}

impl Spelling {
    pub fn of(entry: &str, is_folder: bool, own: Option<&StudentPattern>) -> Option<Self> {
        let known =
            SERVICES.iter().filter(|(service, _)| !is_folder || *service != Service::Canvas);
        let mut patterns = own
            .map(|own| (None, &own.0))
            .into_iter()
            .chain(known.map(|(service, pattern)| (Some(*service), pattern)));
        patterns.find_map(|(service, pattern)| {
            Self::of_match(&pattern.captures(entry)?, service, entry, is_folder)
        })
    }

    fn of_match(
        found: &Captures,
        service: Option<Service>,
        entry: &str,
        is_folder: bool,
    ) -> Option<Self> {
        let part = |name| found.name(name).map(|part| part.as_str().to_owned());
        let file = part("file")
            .or(part("page"))
            .unwrap_or_else(|| if is_folder { String::new() } else { entry.into() });
        // Somebody may have zipped or renamed one of a service's folders.
        let lacks_a_stem = !is_folder && (file.is_empty() || file.starts_with('.'));
        let attempt = part("attempt").unwrap_or_default();
        let spelling = Self {
            service,
            name: part("name").or(part("id"))?,
            id: part("id"),
            is_late: part("late").is_some_and(|mark| !mark.is_empty()),
            file: if lacks_a_stem { format!("submission{file}") } else { file },
            upload: part("upload").and_then(|number| number.parse().ok()),
            attempt: if service == Some(Service::Brightspace) {
                time_of(&attempt)?
            } else {
                numbers_in(&attempt)
            },
        };
        // A file's name must not lead out of the student's folder.
        Some(spelling).filter(|spelling| spelling.file != "..")
    }

    /// The file's name before Canvas numbered it, if it may have.
    pub fn unnumbered(&self) -> Option<String> {
        let found = REPEAT_NUMBER.captures(&self.file).filter(|_| self.upload.is_some())?;
        Some(format!(
            "{}{}",
            &found["stem"],
            found.name("extension").map_or("", |end| end.as_str())
        ))
    }
}

fn numbers_in(text: &str) -> Vec<u64> {
    text.split(|letter: char| !letter.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok())
        .collect()
}

/// `Oct 4, 2018 915 AM` as its year, month, day and time of day.
fn time_of(text: &str) -> Option<Vec<u64>> {
    let month = MONTHS.iter().position(|month| text.starts_with(month))?;
    let [day, year, time] = numbers_in(text)[..] else { return None };
    Some(vec![year, month as u64, day, time % 1200 + if text.ends_with("PM") { 1200 } else { 0 }])
}

/// Blackboard puts the assignment's name before each student's, and either may have a `_`. Unless that
/// is `known`, it is what all the names start with.
pub fn drop_assignment_name<'a>(all: impl Iterator<Item = &'a mut Spelling>, known: Option<&str>) {
    let mut all =
        Vec::from_iter(all.filter(|spelling| spelling.service == Some(Service::Blackboard)));
    let Some(first) = all.first().map(|spelling| spelling.name.clone()) else { return };
    let mut leads =
        known.into_iter().chain(first.rmatch_indices('_').map(|(end, _)| &first[..=end]));
    let shared = leads
        .find(|lead| all.iter().all(|spelling| spelling.name.starts_with(lead)))
        .map_or(0, str::len);
    all.iter_mut().for_each(|spelling| drop(spelling.name.drain(..shared)));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(entry: &str, is_folder: bool) -> String {
        let Some(found) = Spelling::of(entry, is_folder, None) else { return "plain".into() };
        let file = found.unnumbered().unwrap_or(found.file);
        format!("{}|{}|{}|{file}", found.name, found.id.unwrap_or_default(), found.is_late)
    }

    #[test]
    fn moodle_names_give_the_student_and_the_file() {
        for (entry, is_folder, meaning) in [
            ("Ann Lee_4107_assignsubmission_file", true, "Ann Lee|4107|false|"),
            ("김 민수_9_assignsubmission_file_", true, "김 민수|9|false|"),
            ("Group 2_15_assignsubmission_onlinetext", true, "Group 2|15|false|"),
            ("Default group_assignsubmission_file", true, "Default group||false|"),
            ("Ann Lee_4107_assignsubmission_file_hw_1-2.py", false, "Ann Lee|4107|false|hw_1-2.py"),
            ("Ann_1_assignsubmission_file_.zip", false, "Ann|1|false|submission.zip"),
        ] {
            assert_eq!(read(entry, is_folder), meaning);
        }
    }

    #[test]
    fn canvas_names_give_the_student_and_the_file() {
        for (entry, meaning) in [
            ("leeann_4107_880213_hw1.py", "leeann|4107|false|hw1.py"),
            ("leeann_LATE_4107_880213_Main-1.java", "leeann|4107|true|Main.java"),
            ("lee_ann_late_4107_880213_Makefile-12", "lee_ann|4107|true|Makefile"),
            ("leeann_4107_880213_2_3_sum.c", "leeann|4107|false|2_3_sum.c"),
            ("leeann_4107_text.html", "leeann|4107|false|text.html"),
            ("LATE_4107_880213_a.c", "4107|4107|true|a.c"),
            ("LATE_anon_Xk3pQ_880213_a-2.c", "Xk3pQ|Xk3pQ|true|a.c"),
            ("hw1_2026_01_ann.py", "plain"),
            ("hw1_ann.py", "plain"),
            ("ann_2026.py", "plain"),
        ] {
            assert_eq!(read(entry, false), meaning);
        }
    }

    #[test]
    fn the_times_of_brightspace_sort_across_noon_months_and_years() {
        let times = [
            "Dec 31, 2025 1159 PM", "Apr 9, 2026 1205 AM", "Apr 9, 2026 915 AM",
            "Apr 9, 2026 1201 PM", "Apr 9, 2026 101 PM", "Apr 10, 2026 101 AM",
            "August 1, 2026 101 AM",
        ];
        assert!(times.map(|time| time_of(time).unwrap()).is_sorted());
    }
}
