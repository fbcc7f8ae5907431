//! The screen: results on one stream, notes and progress on stderr.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use anstream::{AutoStream, ColorChoice};

use super::github;
use super::style::{ADVICE, BAD, CAUTION, paint, unpainted};
use crate::config::options::{Colour, ScreenOptions};
use crate::error::{Context, Error, Result};
use crate::text::Printable;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Verbosity {
    Quiet,
    Normal,
    Verbose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Stdout,
    Stderr,
}

pub struct Console {
    pub verbosity: Verbosity,
    /// Stderr when a report has taken stdout.
    pub results: Stream,
    colour: Option<Colour>,
    /// The first write that failed.
    failure: OnceLock<io::Error>,
}

impl Console {
    pub fn new(flags: &ScreenOptions, config: &ScreenOptions) -> Self {
        let chosen = if flags.quiet || flags.verbose { flags } else { config };
        let verbosity = match (chosen.verbose, chosen.quiet) {
            (true, _) => Verbosity::Verbose,
            (_, true) => Verbosity::Quiet,
            _ => Verbosity::Normal,
        };
        Self {
            verbosity,
            results: Stream::Stdout,
            colour: flags.color.or(config.color),
            failure: OnceLock::new(),
        }
    }

    /// A second console, for notes from work that outlasts a change to this one.
    pub fn for_notes(&self) -> Self {
        Self { failure: OnceLock::new(), ..*self }
    }

    pub fn print(&self, text: &str) {
        self.write(self.results, &github::defused(text, github::IN_TEXT));
    }

    /// Workflow commands of our own, which must not be defused.
    pub fn print_commands(&self, text: &str) {
        self.write(self.results, text);
    }

    /// Data on stdout, just as it is.
    pub fn emit(&self, bytes: &[u8]) {
        let mut stdout = io::stdout().lock();
        self.check(stdout.write_all(bytes).and_then(|()| stdout.flush()));
    }

    pub fn note(&self, text: &str) {
        if self.verbosity > Verbosity::Quiet {
            self.remark(paint(ADVICE, "note:"), text);
        }
    }

    pub fn warn(&self, text: &str) {
        self.remark(paint(CAUTION, "warning:"), text);
    }

    pub fn error(&self, error: &Error) {
        self.remark(paint(BAD, "error:"), &error.to_string());
    }

    fn remark(&self, label: String, text: &str) {
        let lines: Vec<_> = text.split('\n').map(|line| Printable::of(line).to_string()).collect();
        self.write(
            Stream::Stderr,
            &github::defused(&format!("{label} {}\n", lines.join("\n    │ ")), github::IN_TEXT),
        );
    }

    /// Whether results are being read by a person rather than by a program.
    pub fn is_for_eyes(&self) -> bool {
        io::stdout().is_terminal() || self.has_colour(Stream::Stdout)
    }

    /// True once the reader has gone, as `head` does.
    pub fn is_closed(&self) -> bool {
        self.failure.get().is_some()
    }

    /// A reader that leaves early is no fault, but a full disk is.
    pub fn finish(&mut self) -> Result<()> {
        let failure = self.failure.take().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        failure.map_or(Ok(()), Err).context(|| "cannot write to stdout")
    }

    fn has_colour(&self, stream: Stream) -> bool {
        match (self.colour, stream) {
            (Some(Colour::Always), _) => true,
            (Some(Colour::Never), _) => false,
            (_, Stream::Stdout) => AutoStream::choice(&io::stdout()) != ColorChoice::Never,
            (_, Stream::Stderr) => AutoStream::choice(&io::stderr()) != ColorChoice::Never,
        }
    }

    fn write(&self, stream: Stream, text: &str) {
        let text = if self.has_colour(stream) { text.to_owned() } else { unpainted(text) };
        match stream {
            Stream::Stdout => self.emit(text.as_bytes()),
            // There is nowhere left to report that stderr failed.
            Stream::Stderr => drop(io::stderr().write_all(text.as_bytes())),
        }
    }

    fn check(&self, outcome: io::Result<()>) {
        if let Err(error) = outcome {
            let _ = self.failure.set(error);
        }
    }
}
