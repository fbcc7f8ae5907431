//! Calling work off: on request, or at a deadline.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::error::{Error, Result};

/// A flag that long-running work polls. Clones share it.
#[derive(Clone, Default)]
pub struct Cancel {
    requested: Arc<AtomicBool>,
    deadline: Option<Instant>,
    parent: Option<Arc<Cancel>>,
}

impl Cancel {
    /// A flag that is set when this one is, and can also be set alone.
    pub fn child(&self) -> Self {
        Self { parent: Some(Arc::new(self.clone())), ..Self::default() }
    }

    /// A child that sets itself after `duration`.
    pub fn child_for(&self, duration: Duration) -> Self {
        Self { deadline: Instant::now().checked_add(duration), ..self.child() }
    }

    pub fn request(&self) {
        self.requested.store(true, Relaxed);
    }

    /// The bare flag, for a signal handler to set.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.requested.clone()
    }

    pub fn is_set(&self) -> bool {
        self.requested.load(Relaxed)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
            || self.parent.as_ref().is_some_and(|parent| parent.is_set())
    }

    pub fn check(&self) -> Result<()> {
        if self.is_set() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
