//! Counts this thread's allocations, to show that planning and running make none.

use crate::json::SAMPLE;
use crate::story::{compile, domain};
use serde_json::json;
use skitter_htn::{Agent, Event, Status};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::Arc;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: everything is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are the ones that this needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub fn allocations() -> usize {
    ALLOCATIONS.get()
}

#[test]
fn nothing_is_allocated_from_the_first_tick_on() {
    let sample = Arc::new(skitter_htn::json::compile(SAMPLE.as_bytes()).unwrap());
    let toy = json!({ "if": "food == 3", "sequence": vec![json!({ "do": "play" }); 20] });
    let gather = json!({ "name": "Gather", "select": [
        { "if": "food > 30", "do": "rest" },
        { "while": "true", "sequence": [{ "do": "pick", "effects": "food += 1" }, "Gather"] },
    ]});
    let recursive = compile(json!({ "food": 0, "hungry": true }), gather, json!({})).unwrap();
    let mut agents = [sample.clone(), sample, recursive].map(|domain| Agent::new(domain, 1));
    agents[1].set_slot("toy", Some(domain(json!({ "food": 0 }), toy))).unwrap();
    for agent in &mut agents {
        let [food, hungry] = ["food", "hungry"].map(|name| agent.domain().fact(name).unwrap());
        let (before, mut plans) = (allocations(), 0);
        for tick in 0..1000 {
            agent.set_fact(food, tick % 7).unwrap();
            agent.set_fact(hungry, tick % 11 < 3).unwrap();
            agent.tick(0.1);
            while let Some(event) = agent.poll() {
                plans += usize::from(event == Event::PlanStarted);
                agent.report(if tick % 13 == 0 { Status::Failure } else { Status::Success });
            }
        }
        assert_eq!(allocations(), before);
        assert!(plans > 50);
    }
}
