//! Progress reports and cancellation for long work.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Error, Result};

/// Receives the progress of long work, and can stop it.
pub trait Progress: Sync {
    /// Called often, from any thread, with the share of the work that is done (0 to 1).
    /// Returning `false` ends the work with [`Error::Cancelled`].
    fn proceed(&self, fraction: f64) -> bool;

    /// Reports `fraction`, as an error to pass on if the work is to stop.
    fn report(&self, fraction: f64) -> Result<()> {
        if self.proceed(fraction) { Ok(()) } else { Err(Error::Cancelled) }
    }
}

/// Ignores progress and never cancels.
pub struct Unwatched;

impl Progress for Unwatched {
    fn proceed(&self, _fraction: f64) -> bool {
        true
    }
}

impl<F: Fn(f64) -> bool + Sync> Progress for F {
    fn proceed(&self, fraction: f64) -> bool {
        self(fraction)
    }
}

/// The progress of one stage, which spans `from..to` of the whole.
pub fn stage(whole: &dyn Progress, from: f64, to: f64) -> impl Progress + '_ {
    move |fraction: f64| whole.proceed(from + (to - from) * fraction)
}

/// Counts the equal steps of some work, which may be taken on any thread and in any order.
pub(crate) struct Steps<'a> {
    progress: &'a dyn Progress,
    begun: AtomicUsize,
    all: usize,
}

impl<'a> Steps<'a> {
    pub(crate) fn new(progress: &'a dyn Progress, all: usize) -> Self {
        Self { progress, begun: AtomicUsize::new(0), all }
    }

    /// Reports that another step is about to begin.
    pub(crate) fn begin(&self) -> Result<()> {
        self.progress.report(self.begun.fetch_add(1, Ordering::Relaxed) as f64 / self.all as f64)
    }
}
