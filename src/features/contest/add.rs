//! `caserun add`

use std::path::{Path, PathBuf};

use super::next_case::NextCase;
use crate::cases::Places;
use crate::config::ProgramRef;
use crate::model::NoticeKind;
use crate::model::summary::Status;
use crate::session::state::Session;
use crate::session::typing;
use crate::support::error::{Context, Result, fail};
use crate::support::paths::Shown;
use crate::support::text::{Printable, path_text};

/// Save an input and its answer as a source's next case
#[derive(clap::Args)]
#[command(after_help = "Examples:
  caserun add a.cpp                               asks for both
  caserun add a.cpp --in big.txt --out answer.txt
  python3 a_gen.py 7 | caserun add a.cpp          an input with no answer yet")]
pub struct Args {
    /// The solution that the case is for
    source: PathBuf,
    /// Take the input from this file
    #[arg(long = "in", value_name = "FILE")]
    input: Option<PathBuf>,
    /// Take the answer from this file
    #[arg(long = "out", value_name = "FILE")]
    answer: Option<PathBuf>,
}

pub fn run(args: Args, session: &mut Session) -> Result<Status> {
    let source = session.project.absolute(&args.source);
    let mut flags = session.flags();
    flags.options.case.engine.push(ProgramRef::of_path(&source, &session.project));
    // Nothing is written until all has been typed, so Ctrl-C may simply end the process.
    let mut settings = session.configure(&flags)?;
    settings.selection.filter.clear();
    if !source.is_file() || settings.catalog.language_of(&source).is_none() {
        fail!("{} is no source file; name the solution that the case is for", args.source.shown());
    }
    let (console, cancel) = (&session.console, &session.interrupt);
    // A fault in the cases is better found before the typing than after it.
    NextCase::of(&source, &settings, cancel)?;
    console.tell(Places::of(&settings).iter().flat_map(|places| &places.notices));
    let given_answer = args.answer.as_deref().map(read_file).transpose()?;
    let input = match &args.input {
        Some(path) => read_file(path)?,
        None => typing::read("the input", console)?,
    };
    if input.is_empty() && args.input.is_none() {
        fail!("no input was given, so nothing was added");
    }
    let answer = match given_answer {
        None if typing::is_at_a_terminal() => {
            Some(typing::read("its answer, if you know it", console)?)
                .filter(|text| !text.is_empty())
        }
        given => given,
    };
    let next = NextCase::of(&source, &settings, cancel)?;
    next.write(&input, answer.as_deref(), &settings)?;
    let [input_path, answer_path] =
        [&next.input, &next.answer].map(|path| Printable::of(path_text(path)));
    if answer.is_some() {
        console.print(&format!("created {input_path} and {answer_path}\n"));
    } else {
        console.print(&format!("created {input_path}\n"));
        console.note(&format!(
            "it has no answer yet; write {answer_path}, or have `caserun bless` write it"
        ));
    }
    if !next.is_found(&settings, cancel)? {
        console.warn(
            NoticeKind::STRAY_FILE,
            format!(
                "a run of {} does not take {input_path} for a case, unless you name it",
                args.source.shown()
            ),
        );
    }
    Ok(Status::Passed)
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).context(|| format!("cannot read {}", path.shown()))
}
