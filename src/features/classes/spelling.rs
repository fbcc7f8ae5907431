//! The names that Moodle and Canvas give to the entries of a download.

use std::sync::LazyLock;

use regex::Regex;

/// `Ann Lee_4107_assignsubmission_file`, which is a folder, or the same with `_hw1.py` after it. The
/// default group has no number.
static MOODLE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?s)^(?<name>.+?)(_(?<id>[0-9]+))?_assignsubmission_[a-z]+_?(?<file>.*)$";
    Regex::new(pattern).expect("the pattern is valid")
});
/// `leeann_LATE_4107_880213_hw1-1.py`, or `leeann_4107_text.html` for what was typed into the page.
/// Under anonymous grading there is no name.
static CANVAS: LazyLock<Regex> = LazyLock::new(|| {
    let student = r"((?<name>.+?)_)??((?<late>LATE|late)_)?(?<id>[1-9][0-9]*)";
    let file = r"(?<upload>[1-9][0-9]*)_(?<file>.+)|(?<page>(text|link)\.html)";
    Regex::new(&format!("(?s)^{student}_({file})$")).expect("the pattern is valid")
});
/// Canvas numbers a file whose name the student has used before, even in another assignment.
static REPEAT_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)^(?<stem>.+)-[0-9]{1,3}(?<extension>\.[^.]+)?$").expect("the pattern is valid")
});

#[derive(Debug, Default, PartialEq)]
pub struct Spelling {
    pub name: String,
    pub id: Option<String>,
    pub is_late: bool,
    /// The file's own name. It is empty for a folder of Moodle's.
    pub file: String,
    /// Canvas's number for the upload, which is higher for a later one.
    pub upload: Option<u64>,
}

impl Spelling {
    pub fn of(entry: &str, is_folder: bool) -> Option<Self> {
        let found =
            MOODLE.captures(entry).or_else(|| CANVAS.captures(entry).filter(|_| !is_folder))?;
        let part = |name| found.name(name).map(|part| part.as_str().to_owned());
        let file = part("file").or(part("page")).unwrap_or_default();
        // Somebody may have zipped or renamed one of Moodle's folders.
        let lacks_a_stem = !is_folder && (file.is_empty() || file.starts_with('.'));
        Some(Self {
            name: part("name").or(part("id"))?,
            id: part("id"),
            is_late: part("late").is_some(),
            file: if lacks_a_stem { format!("submission{file}") } else { file },
            upload: part("upload").and_then(|number| number.parse().ok()),
        })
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

#[cfg(test)]
mod tests {
    use super::*;

    fn read(entry: &str, is_folder: bool) -> String {
        let Some(found) = Spelling::of(entry, is_folder) else { return "plain".into() };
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
            ("hw1_2026_01_ann.py", "plain"),
            ("hw1_ann.py", "plain"),
            ("ann_2026.py", "plain"),
        ] {
            assert_eq!(read(entry, false), meaning);
        }
    }
}
