//! A problem's solutions, and what each may get.

use super::info::{Failure, SolutionTable};
use super::reader::Reader;
use crate::config::{Audience, Include};
use crate::features::packages::solutions::{DeclaredSolution, ExpectedVerdicts, TimingRole};
use crate::model::Verdict;

pub const MAIN_SOLUTION: &str = "correct.cpp";

impl Reader<'_> {
    pub fn solutions(&self) -> Vec<DeclaredSolution> {
        let main = DeclaredSolution {
            engine: self.program(&self.root.join("sol").join(MAIN_SOLUTION)),
            label: "main".into(),
            expectations: vec![ExpectedVerdicts::accepted()],
            is_main: true,
            impossibility: None,
        };
        let others = self.info.solutions.iter().filter(|table| table.name != MAIN_SOLUTION);
        [main].into_iter().chain(others.map(|table| self.solution(table))).collect()
    }

    fn solution(&self, table: &SolutionTable) -> DeclaredSolution {
        let folder = self.root.join("sol");
        let mut engine = self.program(&folder.join(&table.name));
        if table.function {
            let (path, constants) = (self.root.join("grader"), Default::default());
            engine.hints.includes.push(Include { path, audience: Audience::All, constants });
            // It is built from a copy, which must still find `../params.h`.
            engine.hints.header_folders.push(folder);
        }
        let required = Vec::from_iter(table.expect.map(|failure| match failure {
            Failure::WrongAnswer => Verdict::WrongAnswer,
            Failure::TimeLimit => Verdict::TimeLimit,
            Failure::RuntimeError => Verdict::RuntimeError,
        }));
        let allowances = [
            (table.allow_wa, Verdict::WrongAnswer),
            (table.allow_tle, Verdict::TimeLimit),
            (table.allow_re, Verdict::RuntimeError),
        ];
        let mut permitted =
            if required.is_empty() { vec![Verdict::Accepted] } else { required.clone() };
        permitted.extend(allowances.iter().filter(|(is, _)| *is).map(|(_, verdict)| verdict));
        let label = Vec::from_iter(permitted.iter().map(Verdict::to_string)).join(" or ");
        // The format knows no MLE: a solution that runs out of memory crashes.
        if permitted.contains(&Verdict::RuntimeError) {
            permitted.push(Verdict::MemoryLimit);
        }
        let mut expected = ExpectedVerdicts::failing_with(&permitted);
        expected.required = match required[..] {
            [Verdict::RuntimeError] => vec![Verdict::RuntimeError, Verdict::MemoryLimit],
            _ => required,
        };
        if permitted == [Verdict::Accepted] {
            expected.timing = TimingRole::Fast;
        }
        let expectations = vec![expected];
        DeclaredSolution { engine, label, expectations, is_main: false, impossibility: None }
    }
}
