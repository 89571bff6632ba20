//! The memory that path searches share, which is as large as the largest map.

use skitter_motion::world::nav::Search;
use std::cell::RefCell;

thread_local! {
    static SEARCH: RefCell<Search> = RefCell::default();
}

/// Lends the memory that all searches on this thread share.
pub fn with_search<T>(work: impl FnOnce(&mut Search) -> T) -> T {
    SEARCH.with_borrow_mut(work)
}
