//! Starting a program, from a warden.
//!
//! `std::process` will not do. Given anything to do before exec it copies the parent's memory, and
//! then waits for the exec as well.

use std::collections::BTreeMap;
use std::ffi::{CString, OsStr, OsString, c_char};
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;

use rustix::process::{Pid, setpgid};

use crate::os::unix::confine::Confined;
use crate::os::unix::{Ending, Launch, system};

const NOT_STARTED: i32 = 127;

unsafe extern "C" {
    static mut environ: *const *const c_char;
}

pub struct Spawner {
    /// A child that cannot exec sends its error number through this pair.
    failures: UnixStream,
    failures_writer: UnixStream,
    /// Each of the warden's own variables as `NAME=value`, by its name.
    inherited: BTreeMap<OsString, CString>,
    forker: system::Forker,
}

impl Spawner {
    pub fn new() -> io::Result<Self> {
        let (failures, failures_writer) = UnixStream::pair()?;
        failures.set_nonblocking(true)?;
        let inherited =
            std::env::vars_os().map(|(name, value)| Ok((name.clone(), setting(&name, &value)?)));
        Ok(Self {
            failures,
            failures_writer,
            inherited: inherited.collect::<io::Result<_>>()?,
            forker: system::Forker::new(),
        })
    }

    /// Starts the program in a process group of its own, with these as stdin, stdout and stderr.
    /// They are closed here, so that the other end of a pipe sees when the program closes its own.
    pub fn spawn(
        &mut self,
        launch: &Launch,
        streams: [OwnedFd; 3],
        sandbox: Option<&Confined>,
    ) -> io::Result<Pid> {
        let words = launch
            .argv
            .iter()
            .map(|word| CString::new(word.as_bytes()))
            .collect::<Result<Vec<_>, _>>()?;
        let folder = CString::new(launch.folder.as_bytes())?;
        let given = launch
            .env
            .iter()
            .map(|(name, value)| Ok((name, setting(name, value)?)))
            .collect::<io::Result<BTreeMap<_, _>>>()?;
        let inherited = self.inherited.iter().filter(|(name, _)| {
            launch.confinement.is_none()
                && !given.contains_key(name)
                && !launch.unset.contains(name)
        });
        let env = pointers(inherited.map(|(_, setting)| setting).chain(given.values()));
        let program = words.first().ok_or(io::ErrorKind::InvalidInput)?.as_ptr();
        let argv = pointers(words.iter());
        let failures = &self.failures_writer;
        // SAFETY: the pointers that it gives the C library are to the live values above.
        let become_the_program = || unsafe {
            libc::setpgid(0, 0);
            system::die_with_parent();
            if let Some(Err(error)) = sandbox.map(Confined::enter) {
                give_up(&error, failures);
            }
            let is_wired = (0..)
                .zip(&streams)
                .all(|(number, stream)| libc::dup2(stream.as_raw_fd(), number) >= 0);
            if is_wired && libc::chdir(folder.as_ptr()) == 0 {
                environ = env.as_ptr();
                libc::execvp(program, argv.as_ptr());
            }
            give_up(&io::Error::last_os_error(), failures)
        };
        // SAFETY: a warden has one thread, and the child never returns. While the two share memory the
        // warden stands still, so the child may allocate, and its signal handlers only note a signal.
        // Of what the child writes there only `environ` outlasts it, and that is put back.
        let pid = unsafe {
            let own_variables = environ;
            let pid = if sandbox.is_some_and(Confined::waits_before_exec) {
                self.forker.fork(&become_the_program)
            } else {
                self.forker.fork_until_exec(&become_the_program)
            };
            environ = own_variables;
            pid
        };
        let pid = Pid::from_raw(pid.max(0)).ok_or_else(io::Error::last_os_error)?;
        // Either side may get here first, and the group must exist before it is killed.
        let _ = setpgid(Some(pid), Some(pid));
        Ok(pid)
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

fn setting(name: &OsStr, value: &OsStr) -> io::Result<CString> {
    Ok(CString::new([name.as_bytes(), b"=", value.as_bytes()].concat())?)
}

/// As C takes a list of strings.
fn pointers<'a>(strings: impl Iterator<Item = &'a CString>) -> Vec<*const c_char> {
    strings.map(|string| string.as_ptr()).chain([std::ptr::null()]).collect()
}

/// Ends a child that cannot become the program.
fn give_up(error: &io::Error, mut failures: &UnixStream) -> ! {
    let _ = failures.write(&[error.raw_os_error().unwrap_or_default() as u8]);
    // SAFETY: it runs none of the warden's clean-ups, which are not the child's to run.
    unsafe { libc::_exit(NOT_STARTED) }
}
