//! Partial plans.

use crate::story::{Story, compile};
use serde_json::json;

fn errand() -> Story {
    let root = json!({ "select": [
        { "if": "alarm", "do": "flee" },
        { "while": "awake", "sequence": [
            { "sequence": [
                { "do": "walk", "plan_effects": "open" },
                { "pause": true },
                { "select": [{ "if": "open", "do": "enter" }, { "if": "key", "do": "unlock" }] },
            ]},
            { "do": "sit", "permanent_effects": "seats += 1" },
        ]},
        { "do": "sleep" },
    ]});
    let facts = json!({ "alarm": false, "awake": true, "open": false, "key": true, "seats": 0 });
    Story::new(facts, root)
}

#[test]
fn the_rest_is_planned_against_live_facts() {
    for (is_open, plan) in [(false, "resume [unlock sit]"), (true, "resume [enter sit]")] {
        let mut story = errand();
        assert_eq!(story.succeed(), "plan [walk], start walk, walk(), walk succeeded");
        assert_eq!(story.get("seats"), 0.into());
        assert!(story.set("open", is_open).succeed().starts_with(plan));
        assert_eq!(story.succeed(), "start sit, sit(), sit succeeded, plan succeeded");
        assert_eq!(story.get("seats"), 1.into());
    }
}

#[test]
fn a_paused_plan_is_outranked_like_any_other() {
    for done in 0..3 {
        let mut story = errand();
        (0..done).for_each(|_| drop(story.succeed()));
        assert!(story.set("alarm", true).run().ends_with("plan [flee], start flee, flee()"));
    }
}

#[test]
fn a_rest_that_cannot_be_planned_fails_the_plan() {
    let mut story = errand();
    story.succeed();
    assert_eq!(story.set("key", false).run(), "plan failed, plan [walk], start walk, walk()");
}

#[test]
fn executing_conditions_hold_across_a_pause() {
    for done in 1..3 {
        let mut story = errand();
        (0..done).for_each(|_| drop(story.succeed()));
        assert_eq!(
            story.set("awake", false).run(),
            "plan failed, plan [sleep], start sleep, sleep()"
        );
    }
}

#[test]
fn pauses_with_nothing_before_or_after_them_change_nothing() {
    let pause = json!({ "pause": true });
    let mut story = Story::new(json!({}), json!({ "sequence": [pause, { "do": "a" }, pause] }));
    assert_eq!(story.succeed(), "plan [a], start a, a(), a succeeded, plan succeeded");
    assert_eq!(Story::new(json!({}), json!({ "sequence": [pause] })).run(), "no plan");
}

#[test]
fn a_plan_can_recurse_through_a_pause_for_ever() {
    let root = json!({ "name": "Loop", "while": "x", "sequence": [
        { "do": "a" }, { "pause": true }, "Loop",
    ]});
    let mut story = Story::of(compile(json!({ "x": true }), root, json!({})).unwrap(), 1);
    story.succeed();
    (0..1000).for_each(|_| assert_eq!(story.succeed(), "resume [a], start a, a(), a succeeded"));
    assert_eq!(story.set("x", false).run(), "plan failed, no plan");
}
