//! A value that follows its key, computed on a thread of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::ThreadPool;

use super::job::Stage;
use super::{Job, Jobs, POOLS, Ready, Waiting, Work, lock};
use crate::{Error, Result};

/// A picture that has waited this long for its successor is marked as out of date.
const STALE_AFTER: Duration = Duration::from_millis(150);

type Compute<V> = Box<dyn FnOnce(&Work<V>) -> Result<V> + Send>;

/// A value, with the job that made it.
type Made<V> = (Arc<Job>, Arc<V>);

/// What the interface thread and a task's thread share.
struct Slot<V> {
    next: Option<(Arc<Job>, Compute<V>)>,
    has_thread: bool,
    value: Option<Made<V>>,
    failure: Option<(Arc<Job>, Arc<Error>)>,
}

/// A value that is computed in the background from a key, and again whenever the key changes.
pub struct Task<K, V> {
    label: &'static str,
    pool: Option<&'static ThreadPool>,
    wanted: Option<(K, Arc<Job>)>,
    resumptions: u32,
    /// When the value on show stopped being the wanted one.
    behind_since: Option<Instant>,
    slot: Arc<Mutex<Slot<V>>>,
}

impl<K: Clone + PartialEq + Send + 'static, V: Send + Sync + 'static> Task<K, V> {
    /// Work that should take a frame or so. `label` names it while it runs.
    pub fn quick(label: &'static str) -> Self {
        Self::new(label, Some(&POOLS[0]))
    }

    /// Work that may take seconds.
    pub fn long(label: &'static str) -> Self {
        Self::new(label, Some(&POOLS[1]))
    }

    /// Work that mostly waits, for a disk or a person, and so must not hold up a thread that computes.
    pub fn waiting(label: &'static str) -> Self {
        Self::new(label, None)
    }

    fn new(label: &'static str, pool: Option<&'static ThreadPool>) -> Self {
        let slot = Slot { next: None, has_thread: false, value: None, failure: None };
        Self {
            label,
            pool,
            wanted: None,
            resumptions: 0,
            behind_since: None,
            slot: Arc::new(Mutex::new(slot)),
        }
    }

    /// The latest value, which may be partial, or for an earlier key while this one is computed.
    pub fn get(
        &mut self,
        jobs: &Jobs,
        key: K,
        compute: impl FnOnce(&K, &Work<V>) -> Result<V> + Send + 'static,
    ) -> Ready<Arc<V>> {
        let job = self.request(jobs, key, compute);
        let (value, why_not) = self.look(jobs, &job);
        let (maker, value) =
            value.filter(|_| !matches!(why_not, Waiting::Failed(_))).ok_or(why_not.clone())?;
        self.behind_since = match self.behind_since {
            _ if Arc::ptr_eq(&maker, &job) => None,
            // During a drag every value is a little behind, but each new one starts the wait afresh.
            Some(since) if since > maker.requested => Some(since),
            _ => Some(job.requested),
        };
        let stale = matches!(why_not, Waiting::Cancelled)
            || self.behind_since.is_some_and(|since| since.elapsed() > STALE_AFTER);
        jobs.saw_stale.set(jobs.saw_stale.get() || stale);
        Ok(value)
    }

    /// As [`Self::get`], but never a value for another key.
    pub fn get_exact(
        &mut self,
        jobs: &Jobs,
        key: K,
        compute: impl FnOnce(&K, &Work<V>) -> Result<V> + Send + 'static,
    ) -> Ready<Arc<V>> {
        let job = self.request(jobs, key, compute);
        let (value, why_not) = self.look(jobs, &job);
        let is_exact =
            |(maker, _): &Made<V>| Arc::ptr_eq(maker, &job) && !matches!(why_not, Waiting::Failed(_));
        value.filter(is_exact).map(|(_, value)| value).ok_or(why_not)
    }

    /// Why a partial value is not yet the whole.
    pub fn unfinished(&self) -> Waiting {
        let is_cancelled = self.wanted.as_ref().is_some_and(|(_, job)| job.is_cancelled());
        if is_cancelled { Waiting::Cancelled } else { Waiting::Busy(self.label) }
    }

    /// The last value, and what has become of `job` if it has not made one.
    fn look(&self, jobs: &Jobs, job: &Arc<Job>) -> (Option<Made<V>>, Waiting) {
        let slot = lock(&self.slot);
        let why_not = match slot.failure.as_ref().filter(|(failed, _)| Arc::ptr_eq(failed, job)) {
            None => Waiting::Busy(self.label),
            Some((_, error)) if matches!(**error, Error::Cancelled) => Waiting::Cancelled,
            Some((_, error)) => Waiting::Failed(error.clone()),
        };
        jobs.saw_cancelled.set(jobs.saw_cancelled.get() || matches!(why_not, Waiting::Cancelled));
        (slot.value.clone(), why_not)
    }

    fn request(
        &mut self,
        jobs: &Jobs,
        key: K,
        compute: impl FnOnce(&K, &Work<V>) -> Result<V> + Send + 'static,
    ) -> Arc<Job> {
        let resumed = std::mem::replace(&mut self.resumptions, jobs.resumptions.get()) != self.resumptions;
        if let Some((wanted, job)) = &self.wanted {
            if *wanted == key && !(resumed && job.is_cancelled()) {
                return job.clone();
            }
            job.overtake();
        }
        let job = Arc::new(Job::new(self.label, jobs.interface.clone()));
        self.wanted = Some((key.clone(), job.clone()));
        jobs.running.borrow_mut().push((job.clone(), Stage::Unanswered));
        let mut slot = lock(&self.slot);
        if let Some((skipped, _)) =
            slot.next.replace((job.clone(), Box::new(move |work| compute(&key, work))))
        {
            skipped.reach(Stage::Ended);
        }
        if !std::mem::replace(&mut slot.has_thread, true) {
            let (slot, ctx, pool) = (self.slot.clone(), jobs.ctx.clone(), self.pool);
            std::thread::spawn(move || serve(&slot, &ctx, pool));
        }
        job
    }
}

