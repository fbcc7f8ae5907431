//! Timing commands in turn, so that the machine's moods fall on all alike.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::Value;

pub const CASERUN: &str = env!("CARGO_BIN_EXE_caserun");
pub const ROUNDS: usize = 7;
/// For work on both cores at once, which the machine's other tenants disturb the most.
pub const PARALLEL_ROUNDS: usize = 31;

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median of each measurement over the usual number of rounds.
pub fn in_turn<const N: usize>(measurements: [&dyn Fn() -> f64; N]) -> [f64; N] {
    in_rounds(ROUNDS, measurements)
}

pub fn in_rounds<const N: usize>(count: usize, measurements: [&dyn Fn() -> f64; N]) -> [f64; N] {
    // Writing out the files that were just made would take a core from the first rounds.
    seconds(&mut command("sync"), 0);
    let rounds: Vec<[f64; N]> = (0..count).map(|_| measurements.map(|measure| measure())).collect();
    std::array::from_fn(|at| median(rounds.iter().map(|round| round[at]).collect()))
}

/// Cargo's library path would slow the start of every program.
pub fn command(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env_remove("LD_LIBRARY_PATH").stdout(Stdio::null()).stderr(Stdio::null());
    command
}

pub fn seconds(command: &mut Command, expected_exit: i32) -> f64 {
    let began = Instant::now();
    assert_eq!(command.status().unwrap().code(), Some(expected_exit), "{command:?}");
    began.elapsed().as_secs_f64()
}

pub fn shell(script: &str, expected_exit: i32) -> f64 {
    seconds(command("sh").args(["-c", script]), expected_exit)
}

pub fn caserun(arguments: &str, expected_exit: i32) -> f64 {
    seconds(command(CASERUN).args(arguments.split(' ')), expected_exit)
}

/// The CPU time of a passing run and all that it starts, by bash's `time`.
pub fn cpu_seconds(arguments: &str) -> f64 {
    let script = format!("TIMEFORMAT='%3U %3S'; {{ time \"$0\" {arguments} 2>&1; }} 2>cpu");
    seconds(command("bash").args(["-c", &script, CASERUN]), 0);
    let figures = fs::read_to_string("cpu").unwrap();
    figures.split_whitespace().map(|figure| figure.parse::<f64>().unwrap()).sum()
}

/// The `wall_ns` of each case of a fresh `caserun -j 1`, in seconds.
pub fn seconds_by_case(arguments: &str) -> Vec<f64> {
    caserun(&format!("{arguments} -j 1 -t 100"), 0);
    let summary: Value =
        serde_json::from_slice(&fs::read(".caserun/summary.json").unwrap()).unwrap();
    let cases = summary["cases"].as_array().unwrap();
    cases.iter().map(|case| case["wall_ns"].as_f64().unwrap() / 1e9).collect()
}

/// By GNU time; not a number where that is not installed.
pub fn peak_mib(arguments: &str) -> f64 {
    let _ = command("/usr/bin/time")
        .args(["-q", "-f", "%M", "-o", "peak", CASERUN])
        .args(arguments.split(' '))
        .status();
    fs::read_to_string("peak")
        .ok()
        .and_then(|kib| kib.trim().parse::<f64>().ok())
        .map_or(f64::NAN, |kib| kib / 1024.0)
}

pub fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

pub fn time(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{:.1} µs", seconds * 1e6),
        ..1.0 => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}

/// `large` is ten times the work of `small`.
pub fn report_scaling(what: &str, [small, large]: [&str; 2], measure: impl Fn(&str) -> f64) {
    let [before, after] = in_turn([&|| measure(small), &|| measure(large)]);
    println!(
        "  10× {what}: {:.1}× the time, {:.1}× the memory",
        after / before,
        peak_mib(large) / peak_mib(small)
    );
}
