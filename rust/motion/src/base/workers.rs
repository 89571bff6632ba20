//! The one thread pool, for swarms' ticks and for bakes. Nothing else starts a thread.
//!
//! The caller of a parallel loop takes pieces itself, and waits only for those that other threads
//! have started. So it never waits behind a background task, nor for a thread that a browser has
//! yet to start. With no threads, it simply does all the work.

use super::work_queue::{LoopBody, Priority, TaskBody, WorkId, WorkQueue};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::thread::JoinHandle;

/// The most creatures in one piece of a [`Divisible`].
const MAX_PIECE_LEN: usize = 160;

/// A thread pool, or a handle to one. The default has no threads, and works on the caller's.
///
/// The value that [`new`](Self::new) returns owns the threads. They have all ended once it is
/// dropped, so that a library can be unloaded. Handles that outlive it still run their loops.
#[derive(Default)]
pub struct Workers {
    /// `None` if there are no threads.
    queue: Option<Arc<WorkQueue>>,
    /// Empty in a handle.
    threads: Vec<WorkerThread>,
    /// The most threads that work on one loop at once, counting its caller.
    max_threads: usize,
    priority: Priority,
}

impl Workers {
    /// Starts `count` threads, and lets as many work on a loop at once. The caller is one of those,
    /// which leaves a thread over for a background task. Without the `threads` feature it starts none.
    pub fn new(count: usize) -> Self {
        if !cfg!(feature = "threads") {
            return Self::default();
        }
        let queue = Arc::new(WorkQueue::new(count));
        let threads: Vec<_> = (0..count).map_while(|_| WorkerThread::start(&queue)).collect();
        if threads.is_empty() {
            return Self::default();
        }
        let max_threads = threads.len();
        Self { queue: Some(queue), threads, max_threads, priority: Priority::Foreground }
    }

    /// A handle to the same threads, whose loops use at most `max_threads` at once. The caller's
    /// thread counts, and always works.
    pub fn limited_to(&self, max_threads: usize) -> Self {
        Self {
            queue: self.queue.clone(),
            threads: Vec::new(),
            max_threads: self.max_threads.min(max_threads),
            priority: self.priority,
        }
    }

    /// Whether the pool's owner has been dropped. A long task must then stop early, because the
    /// owner waits for it.
    pub fn is_shut_down(&self) -> bool {
        self.queue.as_ref().is_some_and(|queue| queue.is_closed())
    }

