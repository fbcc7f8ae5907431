//! Random jobs get the verdict that their description calls for, from every command.

use proptest::prelude::*;
use proptest::sample::select;

use crate::problems::POLYGON;
use crate::test_project::*;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Layout {
    Pairs,
    SplitFolders,
    Declared,
    Icpc,
    Polygon,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Judge {
    Comparison,
    Tolerance,
    /// It reads only the first word.
    Checker,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum ExitCode {
    Zero,
    ThreeByConfig,
    ThreeByArgsFile,
}

/// How the program differs from the reference, which prints `2.5`.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Difference {
    None,
    FarNumber,
    NearNumber,
    ExtraWord,
    OtherStderr,
    OtherExitCode,
}

#[derive(Debug, Clone)]
struct Job {
    layout: Layout,
    judge: Judge,
    exit_code: ExitCode,
    judges_stderr: bool,
    /// Whether the program is in C, and gets its output from the build flags of its suite.
    is_compiled: bool,
    difference: Difference,
}

fn jobs() -> impl Strategy<Value = Job> {
    use {Difference::*, Layout::*};
    let layouts = select(&[Pairs, SplitFolders, Declared, Icpc, Polygon]);
    let judges = select(&[Judge::Comparison, Judge::Tolerance, Judge::Checker]);
    let exit_codes = select(&[ExitCode::Zero, ExitCode::ThreeByConfig, ExitCode::ThreeByArgsFile]);
    let differences = select(&[None, FarNumber, NearNumber, ExtraWord, OtherStderr, OtherExitCode]);
    (layouts, judges, exit_codes, any::<bool>(), any::<bool>(), differences).prop_map(
        |(layout, judge, exit_code, judges_stderr, is_compiled, difference)| {
            // A package has no place for an expected stderr or an `.args` file.
            let is_package = matches!(layout, Icpc | Polygon);
            let judges_stderr = judges_stderr && !is_package;
            let exit_code = match exit_code {
                ExitCode::ThreeByArgsFile if is_package => ExitCode::Zero,
                other => other,
            };
            Job { layout, judge, exit_code, judges_stderr, is_compiled, difference }
        },
    )
}

impl Job {
    fn right_verdict(&self) -> &'static str {
        match self.difference {
            Difference::None => "AC",
            Difference::NearNumber if self.judge == Judge::Tolerance => "AC",
            Difference::ExtraWord if self.judge == Judge::Checker => "AC",
            Difference::OtherStderr if !self.judges_stderr => "AC",
            Difference::OtherExitCode => "RE",
            _ => "WA",
        }
    }

    fn input_and_answer(&self) -> (&'static str, &'static str) {
        match self.layout {
            Layout::Pairs => ("t/1.in", "t/1.out"),
            Layout::SplitFolders => ("t/in/1.txt", "t/out/1.txt"),
            Layout::Declared => ("t/1.query", "t/1.reply"),
            Layout::Icpc => ("t/data/secret/1.in", "t/data/secret/1.ans"),
            Layout::Polygon => ("t/tests/01", "t/tests/01.a"),
        }
    }

    /// Where `verify` looks for it.
    fn program(&self) -> String {
        let folder = match self.layout {
            Layout::Icpc => "t/submissions/accepted",
            Layout::Polygon => "t/solutions",
            _ => "programs",
        };
        format!("{folder}/new.{}", if self.is_compiled { "c" } else { "sh" })
    }

    fn write(&self) -> TestProject {
        let project = TestProject::new();
        let (input, answer) = self.input_and_answer();
        project.write(input, "5\n").write(answer, "2.5\n");
        let mut suite = self.write_programs(&project) + &self.write_judge(&project);
        let beside_input = |extension| std::path::Path::new(input).with_extension(extension);
        if self.layout == Layout::Declared {
            suite += "input = '*.query'\nexpected = '*.reply'\n";
        }
        if self.judges_stderr {
            project.write(beside_input("err"), "done\n");
            suite += "expected-stderr = '*.err'\n";
        }
        match self.exit_code {
            ExitCode::Zero => {}
            ExitCode::ThreeByConfig => suite += "exit-code = 3\n",
            ExitCode::ThreeByArgsFile => {
                project.write(beside_input("args"), "RETURN: 3\n");
                suite += "directives = true\n";
            }
        }
        let solution = format!("[[solution]]\nengine = '{}'", self.program());
        project.write("caserun.toml", format!("[[suite]]\nmatch = './t'\n{suite}{solution}"));
        project
    }

    /// Returns the suite's settings for the program.
    fn write_programs(&self, project: &TestProject) -> String {
        let right_code = if self.exit_code == ExitCode::Zero { 0 } else { 3 };
        project.write("old.sh", format!("echo 2.5; echo done >&2; exit {right_code}"));
        let (output, stderr, code) = match self.difference {
            Difference::None => ("2.5", "done", right_code),
            Difference::FarNumber => ("7.5", "done", right_code),
            Difference::NearNumber => ("2.5001", "done", right_code),
            Difference::ExtraWord => ("2.5 indeed", "done", right_code),
            Difference::OtherStderr => ("2.5", "oops", right_code),
            Difference::OtherExitCode => ("2.5", "done", 3 - right_code),
        };
        if !self.is_compiled {
            project.write(self.program(), format!("echo {output}; echo {stderr} >&2; exit {code}"));
            return String::new();
        }
        let body = format!(r#"puts(OUTPUT); fputs("{stderr}\n", stderr); return {code};"#);
        project.write(self.program(), format!("#include <stdio.h>\nint main() {{ {body} }}"));
        format!("build-flags = '''-DOUTPUT='\"{output}\"' '''\n")
    }

    /// Returns the suite's settings for what no package says.
    fn write_judge(&self, project: &TestProject) -> String {
        let testlib_checker = r#"read word rest <"$2"; [ "$word" = "$(cat "$3")" ]"#;
        let icpc_checker = r#"read word rest; [ "$word" = "$(cat "$2")" ] && exit 42; exit 43"#;
        if self.layout == Layout::Polygon {
            self.write_problem_xml(project);
        }
        match (self.layout, self.judge) {
            (Layout::Icpc, Judge::Comparison) => project.write("t/problem.yaml", ""),
            (Layout::Icpc, Judge::Tolerance) => {
                project.write("t/problem.yaml", "validator_flags: float_tolerance 1e-3")
            }
            (Layout::Icpc, Judge::Checker) => project
                .write("t/problem.yaml", "validation: custom")
                .write("t/output_validators/check.sh", icpc_checker),
            (Layout::Polygon, Judge::Comparison) => {
                project.write("t/files/check.sh", r#"cmp -s "$2" "$3""#)
            }
            (Layout::Polygon, Judge::Checker) => project.write("t/files/check.sh", testlib_checker),
            (_, Judge::Comparison) => project,
            (_, Judge::Tolerance) => return "tolerance = 1e-3\n".into(),
            (_, Judge::Checker) => {
                project.write("check.sh", testlib_checker);
                return "checker = 'check.sh'\n".into();
            }
        };
        String::new()
    }

    fn write_problem_xml(&self, project: &TestProject) {
        let is_kept = |line: &&str| !["<tests>", "group", "wrong"].iter().any(|w| line.contains(w));
        let xml = String::from_iter(POLYGON.lines().filter(is_kept))
            .replace("<test-count>3", "<test-count>1")
            .replace("solutions/right.sh", self.program().strip_prefix("t/").unwrap());
        project.write("t/problem.xml", xml).write("t/files/val.sh", "");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_command_gives_a_job_the_same_verdict(job in jobs()) {
        let project = job.write();
        let (right, program) = ([job.right_verdict()], job.program());
        let passes = right == ["AC"];
        prop_assert_eq!(project.verdicts(&format!("bench t -e {program}")), right, "bench");
        prop_assert_eq!(project.verdicts("verify t"), right, "verify");
        let ran = project.run(&format!("run t -e {program}")).exits(i32::from(!passes));
        prop_assert_eq!(project.column("verdict"), right, "run");
        let (input, _) = job.input_and_answer();
        let shrunk = project
            .run(&format!("shrink {input} -e {program} --reference old.sh"))
            .exits(i32::from(!passes));
        if !passes {
            prop_assert!(shrunk.stdout.contains(&format!("\n{} ", right[0])), "{}", shrunk.text());
            prop_assert_eq!(project.rerun(ran), right, "the rerun command of run");
            prop_assert_eq!(project.rerun(shrunk), right, "the rerun command of shrink");
        }
    }
}
