//! The small process that starts programs for one worker.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Instant;

use super::monitor::Monitor;
use super::spawn::Spawner;
use super::wire::{self, Exit, Order};
use super::{Ending, Usage, limits, signals, system};
use crate::error::cause;
use crate::files;

/// Not "caserun", so that killing the runner by name leaves its wardens to clean up.
pub const NAME: &str = "case-warden";
pub const ARGUMENT: &str = "--internal-warden";

/// Obeys the socket on stdin until it closes, then removes `scratch`.
pub fn serve(scratch: &Path) {
    // The runner reports a lost warden; a closed socket is the normal way out.
    let _ = obey();
    let _ = files::remove_tree(scratch);
}

fn obey() -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let monitor = Monitor::new(&socket, signals::prepare_warden()?);
    system::become_warden(NAME);
    let spawner = Spawner::new()?;
    let mut bounds_in_force = None;
    loop {
        let (Order::Run(launch), files) = wire::receive(&socket)? else { continue };
        let streams: [OwnedFd; 3] = files.try_into().map_err(|_| io::ErrorKind::InvalidInput)?;
        if bounds_in_force.replace(launch.bounds) != Some(launch.bounds) {
            limits::pass_on(&launch.bounds)?;
        }
        let began = Instant::now();
        let exit = match spawner.spawn(&launch, streams) {
            Ok(main) => {
                let exit = monitor.watch(main, began, &launch.bounds);
                Exit { ending: spawner.explain(exit.ending), ..exit }
            }
            Err(error) => {
                Exit { ending: Ending::NotStarted(cause(&error)), usage: Usage::default() }
            }
        };
        wire::send(&socket, &exit, &[])?;
    }
}