    /// Starts `work` in the background, and gives it a handle for loops of its own. With no
    /// threads, it is done at once.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Task<T> {
        let mut handle = self.limited_to(self.max_threads);
        handle.priority = Priority::Background;
        let (sender, receiver) = mpsc::channel();
        let body: TaskBody = Box::new(move || {
            // The panic hook reports a panic, and the task ends with no result.
            if let Ok(result) = catch_unwind(AssertUnwindSafe(|| work(&handle))) {
                // This fails if the task has been dropped, and nobody wants the result.
                let _ = sender.send(result);
            }
        });
        let Some(queue) = self.queue.clone() else {
            body();
            return Task { entry: None, receiver, result: None };
        };
        let id = queue.add_task(body);
        Task { entry: Some(QueueEntry { queue, id }), receiver, result: None }
    }

    /// Drops something large in the background, since freeing its memory takes milliseconds.
    pub fn drop_later(&self, value: impl Send + 'static) {
        if let Some(queue) = &self.queue {
            queue.add_task(Box::new(move || drop(value)));
        }
    }

    /// The result of `work` for each index below `count`, in order.
    pub fn map<R: Send + Sync>(&self, count: usize, work: impl Fn(usize) -> R + Sync) -> Vec<R> {
        let results: Vec<OnceLock<R>> = (0..count).map(|_| OnceLock::new()).collect();
        self.run_loop(count, &|index| {
            results[index].get_or_init(|| work(index));
        });
        results.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Does `work` on pieces of `whole`, and merges the results. It allocates nothing. Pieces finish
    /// in any order, so the order must make no difference to `merge`.
    pub(crate) fn map_reduce<D: Divisible, R: Send + Sync>(
        &self,
        whole: D,
        work: impl Fn(D) -> R + Sync,
        merge: impl Fn(R, R) -> R + Sync,
    ) -> R {
        let piece_count = whole.len().div_ceil(MAX_PIECE_LEN);
        if piece_count <= 1 || self.max_threads <= 1 {
            return work(whole);
        }
        let piece_len = whole.len().div_ceil(piece_count);
        // These are only ever written. They are not mutexes, which allocate on Apple's systems.
        let remaining = RwLock::new(whole);
        let total = RwLock::new(None);
        self.run_loop(piece_count, &|_| {
            let piece = take_piece(&remaining, piece_len);
            let result = work(piece);
            let mut total = total.write().unwrap_or_else(PoisonError::into_inner);
            *total = Some(match total.take() {
                Some(earlier) => merge(earlier, result),
                None => result,
            });
        });
        let total = total.into_inner().unwrap_or_else(PoisonError::into_inner);
        total.expect("every piece has been merged")
    }

    fn run_loop(&self, count: usize, body: &LoopBody) {
        let max_helpers = self.max_threads.min(count).saturating_sub(1);
        match &self.queue {
            Some(queue) if max_helpers > 0 => {
                queue.run_loop(count, max_helpers, self.priority, body);
            }
            _ => {
                for index in 0..count {
                    body(index);
                }
            }
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        let is_owner = !self.threads.is_empty();
        if is_owner && let Some(queue) = &self.queue {
            queue.close();
            for thread in self.threads.drain(..) {
                thread.join();
            }
        }
    }
}

struct WorkerThread {
    handle: JoinHandle<()>,
    has_started: Arc<AtomicBool>,
}

impl WorkerThread {
    /// `None` if the system refuses.
    fn start(queue: &Arc<WorkQueue>) -> Option<Self> {
        let queue = queue.clone();
        let has_started = Arc::new(AtomicBool::new(false));
        let started = has_started.clone();
        let spawned = std::thread::Builder::new().name("skitter worker".into()).spawn(move || {
            started.store(true, Ordering::Relaxed);
            queue.serve();
        });
        Some(Self { handle: spawned.ok()?, has_started })
    }

    fn join(self) {
        // A browser may not start a thread until the frame is over, so waiting would hang the page.
        // It never unloads the library, and the thread ends as soon as it finds the queue closed.
        if cfg!(target_family = "wasm") && !self.has_started.load(Ordering::Relaxed) {
            return;
        }
        // The thread cannot have panicked, since it catches the panics of its work.
        let _ = self.handle.join();
    }
}

/// Work in the background. Dropping it never waits: work that has not been started is discarded,
/// and other work runs to its end.
pub struct Task<T> {
    /// `None` if the work was done at once.
    entry: Option<QueueEntry>,
    receiver: Receiver<T>,
    /// What [`is_done`](Self::is_done) has received.
    result: Option<T>,
}

struct QueueEntry {
    queue: Arc<WorkQueue>,
    id: WorkId,
}

impl<T> Task<T> {
    /// Whether [`finish`](Self::finish) would return at once.
    pub fn is_done(&mut self) -> bool {
        match self.receiver.try_recv() {
            Ok(result) => {
                self.result = Some(result);
                true
            }
            Err(TryRecvError::Disconnected) => true,
            Err(TryRecvError::Empty) => self.result.is_some(),
        }
    }

    /// Waits for the work, or does it on this thread if no other has started it. `None` if it
    /// panicked, or if the pool was shut down before it began.
    pub fn finish(mut self) -> Option<T> {
        if let Some(body) = self.remove_from_queue() {
            body();
        }
        self.result.take().or_else(|| self.receiver.recv().ok())
    }

    fn remove_from_queue(&mut self) -> Option<TaskBody> {
        let QueueEntry { queue, id } = self.entry.take()?;
        queue.remove_task(id)
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.remove_from_queue();
    }
}

/// Parallel slices, each with a fixed number of entries for every creature.
pub(crate) trait Divisible: Send + Sync + Sized {
    /// The number of creatures.
    fn len(&self) -> usize;
    /// Keeps the first `at` creatures, and returns the rest.
    fn split_off(&mut self, at: usize) -> Self;
}

/// Takes up to `max_len` creatures from the front of `remaining`.
fn take_piece<D: Divisible>(remaining: &RwLock<D>, max_len: usize) -> D {
    let mut remaining = remaining.write().unwrap_or_else(PoisonError::into_inner);
    let len = max_len.min(remaining.len());
    let rest = remaining.split_off(len);
    std::mem::replace(&mut remaining, rest)
}

/// Splits off what belongs to the creatures from `at` on, of the `count` that a slice is for.
pub(crate) fn tail<'a, T>(slice: &mut &'a mut [T], at: usize, count: usize) -> &'a mut [T] {
    let per_creature = slice.len() / count;
    slice.split_off_mut(at * per_creature..).unwrap_or_default()
}
