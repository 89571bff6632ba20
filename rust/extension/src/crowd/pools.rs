//! Worker threads. Swarms tick one after another, so those that ask for as many share them.

use parking_lot::Mutex;
use skitter_motion::swarm::Workers;
use std::sync::Arc;

pub(super) const MOST_THREADS: usize = 64;
/// A web export has eight threads ready, of which the engine takes up to five. Any more start only
/// between frames, and whoever waits for one hangs the page.
const MOST_BY_DEFAULT: usize = if cfg!(target_family = "wasm") { 2 } else { MOST_THREADS };

/// A pool outlives its last swarm, since each pool that is started and ended leaks about 2 KB a thread.
static POOLS: Mutex<Vec<(usize, Arc<Workers>)>> = Mutex::new(Vec::new());

/// A pool of `asked` threads, or for 0, of one for each processor.
pub(super) fn shared(asked: usize) -> Arc<Workers> {
    let mut pools = POOLS.lock();
    pools.retain(|(count, pool)| *count == asked || Arc::strong_count(pool) > 1);
    if let Some((_, pool)) = pools.iter().find(|pool| pool.0 == asked) {
        return pool.clone();
    }
    let processors = || std::thread::available_parallelism().map_or(1, usize::from);
    let count = if asked > 0 { asked } else { processors().min(MOST_BY_DEFAULT) };
    let pool = Arc::new(Workers::new(count));
    pools.push((asked, pool.clone()));
    pool
}

/// Ends the threads, which must be gone before the library is unloaded.
pub fn shut_down() {
    POOLS.lock().clear();
}
