//! The small process that starts programs for one worker.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use rustix::fs::{FileType, fstat};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, setrlimit};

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
    let mut bounds = None;
    loop {
        let (Order::Run(launch), files) = wire::receive(&socket)? else { continue };
        let [stdin, stdout] = files.try_into().map_err(|_| io::ErrorKind::InvalidInput)?;
        if bounds.replace(launch.bounds) != Some(launch.bounds) {
            pass_on_limits(&launch.bounds)?;
        }
        let report = match start(&launch, stdin, stdout) {
            Ok(running) => watcher.watch(running, &launch.bounds),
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

fn start(launch: &Launch, stdin: OwnedFd, stdout: OwnedFd) -> io::Result<Running> {
    let (program, arguments) = launch.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let is_file = FileType::from_raw_mode(fstat(&stdout)?.st_mode).is_file();
    let output = if is_file { Some(stdout.try_clone()?) } else { None };
    let (stderr, stderr_writer) = match launch.stderr {
        Stderr::KeepEnd => io::pipe().map(|(reader, writer)| (Some(reader), writer.into()))?,
        Stderr::WithStdout => (None, stdout.try_clone()?),
    };
    let mut command = Command::new(program);
    command.args(arguments).process_group(0).stdin(stdin).stdout(stdout).stderr(stderr_writer);
    if let Some(folder) = &launch.folder {
        command.current_dir(folder);
    }
    let prepare = || {
        system::die_with_parent();
        Ok(())
    };
    // Any hook makes this a true fork. Without one, the child's peak would start at this process's.
    // SAFETY: the hook makes one system call, in the copy of a process that has one thread.
    unsafe { command.pre_exec(prepare) };
    let began = Instant::now();
    let pid = Pid::from_child(&command.spawn()?);
    Ok(Running { pid, began, output, stderr })
}
