//! Which plan is made, and what becomes of effects.

use crate::story::{Story, compile, domain};
use serde_json::json;
use skitter_htn::Status;

#[test]
fn a_selector_takes_its_first_subtask_that_can_be_planned() {
    let root = json!({ "select": [{ "if": "x", "do": "a" }, { "do": "b" }, { "do": "c" }] });
    assert_eq!(Story::new(json!({ "x": false }), root).run(), "plan [b], start b, b()");
}

#[test]
fn later_tasks_see_the_effects_of_earlier_ones() {
    let root = json!({ "sequence": [
        { "do": "a", "effects": "n += 1", "plan_effects": "n += 2", "permanent_effects": "n += 4" },
        { "if": "n == 7", "do": "b" },
    ]});
    assert!(Story::new(json!({ "n": 0 }), root).run().starts_with("plan [a b]"));
}

#[test]
fn a_failed_sequence_takes_back_all_its_effects() {
    let root = json!({ "select": [
        { "sequence": [
            { "do": "a", "effects": "n += 1", "permanent_effects": "n += 4" },
            { "sequence": [{ "do": "b", "plan_effects": "n += 2" }] },
            { "if": "false", "do": "c" },
        ]},
        { "if": "n == 0", "do": "d" },
    ]});
    let mut story = Story::new(json!({ "n": 0 }), root);
    assert_eq!(story.run(), "plan [d], start d, d()");
    assert_eq!(story.get("n"), 0.into());
}

#[test]
fn a_failed_sequence_takes_back_its_part_of_the_rank() {
    // Had the failed choice of `a` stayed in the record, nothing could outrank `d`.
    let root = json!({ "select": [
        { "sequence": [{ "select": [{ "do": "a" }] }, { "if": "false", "do": "b" }] },
        { "select": [{ "if": "x", "do": "c" }, { "do": "d" }] },
    ]});
    let mut story = Story::new(json!({ "x": false }), root);
    story.run();
    assert_eq!(story.set("x", true).run(), "d stopped, plan stopped, plan [c], start c, c()");
}

#[test]
fn each_kind_of_effect_lands_at_its_own_time() {
    let root = json!({ "sequence": [
        { "do": "a", "plan_effects": "guess = 1" },
        { "do": "b", "effects": "done += 1", "permanent_effects": "claimed += 1" },
    ]});
    let mut story = Story::new(json!({ "guess": 0, "done": 0, "claimed": 0 }), root);
    let facts = |story: &Story| ["guess", "done", "claimed"].map(|fact| story.get(fact));
    story.run();
    assert_eq!(facts(&story), [0, 0, 1].map(Into::into));
    story.succeed();
    story.run();
    assert_eq!(facts(&story), [0, 0, 1].map(Into::into));
    story.succeed();
    assert_eq!(facts(&story), [0, 1, 1].map(Into::into));
}

#[test]
fn a_permanent_sum_does_not_carry_a_plan_effect_with_it() {
    let root = json!({ "sequence": [
        { "do": "a", "plan_effects": "n += 100" },
        { "do": "b", "permanent_effects": "n += 1" },
    ]});
    let mut story = Story::new(json!({ "n": 0 }), root);
    story.run();
    assert_eq!(story.get("n"), 1.into());
}

#[test]
fn a_plan_that_does_not_outrank_the_running_one_leaves_no_permanent_effect() {
    let root = json!({ "select": [
        { "if": "x", "sequence": [{ "do": "a", "permanent_effects": "first += 1" }] },
        { "do": "b", "permanent_effects": "second += 1" },
    ]});
    let mut story = Story::new(json!({ "x": true, "noise": 0, "first": 0, "second": 0 }), root);
    story.run();
    assert_eq!(story.set("noise", 1).run(), "a()");
    assert_eq!(story.set("x", false).run(), "a()");
    assert_eq!([story.get("first"), story.get("second")], [1.into(), 0.into()]);
}

#[test]
fn a_failed_action_has_no_effect() {
    let mut story = Story::new(json!({ "n": 0 }), json!({ "do": "a", "effects": "n += 1" }));
    assert_eq!(story.tick(Status::Failure), "plan [a], start a, a(), a failed, plan failed");
    assert_eq!(story.get("n"), 0.into());
}

#[test]
fn tasks_are_reused_and_recurse() {
    let tasks = json!({
        "Gather": { "select": [
            { "if": "wood >= 3", "do": "rest" },
            { "sequence": ["Chop", "Gather"] },
        ]},
        "Chop": { "do": "chop", "effects": "wood += 1" },
    });
    let root = json!({ "sequence": ["Gather", { "use": "Chop", "if": "wood == 3" }] });
    let mut story = Story::of(compile(json!({ "wood": 0 }), root, tasks).unwrap(), 1);
    story.run();
    assert_eq!(story.plan(), "Chop Chop Chop rest Chop");
}

fn draws(seed: u64, count: usize) -> String {
    let root = json!({ "random": [
        { "do": "a", "weight": 3 }, { "do": "b" }, { "if": "false", "do": "c", "weight": 50 },
    ]});
    let mut story = Story::of(domain(json!({}), root), seed);
    (0..count).map(|_| story.succeed()["plan [".len()..].chars().next().unwrap()).collect()
}

#[test]
fn random_choices_follow_their_seed_and_weights() {
    assert_eq!(draws(5, 50), draws(5, 50));
    assert_ne!(draws(5, 50), draws(6, 50));
    let many = draws(5, 4000);
    assert!((2900..3100).contains(&many.matches('a').count()) && !many.contains('c'));
}

#[test]
fn a_random_choice_stands_while_facts_change_and_can_be_bettered_within() {
    let option = json!({ "select": [{ "if": "x", "do": "high" }, { "do": "low" }] });
    for seed in 0..20 {
        let root = json!({ "random": [option, option, option] });
        let mut story = Story::of(domain(json!({ "x": false, "noise": 0 }), root), seed);
        story.run();
        (1..10).for_each(|noise| assert_eq!(story.set("noise", noise).run(), "low()"));
        assert!(story.set("x", true).run().ends_with("high()"));
    }
}

#[test]
fn an_unlucky_draw_is_tried_again() {
    let root = json!({ "sequence": [
        { "random": [{ "do": "a", "weight": 9 }, { "do": "b", "plan_effects": "x" }] },
        { "if": "x", "do": "c" },
    ]});
    let mut story = Story::new(json!({ "x": false }), root);
    let told: String = (0..200).map(|_| story.run()).collect();
    assert!(told.starts_with("no planplan [b c]"), "{told}");
}
