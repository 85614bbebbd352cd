//! All computing happens here, off the interface thread. For each task, the newest request wins.

mod interface;
mod job;
mod task;

use std::cell::{Cell, RefCell};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use job::{Job, Work};
use rayon::ThreadPool;
pub use task::Task;
use thread_priority::ThreadPriority;

use crate::Error;
pub use interface::Drawing;
use interface::Interface;
use job::Stage;

/// The threads for quick work, and those for long work, so that a slider never queues behind a fit.
/// Quick work gives way to the interface thread, and long work to both. Much lower priorities than
/// these would let other programs starve a fit.
static POOLS: LazyLock<[ThreadPool; 2]> = LazyLock::new(|| {
    [40u8, 25].map(|percent| {
        // Where the system refuses, the work is merely less polite.
        let give_way = move |_| {
            _ = percent.try_into().map(|level| ThreadPriority::Crossplatform(level).set_for_current())
        };
        rayon::ThreadPoolBuilder::new().start_handler(give_way).build().expect("threads can be started")
    })
});

/// Work that takes longer than this frame of a 60 Hz display shows a coarse answer first.
pub const FRAME: Duration = Duration::from_micros(16_667);

/// Does one stage of a [`Task::waiting`] as quick work.
pub fn quickly<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    POOLS[0].install(work)
}

/// Does one stage of a [`Task::waiting`] as long work.
pub fn at_length<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    POOLS[1].install(work)
}

/// A shared value that is equal only to itself, so that comparing keys costs nothing.
pub struct Same<T: ?Sized>(pub Arc<T>);

impl<T: ?Sized> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> std::ops::Deref for Same<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Why there is nothing to show.
#[derive(Clone, Debug)]
pub enum Waiting {
    Busy(&'static str),
    Cancelled,
    Failed(Arc<Error>),
}

impl From<Error> for Waiting {
    fn from(error: Error) -> Self {
        Self::Failed(Arc::new(error))
    }
}

/// A result, or why there is none yet.
pub type Ready<T> = std::result::Result<T, Waiting>;

/// The window's view of all its tasks.
pub struct Jobs {
    ctx: egui::Context,
    interface: Arc<Interface>,
    /// Each with how far it was when the frame began.
    running: RefCell<Vec<(Arc<Job>, Stage)>>,
    saw_stale: Cell<bool>,
    /// Whether a task that is on show was cancelled.
    saw_cancelled: Cell<bool>,
    resumptions: Cell<u32>,
}

impl Jobs {
    pub fn new(ctx: &egui::Context) -> Self {
        Self {
            ctx: ctx.clone(),
            interface: Arc::new(Interface::new()),
            running: RefCell::default(),
            saw_stale: Cell::default(),
            saw_cancelled: Cell::default(),
            resumptions: Cell::default(),
        }
    }

    /// Whether any job was still running when [`Self::begin_frame`] was called, or has started since.
    pub fn is_busy(&self) -> bool {
        !self.running.borrow().is_empty()
    }

    /// Whether such a job had nothing to show yet, not even a first look.
    pub fn is_behind(&self) -> bool {
        self.running.borrow().iter().any(|(_, seen)| *seen == Stage::Unanswered)
    }

    /// Whether a job has given its first answer or ended since [`Self::begin_frame`].
    pub fn has_news(&self) -> bool {
        self.running.borrow().iter().any(|(job, seen)| job.stage() != *seen)
    }

    /// Forgets the jobs that have ended. Returns whether the last frame showed a cancelled task.
    pub fn begin_frame(&self) -> bool {
        self.interface.set_dragging(!self.hands_rest());
        self.running.borrow_mut().retain_mut(|(job, seen)| {
            *seen = job.stage();
            *seen != Stage::Ended
        });
        self.saw_cancelled.take()
    }

    /// Keeps the processors free for a frame, until the result is dropped.
    pub fn draw(&self) -> Drawing {
        self.interface.draw()
    }

    /// Whether no button and no key is held.
    pub fn hands_rest(&self) -> bool {
        self.ctx.input(|input| !input.pointer.any_down() && input.keys_down.is_empty())
    }

    /// The oldest job that is slow enough to deserve a progress bar.
    pub fn slow(&self) -> Option<Arc<Job>> {
        self.running.borrow().iter().map(|(job, _)| job).find(|job| job.is_slow()).cloned()
    }

    pub fn cancel_all(&self) {
        self.running.borrow().iter().for_each(|(job, _)| job.cancel());
    }

    /// Starts again whatever was cancelled.
    pub fn resume(&self) {
        self.resumptions.set(self.resumptions.get() + 1);
    }

    /// Whether any task has given a value that is out of date since this was last asked.
    pub fn take_stale(&self) -> bool {
        self.saw_stale.take()
    }
}

/// A job that panics leaves nothing half-changed under these locks, so their contents stay good.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
