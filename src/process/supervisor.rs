//! The runner's end of a warden.

use std::io;
use std::net::Shutdown;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use tempfile::TempDir;

use super::wire::{self, Order};
use super::{Launch, Report, system, warden};
use crate::cancel::Cancel;
use crate::error::{Context, Result};
use crate::files;

const CANCEL_CHECK: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

/// Runs one program at a time.
pub struct Supervisor {
    socket: UnixStream,
    warden: Child,
    scratch: TempDir,
}

impl Supervisor {
    pub fn start() -> Result<Self> {
        let scratch = files::scratch_folder()?;
        let spawn = || -> io::Result<_> {
            let (socket, theirs) = UnixStream::pair()?;
            let mut command = Command::new(system::own_executable()?);
            command.arg0(warden::NAME).arg(warden::ARGUMENT).arg(scratch.path());
            // In a group of its own, it outlives any signal sent to the runner's and can clean up.
            command.process_group(0).stdin(OwnedFd::from(theirs)).stdout(Stdio::null());
            Ok((socket, command.spawn()?))
        };
        let (socket, warden) = spawn().context(|| "cannot start a process")?;
        Ok(Self { socket, warden, scratch })
    }

    /// A private folder that is removed even if the runner is killed.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Returns once the program and all that it started are gone. `cancel` calls it off.
    pub fn run(
        &self,
        launch: Launch,
        stdin: impl AsFd,
        stdout: impl AsFd,
        cancel: &Cancel,
    ) -> Result<Report> {
        let exchange = move || -> io::Result<Report> {
            wire::send(&self.socket, &Order::Run(launch), &[stdin.as_fd(), stdout.as_fd()])?;
            // A pipe's other end sees it close only when this copy has.
            drop((stdin, stdout));
            let mut reply = [PollFd::new(&self.socket, PollFlags::IN)];
            while poll(&mut reply, Some(&CANCEL_CHECK)).unwrap_or(0) == 0 {
                if cancel.is_set() {
                    wire::send(&self.socket, &Order::Stop, &[])?;
                    break;
                }
            }
            Ok(wire::receive(&self.socket)?.0)
        };
        exchange().context(|| "lost the process that watches programs")
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        let _ = self.warden.wait();
    }
}
