//! What path searches share: their memory, which is as large as the largest map, and each tick's time.

use skitter_motion::world::nav::Search;
use std::cell::RefCell;

/// No creature starts a search in a tick that has had this much of [`Search::work`] already. That is
/// about half a millisecond's, and it is counted so that a run can be repeated.
const WORK_PER_TICK: u64 = 5_000;

/// Who may still plan in a tick.
#[derive(Default)]
struct Budget {
    /// The tick that it is for.
    serial: u64,
    /// What the searches' work was as that began.
    work_at_start: u64,
    /// The most ticks that any creature has waited, as of that tick and of the one before.
    longest_wait: u32,
    last_longest_wait: u32,
}

thread_local! {
    static SEARCH: RefCell<Search> = RefCell::default();
    static BUDGET: RefCell<Budget> = RefCell::default();
}

/// Lends the memory that all searches on this thread share.
pub fn with_search<T>(work: impl FnOnce(&mut Search) -> T) -> T {
    SEARCH.with_borrow_mut(work)
}

/// Whether a creature that has waited this long may plan in the tick that has this `serial`. Those that
/// have waited longest go first.
pub fn may_plan(serial: u64, waited_ticks: u32) -> bool {
    let work = SEARCH.with_borrow(Search::work);
    BUDGET.with_borrow_mut(|budget| {
        if budget.serial != serial {
            let last_longest_wait = budget.longest_wait;
            *budget = Budget { serial, work_at_start: work, longest_wait: 0, last_longest_wait };
        }
        work - budget.work_at_start < WORK_PER_TICK && waited_ticks >= budget.last_longest_wait / 2
    })
}

/// Each creature that has asked [`may_plan`] then says how long it has waited now.
pub fn note_wait(waited_ticks: u32) {
    BUDGET.with_borrow_mut(|budget| budget.longest_wait = budget.longest_wait.max(waited_ticks));
}
