//! Polygon's packages, as their `problem.xml` describes them.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use roxmltree::{Document, Node};

use super::metadata::{self, DEEPEST};
use super::{CaseSetup, Format, Margins, Package, PackageCase, Validator, ValidatorArguments};
use crate::config::options::CaseOptions;
use crate::config::{EngineRef, InputForm, IoFiles, LanguageVariant};
use crate::model::Verdict::*;
use crate::model::summary::{Combine, ScoreGroup};
use crate::model::{Case, ExpectedFile, ScorePart};
use crate::suite::solutions::{DeclaredSolution, ExpectedVerdicts, TimingRole};
use crate::support::error::{Error, Result, fail};
use crate::support::project::Project;
use crate::support::text::Printable;
use crate::support::units::{ByteSize, Nanos};

const FILE_NAME: &str = "problem.xml";
const MOST_TESTS: f64 = 100_000.0;
const LARGEST_NUMBER: f64 = 1e12;

/// Other judges have a `problem.xml` too, but none with a test set in it.
pub fn is_at(folder: &Path) -> bool {
    let path = folder.join(FILE_NAME);
    let has_polygons_folders =
        || folder.join("files").is_dir() || folder.join("solutions").is_dir();
    path.is_file()
        && (has_polygons_folders()
            || metadata::text_of(&path).map_or(true, |text| text.contains("<judging")))
}

struct Reader<'a> {
    root: &'a Path,
    path: PathBuf,
    project: &'a Project,
}

pub fn read(root: &Path, project: &Project) -> Result<Package> {
    let reader = Reader { root, path: root.join(FILE_NAME), project };
    let text = metadata::text_of(&reader.path)?;
    check_nesting(&text, &reader.path)?;
    let document = Document::parse(&text).map_err(|error| {
        let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
        Error::Failed(format!("{}:{}: {cause}", reader.path.display(), error.pos()))
    })?;
    let problem = document.root_element();
    let judging = reader.child(problem, "judging")?;
    let testset =
        match children(judging, "testset").find(|set| set.attribute("name") == Some("tests")) {
            Some(main) => main,
            None => reader.child(judging, "testset")?,
        };
    let assets = reader.child(problem, "assets")?;
    let mut cases = reader.cases(testset)?;
    let score_groups = reader.score_groups(testset, &mut cases)?;
    let count = cases.len();
    cases.retain(|case| project.absolute(&case.case.input).exists());
    let absent = count - cases.len();
    let warning = format!(
        "{}: {absent} of its {count} tests are absent; generate them, or download the full package",
        reader.path.display()
    );
    let validators = children(assets, "validators").flat_map(|list| children(list, "validator"));
    let solutions = children(assets, "solutions").flat_map(|list| children(list, "solution"));
    let solutions = solutions.filter(|solution| solution.attribute("tag") != Some("do-not-run"));
    Ok(Package {
        root: root.into(),
        format: Format::Polygon {
            solutions: solutions.map(|node| reader.declared(node)).collect::<Result<_>>()?,
        },
        origin: format!("{FILE_NAME} (Polygon)"),
        options: reader.options(judging, testset, assets)?,
        cases,
        score_groups,
        validators: validators.map(|node| reader.validator(node)).collect::<Result<_>>()?,
        probes: Vec::new(),
        margins: Margins { above: 2.0, ..Margins::default() },
        warnings: if absent > 0 { vec![warning] } else { Vec::new() },
    })
}

