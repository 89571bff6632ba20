//! The work that waits for the threads of [`Workers`](super::workers::Workers).
//!
//! There are two kinds. A parallel loop borrows from its caller, who runs iterations too and so
//! needs no thread to be free. A task owns its data, and runs in the background. Threads return to
//! the queue after every iteration, so a frame's loop takes them over from a background loop.
//!
//! Rayon cannot do this. A caller from outside its pool waits until a thread is free, its queue
//! allocates, and a thread that waits in `join` may steal a long job.

use std::any::Any;
use std::collections::VecDeque;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// The body of a parallel loop, which is given the index of an iteration.
pub(super) type LoopBody<'a> = dyn Fn(usize) + Sync + 'a;
/// The body of a task, which must not panic.
pub(super) type TaskBody = Box<dyn FnOnce() + Send>;
type Panic = Box<dyn Any + Send>;

/// Identifies a loop or a task within its queue.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct WorkId(u64);

/// Free threads take foreground loops first, then tasks, and then background loops.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Priority {
    /// The game is waiting for it.
    #[default]
    Foreground,
    /// It is part of a task.
    Background,
}

struct ParallelLoop {
    id: WorkId,
    /// Valid only while the loop is in the queue. See [`WorkQueue::run_loop`].
    body: &'static LoopBody<'static>,
    priority: Priority,
    /// The iterations that nobody has started.
    unclaimed: Range<usize>,
    /// The threads that are in an iteration now, besides the caller.
    helpers: usize,
    max_helpers: usize,
    /// The first panic on a helper, which is passed on to the caller.
    panic: Option<Panic>,
}

struct QueuedTask {
    id: WorkId,
    body: TaskBody,
}

struct State {
    loops: Vec<ParallelLoop>,
    tasks: VecDeque<QueuedTask>,
    last_id: u64,
}

impl State {
    fn new_id(&mut self) -> WorkId {
        self.last_id += 1;
        WorkId(self.last_id)
    }

    fn position_of(&self, id: WorkId) -> usize {
        let position = self.loops.iter().position(|parallel_loop| parallel_loop.id == id);
        position.expect("a loop stays in the queue until its caller and its helpers are done")
    }

    fn loop_mut(&mut self, id: WorkId) -> &mut ParallelLoop {
        let position = self.position_of(id);
        &mut self.loops[position]
    }

    fn loop_needing_help(&self, priority: Priority) -> Option<WorkId> {
        let needs_help = |candidate: &&ParallelLoop| {
            candidate.priority == priority
                && !candidate.unclaimed.is_empty()
                && candidate.helpers < candidate.max_helpers
        };
        self.loops.iter().find(needs_help).map(|found| found.id)
    }
}

pub(super) struct WorkQueue {
    state: Mutex<State>,
    /// Wakes idle threads.
    work_added: Condvar,
    /// Wakes the callers that wait for their last helpers.
    loop_finished: Condvar,
    /// Written with `state` locked, so that no thread goes to sleep after it is set.
    is_closed: AtomicBool,
}

impl WorkQueue {
    pub fn new(thread_count: usize) -> Self {
        // There is room for a loop from each thread and one from the game, so none has to allocate.
        let loops = Vec::with_capacity(thread_count + 1);
        Self {
            state: Mutex::new(State { loops, tasks: VecDeque::new(), last_id: 0 }),
            work_added: Condvar::new(),
            loop_finished: Condvar::new(),
            is_closed: AtomicBool::new(false),
        }
    }

    /// Calls `body` once for each index below `count`, on this thread and on up to `max_helpers`
    /// others. It waits only for iterations that have been started, and does no other work.
    pub fn run_loop(&self, count: usize, max_helpers: usize, priority: Priority, body: &LoopBody) {
        // SAFETY: only the lifetime changes. Other threads reach `body` through the queue alone, and
        // count as the loop's helpers for as long as they use it. This function neither returns nor
        // unwinds until `remove_loop` has seen no helper left and has taken the loop out.
        let erased = unsafe { std::mem::transmute::<&LoopBody, &'static LoopBody<'static>>(body) };
        let mut state = self.lock();
        let id = state.new_id();
        state.loops.push(ParallelLoop {
            id,
            body: erased,
            priority,
            unclaimed: 0..count,
            helpers: 0,
            max_helpers,
            panic: None,
        });
        drop(state);
        for _ in 0..max_helpers {
            self.work_added.notify_one();
        }

        let own_outcome = catch_unwind(AssertUnwindSafe(|| {
            while let Some(index) = self.claim_iteration(id) {
                body(index);
            }
        }));
        let helper_panic = self.remove_loop(id);
        if let Some(panic) = own_outcome.err().or(helper_panic) {
            resume_unwind(panic);
        }
    }

    fn claim_iteration(&self, id: WorkId) -> Option<usize> {
        self.lock().loop_mut(id).unclaimed.next()
    }

    /// Waits for the loop's helpers, and returns the panic of any.
    fn remove_loop(&self, id: WorkId) -> Option<Panic> {
        let mut state = self.lock();
        // Iterations are left over if the caller has panicked.
        state.loop_mut(id).unclaimed = 0..0;
        while state.loop_mut(id).helpers > 0 {
            state = self.loop_finished.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        let position = state.position_of(id);
        state.loops.remove(position).panic
    }

    /// Queues a task. A closed queue drops it.
    pub fn add_task(&self, body: TaskBody) -> WorkId {
        let mut state = self.lock();
        let id = state.new_id();
        if !self.is_closed() {
            state.tasks.push_back(QueuedTask { id, body });
            self.work_added.notify_one();
        }
        id
    }

    /// Takes a task back, unless a thread has started it.
    pub fn remove_task(&self, id: WorkId) -> Option<TaskBody> {
        let mut state = self.lock();
        let position = state.tasks.iter().position(|task| task.id == id)?;
        state.tasks.remove(position).map(|task| task.body)
    }

    /// Does queued work until the queue is closed. This is all that a worker thread does.
    pub fn serve(&self) {
        let mut state = self.lock();
        while !self.is_closed() {
            if let Some(id) = state.loop_needing_help(Priority::Foreground) {
                state = self.help(state, id);
            } else if let Some(task) = state.tasks.pop_front() {
                drop(state);
                (task.body)();
                state = self.lock();
            } else if let Some(id) = state.loop_needing_help(Priority::Background) {
                state = self.help(state, id);
            } else {
                state = self.work_added.wait(state).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }

    /// Runs one iteration of a loop, with the queue unlocked meanwhile.
    fn help<'a>(&'a self, mut state: MutexGuard<'a, State>, id: WorkId) -> MutexGuard<'a, State> {
        let parallel_loop = state.loop_mut(id);
        let Some(index) = parallel_loop.unclaimed.next() else { return state };
        let body = parallel_loop.body;
        parallel_loop.helpers += 1;
        drop(state);

        let outcome = catch_unwind(AssertUnwindSafe(|| body(index)));

        let mut state = self.lock();
        let parallel_loop = state.loop_mut(id);
        parallel_loop.helpers -= 1;
        if let Err(panic) = outcome {
            parallel_loop.panic.get_or_insert(panic);
        }
        if parallel_loop.helpers == 0 && parallel_loop.unclaimed.is_empty() {
            self.loop_finished.notify_all();
        }
        state
    }

    /// Drops the tasks that have not been started, and has each thread end after its present work.
    pub fn close(&self) {
        let mut state = self.lock();
        self.is_closed.store(true, Ordering::Relaxed);
        state.tasks.clear();
        self.work_added.notify_all();
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Ordering::Relaxed)
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
