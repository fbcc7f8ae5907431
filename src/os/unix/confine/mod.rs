//! What a warden has the kernel do to one program: shut it in a sandbox, report the paths that it
//! uses, or both. A process can have only one listener, so the two share a filter.

mod bpf;
mod calls;
mod file_calls;
mod filter;
mod listener;
mod log;
mod modes;
mod mounts;
mod proxy;
mod quota;
mod ruleset;
mod sandbox;
mod temp_folders;

use std::cell::LazyCell;
use std::collections::HashMap;
use std::io;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use bpf::{Answer, Filter};
use listener::{Listener, Reply};
use log::Log;
use ruleset::Landlock;
pub use ruleset::system_paths;
use rustix::process::{Pid, WaitOptions, waitpid};
use sandbox::Sandbox;
use temp_folders::TempFolders;

use super::poll::{Source, readable};
use super::wire;
use crate::os::{Accesses, Confinement, Launch, Overrun};

/// Why this system cannot confine a program, if that is known without trying.
pub fn check_confinement() -> Result<(), String> {
    Landlock::of_this_kernel().map(drop)
}

/// What a warden keeps from one program to the next.
pub struct Confiner {
    /// A child sends its filter's listener through this pair.
    channel: Rc<(UnixStream, UnixStream)>,
    landlock: Option<Landlock>,
    /// By their sandbox's temporary folders if they confine, and by whether they observe.
    filters: HashMap<(Option<TempFolders>, bool), Rc<Filter>>,
    scratch: PathBuf,
    /// False under another listener, as on WSL2 with mirrored networking.
    can_listen: LazyCell<bool>,
    can_mount: LazyCell<bool>,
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
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        Ok(Self {
            channel: Rc::new((ours, theirs)),
            landlock: Landlock::of_this_kernel().ok(),
            filters: HashMap::new(),
            scratch: scratch.into(),
            can_listen: LazyCell::new(|| {
                works_in_a_child(|| {
                    Filter::refusing_the_unknown(&Default::default())
                        .install_with_listener()
                        .map(drop)
                })
            }),
            can_mount: LazyCell::new(|| works_in_a_child(mounts::enter_a_read_only_view)),
        })
    }

    pub fn prepare(&mut self, launch: &Launch) -> io::Result<Option<Confined>> {
        let sandbox = launch.confinement.as_ref().map(|confinement| {
            let temp_folders = self.temp_folders_for(confinement)?;
            let landlock = self.landlock.as_mut().ok_or(io::ErrorKind::Unsupported)?;
            Sandbox::new(launch, confinement, temp_folders, &self.scratch, landlock)
        });
        let sandbox = sandbox.transpose()?;
        let observed_in =
            launch.observed_in.as_deref().filter(|_| sandbox.is_none() || *self.can_listen);
        let log = observed_in.map(Log::new);
        let filter =
            self.filters.entry((sandbox.as_ref().map(Sandbox::temp_folders), log.is_some()));
        let filter = filter.or_insert_with_key(|&(temp_folders, observes)| {
            let mut rules = match temp_folders {
                Some(TempFolders::Withheld) => file_calls::asking_about_modes_and_making(),
                Some(TempFolders::Redirected) => file_calls::asking_about_all(),
                Some(TempFolders::Mounted) => file_calls::refusing_special_modes(),
                None => Default::default(),
            };
            for (call, rule) in calls::rules().into_iter().filter(|_| observes) {
                let is_a_refusal =
                    temp_folders == Some(TempFolders::Mounted) && rules.contains_key(&call);
                rules.extend((!is_a_refusal).then_some((call, rule)));
            }
            if temp_folders.is_some() {
                rules.extend(filter::usual());
                Filter::refusing_the_unknown(&rules).into()
            } else {
                Filter::of(&rules, Answer::Allow, Answer::AskWarden).into()
            }
        });
        let (filter, channel) = (filter.clone(), self.channel.clone());
        Ok(Some(Confined { sandbox, log, filter, channel, listener: None }))
    }

    fn temp_folders_for(&self, confinement: &Confinement) -> io::Result<TempFolders> {
        if *self.can_mount {
            Ok(TempFolders::Mounted)
        } else if !*self.can_listen {
            Err(io::Error::other(
                "this system allows neither a user namespace nor a seccomp listener",
            ))
        } else if confinement.may_lack_temp_folders {
            Ok(TempFolders::Withheld)
        } else {
            Ok(TempFolders::Redirected)
        }
    }
}

/// For a step that cannot be undone.
fn works_in_a_child(step: fn() -> io::Result<()>) -> bool {
    // SAFETY: a warden has one thread, and the child runs none of its clean-ups.
    let child = unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::_exit(step().is_err().into());
        }
        child
    };
    let ended = Pid::from_raw(child.max(0)).and_then(|child| {
        rustix::io::retry_on_intr(|| waitpid(Some(child), WaitOptions::empty())).ok()?
    });
    ended.is_some_and(|(_, status)| status.exit_status() == Some(0))
}

impl Confined {
    /// It holds for good, and is called between fork and exec.
    pub fn enter(&self) -> io::Result<()> {
        self.sandbox.as_ref().map(Sandbox::enter).transpose()?;
        if self.log.is_none() && self.has(TempFolders::Mounted) {
            return self.filter.install();
        }
        match self.filter.install_with_listener() {
            Ok(listener) => wire::send(&self.channel.1, &(), &[listener.as_fd()]),
            // It runs unobserved, and no report comes of it.
            Err(_) if self.sandbox.is_none() => Ok(()),
            Err(error) => Err(error),
        }
    }

    /// Whether the warden must answer a call before the program has started.
    pub fn waits_before_exec(&self) -> bool {
        self.log.is_some() || self.has(TempFolders::Redirected)
    }

    /// Ready when the program waits for [`Self::answer_request`].
    pub fn request_source(&self) -> Source<'_> {
        match &self.listener {
            Some(listener) => readable(&listener.0),
            None => readable(&self.channel.0),
        }
    }

    /// Returns the bound that the request would pass, in which case it gets no answer.
    pub fn answer_request(&mut self) -> Option<Overrun> {
        let Some(listener) = &self.listener else {
            self.receive_listener();
            return None;
        };
        let request = listener.receive()?;
        let of_log = self.log.as_mut().map(|log| log.note(&request));
        match self.sandbox.as_ref().map_or(Ok(None), |sandbox| sandbox.answer(&request)) {
            Ok(of_sandbox) => listener
                .answer(&request, of_sandbox.or(of_log).unwrap_or(Reply::Return(libc::ENOSYS))),
            Err(overrun) => return Some(overrun),
        }
        None
    }

    /// Returns the bound that the program has passed, if any. It is called at every tick.
    pub fn check(&mut self) -> Option<Overrun> {
        self.sandbox.as_mut()?.check()
    }

    /// The report on a program that has ended, if it was observed.
    pub fn finish(mut self) -> Option<Accesses> {
        // A listener that is left in the channel would be taken for the next program's.
        self.receive_listener();
        self.listener.and(self.log).map(|log| log.accesses)
    }

    fn has(&self, temp_folders: TempFolders) -> bool {
        self.sandbox.as_ref().is_some_and(|sandbox| sandbox.temp_folders() == temp_folders)
    }

    fn receive_listener(&mut self) {
        if self.listener.is_none()
            && let Ok(((), mut files)) = wire::receive(&self.channel.0)
        {
            self.listener = files.pop().map(Listener::new);
        }
    }
}