impl<K, V> Drop for Task<K, V> {
    fn drop(&mut self) {
        self.wanted.iter().for_each(|(_, job)| job.cancel());
    }
}

/// Works through a task's requests until there are none.
fn serve<V: Send + Sync>(slot: &Mutex<Slot<V>>, ctx: &egui::Context, pool: Option<&ThreadPool>) {
    loop {
        let (job, compute, previous) = {
            let mut slot = lock(slot);
            slot.has_thread = slot.next.is_some();
            let Some((job, compute)) = slot.next.take() else { return };
            (job, compute, slot.value.as_ref().map(|(_, value)| value.clone()))
        };
        job.give_way();
        let announce = |stage: Stage| {
            job.reach(stage);
            ctx.request_repaint();
        };
        let store = |value: V| {
            let replaced = lock(slot).value.replace((job.clone(), Arc::new(value)));
            drop(replaced);
        };
        let show = |partial: V| {
            store(partial);
            announce(Stage::Partial);
        };
        let work = Work::new(&job, previous, &show);
        let run = || compute(&work);
        let outcome = catch_unwind(AssertUnwindSafe(|| match pool {
            Some(pool) => pool.install(run),
            None => run(),
        }));
        match outcome.unwrap_or_else(|panic| Err(fault(job.label, panic.as_ref()))) {
            Ok(value) => store(value),
            Err(error) => lock(slot).failure = Some((job.clone(), Arc::new(error))),
        }
        announce(Stage::Ended);
    }
}

fn fault(label: &str, panic: &(dyn std::any::Any + Send)) -> Error {
    let detail =
        panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied());
    Error::Internal(format!("{label}: {}", detail.unwrap_or("no detail")))
}

#[cfg(test)]
mod tests {
    use std::assert_matches;
    use std::sync::mpsc::channel;

    use super::*;
    use crate::progress::Progress;

    fn settle(jobs: &Jobs) {
        while jobs.is_busy() {
            std::thread::yield_now();
            jobs.begin_frame();
        }
    }

    #[test]
    fn the_newest_request_wins_and_those_between_never_run() {
        let (jobs, mut task) = (Jobs::new(&egui::Context::default()), Task::quick("Test"));
        let ((started, has_started), (release, released)) = (channel(), channel());
        let first = task.get(&jobs, 1, move |&key, _| {
            started.send(()).unwrap();
            released.recv().map(|()| key).map_err(|_| Error::Cancelled)
        });
        assert_matches!(first, Err(Waiting::Busy("Test")));
        has_started.recv().unwrap();
        task.get(&jobs, 2, |_, _| Ok(-1)).ok();
        task.get(&jobs, 3, |&key, work| Ok(10 * *work.previous.clone().unwrap() + key)).ok();
        release.send(()).unwrap();
        settle(&jobs);
        assert_eq!(*task.get_exact(&jobs, 3, |_, _| Ok(-1)).unwrap(), 13);
    }

    #[test]
    fn a_coarse_answer_stays_up_until_a_newer_request_stops_its_refinement() {
        let (jobs, mut task) = (Jobs::new(&egui::Context::default()), Task::waiting("Test"));
        let endless = |&key: &i32, work: &Work<i32>| {
            work.refine(-key)?;
            std::iter::repeat(0.5).try_for_each(|done| work.report(done)).map(|()| key)
        };
        task.get(&jobs, 1, endless).ok();
        while jobs.is_behind() {
            std::thread::yield_now();
            jobs.begin_frame();
        }
        assert!(jobs.is_busy() && *task.get_exact(&jobs, 1, endless).unwrap() == -1);
        task.get(&jobs, 2, |&key, work| Ok(10 * *work.previous.clone().unwrap() - key)).ok();
        settle(&jobs);
        assert_eq!(*task.get_exact(&jobs, 2, endless).unwrap(), -12);
    }

    #[test]
    fn a_job_that_panics_is_reported_and_the_task_lives_on() {
        let (jobs, mut task) = (Jobs::new(&egui::Context::default()), Task::<i32, i32>::long("Test"));
        task.get(&jobs, 1, |_, _| panic!("on purpose")).ok();
        settle(&jobs);
        let failed = task.get(&jobs, 1, |_, _| Ok(0));
        assert_matches!(failed, Err(Waiting::Failed(error)) if error.to_string().contains("on purpose"));
        task.get(&jobs, 2, |_, _| Ok(7)).ok();
        settle(&jobs);
        assert_eq!(*task.get(&jobs, 2, |_, _| Ok(0)).unwrap(), 7);
    }

    #[test]
    fn a_cancelled_job_stays_so_until_it_is_resumed() {
        let (jobs, mut task) = (Jobs::new(&egui::Context::default()), Task::<i32, i32>::long("Test"));
        task.get(&jobs, 1, |_, work| {
            std::iter::repeat(0.5).try_for_each(|done| work.report(done)).map(|()| 0)
        })
        .ok();
        jobs.cancel_all();
        settle(&jobs);
        assert_matches!(task.get(&jobs, 1, |_, _| Ok(1)), Err(Waiting::Cancelled));
        jobs.resume();
        task.get(&jobs, 1, |_, _| Ok(2)).ok();
        settle(&jobs);
        assert_eq!(*task.get(&jobs, 1, |_, _| Ok(3)).unwrap(), 2);
    }
}
