//! The built-in engines.

use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use crate::measure::*;

const SHAPES: [(&str, &str); 8] = [
    ("stones", "open"),
    ("stones", "column"),
    ("stones", "walls"),
    ("stones", "zigzag"),
    ("disks", "narrow"),
    ("disks", "wide"),
    ("dust", "sparse"),
    ("dust", "dense"),
];
const CASES: u64 = 40;

fn generate(folder: &str, engine: &str, options: &str, count: u64) {
    for seed in 1..=count {
        let arguments = format!("gen {engine} --seed {seed} {options}");
        write(
            format!("{folder}/{seed}.in"),
            Command::new(CASERUN).args(arguments.split(' ')).output().unwrap().stdout,
        );
    }
    caserun(&format!("bless {folder} -e {engine}"), 0);
}

fn compile(source: &Path, name: &str) {
    seconds(command("g++").args(["-O2", "-o", name]).arg(source), 0);
}

/// `baselines` holds stones.cpp, disks.cpp and dust.cpp.
pub fn against_others(baselines: Option<&Path>) {
    if let Some(folder) = baselines {
        write("./empty.cpp", "#include <iostream>\nint main() { std::cout << 0; }");
        compile("empty.cpp".as_ref(), "empty.exe");
        ["stones", "disks", "dust"]
            .iter()
            .for_each(|name| compile(&folder.join(format!("{name}.cpp")), &format!("{name}.exe")));
    }
    for (engine, shape) in SHAPES {
        generate(shape, engine, &format!("--size max --shape {shape}"), CASES);
        let ours = || mean(seconds_by_case(&format!("{shape} -e {engine}")));
        let theirs = || {
            let beyond_start_up = |seed| {
                let input = || File::open(format!("{shape}/{seed}.in")).unwrap();
                let process = |name| seconds(command(format!("./{name}.exe")).stdin(input()), 0);
                process(engine) - process("empty")
            };
            baselines.map_or(f64::NAN, |_| mean((1..=CASES).map(beyond_start_up).collect()))
        };
        let [ours, theirs] = in_turn([&ours, &theirs]);
        // One run of one case is plenty for a form that may take seconds. It also checks the answer.
        let naive = seconds_by_case(&format!("{shape}/1.in -e {engine}:naive"))[0];
        print!("  {engine} {shape}: {} a case, naive {}", time(ours), time(naive));
        if baselines.is_some() {
            print!(", C++ {} ({:.0}×)", time(theirs), theirs / ours);
        }
        println!();
    }
}

fn mean(values: Vec<f64>) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn grid(rows: usize, cell: impl Fn(usize, usize) -> i64) -> String {
    (0..rows)
        .map(|row| {
            Vec::from_iter((0..50).map(|column| cell(row, column).to_string())).join(" ") + "\n"
        })
        .collect()
}

pub fn scaling() {
    let noise = |row: usize, column: usize| {
        ((row * 50 + column) as u64 * 2_654_435_761 % 59_999 + 1) as i64
    };
    let stones = |rows: usize, drops: usize| {
        let columns: String =
            (0..drops).map(|drop| format!("{}\n", noise(drop, 0) % 30 + 1)).collect();
        format!("{rows} 30\n{}{drops}\n{columns}", format!("{}\n", ".".repeat(30)).repeat(rows))
    };
    let disks = |rows: usize, turns: usize| {
        format!("{rows} 50 {turns}\n{}{}", grid(rows, noise), "7 0 3\n".repeat(turns))
    };
    let dust = |rows: usize, seconds: usize| {
        format!(
            "{rows} 50 {seconds}\n{}",
            grid(rows, |row, column| if column == 0 && row / 2 == 5 {
                -1
            } else {
                noise(row, column)
            })
        )
    };
    let pairs = [
        ("stones", "rows", [stones(30_000, 100_000), stones(300_000, 100_000)]),
        ("stones", "steps", [stones(100_000, 100_000), stones(100_000, 1_000_000)]),
        ("disks", "rows", [disks(100, 1000), disks(1000, 1000)]),
        ("disks", "steps", [disks(100, 1000), disks(100, 10_000)]),
        ("dust", "rows", [dust(100, 1000), dust(1000, 1000)]),
        ("dust", "steps", [dust(100, 1000), dust(100, 10_000)]),
    ];
    for (engine, what, [small, large]) in pairs {
        let folders = ["small", "large"].map(|size| format!("{size}-{what}/{engine}"));
        for (folder, input) in folders.iter().zip([small, large]) {
            write(format!("{folder}/1.in"), input);
            caserun(&format!("bless {folder}"), 0);
        }
        report_scaling(&format!("{engine} {what}"), [&folders[0], &folders[1]], |folder| {
            seconds_by_case(folder)[0]
        });
    }
}

pub fn two_jobs() {
    for (engine, shape) in SHAPES {
        generate(
            &format!("cases/{engine}/{shape}"),
            engine,
            &format!("--size max --shape {shape}"),
            CASES,
        );
    }
    // Two runs that share nothing show what the second core is worth on this machine.
    let side_by_side = || {
        let began = Instant::now();
        std::thread::scope(|scope| (0..2).for_each(|_| _ = scope.spawn(|| caserun("-j 1", 0))));
        began.elapsed().as_secs_f64()
    };
    let [one, two, pair] =
        in_rounds(PARALLEL_ROUNDS, [&|| caserun("-j 1", 0), &|| caserun("-j 2", 0), &side_by_side]);
    println!(
        "  320 full-size cases: -j 1 {}, -j 2 {} ({:.2}×); two separate runs at once gain {:.2}×",
        time(one),
        time(two),
        one / two,
        2.0 * one / pair
    );
}
