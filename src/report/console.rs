//! The screen: results on one stream, notes and progress on stderr.

use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Write};

use anstream::{AutoStream, ColorChoice};

use super::github;
use super::style::{ADVICE, BAD, CAUTION, Ink};
use crate::config::options::Colour;
use crate::config::{Screen, Verbosity};
use crate::model::{Level, Notice, NoticeKind, Stream};
use crate::support::error::{Context, Result};
use crate::support::text::Printable;

const USUAL_WIDTH: usize = 100;

/// Only the thread that started the work may print, so this is not `Sync`.
pub struct Console {
    screen: Screen,
    results: Cell<Stream>,
    /// The first write to stdout that failed.
    failure: RefCell<Option<io::Error>>,
}

impl Console {
    pub fn new(screen: Screen) -> Self {
        Self { screen, results: Cell::new(Stream::Stdout), failure: RefCell::default() }
    }

    pub fn verbosity(&self) -> Verbosity {
        self.screen.verbosity
    }

    /// From now on results go to stderr, since a report is to be written to stdout.
    pub fn give_up_stdout(&self) {
        self.results.set(Stream::Stderr);
    }

    /// For text that goes to [`Self::print`].
    pub fn ink(&self) -> Ink {
        self.ink_for(self.results.get())
    }

    pub fn print(&self, text: &str) {
        self.write(self.results.get(), &github::defused(text, github::IN_TEXT));
    }

    /// Workflow commands of our own, which must not be defused.
    pub fn print_commands(&self, text: &str) {
        self.write(self.results.get(), text);
    }

    /// Data on stdout, just as it is.
    pub fn emit(&self, bytes: &[u8]) {
        let mut stdout = io::stdout().lock();
        if let Err(error) = stdout.write_all(bytes).and_then(|()| stdout.flush()) {
            self.failure.borrow_mut().get_or_insert(error);
        }
    }

    pub fn note(&self, text: &str) {
        if self.verbosity() > Verbosity::Quiet {
            self.remark(ADVICE, "note:", text);
        }
    }

    /// Asks for something to be typed. Unlike a note it is shown under `--quiet` too.
    pub fn prompt(&self, text: &str) {
        self.write(Stream::Stderr, &format!("{text}\n"));
    }

    pub fn tell<'a>(&self, notices: impl IntoIterator<Item = &'a Notice>) {
        for notice in notices {
            match notice.level {
                Level::Note => self.note(&notice.text()),
                Level::Warning => self.remark(CAUTION, "warning:", &notice.text()),
                Level::Fault => self.remark(BAD, "fault:", &notice.text()),
            }
        }
    }

    pub fn warn(&self, kind: NoticeKind, message: impl Into<String>) {
        self.tell([&kind.says(message)]);
    }

    pub fn error(&self, text: &str) {
        self.remark(BAD, "error:", text);
    }

    /// Whether results are being read by a person rather than by a program.
    pub fn is_for_a_person(&self) -> bool {
        io::stdout().is_terminal() || self.ink_for(Stream::Stdout) == Ink::Colour
    }

    /// The screen's width in columns, or the usual one off a terminal.
    pub fn width(&self) -> usize {
        terminal_size::terminal_size_of(io::stdout())
            .map_or(USUAL_WIDTH, |(width, _)| width.0.into())
    }

    /// True once the reader has gone, as `head` does.
    pub fn is_closed(&self) -> bool {
        self.failure.borrow().is_some()
    }

    /// A reader that leaves early is no fault, but a full disk is.
    pub fn finish(&self) -> Result<()> {
        let failure = self.failure.take().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        failure.map_or(Ok(()), Err).context(|| "cannot write to stdout")
    }

    fn remark(&self, style: anstyle::Style, label: &str, text: &str) {
        let label = self.ink_for(Stream::Stderr).paint(style, label);
        let lines: Vec<_> = text.split('\n').map(|line| Printable::of(line).to_string()).collect();
        let remark = format!("{label} {}\n", lines.join("\n    │ "));
        self.write(Stream::Stderr, &github::defused(&remark, github::IN_TEXT));
    }

    fn ink_for(&self, stream: Stream) -> Ink {
        let has_colour = match (self.screen.colour, stream) {
            (Colour::Always, _) => true,
            (Colour::Never, _) => false,
            (Colour::Auto, Stream::Stdout) => {
                AutoStream::choice(&io::stdout()) != ColorChoice::Never
            }
            (Colour::Auto, Stream::Stderr) => {
                AutoStream::choice(&io::stderr()) != ColorChoice::Never
            }
        };
        if has_colour { Ink::Colour } else { Ink::Plain }
    }

    fn write(&self, stream: Stream, text: &str) {
        match stream {
            Stream::Stdout => self.emit(text.as_bytes()),
            // There is nowhere left to report that stderr failed.
            Stream::Stderr => drop(io::stderr().write_all(text.as_bytes())),
        }
    }
}
