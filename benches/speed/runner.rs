//! The runner's own overhead.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use crate::measure::*;

const JOBS: usize = 2;

fn tiny_cases(folder: &str, count: usize) {
    for number in 0..count {
        write(
            format!("{folder}/{number}.in"),
            format!("2 2 1\n1 {}\n9 9\n2 0 1\n", 10 + number % 900),
        );
        write(format!("{folder}/{number}.out"), format!("{}\n", 11 + number % 900));
    }
}

/// Starts `cat` on each input with `posix_spawn`, throws its output away, and checks nothing.
pub fn bare_loop() {
    let work = |first| {
        for number in (first..1000).step_by(JOBS) {
            let input = File::open(format!("t/{number}.in")).unwrap();
            assert!(Command::new("/bin/cat").stdin(input).status().unwrap().success());
        }
    };
    std::thread::scope(|scope| (0..JOBS).for_each(|first| _ = scope.spawn(move || work(first))));
}

pub fn trivial_processes() {
    for number in 0..1000 {
        ["in", "out"]
            .iter()
            .for_each(|extension| write(format!("t/{number}.{extension}"), format!("{number}\n")));
    }
    let bare_loop = || seconds(command(std::env::current_exe().unwrap()).arg("--bare-loop"), 0);
    let [ours, bare] =
        in_rounds(PARALLEL_ROUNDS, [&|| caserun("t -e /bin/cat -j 2", 0), &bare_loop]);
    println!(
        "  1,000 cases through cat: {}; bare loop {} ({:.2}×)",
        time(ours),
        time(bare),
        ours / bare
    );
    // oj asks the network for a newer version of itself unless this file is fresh.
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let fresh = serde_json::json!({ "time": now, "version": "0.0.0" });
    write(
        "cache/online-judge-tools/pypi.json",
        serde_json::json!({ "online-judge-tools": fresh, "online-judge-api-client": fresh })
            .to_string(),
    );
    write("./turnt.toml", "command = \"/bin/cat {filename}\"\n");
    let others = [
        ("sh", "for f in t/*.in; do /bin/cat <$f | cmp -s - ${f%.in}.out || exit 1; done"),
        ("turnt", "turnt -j t/*.in"),
        ("oj", "XDG_CACHE_HOME=$PWD/cache oj test -d t -c /bin/cat -j 2"),
    ];
    for (tool, script) in others.into_iter().filter(|(tool, _)| {
        command("which").arg(tool).status().is_ok_and(|status| status.success())
    }) {
        let theirs = shell(script, 0);
        println!("  {tool}, one run: {} ({:.1}× caserun)", time(theirs), theirs / ours);
    }
}

pub fn many_tiny_cases() {
    tiny_cases("disks", 30_000);
    let [ours, theirs] =
        in_turn([&|| caserun("disks", 0), &|| shell("find disks -type f | xargs cat", 0)]);
    println!(
        "  30,000 cases: {}; find | xargs cat {} ({:.2}×); {:.0} MiB",
        time(ours),
        time(theirs),
        ours / theirs,
        peak_mib("disks")
    );
}

/// Both suites have the same inputs, which state two lines each, and run the same program.
pub fn inline_cases() {
    let mut known = String::new();
    for number in 0..10_000 {
        let code = "var total = total + 1;\n".repeat(20);
        let text = format!("{code}print {number}; // expect: {number}\nprint a; // expect: a\n");
        write(format!("paired/{number}.in"), &text);
        write(format!("paired/{number}.out"), format!("{number}\na\n"));
        let is_wrong = number % 10 == 0;
        write(
            format!("inline/{number}.in"),
            if is_wrong { text.replace("a;", "b;") } else { text },
        );
        known.extend(is_wrong.then(|| format!("WA inline/{number}.in\n")));
    }
    write("./known.txt", known);
    let engine = r#"engine = 'sed -n "s/^print \([^;]*\);.*/\1/p"'"#;
    write("./paired.toml", engine);
    let rules = r#"known-failures = "known.txt"
[[inline]]
pattern = '// expect: ?(.*)'
stdout = "$1"
[[inline]]
pattern = '// (Error.*)'
stderr = "[line {line}] $1"
exit-code = 65"#;
    write("./inline.toml", format!("{engine}\n{rules}"));
    let run = |name| caserun(&format!("{name} --config {name}.toml --strict -j 2"), 0);
    let [inline, paired] = in_turn([&|| run("inline"), &|| run("paired")]);
    println!(
        "  10,000 inline cases, 1,000 known to fail: {}; as many paired ones {} ({:.2}×)",
        time(inline),
        time(paired),
        inline / paired
    );
}

pub fn inline_commands() {
    for (name, command) in [("plain", "wc -c < %s"), ("piped", "cat %s | wc -c")] {
        for number in 0..1000 {
            let text = format!("// RUN: {command}\n{number}\n");
            write(format!("{name}/{number}.out"), format!("{}\n", text.len()));
            write(format!("{name}/{number}.t"), text);
        }
        let layout = "input = '*.t'\nexpected = '*.out'\ncompare = 'tokens'";
        write(
            "./shell.toml",
            format!("{layout}\nshell = true\nengine = '{}'", command.replace("%s", "{case.path}")),
        );
        let rule = "substitute = [['%s', '{case.path}']]\n[[inline]]\npattern = 'RUN:(.*)'\ncommand = '$1'";
        write("./inline.toml", format!("{layout}\n{rule}"));
        let run = |config| caserun(&format!("{name} --config {config}.toml --strict -j 2"), 0);
        let [inline, shell] = in_turn([&|| run("inline"), &|| run("shell")]);
        println!(
            "  1,000 cases of `{command}`: {} inline, {} under --shell ({:.2}×)",
            time(inline),
            time(shell),
            inline / shell
        );
    }
}

/// A case that `cat` gets wrong on its last line.
fn nearly_right(folder: &str, mebibytes: usize) {
    let body =
        format!("{}\n", "0123456789 ".repeat(3).trim_end().split_at(31).0).repeat(mebibytes << 15);
    write(Path::new(folder).join("1.in"), body.clone() + "wrong\n");
    write(Path::new(folder).join("1.out"), body + "right\n");
}

pub fn huge_wrong_output() {
    nearly_right("big", 100);
    let by_hand =
        || shell("cat big/1.in >copy; cmp copy big/1.out; status=$?; rm copy; exit $status", 1);
    let [ours, theirs] = in_turn([&|| caserun("big -e cat", 1), &by_hand]);
    println!(
        "  100 MiB: {}; cat and cmp {} ({:.2}×); {:.0} MiB",
        time(ours),
        time(theirs),
        ours / theirs,
        peak_mib("big -e cat")
    );
}

pub fn scaling() {
    tiny_cases("few/disks", 3_000);
    tiny_cases("many/disks", 30_000);
    report_scaling("cases", ["few", "many"], |arguments| caserun(arguments, 0));
    nearly_right("short", 10);
    nearly_right("long", 100);
    report_scaling("output", ["short -e cat", "long -e cat"], |arguments| caserun(arguments, 1));
}
