//! Fork and exec, from a warden.
//!
//! `std::process` will not do. By default its child shares the parent's memory until exec, and so
//! starts with the parent's peak; and when made to fork, it waits for the exec, which costs each
//! case two more switches between processes.

use std::ffi::{CString, OsString};
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;

use rustix::process::{Pid, setpgid};

use super::confine::Confined;
use super::{Ending, Launch, system};

const NOT_STARTED: i32 = 127;

pub struct Spawner {
    /// A child that cannot exec sends its error number through this pair.
    failures: UnixStream,
    failures_writer: UnixStream,
}

impl Spawner {
    pub fn new() -> io::Result<Self> {
        system::isolate_code(Self::spawn as *const ());
        let (failures, failures_writer) = UnixStream::pair()?;
        failures.set_nonblocking(true)?;
        Ok(Self { failures, failures_writer })
    }

    /// Starts the program in a process group of its own, with these as stdin, stdout and stderr.
    /// They are closed here, so that the other end of a pipe sees when the program closes its own.
    #[inline(never)]
    pub fn spawn(
        &self,
        launch: &Launch,
        streams: [OwnedFd; 3],
        sandbox: Option<&Confined>,
    ) -> io::Result<Pid> {
        let c_string = |word: &OsString| CString::new(word.as_bytes());
        let words = launch.argv.iter().map(c_string).collect::<Result<Vec<_>, _>>()?;
        let folder = c_string(&launch.folder)?;
        let variable =
            |(name, value): &(OsString, OsString)| Ok((c_string(name)?, c_string(value)?));
        let env = launch.env.iter().map(variable).collect::<io::Result<Vec<_>>>()?;
        let program = words.first().ok_or(io::ErrorKind::InvalidInput)?.as_ptr();
        let is_path = words[0].as_bytes().contains(&b'/');
        let argv: Vec<_> =
            words.iter().map(|word| word.as_ptr()).chain([std::ptr::null()]).collect();
        // SAFETY: a warden has one thread. The child only calls the C library, on pointers to the
        // live values above, and never returns.
        let pid = unsafe {
            let pid = system::fork();
            if pid == 0 {
                libc::setpgid(0, 0);
                system::die_with_parent();
                if let Some(Err(error)) = sandbox.map(Confined::enter) {
                    self.give_up(&error);
                }
                for (name, value) in &env {
                    libc::setenv(name.as_ptr(), value.as_ptr(), 1);
                }
                let is_wired = (0..)
                    .zip(&streams)
                    .all(|(number, stream)| libc::dup2(stream.as_raw_fd(), number) >= 0);
                if is_wired && libc::chdir(folder.as_ptr()) == 0 {
                    // `execvp` alone would do, but it pages in more of the C library.
                    if is_path {
                        libc::execv(program, argv.as_ptr());
                    }
                    libc::execvp(program, argv.as_ptr());
                }
                self.give_up(&io::Error::last_os_error());
            }
            pid
        };
        let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
        // Either side may get here first, and the group must exist before it is killed.
        let _ = setpgid(Some(pid), Some(pid));
        Ok(pid)
    }

    /// Ends a child that cannot become the program.
    fn give_up(&self, error: &io::Error) -> ! {
        let number = error.raw_os_error().unwrap_or_default() as u8;
        let _ = (&self.failures_writer).write(&[number]);
        // SAFETY: it runs none of the warden's clean-ups, which are not the child's to run.
        unsafe { libc::_exit(NOT_STARTED) }
    }

    /// Tells a child that never became the program from a program that exited with the same code.
    pub fn explain(&self, ending: Ending) -> Ending {
        let mut number = [0];
        if ending == Ending::Exited(NOT_STARTED) && (&self.failures).read_exact(&mut number).is_ok()
        {
            return Ending::not_started(&io::Error::from_raw_os_error(number[0].into()));
        }
        ending
    }
}
