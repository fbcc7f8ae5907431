//! Calling work off: on a signal, at a deadline, or on request.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::error::{Context, Error, Result};

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// From now on SIGINT and SIGTERM set every [`Cancel`] instead of ending the process.
pub fn catch_signals() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, INTERRUPTED.clone())
            .context(|| "cannot catch signals")?;
    }
    Ok(())
}

pub fn interrupted() -> bool {
    INTERRUPTED.load(Relaxed)
}

/// A flag that long-running work polls. Clones share it.
#[derive(Clone, Default)]
pub struct Cancel {
    requested: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Cancel {
    pub fn after(duration: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(duration), ..Self::default() }
    }

    pub fn request(&self) {
        self.requested.store(true, Relaxed);
    }

    pub fn is_set(&self) -> bool {
        interrupted()
            || self.requested.load(Relaxed)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_set() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
