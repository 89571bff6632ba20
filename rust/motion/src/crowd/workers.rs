//! The threads that share a swarm's work.

/// A pool of threads that have all ended once it is dropped, so that a library can be unloaded.
/// The default has none, and works on the caller's thread.
#[derive(Debug, Default)]
pub struct Workers {
    #[cfg(feature = "threads")]
    pool: super::pool::Pool,
}

impl Workers {
    /// With fewer than two threads, where none can be started, or without the `threads` feature,
    /// the caller does the work.
    #[cfg_attr(not(feature = "threads"), allow(unused_variables))]
    pub fn new(count: usize) -> Self {
        Self {
            #[cfg(feature = "threads")]
            pool: super::pool::Pool::new(count),
        }
    }

    /// Does `work` on pieces of `whole`, in any order, and merges the results.
    #[cfg_attr(not(feature = "threads"), allow(unused_variables))]
    pub(super) fn share<J: Job, R: Send>(
        &self,
        whole: J,
        work: impl Fn(J) -> R + Sync,
        merge: impl Fn(R, R) -> R + Sync,
    ) -> R {
        #[cfg(feature = "threads")]
        return self.pool.share(whole, work, merge);
        #[cfg(not(feature = "threads"))]
        work(whole)
    }
}

/// Slices that run side by side, with an entry or a fixed number of them for each creature.
#[cfg_attr(not(feature = "threads"), allow(dead_code))]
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
