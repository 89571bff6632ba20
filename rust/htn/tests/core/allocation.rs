//! Planning and running allocate nothing.

use crate::counting::allocations;
use crate::json::SAMPLE;
use crate::story::{compile, domain};
use serde_json::json;
use skitter_htn::{Agent, Event, Status};
use std::sync::Arc;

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
