//! The small process that starts programs for one worker.

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Instant;

use super::confine::Confiner;
use super::monitor::Monitor;
use super::spawn::Spawner;
use super::wire::{self, Exit, WardenRequest};
use super::{Ending, Usage, limits, signals, system};
use crate::os::files;

/// Not "caserun", so that killing the runner by name leaves its wardens to clean up.
pub const NAME: &str = "case-warden";
pub const ARGUMENT: &str = "--internal-warden";

/// If these arguments are a warden's, obeys the socket on stdin until it closes, and returns true.
pub fn serve_if_warden(arguments: &[OsString]) -> bool {
    let [_, mode, scratch] = arguments else { return false };
    if mode != ARGUMENT {
        return false;
    }
    // The runner reports a lost warden; a closed socket is the normal way out.
    let _ = obey(scratch.as_ref());
    let _ = files::remove_tree(Path::new(scratch));
    true
}

fn obey(scratch: &Path) -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut monitor = Monitor::new(&socket, signals::prepare_warden()?);
    system::become_warden(NAME);
    let mut spawner = Spawner::new()?;
    let mut confiner = None;
    let mut bounds_in_force = None;
    loop {
        let (WardenRequest::Run(launch), files) = wire::receive(&socket)? else { continue };
        let streams: [OwnedFd; 3] = files.try_into().map_err(|_| io::ErrorKind::InvalidInput)?;
        if bounds_in_force.replace(launch.bounds) != Some(launch.bounds) {
            limits::pass_on(&launch.bounds)?;
        }
        let is_plain = launch.confinement.is_none() && launch.observed_in.is_none();
        if !is_plain && confiner.is_none() {
            confiner = Some(Confiner::new(scratch)?);
        }
        let wanted = confiner.as_mut().filter(|_| !is_plain);
        let prepared = wanted.map_or(Ok(None), |confiner| confiner.prepare(&launch));
        let began = Instant::now();
        let started = prepared
            .and_then(|sandbox| Ok((spawner.spawn(&launch, streams, sandbox.as_ref())?, sandbox)));
        let exit = match started {
            Ok((main, sandbox)) => {
                let exit = monitor.watch(main, began, &launch, sandbox);
                Exit { ending: spawner.explain(exit.ending), ..exit }
            }
            Err(error) => Exit {
                ending: Ending::not_started(&error),
                usage: Usage::default(),
                accesses: None,
            },
        };
        wire::send(&socket, &exit, &[])?;
    }
}
