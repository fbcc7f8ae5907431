//! `caserun list`

use super::session::{Cases, Session};
use crate::error::Result;
use crate::render::style::{column_width, padded};
use crate::summary::Status;
use crate::text::{Printable, path_text};

/// Show each case with its expected file and engine
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  caserun list\n  caserun list problems -e auto --filter 'big*'\n\nWhen piped, the three columns are separated by tabs."
)]
pub struct Args {
    #[command(flatten)]
    cases: Cases,
    /// Exit 1 on a warning
    #[arg(long, help_heading = "Run")]
    strict: bool,
}

pub fn run(args: &Args, session: &mut Session) -> Result<Status> {
    let config = session.configure(&args.cases.file)?;
    let choice = args.cases.choose(&config, &session.console)?;
    let mut engines = Vec::new();
    for group in &choice.groups {
        engines.push(group.engine_name(&config)?.unwrap_or("(no engine)".into()));
    }
    let row = |(case, group): &(crate::case::Case, usize)| {
        let expected = if case.expected.is_found() {
            path_text(case.expected.path())
        } else {
            "(missing)".into()
        };
        [&case.id(), &expected, &engines[*group]].map(Printable::of)
    };
    let rows: Vec<_> = choice.cases.iter().map(row).collect();
    let [id_width, expected_width] =
        [0, 1].map(|at| column_width(rows.iter().map(|row| &*row[at])));
    let is_for_eyes = session.console.is_for_eyes();
    let line = |[id, expected, engine]: &[Printable; 3]| match is_for_eyes {
        true => {
            format!("{}  {}  {engine}\n", padded(id, id_width), padded(expected, expected_width))
        }
        false => format!("{id}\t{expected}\t{engine}\n"),
    };
    session.console.print(&String::from_iter(rows.iter().map(line)));
    choice.warnings.iter().for_each(|warning| session.console.warn(warning));
    let is_strict = args.strict || config.options.gate.strict;
    Ok(if is_strict && !choice.warnings.is_empty() { Status::Failed } else { Status::Passed })
}
