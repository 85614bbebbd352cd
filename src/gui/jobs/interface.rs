//! What the interface thread is doing, so that work can keep out of its way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Work waits no longer than this for a frame to be laid out.
const LONGEST_LAYOUT: Duration = Duration::from_millis(8);
/// After its layout, a frame is tessellated and handed to the driver.
const PAINTING: Duration = Duration::from_millis(1);
/// How often waiting work looks up.
pub(super) const GLANCE: Duration = Duration::from_micros(400);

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

    pub(super) fn draw(self: &Arc<Self>, is_dragging: bool) -> Drawing {
        self.is_dragging.store(is_dragging, Relaxed);
        self.draw_for(LONGEST_LAYOUT);
        Drawing(self.clone())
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

    fn draw_for(&self, time: Duration) {
        self.drawing_until.store((self.epoch.elapsed() + time).as_micros() as u64, Relaxed);
    }
}

impl Drop for Drawing {
    fn drop(&mut self) {
        self.0.draw_for(PAINTING);
    }
}
