//! The thread pool that all swarms and bakes share.

use parking_lot::Mutex;
use skitter_motion::base::workers::Workers;

/// The highest `thread_count` of a swarm.
pub const MAX_THREADS: usize = 64;
/// A web export has eight threads ready, of which the engine takes up to five.
const MAX_POOL_SIZE: usize = if cfg!(target_family = "wasm") { 2 } else { MAX_THREADS };

/// It is started on first use, with a thread for each processor.
static POOL: Mutex<Option<Workers>> = Mutex::new(None);

/// A handle to all the threads.
pub fn all() -> Workers {
    limited_to(MAX_THREADS)
}

/// The workers for a swarm's `thread_count`: 0 is all of them, and 1 is the caller's thread alone.
pub fn for_thread_count(thread_count: usize) -> Workers {
    match thread_count {
        0 => all(),
        1 => Workers::default(),
        _ => limited_to(thread_count),
    }
}

/// Drops something large in the background, or at once if the threads are not running.
pub fn drop_later(value: impl Send + 'static) {
    let workers = POOL.lock().as_ref().map(|pool| pool.limited_to(MAX_THREADS));
    if let Some(workers) = workers {
        workers.drop_later(value);
    }
}

/// Cancels the running bakes and ends the threads, which must be gone before the library is unloaded.
pub fn shut_down() {
    let pool = POOL.lock().take();
    drop(pool);
}

fn limited_to(max_threads: usize) -> Workers {
    POOL.lock().get_or_insert_with(start_pool).limited_to(max_threads)
}

fn start_pool() -> Workers {
    let processors = std::thread::available_parallelism().map_or(1, usize::from);
    Workers::new(processors.min(MAX_POOL_SIZE))
}
