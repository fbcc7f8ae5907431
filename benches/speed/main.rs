//! Every speed target, each as a ratio of two things measured in turn in this run.
//!
//! `cargo bench --bench speed -- [--baselines DIR] [--earlier BINARY] [PART]...`, where the parts are named below.

#![allow(clippy::disallowed_methods, reason = "this runs only on Linux")]

mod class;
mod comparing;
mod dialogue;
mod engines;
mod growth;
mod measure;
mod mending;
mod observing;
mod redoing;
mod runner;
mod shards;
mod table;

fn main() {
    let mut words = std::env::args().skip(1).filter(|word| word != "--bench");
    let (mut baselines, mut earlier, mut wanted) = (None, None, Vec::new());
    let existing = |path: String| {
        std::path::absolute(path).ok().filter(|path| path.exists()).expect("no such path")
    };
    while let Some(word) = words.next() {
        match &*word {
            "--baselines" => baselines = words.next().map(existing),
            "--earlier" => earlier = words.next().map(existing),
            "--bare-loop" => return runner::bare_loop(),
            "--bare-table" => return table::bare_loop(),
            _ => wanted.push(word),
        }
    }
    let parts: [(&str, &dyn Fn()); 21] = [
        ("engines", &|| engines::against_others(baselines.as_deref())),
        ("spawn", &runner::trivial_processes),
        ("dialogue", &dialogue::round_trips),
        ("many", &runner::many_tiny_cases),
        ("inline", &runner::inline_cases),
        ("commands", &runner::inline_commands),
        ("table", &table::many_engines),
        ("class", &class::grading),
        ("edit", &mending::edit_to_verdict),
        ("page", &mending::memory_of_a_page),
        ("contest", &|| redoing::contest(earlier.as_deref())),
        ("reuse", &observing::reusing_a_command),
        ("builds", &|| observing::builds(earlier.as_deref())),
        ("generate", &redoing::generating),
        ("output", &runner::huge_wrong_output),
        ("numbers", &comparing::numbers),
        ("json", &comparing::json),
        ("shards", &shards::balance),
        ("scaling", &|| [runner::scaling, engines::scaling].iter().for_each(|part| part())),
        ("growth", &growth::ten_times_as_many),
        ("jobs", &engines::two_jobs),
    ];
    for (name, part) in
        parts.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        let folder = tempfile::tempdir().unwrap();
        std::env::set_current_dir(&folder).unwrap();
        println!("\n{name}");
        part();
    }
}
