//! One request for a value: how far it is, and when it has to give way.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::interface::{GLANCE, Interface};
use super::lock;
use crate::Result;
use crate::progress::Progress;

/// A job that is overtaken may finish if it is this young. Otherwise a drag would show nothing until it paused.
const GRACE: Duration = Duration::from_millis(60);
/// Work of this age shows its progress, and can be cancelled.
const SLOW_AFTER: Duration = Duration::from_millis(500);
/// Partial results are shown at most this often.
const PUBLISH_EVERY: Duration = Duration::from_millis(50);
/// A drag that stands still for this long has paused.
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Unanswered,
    Partial,
    Ended,
}

/// One request, from when it is made until it ends.
pub struct Job {
    pub label: &'static str,
    pub(super) requested: Instant,
    interface: Arc<Interface>,
    stage: Mutex<Stage>,
    per_mille: AtomicU32,
    overtaken: AtomicBool,
    cancelled: AtomicBool,
}

impl Job {
    pub(super) fn new(label: &'static str, interface: Arc<Interface>) -> Self {
        let (per_mille, overtaken, cancelled) = Default::default();
        Self {
            label,
            requested: Instant::now(),
            interface,
            stage: Mutex::new(Stage::Unanswered),
            per_mille,
            overtaken,
            cancelled,
        }
    }

    pub fn fraction(&self) -> f32 {
        self.per_mille.load(Relaxed) as f32 / 1e3
    }

    pub(super) fn give_way(&self) {
        self.interface.wait_while_drawing();
    }

    pub(super) fn stage(&self) -> Stage {
        *lock(&self.stage)
    }

    pub(super) fn reach(&self, stage: Stage) {
        *lock(&self.stage) = stage;
    }

    pub(super) fn overtake(&self) {
        self.overtaken.store(true, Relaxed);
    }

    pub(super) fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    pub(super) fn is_slow(&self) -> bool {
        self.requested.elapsed() > SLOW_AFTER && !self.overtaken.load(Relaxed) && !self.is_cancelled()
    }
}

/// What a job is given: its progress, the task's last value to reuse, and a way to show partial results.
pub struct Work<'a, V> {
    pub previous: Option<Arc<V>>,
    job: &'a Job,
    started: Instant,
    is_refining: AtomicBool,
    show: &'a (dyn Fn(V) + Sync),
    published: Mutex<Option<Instant>>,
}

impl<'a, V: Send + Sync> Work<'a, V> {
    pub(super) fn new(job: &'a Job, previous: Option<Arc<V>>, show: &'a (dyn Fn(V) + Sync)) -> Self {
        let (is_refining, published) = Default::default();
        Self { previous, job, started: Instant::now(), is_refining, show, published }
    }

    /// Shows a partial result, unless one was shown a moment ago.
    pub fn publish(&self, partial: impl FnOnce() -> V) {
        let mut published = lock(&self.published);
        if published.is_none_or(|when| when.elapsed() > PUBLISH_EVERY) {
            (self.show)(partial());
            *published = Some(Instant::now());
        }
    }

    /// Shows a coarse answer, and waits until any drag pauses or ends, so that coarse and fine do not
    /// flicker in turn. From here on, a newer request stops the job at once.
    pub fn refine(&self, coarse: V) -> Result<()> {
        self.publish(|| coarse);
        self.is_refining.store(true, Relaxed);
        while self.job.interface.is_dragging() && self.job.requested.elapsed() < PAUSE {
            self.report(0.0)?;
            std::thread::sleep(GLANCE);
        }
        self.report(0.0)
    }
}

impl<V: Send + Sync> Progress for Work<'_, V> {
    fn proceed(&self, fraction: f64) -> bool {
        self.job.give_way();
        self.job.per_mille.fetch_max((fraction * 1e3) as u32, Relaxed);
        let is_spared = || !self.is_refining.load(Relaxed) && self.started.elapsed() < GRACE;
        !self.job.is_cancelled() && (!self.job.overtaken.load(Relaxed) || is_spared())
    }
}