/// The parser that builds the tree recurses, so a flat pass goes first.
fn check_nesting(text: &str, path: &Path) -> Result<()> {
    use quick_xml::events::Event;
    let mut events = quick_xml::Reader::from_str(text);
    let mut depth = 0;
    loop {
        match events.read_event() {
            Ok(Event::Start(_)) if depth == DEEPEST => {
                fail!("{} is nested more than {DEEPEST} deep", path.display())
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
}

fn children<'a, 'x>(node: Node<'a, 'x>, name: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

fn tests<'a, 'x>(testset: Node<'a, 'x>) -> Vec<Node<'a, 'x>> {
    children(testset, "tests").flat_map(|list| children(list, "test")).collect()
}

impl Reader<'_> {
    fn error(&self, node: Node, why: impl Display) -> Error {
        Error::Failed(format!(
            "{}:{}: {why}",
            self.path.display(),
            node.document().text_pos_at(node.range().start)
        ))
    }

    fn child<'a, 'x>(&self, node: Node<'a, 'x>, name: &'static str) -> Result<Node<'a, 'x>> {
        children(node, name).next().ok_or_else(|| {
            self.error(node, format!("<{}> has no <{name}>", node.tag_name().name()))
        })
    }

    fn number(
        &self,
        node: Node,
        text: &str,
        allowed: std::ops::RangeInclusive<f64>,
    ) -> Result<f64> {
        let number = text.trim().parse().ok().filter(|number| allowed.contains(number));
        number.ok_or_else(|| {
            self.error(
                node,
                format!("`{text}` is not a number from {} to {}", allowed.start(), allowed.end()),
            )
        })
    }

    fn number_in(
        &self,
        parent: Node,
        name: &'static str,
        allowed: std::ops::RangeInclusive<f64>,
    ) -> Result<f64> {
        let node = self.child(parent, name)?;
        self.number(node, node.text().unwrap_or_default(), allowed)
    }

    fn points_of(&self, node: Node) -> Result<Option<f64>> {
        node.attribute("points")
            .map(|text| self.number(node, text, 0.0..=LARGEST_NUMBER))
            .transpose()
    }

    fn options(&self, judging: Node, testset: Node, assets: Node) -> Result<CaseOptions> {
        if judging.attribute("run-count").is_some_and(|count| count != "1") {
            return Err(self.error(judging, "a run-count other than 1 is not supported"));
        }
        let file =
            |name| judging.attribute(name).filter(|name| !matches!(*name, "" | "stdin" | "stdout"));
        let io_files = match (file("input-file"), file("output-file")) {
            (None, None) => None,
            (Some(_), None) => {
                return Err(
                    self.error(judging, "an input-file without an output-file is not supported")
                );
            }
            (input, Some(output)) => {
                let names = format!("{},{output}", input.unwrap_or("stdin"));
                Some(names.parse::<IoFiles>().map_err(|why| self.error(judging, why))?)
            }
        };
        let program =
            |role| children(assets, role).next().map(|node| self.program(node)).transpose();
        let interactor = program("interactor")?;
        Ok(CaseOptions {
            time_limit: Some(Nanos(
                (self.number_in(testset, "time-limit", 1.0..=1e9)? * 1e6) as u64,
            )),
            memory_limit: Some(ByteSize(self.number_in(
                testset,
                "memory-limit",
                1.0..=LARGEST_NUMBER,
            )? as u64)),
            // With an interactor, these name the files that it uses itself.
            io_files: io_files.filter(|_| interactor.is_none()),
            checker: program("checker")?,
            interactor,
            ..CaseOptions::default()
        })
    }

    /// Its `source`, and not its copy at the root, which cannot find `testlib.h`.
    fn program(&self, node: Node) -> Result<EngineRef> {
        let source = self.child(node, "source")?;
        let path =
            source.attribute("path").ok_or_else(|| self.error(source, "<source> has no path"))?;
        let language = source.attribute("type").unwrap_or_default();
        let year = ["11", "14", "17", "20", "23"]
            .into_iter()
            .find(|year| language.contains(&format!("++{year}")));
        let variant = match language {
            "python.2" | "python.pypy2" => Some(LanguageVariant::Python("python2")),
            _ if language.contains("pypy3") && which::which("pypy3").is_ok() => {
                Some(LanguageVariant::Python("pypy3"))
            }
            _ => year.map(|year| LanguageVariant::CppStandard(year.into())),
        };
        Ok(EngineRef { variant, ..EngineRef::of_path(&self.root.join(path), self.project) })
    }

    /// Tests are made on Windows, and testlib anywhere else refuses their line ends.
    fn validator(&self, node: Node) -> Result<Validator> {
        Ok(Validator {
            name: String::new(),
            engine: self.program(node)?,
            acceptances: &[0],
            input_form: InputForm::Normalised,
        })
    }

    fn cases(&self, testset: Node) -> Result<Vec<PackageCase>> {
        let count = self.number_in(testset, "test-count", 0.0..=MOST_TESTS)? as usize;
        let inputs = self.child(testset, "input-path-pattern")?;
        let answers = self.child(testset, "answer-path-pattern")?;
        let tests = tests(testset);
        let case = |index: usize| {
            let answer = ExpectedFile::at(self.numbered(answers, index + 1)?, self.project.root());
            let mut for_all =
                vec!["--testset".into(), testset.attribute("name").unwrap_or("tests").into()];
            if let Some(group) = tests.get(index).and_then(|test| test.attribute("group")) {
                for_all.extend(["--group".into(), group.into()]);
            }
            Ok(PackageCase {
                case: Case::new(self.numbered(inputs, index + 1)?, answer),
                setup: CaseSetup::default(),
                validator_arguments: ValidatorArguments {
                    for_all,
                    ..ValidatorArguments::default()
                },
            })
        };
        (0..count).map(case).collect()
    }

    /// Fills in a pattern such as `tests/%02d`.
    fn numbered(&self, node: Node, number: usize) -> Result<PathBuf> {
        let pattern = node.text().unwrap_or_default().trim();
        let filled = || {
            let (before, rest) = pattern.split_once('%')?;
            let (width, after) = rest.split_once('d')?;
            let width = if width.is_empty() { 0 } else { usize::from(width.parse::<u8>().ok()?) };
            Some(self.project.relative(self.root.join(format!("{before}{number:0width$}{after}"))))
        };
        filled().ok_or_else(|| {
            self.error(node, format!("`{pattern}` is not a pattern such as tests/%02d"))
        })
    }

    /// Also gives each case its share. There are none if nothing is worth any points.
    fn score_groups(&self, testset: Node, cases: &mut [PackageCase]) -> Result<Vec<ScoreGroup>> {
        let mut groups: Vec<ScoreGroup> = Vec::new();
        let place = |groups: &[ScoreGroup], name: &str| {
            groups.iter().position(|group| group.name == Printable::of(name))
        };
        let mut shares = Vec::new();
        for test in tests(testset).into_iter().take(cases.len()) {
            let name = test.attribute("group").unwrap_or("tests");
            let group = place(&groups, name).unwrap_or_else(|| {
                groups.push(ScoreGroup {
                    name: Printable::of(name),
                    combine: Combine::Sum,
                    ..ScoreGroup::default()
                });
                groups.len() - 1
            });
            let points = self.points_of(test)?.unwrap_or(0.0);
            groups[group].cases += 1;
            groups[group].max_score += points;
            shares.push(ScorePart { group, points });
        }
        for node in children(testset, "groups").flat_map(|list| children(list, "group")) {
            let Some(index) = place(&groups, node.attribute("name").unwrap_or_default()) else {
                continue;
            };
            match node.attribute("points-policy") {
                None | Some("each-test") => {}
                Some("complete-group") => {
                    groups[index].combine = Combine::All;
                    groups[index].max_score =
                        self.points_of(node)?.unwrap_or(groups[index].max_score);
                }
                Some(other) => {
                    return Err(
                        self.error(node, format!("the points-policy `{other}` is not supported"))
                    );
                }
            }
            for dependency in
                children(node, "dependencies").flat_map(|list| children(list, "dependency"))
            {
                let required = place(&groups, dependency.attribute("group").unwrap_or_default())
                    .filter(|&other| other != index);
                groups[index].requires.push(required.ok_or_else(|| {
                    self.error(dependency, "no other group with tests has that name")
                })?);
            }
        }
        if groups.iter().all(|group| group.max_score == 0.0) {
            return Ok(Vec::new());
        }
        for (case, share) in cases.iter_mut().zip(shares) {
            case.case.share = Some(share);
        }
        Ok(groups)
    }

    fn declared(&self, node: Node) -> Result<DeclaredSolution> {
        let (label, expectation) = match node.attribute("tag").unwrap_or_default() {
            "main" | "accepted" => ("AC", ExpectedVerdicts::accepted()),
            "rejected" => ("rejected", ExpectedVerdicts::rejected()),
            "wrong-answer" | "presentation-error" => {
                ("WA", ExpectedVerdicts::failing_with(&[WrongAnswer]))
            }
            "time-limit-exceeded" => ("TLE", ExpectedVerdicts::failing_with(&[TimeLimit])),
            "memory-limit-exceeded" => ("MLE", ExpectedVerdicts::failing_with(&[MemoryLimit])),
            "time-limit-exceeded-or-memory-limit-exceeded" => {
                ("TLE or MLE", ExpectedVerdicts::failing_with(&[TimeLimit, MemoryLimit]))
            }
            "time-limit-exceeded-or-accepted" => (
                "AC or TLE",
                ExpectedVerdicts {
                    required: Vec::new(),
                    ..ExpectedVerdicts::failing_with(&[TimeLimit])
                },
            ),
            "failed" => (
                "JE",
                ExpectedVerdicts {
                    timing: TimingRole::Unused,
                    ..ExpectedVerdicts::failing_with(&[JudgeError])
                },
            ),
            other => return Err(self.error(node, format!("the tag `{other}` is not supported"))),
        };
        Ok(DeclaredSolution {
            engine: self.program(node)?,
            label: label.into(),
            expectations: vec![expectation],
        })
    }
}
