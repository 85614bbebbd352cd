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

/// Adds up work that is done in pieces, on any thread and in any order.
pub(crate) struct Meter<'a> {
    progress: &'a dyn Progress,
    done: AtomicUsize,
    total: usize,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(progress: &'a dyn Progress, total: usize) -> Self {
        Self { progress, done: AtomicUsize::new(0), total }
    }

    /// Counts a piece of work; an error means that the caller is to stop.
    pub(crate) fn advance(&self, work: usize) -> Result<()> {
        let done = self.done.fetch_add(work, Ordering::Relaxed) + work;
        self.progress.report(done as f64 / self.total as f64)
    }
}
