//! `caserun list`

use std::sync::Arc;

use crate::config::options::StrictOptions;
use crate::config::{MissingAnswerPolicy, Rules};
use crate::model::Case;
use crate::model::summary::Status;
use crate::report::style::Ink;
use crate::report::table::{Cell, Column, Table};
use crate::session::state::{CaseFlags, Session};
use crate::support::error::Result;
use crate::support::text::path_text;

/// Show each case with its expected file and engine
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  caserun list\n  caserun list problems -e auto --filter 'big*'\n\nWhen piped, the three columns are separated by tabs."
)]
pub struct Args {
    #[command(flatten)]
    cases: CaseFlags,
    #[command(flatten)]
    strict: StrictOptions,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let mut flags = session.flags_with(args.cases);

    flags.options.strict = args.strict;
    session.take_engines_from_paths(&mut flags);
    session.open_paths(&mut flags)?;
    let settings = session.configure(&flags)?;
    let list = session.select_jobs(&mut session.programs(&settings))?;
    let row = |(case, index): &(Arc<Case>, usize)| {
        let answer = case.expectation.files().next().filter(|answer| answer.is_found());
        let rules = &list.assignments[*index].rules;
        let expected =
            answer.map_or(in_place_of_a_file(rules).into(), |file| path_text(file.path()));
        let engine =
            list.assignments[*index].engine.as_ref().map_or("(no engine)", |engine| &engine.name);
        Vec::from([&*case.id(), &*expected, engine].map(Cell::plain))
    };
    let rows: Vec<_> = list.jobs.iter().map(row).collect();
    session.console.print(&if session.console.is_for_a_person() {
        Table { columns: vec![Column::left(""); 3], rows, ..Table::default() }.text(
            0,
            usize::MAX,
            Ink::Plain,
        )
    } else {
        rows.iter()
            .map(|row| Vec::from_iter(row.iter().map(|cell| &*cell.text)).join("\t") + "\n")
            .collect()
    });
    let notices = [list.stale_faults(), list.notices].concat();
    session.show_doubts(&notices);
    Ok(Status::after(&notices, settings.strict))
}

fn in_place_of_a_file(rules: &Rules) -> &'static str {
    match rules.answers {
        _ if !rules.judges_output() => "(none)",
        _ if rules.has_stated_answers() => "(inline)",
        MissingAnswerPolicy::Empty => "(empty)",
        MissingAnswerPolicy::Required | MissingAnswerPolicy::Optional => "(missing)",
    }
}
