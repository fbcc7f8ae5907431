//! How evenly shards share out cases of very different lengths.

use crate::measure::*;

const SHARDS: usize = 8;
const CASES: usize = 200;

/// The cases sleep for 10 to 500 ms, and a few long ones take much of the whole.
pub fn balance() {
    for number in 0..CASES {
        let rank = 1 + number * 37 % CASES;
        write(format!("t/{number}.in"), format!("{:.4}\n", 2.0 / (rank + 3) as f64));
        write(format!("t/{number}.out"), "");
    }
    write("./caserun.toml", "engine = 'xargs sleep'\njobs = 1");
    caserun("t --json whole.json", 0);
    for (what, flags) in [("in turn", ""), ("balanced", " --balance whole.json")] {
        let times = Vec::from_iter(
            (1..=SHARDS).map(|index| caserun(&format!("t --shard {index}/{SHARDS}{flags}"), 0)),
        );
        let (slowest, even) =
            (times.iter().copied().fold(0.0, f64::max), times.iter().sum::<f64>() / SHARDS as f64);
        println!(
            "  the slowest of {SHARDS} shards, {what}: {}; an even split {} ({:.2}×)",
            time(slowest),
            time(even),
            slowest / even
        );
    }
}
