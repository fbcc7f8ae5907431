//! The small process that starts programs for one worker.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Instant;

use rustix::fs::{FileType, fstat};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::spawn::Spawner;
use super::watch::{Running, Watcher};
use super::wire::{self, Order};
use super::{Bounds, Ending, Launch, Report, Stderr, Usage, signals, system};
use crate::error::cause;
use crate::units::ByteSize;

/// Not "caserun", so that killing the runner by name leaves its wardens to clean up.
pub const NAME: &str = "case-warden";
pub const ARGUMENT: &str = "--internal-warden";

/// The file-size limit caps every file that a program writes, and runtimes write some of their own.
const SMALLEST_FILE_CAP: ByteSize = ByteSize::mib(16);

/// Obeys the socket on stdin until it closes, then removes `scratch`.
pub fn serve(scratch: &Path) {
    // The runner reports a lost warden; a closed socket is the normal way out.
    let _ = obey();
    let _ = std::fs::remove_dir_all(scratch);
}

fn obey() -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut watcher = Watcher::new(&socket, signals::prepare_warden()?);
    system::become_warden(NAME);
    let (spawner, mut bounds) = (Spawner::new()?, None);
    loop {
        let (Order::Run(launch), files) = wire::receive(&socket)? else { continue };
        let [stdin, stdout] = files.try_into().map_err(|_| io::ErrorKind::InvalidInput)?;
        if bounds.replace(launch.bounds) != Some(launch.bounds) {
            pass_on_limits(&launch.bounds)?;
        }
        let report = match start(&spawner, &launch, stdin, stdout) {
            Ok(running) => {
                let report = watcher.watch(running, &launch.bounds);
                Report { ending: spawner.explain(report.ending), ..report }
            }
            Err(error) => Report {
                ending: Ending::NotStarted(cause(&error)),
                usage: Usage::default(),
                stderr: Vec::new(),
            },
        };
        wire::send(&socket, &report, &[])?;
    }
}

/// Sets limits on this process for its children to inherit, since after exec it would be too late.
/// Address space stays unlimited: Java, Node and sanitizers reserve far more than they use.
fn pass_on_limits(bounds: &Bounds) -> io::Result<()> {
    let file_size = bounds.output.max(SMALLEST_FILE_CAP).0 + 1;
    for (resource, wanted) in
        [(Resource::Stack, bounds.stack.0), (Resource::Fsize, file_size), (Resource::Core, 0)]
    {
        let maximum = getrlimit(resource).maximum;
        setrlimit(
            resource,
            Rlimit { current: Some(wanted.min(maximum.unwrap_or(u64::MAX))), maximum },
        )?;
    }
    Ok(())
}

fn start(
    spawner: &Spawner,
    launch: &Launch,
    stdin: OwnedFd,
    stdout: OwnedFd,
) -> io::Result<Running> {
    let stderr = match launch.stderr {
        Stderr::KeepEnd => Some(io::pipe()?),
        Stderr::WithStdout => None,
    };
    let errors = stderr.as_ref().map_or(stdout.as_fd(), |(_, writer)| writer.as_fd());
    let is_file = FileType::from_raw_mode(fstat(&stdout)?.st_mode).is_file();
    let began = Instant::now();
    let pid = spawner.spawn(launch, [stdin.as_fd(), stdout.as_fd(), errors])?;
    Ok(Running { pid, began, output: is_file.then_some(stdout), stderr })
}
