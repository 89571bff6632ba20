//! The threads behind [`Workers`](super::Workers).

use super::workers::Job;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::thread::JoinHandle;

/// The most creatures in one piece of work.
const PIECE: usize = 160;

#[derive(Debug, Default)]
pub(super) struct Pool {
    pool: Option<ThreadPool>,
    threads: Vec<JoinHandle<()>>,
}

impl Pool {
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

    pub fn share<J: Job, R: Send>(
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

impl Drop for Pool {
    fn drop(&mut self) {
        self.pool = None;
        for thread in self.threads.drain(..) {
            // A worker's panic has been passed on to whoever gave it the work.
            let _ = thread.join();
        }
    }
}
