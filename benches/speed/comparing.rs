//! The comparisons that cost more than a pass over the bytes.

use crate::measure::*;

/// One line of 100 MiB: right, and then wrong in its last number.
pub fn numbers() {
    let mut line = String::new();
    for number in 1_u64.. {
        line += &format!("{} ", number * number % 1_000_003);
        if line.len() >= 100 << 20 {
            break;
        }
    }
    write("t/1.out", format!("{line}1\n"));
    for (what, last, exit) in [("right", 1, 0), ("wrong at its end", 2, 1)] {
        write("t/1.in", format!("{line}{last}\n"));
        let [numbers, lines] = in_turn([&|| caserun("t -e cat --compare numbers", exit), &|| {
            caserun("t -e cat", exit)
        }]);
        println!(
            "  a line of 100 MiB, {what}: numbers {}; lines {} ({:.2}×)",
            time(numbers),
            time(lines),
            numbers / lines
        );
    }
}

/// About 60 MB in each text. The two are equal as JSON, and not as text.
pub fn json() {
    let keys = || 1_000_000..5_000_000;
    let texts = [
        (
            "an array of digits",
            format!("[{}1]", "1,".repeat(30_000_000)),
            format!("[{}1.0]", "1,".repeat(30_000_000)),
        ),
        (
            "an object in reverse order",
            format!(
                "{{{}\"\":0}}",
                String::from_iter(keys().map(|key| format!("\"{key}\":1234,")))
            ),
            format!(
                "{{{}\"\":0}}",
                String::from_iter(keys().rev().map(|key| format!("\"{key}\":1234,")))
            ),
        ),
    ];
    for (what, expected, actual) in texts {
        write("t/1.out", expected);
        write("t/1.in", actual);
        let arguments = "t -e cat --compare json";
        println!(
            "  60 MB of JSON, {what}: {}; {:.0} MiB",
            time(caserun(arguments, 0)),
            peak_mib(arguments)
        );
    }
}
