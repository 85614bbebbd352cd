//! What the interface thread is doing, so that work can keep out of its way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Work waits no longer than this for a frame, so that a slow renderer cannot starve it.
const LONGEST_FRAME: Duration = Duration::from_millis(8);
/// How often waiting work looks up.
pub(super) const GLANCE: Duration = Duration::from_micros(300);

pub(super) struct Interface {
    epoch: Instant,
    is_dragging: AtomicBool,
    /// In microseconds from `epoch`.
    drawing_until: AtomicU64,
}

/// Holds all work back while it lives.
pub struct Drawing(Arc<Interface>);

impl Interface {
    pub(super) fn new() -> Self {
        Self { epoch: Instant::now(), is_dragging: AtomicBool::new(false), drawing_until: AtomicU64::new(0) }
    }

    pub(super) fn draw(self: &Arc<Self>) -> Drawing {
        self.drawing_until.store((self.epoch.elapsed() + LONGEST_FRAME).as_micros() as u64, Relaxed);
        Drawing(self.clone())
    }

    pub(super) fn set_dragging(&self, is_dragging: bool) {
        self.is_dragging.store(is_dragging, Relaxed);
    }

    pub(super) fn is_dragging(&self) -> bool {
        self.is_dragging.load(Relaxed)
    }

    /// Neither a low priority nor yielding would do: a worker on the interface thread's core can
    /// still keep it for a whole tick of the scheduler, which is often 4 ms.
    pub(super) fn wait_while_drawing(&self) {
        let left =
            || Duration::from_micros(self.drawing_until.load(Relaxed)).checked_sub(self.epoch.elapsed());
        while let Some(left) = left() {
            std::thread::sleep(left.min(GLANCE));
        }
    }
}

impl Drop for Drawing {
    fn drop(&mut self) {
        self.0.drawing_until.store(0, Relaxed);
    }
}
