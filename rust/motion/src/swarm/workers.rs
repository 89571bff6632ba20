//! The threads that share a swarm's work.

use rayon::{ThreadPool, ThreadPoolBuilder};
use std::thread::JoinHandle;

/// A pool of threads that have all ended once it is dropped, so that a library can be unloaded.
/// The default has none, and works on the caller's thread.
#[derive(Debug, Default)]
pub struct Workers {
    pool: Option<ThreadPool>,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    /// With fewer than two threads, or where none can be started, the caller does the work.
    pub fn new(count: usize) -> Self {
        let mut threads = Vec::new();
        let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
            let named = std::thread::Builder::new().name("skitter swarm".into());
            threads.push(named.spawn(|| worker.run())?);
            Ok(())
        });
        let pool = if count > 1 { builder.build().ok() } else { None };
        Self { pool, threads }
    }

    /// Does `work` on pieces of `whole`, in any order, and merges the results.
    pub(super) fn share<J: Job, R: Send>(
        &self,
        whole: J,
        work: impl Fn(J) -> R + Sync,
        merge: impl Fn(R, R) -> R + Sync,
    ) -> R {
        match &self.pool {
            Some(pool) if whole.len() > PIECE => pool.install(|| halve(whole, &work, &merge)),
            _ => work(whole),
        }
    }
}

/// The most creatures in one piece of work.
const PIECE: usize = 160;

/// Slices that run side by side, with an entry or a fixed number of them for each creature.
pub(super) trait Job: Send + Sized {
    fn len(&self) -> usize;
    /// Keeps the first `at` creatures, and returns the rest.
    fn split_off(&mut self, at: usize) -> Self;
}

/// Splits off what belongs to the creatures from `at` on, of the `count` that a slice is for.
pub(super) fn tail<'a, T>(slice: &mut &'a mut [T], at: usize, count: usize) -> &'a mut [T] {
    let each = slice.len() / count;
    slice.split_off_mut(at * each..).unwrap_or_default()
}

fn halve<J: Job, R: Send>(
    mut job: J,
    work: &(impl Fn(J) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    let count = job.len();
    if count <= PIECE {
        return work(job);
    }
    let rest = job.split_off(count / 2);
    let (first, second) = rayon::join(|| halve(job, work, merge), || halve(rest, work, merge));
    merge(first, second)
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.pool = None;
        for thread in self.threads.drain(..) {
            // A worker's panic has been passed on to whoever gave it the work.
            let _ = thread.join();
        }
    }
}
