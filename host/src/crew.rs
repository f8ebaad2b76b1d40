//! Shares tasks between the calling thread and the pool, and reports progress between them.
//!
//! Costs are estimates in steps: one step is the time of one vectorised relaxation.

use crate::error::{Error, Result};
use crate::memory::collect;
use crate::threads::{Threads, linger, linger_until, lock};
use fearless_simd::Level;
use rayon::ThreadPool;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::time::Duration;

/// The steps in a second of one thread.
pub(crate) const STEPS_PER_SECOND: f64 = 2e10;
pub(crate) const NANOSECOND: usize = (STEPS_PER_SECOND / 1e9) as usize;

/// The cost of reading or writing one element in a pass over memory.
pub(crate) const PASS_COST: usize = 16;

/// A thread that gets less work than this, about 0.1 ms, is not worth waking.
const LEAST_SHARE: usize = 1 << 21;
/// The same for one that still [lingers](linger) after the last step.
const LEAST_SHARE_AWAKE: usize = LEAST_SHARE / 4;

/// Work between two reports: little enough to cancel promptly, enough to dwarf a callback.
const REPORT_INTERVAL: usize = 1 << 21;

/// While others finish tasks that take longer than this, the calling thread still reports.
const LONG_TASK: Duration = Duration::from_millis(20);

/// A long task calls it now and then with the cost since the last time. It fails to stop the task.
pub(crate) type Pause<'a> = &'a mut dyn FnMut(usize) -> Result<()>;

/// Takes the fraction done, and fails to cancel.
pub(crate) type Watcher<'a> = &'a mut dyn FnMut(f64) -> Result<()>;

/// The threads and the instructions that one call works with.
pub(crate) struct Crew<'a> {
    pub level: Level,
    pub meter: Meter<'a>,
    pool: Option<&'a ThreadPool>,
    least_share: usize,
}

impl<'a> Crew<'a> {
    /// Only the calling thread.
    pub fn alone(level: Level) -> Self {
        Self { level, meter: Meter::default(), pool: None, least_share: LEAST_SHARE }
    }

    /// Starts the pool only if `cost` is enough to share.
    pub fn new(level: Level, threads: &'a Threads, cost: usize) -> Self {
        let pool =
            (cost >= 2 * LEAST_SHARE && threads.count() > 1).then(|| threads.pool()).flatten();
        Self { pool, ..Self::alone(level) }
    }

    /// As [`Self::new`], and gives the watcher its first report.
    pub fn watched(threads: &'a Threads, cost: usize, watcher: Watcher<'a>) -> Result<Self> {
        let mut crew = Self::new(Level::new(), threads, cost);
        crew.meter.watch(watcher).map(|()| crew)
    }

    /// For a job of many short steps, between which its threads stay awake.
    pub fn for_short_steps(self) -> Self {
        Self { least_share: LEAST_SHARE_AWAKE, ..self }
    }

    pub fn threads(&self) -> usize {
        self.pool.map_or(1, ThreadPool::current_num_threads)
    }

    /// The most threads that will work on `tasks` tasks of `cost` each.
    pub fn workers(&self, tasks: usize, cost: usize) -> usize {
        (tasks.saturating_mul(cost) / self.least_share).min(tasks).clamp(1, self.threads())
    }

    /// Does every task, and starts them in their order. The only error is a cancellation.
    pub fn run<Task>(
        &mut self,
        tasks: impl ExactSizeIterator<Item = Task> + Send,
        cost: usize,
        work: impl Fn(Task) + Sync,
    ) -> Result<()> {
        let mut states = vec![(); self.workers(tasks.len(), cost)];
        self.run_with(&mut states, tasks, cost, |(), task| work(task))
    }

    /// As [`Self::run`], with each task's result, in their order. The first error ends them all.
    pub fn map<Task, Found: Send>(
        &mut self,
        tasks: impl ExactSizeIterator<Item = Task> + Send,
        cost: usize,
        work: impl Fn(Task) -> Result<Found> + Sync,
    ) -> Result<Vec<Found>> {
        self.map_with(&mut vec![(); self.threads()], tasks, cost, |(), task| work(task))
    }

    /// As [`Self::map`]. Each thread that is worth waking gets one of `states`.
    pub fn map_with<State: Send, Task, Found: Send>(
        &mut self,
        states: &mut [State],
        tasks: impl ExactSizeIterator<Item = Task> + Send,
        cost: usize,
        work: impl Fn(&mut State, Task) -> Result<Found> + Sync,
    ) -> Result<Vec<Found>> {
        let mut found = collect((0..tasks.len()).map(|_| None))?;
        let count = self.workers(tasks.len(), cost).min(states.len());
        self.try_run_with(
            &mut states[..count],
            tasks.zip(&mut found),
            cost,
            |state, (task, found), _| work(state, task).map(|result| *found = Some(result)),
        )?;
        collect(found.into_iter().map(|found| found.expect("every task has run")))
    }

