//! Ten times the suites, packages, groups or keys. A built-in engine runs the cases wherever it can,
//! so that starting processes does not hide the cost of reading and scoring them.

use crate::measure::*;

const INPUT: &str = "2 2 1\n1 10\n9 9\n2 0 1\n";
const ANSWER: &str = "11\n";
const NEW_FORMAT: &str = "problem_format_version: 2025-09\n";

pub fn ten_times_as_many() {
    compare("suites", 500, suites, "--config FOLDER/caserun.toml -e disks");
    compare("packages in run", 200, packages, "FOLDER -e disks");
    compare("packages in verify", 30, packages, "verify FOLDER");
    compare("Polygon groups", 500, polygon_groups, "FOLDER -e disks");
    compare("ICPC groups", 500, icpc_groups, "FOLDER -e disks");
    compare("expectations", 200, expectations, "verify FOLDER");
    compare("unknown YAML keys", 5000, unknown_keys, "FOLDER -e disks");
}

/// `fill` makes a folder with that many of `what`.
fn compare(what: &str, few: usize, fill: fn(&str, usize), arguments: &str) {
    let [small, large] = [few, 10 * few].map(|count| {
        let folder = format!("{}-{count}", what.replace(' ', "-"));
        fill(&folder, count);
        arguments.replace("FOLDER", &folder)
    });
    report_scaling(&format!("{what}, in CPU time"), [&small, &large], cpu_seconds);
}

fn write_case(stem: &str) {
    write(format!("{stem}.in"), INPUT);
    write(format!("{stem}.ans"), ANSWER);
}

/// Each suite requires the one before it.
fn suites(folder: &str, count: usize) {
    let mut config = String::new();
    for number in 0..count {
        write_case(&format!("{folder}/cases/s{number}/1"));
        config += &format!("[[suite]]\nname = 's{number}'\nmatch = 'cases/s{number}'\n");
        config += "points = 1\n";
        config.extend(number.checked_sub(1).map(|before| format!("requires = ['s{before}']\n")));
    }
    write(format!("{folder}/caserun.toml"), config);
}

fn packages(folder: &str, count: usize) {
    for number in 0..count {
        write(format!("{folder}/p{number}/problem.yaml"), NEW_FORMAT);
        write(format!("{folder}/p{number}/submissions/accepted/right.sh"), "echo 11");
        write_case(&format!("{folder}/p{number}/data/secret/1"));
    }
}

/// Each group depends on the one before it.
fn polygon_groups(folder: &str, count: usize) {
    let (mut tests, mut groups) = (String::new(), String::new());
    for number in 1..=count {
        write(format!("{folder}/tests/{number}"), INPUT);
        write(format!("{folder}/tests/{number}.a"), ANSWER);
        tests += &format!("<test group='{number}' points='1'/>\n");
        groups += &format!("<group name='{number}' points-policy='complete-group'>");
        if number > 1 {
            groups += &format!("<dependencies><dependency group='{}'/></dependencies>", number - 1);
        }
        groups += "</group>\n";
    }
    let problem = format!(
        "<problem><judging><testset name='tests'>
         <time-limit>1000</time-limit><memory-limit>268435456</memory-limit>
         <test-count>{count}</test-count>
         <input-path-pattern>tests/%d</input-path-pattern>
         <answer-path-pattern>tests/%d.a</answer-path-pattern>
         <tests>{tests}</tests><groups>{groups}</groups>
         </testset></judging><assets/></problem>"
    );
    write(format!("{folder}/problem.xml"), problem);
}

fn icpc_groups(folder: &str, count: usize) {
    write(format!("{folder}/problem.yaml"), format!("{NEW_FORMAT}type: scoring\n"));
    write(format!("{folder}/data/secret/test_group.yaml"), format!("max_score: {count}\n"));
    for number in 0..count {
        write(format!("{folder}/data/secret/g{number}/test_group.yaml"), "max_score: 1\n");
        write_case(&format!("{folder}/data/secret/g{number}/1"));
    }
}

/// One solution, of which something is said for each group.
fn expectations(folder: &str, count: usize) {
    icpc_groups(folder, count);
    write(format!("{folder}/submissions/accepted/right.sh"), "echo 11");
    let entry = |number| format!("  secret/{{g{number},none}}: {{required: [AC], score: 1}}\n");
    let entries = String::from_iter((0..count).map(entry));
    write(format!("{folder}/submissions/submissions.yaml"), format!("accepted:\n{entries}"));
}

fn unknown_keys(folder: &str, count: usize) {
    let keys = String::from_iter((0..count).map(|number| format!("key{number}: 1\n")));
    write(format!("{folder}/problem.yaml"), format!("{NEW_FORMAT}{keys}"));
    write_case(&format!("{folder}/data/secret/1"));
}
