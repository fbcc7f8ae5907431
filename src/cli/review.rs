//! Asking the user about each change, for `bless --review`.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::report::console::Console;
use crate::run::Decision;
use crate::support::cancel::Cancel;
use crate::support::error::{Result, fail};

const QUESTION: &str = "accept? [y]es, [n]o, [s]how it whole, [a]ll the rest, [q]uit: ";
const CANCEL_POLL: Duration = Duration::from_millis(50);

pub struct Reviewer<'a> {
    console: &'a Console,
    interrupt: &'a Cancel,
    accepts_the_rest: bool,
}

impl<'a> Reviewer<'a> {
    pub fn new(console: &'a Console, interrupt: &'a Cancel) -> Result<Self> {
        if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
            fail!("--review asks questions, so it needs a terminal; --dry-run shows the changes");
        }
        Ok(Self { console, interrupt, accepts_the_rest: false })
    }

    /// `change` is the text that shows it in brief.
    pub fn decide(&mut self, change: &str, whole: impl Fn() -> String) -> Decision {
        if self.accepts_the_rest {
            return Decision::Accept;
        }
        self.console.print(change);
        loop {
            self.console.print(QUESTION);
            let reply = self.read_line();
            self.console.print("\n");
            match reply.map(|line| line.trim().to_lowercase()).as_deref() {
                Some("y" | "yes") => return Decision::Accept,
                Some("n" | "no") => return Decision::Decline,
                Some("s" | "show") => self.console.print(&whole()),
                Some("a" | "all") => {
                    self.accepts_the_rest = true;
                    return Decision::Accept;
                }
                Some("q" | "quit") | None => return Decision::Stop,
                Some(_) => {}
            }
        }
    }

    /// Absent at the end of the input, and after Ctrl-C. That does not end a read, so the read is
    /// made on a thread of its own.
    fn read_line(&self) -> Option<String> {
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || sender.send(io::stdin().lines().next()));
        while !self.interrupt.is_set() {
            match receiver.recv_timeout(CANCEL_POLL) {
                Err(RecvTimeoutError::Timeout) => {}
                received => return received.ok()??.ok(),
            }
        }
        None
    }
}
