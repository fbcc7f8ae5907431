//! What a warden has the kernel do to one program: shut it in a sandbox, report the paths that it
//! uses, or both. A process can have only one listener, so the two share a filter.

mod bpf;
mod calls;
mod filter;
mod listener;
mod log;
mod modes;
mod quota;
mod ruleset;
mod sandbox;

use std::collections::HashMap;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::rc::Rc;

use bpf::{Answer, Filter};
use listener::{Listener, Reply};
use log::Log;
use ruleset::Landlock;
pub use ruleset::system_paths;
use sandbox::Sandbox;

use super::poll::{Source, readable};
use super::wire;
use crate::os::{Accesses, Launch, Overrun};

/// Why this system cannot confine a program, if that is known without trying.
pub fn check_confinement() -> Result<(), String> {
    Landlock::of_this_kernel().map(drop)
}

/// What a warden keeps from one program to the next.
pub struct Confiner {
    /// A child sends its filter's listener through this pair.
    channel: Rc<(UnixStream, UnixStream)>,
    landlock: Option<Landlock>,
    /// By whether they confine, and whether they observe.
    filters: HashMap<(bool, bool), Rc<Filter>>,
}

/// One program's sandbox, its log, or both.
pub struct Confined {
    sandbox: Option<Sandbox>,
    log: Option<Log>,
    filter: Rc<Filter>,
    channel: Rc<(UnixStream, UnixStream)>,
    listener: Option<Listener>,
}

impl Confiner {
    pub fn new() -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        Ok(Self {
            channel: Rc::new((ours, theirs)),
            landlock: Landlock::of_this_kernel().ok(),
            filters: HashMap::new(),
        })
    }

    pub fn prepare(&mut self, launch: &Launch) -> io::Result<Option<Confined>> {
        let sandbox = launch.confinement.as_ref().map(|confinement| {
            Sandbox::new(confinement, self.landlock.as_mut().ok_or(io::ErrorKind::Unsupported)?)
        });
        let (sandbox, log) = (sandbox.transpose()?, launch.observed_in.as_deref().map(Log::new));
        let filter = self.filters.entry((sandbox.is_some(), log.is_some()));
        let filter = filter.or_insert_with_key(|&(confines, observes)| {
            let mut rules = if observes { calls::rules() } else { Default::default() };
            if confines {
                rules.extend(filter::usual());
                Filter::refusing_the_unknown(&rules).into()
            } else {
                Filter::of(&rules, Answer::Allow, Answer::AskWarden).into()
            }
        });
        let (filter, channel) = (filter.clone(), self.channel.clone());
        Ok(Some(Confined { sandbox, log, filter, channel, listener: None }))
    }
}

impl Confined {
    /// It holds for good, and is called between fork and exec.
    pub fn enter(&self) -> io::Result<()> {
        self.sandbox.as_ref().map(Sandbox::enter).transpose()?;
        match self.filter.install_with_listener() {
            Ok(listener) => wire::send(&self.channel.1, &(), &[listener.as_fd()]),
            // It runs unobserved, and no report comes of it.
            Err(_) if self.sandbox.is_none() => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Ready when the program waits for [`Self::answer_request`].
    pub fn request_source(&self) -> Source<'_> {
        match &self.listener {
            Some(listener) => readable(&listener.0),
            // An observed program waits from its first call. Most others never do.
            None => readable(&self.channel.0).filter(|_| self.log.is_some()),
        }
    }

    pub fn answer_request(&mut self) {
        let Some(listener) = &self.listener else { return self.receive_listener() };
        let Some(request) = listener.receive() else { return };
        let of_log = self.log.as_mut().map(|log| log.note(&request));
        let of_sandbox = self.sandbox.as_ref().and_then(|sandbox| sandbox.answer(&request));
        listener.answer(&request, of_sandbox.or(of_log).unwrap_or(Reply::Return(libc::ENOSYS)));
    }

    /// Returns the bound that the program has passed, if any. It is called at every tick.
    pub fn check(&mut self) -> Option<Overrun> {
        self.receive_listener();
        self.sandbox.as_mut()?.check()
    }

    /// The report on a program that has ended, if it was observed.
    pub fn finish(mut self) -> Option<Accesses> {
        // A listener that is left in the channel would be taken for the next program's.
        self.receive_listener();
        self.listener.and(self.log).map(|log| log.accesses)
    }

    fn receive_listener(&mut self) {
        if self.listener.is_none()
            && let Ok(((), mut files)) = wire::receive(&self.channel.0)
        {
            self.listener = files.pop().map(Listener::new);
        }
    }
}
