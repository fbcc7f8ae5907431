//! The `limits` of `problem.yaml`.

use std::path::Path;

use super::domjudge;
use crate::config::HelperLimits;
use crate::features::packages::metadata::Positive;
use crate::features::packages::package::Margins;
use crate::features::packages::yaml::{Keys, Parsed, Setting};
use crate::model::{Notice, NoticeKind};
use crate::support::error::Result;
use crate::support::units::{ByteSize, Nanos};

/// These are the least that a judge must give, and caserun gives a compiler more.
const HARMLESS_KEYS: &[&str] = &["compilation_time", "compilation_memory"];

pub struct ProblemLimits {
    pub time: Option<Nanos>,
    pub memory: ByteSize,
    pub output: ByteSize,
    /// The most that a solution's files may come to.
    pub code: Option<ByteSize>,
    /// For a problem that has several.
    pub passes: u32,
    /// This key is BAPCtools' own.
    pub generator_time: Option<Nanos>,
    pub helpers: HelperLimits,
    pub margins: Margins,
}

impl ProblemLimits {
    pub fn read(
        mut keys: Keys,
        root: &Path,
        is_legacy: bool,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let declared_time = keys.value("time_limit", Setting::positive)?.map(Positive::seconds);
        let memory = keys.value("memory", Setting::positive)?;
        let output = keys.value("output", Setting::positive)?;
        let passes = keys.value("validation_passes", Setting::positive)?;
        let mut lenient = |key| or_warning(keys.value(key, Setting::positive), notices);
        let limits = Self {
            code: lenient("code").map(|kib| ByteSize((kib.0 * 1024.0) as u64)),
            generator_time: lenient("generator_time").map(Positive::seconds),
            helpers: HelperLimits {
                time: lenient("validation_time").map_or(Nanos::seconds(60), Positive::seconds),
                memory: lenient("validation_memory").map(Positive::mib).unwrap_or_default(),
                output: lenient("validation_output").map(Positive::mib).unwrap_or_default(),
            },
            time: domjudge::time_limit(declared_time, root, notices)?,
            memory: memory.map_or(ByteSize::mib(2048), Positive::mib),
            output: output.map_or(ByteSize::mib(8), Positive::mib),
            passes: passes.map_or(2, |count| count.0.ceil() as u32),
            margins: margins(&mut keys, is_legacy, notices),
        };
        notices.extend(keys.unknown(HARMLESS_KEYS));
        Ok(limits)
    }
}

fn margins(limits: &mut Keys, is_legacy: bool, notices: &mut Vec<Notice>) -> Margins {
    let usual = if is_legacy {
        Margins { below: 5.0, above: 2.0, ..Margins::default() }
    } else {
        Margins::default()
    };
    let mut multipliers = or_warning(limits.within("time_multipliers"), notices);
    let mut number = |keys: &mut Keys, key| or_warning(keys.value(key, Setting::positive), notices);
    let below = number(&mut multipliers, "ac_to_time_limit").or(number(limits, "time_multiplier"));
    let above =
        number(&mut multipliers, "time_limit_to_tle").or(number(limits, "time_safety_margin"));
    let resolution = number(limits, "time_resolution");
    // Whichever margin was meant, `verify` does not hold the limit to it.
    let unknown = multipliers.unknown(&[]).into_iter();
    notices
        .extend(unknown.map(|notice| notice.place.notice(NoticeKind::BAD_VALUE, notice.message)));
    Margins {
        below: below.map_or(usual.below, |factor| factor.0),
        above: above.map_or(usual.above, |factor| factor.0.max(1.0)),
        resolution: resolution.map_or(usual.resolution, Positive::seconds),
    }
}

/// For a value that solutions can be judged without, so that a slip in it need not stop a run.
fn or_warning<T: Default>(value: Parsed<T>, notices: &mut Vec<Notice>) -> T {
    value.unwrap_or_else(|mut slip| {
        slip.message += ", so it is not used";
        notices.push(slip);
        T::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Constants, Limits};

    #[test]
    fn a_validator_gets_at_least_the_time_that_the_format_promises() {
        for (text, seconds) in [("", 60), ("validation_time: 200", 200), ("validation_time: 1", 10)]
        {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("limits.yaml");
            std::fs::write(&path, text).unwrap();
            let keys = Keys::read(&path, &Constants::default(), &mut Vec::new()).unwrap();
            let read = ProblemLimits::read(keys, folder.path(), false, &mut Vec::new()).unwrap();
            let mut limits = Limits::default();
            limits.helpers = read.helpers;
            assert_eq!(limits.for_helper().time, Nanos::seconds(seconds));
        }
    }
}