    /// As [`Self::run`], on one thread for each of `states`.
    pub fn run_with<State: Send, Task>(
        &mut self,
        states: &mut [State],
        tasks: impl ExactSizeIterator<Item = Task> + Send,
        cost: usize,
        work: impl Fn(&mut State, Task) + Sync,
    ) -> Result<()> {
        self.try_run_with(states, tasks, cost, |state, task, _| {
            work(state, task);
            Ok(())
        })
    }

    /// As [`Self::run_with`], for tasks that may be long or may fail. The first error ends them all.
    pub fn try_run_with<State: Send, Task>(
        &mut self,
        states: &mut [State],
        mut tasks: impl ExactSizeIterator<Item = Task> + Send,
        cost: usize,
        work: impl Fn(&mut State, Task, Pause) -> Result<()> + Sync,
    ) -> Result<()> {
        let ((own, others), meter) = (states.split_at_mut(1), &mut self.meter);
        let Some(pool) = self.pool.filter(|_| !others.is_empty()) else {
            return tasks.try_for_each(|task| {
                work(&mut own[0], task, &mut |cost| meter.report_after(cost))?;
                meter.advance(cost)
            });
        };
        let mut unmetered = tasks.len();
        let queue = Mutex::new(Ok(tasks));
        let next = || {
            let mut queue = lock(&queue);
            queue.as_mut().ok().and_then(|tasks| Some((tasks.next()?, tasks.len())))
        };
        let status = || lock(&queue).as_ref().map(drop).map_err(Error::clone);
        let note = |result: Result<()>| {
            if let Err(error) = result {
                let mut queue = lock(&queue);
                if queue.is_ok() {
                    *queue = Err(error);
                }
            }
        };
        let is_long = cost as f64 > LONG_TASK.as_secs_f64() * STEPS_PER_SECOND;
        // Nothing is sent: the channel closes when the last of the others is done.
        let (busy, all_done) = is_long.then(mpsc::channel::<()>).unzip();
        let (next, work, status, note) = (&next, &work, &status, &note);
        let working = &AtomicUsize::new(others.len());
        pool.in_place_scope(|scope| {
            for (state, busy) in others.iter_mut().zip(std::iter::repeat(busy)) {
                scope.spawn(move |_| {
                    while let Some((task, _)) = next() {
                        note(work(state, task, &mut |_| status()));
                    }
                    drop(busy);
                    linger();
                    working.fetch_sub(1, Relaxed);
                });
            }
            while let Some((task, left)) = next() {
                let done = work(&mut own[0], task, &mut |cost| meter.report_after(cost));
                note(done.and_then(|()| meter.advance((unmetered - left) * cost)));
                unmetered = left;
            }
            linger_until(|| working.load(Relaxed) == 0);
            while let Some(all_done) = &all_done
                && all_done.recv_timeout(LONG_TASK) == Err(mpsc::RecvTimeoutError::Timeout)
            {
                note(status().and_then(|()| meter.report_after(REPORT_INTERVAL)));
            }
        });
        status().and_then(|()| meter.advance(unmetered * cost))
    }
}

/// Turns the cost of finished tasks into the fraction of the call that is done.
#[derive(Default)]
pub(crate) struct Meter<'a> {
    watcher: Option<Watcher<'a>>,
    done: f64,
    per_step: f64,
    stage_end: f64,
    part_end: f64,
    unreported: usize,
}

impl<'a> Meter<'a> {
    /// Reports that nothing is done yet.
    pub fn watch(&mut self, watcher: Watcher<'a>) -> Result<()> {
        self.watcher.insert(watcher)(0.0)
    }

    /// As [`Self::watch`], for a call whose whole work is `cost` steps.
    pub fn watch_all(&mut self, watcher: Watcher<'a>, cost: usize) -> Result<()> {
        self.watch(watcher)?;
        self.begin_part(1);
        self.begin_stage(1.0, cost);
        Ok(())
    }

    /// Starts on the next of `parts` equal parts of the call.
    pub fn begin_part(&mut self, parts: usize) {
        // Only `finish` may report 1.
        (self.done, self.part_end) = (self.part_end, self.part_end + 0.99 / parts as f64);
    }

    /// The next `cost` steps cover `share` of what is left of this part.
    pub fn begin_stage(&mut self, share: f64, cost: usize) {
        if self.watcher.is_some() {
            let span = (self.part_end - self.done) * share;
            (self.stage_end, self.per_step) = (self.done + span, span / cost as f64);
        }
    }

    pub fn advance(&mut self, cost: usize) -> Result<()> {
        self.done = (self.done + cost as f64 * self.per_step).min(self.stage_end);
        self.report_after(cost)
    }

    fn report_after(&mut self, cost: usize) -> Result<()> {
        let Some(watcher) = &mut self.watcher else { return Ok(()) };
        self.unreported += cost;
        if self.unreported < REPORT_INTERVAL {
            return Ok(());
        }
        self.unreported = 0;
        watcher(self.done)
    }

    /// The last chance to cancel. Once it has passed, no run fails.
    pub fn finish(&mut self) -> Result<()> {
        self.watcher.take().map_or(Ok(()), |watcher| watcher(1.0))
    }
}
