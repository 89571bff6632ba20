//! Domains that are put in and taken out at run time.

use crate::story::{Story, domain};
use serde_json::json;
use skitter_htn::{Domain, Status};
use std::sync::Arc;

fn host() -> Story {
    let root = json!({ "select": [
        { "sequence": [{ "slot": "toy" }, { "do": "tidy" }] }, { "do": "idle" },
    ]});
    Story::new(json!({ "bored": true, "fun": 0 }), root)
}

/// Its one fact is the host's second.
fn ball() -> Option<Arc<Domain>> {
    Some(domain(
        json!({ "fun": 0 }),
        json!({ "if": "fun < 5", "do": "kick", "effects": "fun += 1" }),
    ))
}

#[test]
fn a_filled_slot_takes_over_and_shares_facts_by_name() {
    let mut story = host();
    assert_eq!(story.run(), "plan [idle], start idle, idle()");
    story.agent.set_slot("toy", ball()).unwrap();
    assert!(story.succeed().starts_with("idle stopped, plan stopped, plan [kick tidy]"));
    assert_eq!([story.get("bored"), story.get("fun")], [true.into(), 1.into()]);
}

#[test]
fn emptying_a_slot_stops_only_a_plan_that_still_needs_it() {
    let (mut story, ball) = (host(), ball());
    story.agent.set_slot("toy", ball.clone()).unwrap();
    story.run();
    story.agent.set_slot("toy", ball.clone()).unwrap();
    assert_eq!(story.run(), "kick()");
    story.agent.set_slot("toy", None).unwrap();
    assert_eq!(story.hear(Status::Running), "kick stopped, plan stopped");
    story.agent.set_slot("toy", ball).unwrap();
    story.succeed();
    story.agent.set_slot("toy", None).unwrap();
    assert_eq!(story.run(), "start tidy, tidy()");
}

#[test]
fn a_domain_in_a_slot_can_have_slots_and_cannot_loop_for_ever() {
    let mut story = host();
    story.agent.set_slot("toy", Some(domain(json!({}), json!({ "slot": "box" })))).unwrap();
    story.agent.set_slot("box", ball()).unwrap();
    assert!(story.run().starts_with("plan [kick tidy]"));
    story.agent.set_slot("box", Some(domain(json!({}), json!({ "slot": "toy" })))).unwrap();
    assert!(story.run().contains("more than 128 tasks deep"));
}

#[test]
fn a_wrong_slot_or_fact_is_refused() {
    let mut story = host();
    let mut refusal = |slot, facts| {
        let toy = domain(facts, json!({ "do": "a" }));
        story.agent.set_slot(slot, Some(toy)).unwrap_err().to_string()
    };
    assert_eq!(refusal("tyo", json!({})), "there is no slot `tyo`. Did you mean `toy`?");
    assert!(refusal("toy", json!({ "fun": true })).contains("has `fun` as a bool"));
    assert!(refusal("toy", json!({ "joy": 1 })).contains("has `joy` as an int"));
    assert!(story.run().starts_with("plan [idle]"));
}
