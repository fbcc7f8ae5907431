//! Signal dispositions and names.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use libc::{
    SIGABRT, SIGCHLD, SIGFPE, SIGHUP, SIGINT, SIGKILL, SIGPIPE, SIGSEGV, SIGTERM, SIGXCPU, SIGXFSZ,
};

use super::Signal;
use crate::support::cancel::Cancel;
use crate::support::error::{Context, Result};

/// Undoes inherited signal settings, which programs would inherit in turn, and returns a socket
/// that becomes readable when a child ends.
pub fn prepare_warden() -> io::Result<UnixStream> {
    // SAFETY: there is one thread, nothing relies on a handler, and the set is initialised before use.
    unsafe {
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
    }
    [SIGINT, SIGTERM, SIGHUP, SIGPIPE].into_iter().try_for_each(catch_and_ignore)?;
    let (reader, writer) = UnixStream::pair()?;
    signal_hook::low_level::pipe::register(SIGCHLD, writer)?;
    Ok(reader)
}

/// Makes a write beyond `ulimit -f` an error like any other full disk.
pub fn survive_file_size_limit() -> io::Result<()> {
    catch_and_ignore(SIGXFSZ)
}

/// Catches a signal and does nothing. Unlike ignoring it, this does not pass to children.
fn catch_and_ignore(signal: i32) -> io::Result<()> {
    signal_hook::flag::register(signal, Arc::default()).map(drop)
}

/// From now on SIGINT and SIGTERM set `interrupt` instead of ending the process.
pub fn cancel_on_interrupt(interrupt: &Cancel) -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, interrupt.flag()).context(|| "cannot catch signals")?;
    }
    Ok(())
}

pub fn identify(signal: i32) -> Signal {
    let name = signal_hook::low_level::signal_name(signal);
    let meaning = match signal {
        SIGSEGV => return Signal::BadMemoryAccess,
        SIGXFSZ => return Signal::FileTooLarge,
        SIGABRT => " (abort: a failed assertion or an uncaught exception)",
        SIGFPE => " (arithmetic error, such as division by zero)",
        SIGKILL => " (perhaps the machine ran out of memory)",
        SIGXCPU => " (it reached the shell's `ulimit -t`)",
        _ => "",
    };
    Signal::Other(
        name.map_or_else(|| format!("signal {signal}"), |name| format!("{name}{meaning}")),
    )
}
