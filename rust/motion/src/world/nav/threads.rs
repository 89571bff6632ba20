//! Shares a bake's chunks among threads.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

/// A bake takes a thread for each so many chunks, so a small region leaves the game its cores.
const CHUNKS_A_THREAD: usize = 64;

/// What `work` gives for each of `count` chunks, in their order. Each thread has a scratch of its own.
pub(super) fn each_chunk<Scratch: Default, R: Send>(
    count: usize,
    work: impl Fn(usize, &mut Scratch) -> R + Sync,
) -> Vec<R> {
    let taken = AtomicUsize::new(0);
    let take_turns = || {
        let mut scratch = Scratch::default();
        let turns = std::iter::repeat_with(|| taken.fetch_add(1, Relaxed));
        Vec::from_iter(turns.take_while(|&it| it < count).map(|it| (it, work(it, &mut scratch))))
    };
    // A browser may not start a thread until the frame is over, so waiting for one could be for ever.
    let cores = if cfg!(feature = "threads") && !cfg!(target_family = "wasm") {
        thread::available_parallelism().map_or(1, usize::from)
    } else {
        1
    };
    let mut found = thread::scope(|scope| {
        let helpers = (1..cores.min(count / CHUNKS_A_THREAD))
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, take_turns).ok());
        helpers.collect::<Vec<_>>().into_iter().fold(take_turns(), |mut all, helper| {
            all.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            all
        })
    });
    found.sort_unstable_by_key(|it| it.0);
    found.into_iter().map(|it| it.1).collect()
}
