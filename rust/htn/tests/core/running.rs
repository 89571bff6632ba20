//! How plans are carried out, replaced and dropped.

use crate::story::{Story, domain};
use serde_json::json;
use skitter_htn::{Event, Status};

#[test]
fn an_action_that_succeeds_at_once_runs_once_in_a_tick() {
    let mut story = Story::new(json!({ "n": 0 }), json!({ "do": "a", "effects": "n += 1" }));
    for count in 1..4 {
        assert_eq!(story.succeed(), "plan [a], start a, a(), a succeeded, plan succeeded");
        assert_eq!(story.get("n"), count.into());
    }
}

#[test]
fn a_task_of_effects_alone_calls_nothing() {
    let mut story = Story::new(json!({ "n": 0 }), json!({ "name": "a", "effects": "n += 1" }));
    assert_eq!(story.run(), "plan [a], start a, a succeeded, plan succeeded");
    assert_eq!(story.get("n"), 1.into());
}

#[test]
fn a_changed_fact_causes_a_search_and_the_same_value_does_not() {
    // Each search meets the limit of depth, which shows that it took place.
    let root = json!({ "name": "Top", "select": [{ "if": "x", "use": "Top" }, { "do": "a" }] });
    let mut story = Story::new(json!({ "x": false, "n": 0.0, "who": "me" }), root);
    story.run();
    assert!(story.set("x", true).run().starts_with("planning"));
    assert_eq!(story.set("x", true).set("n", 0).set("who", "me").run(), "a()");
    assert!(story.set("who", "you").run().starts_with("planning"));
}

#[test]
fn an_earlier_branch_takes_over_and_a_later_one_never_does() {
    let option = |name: &str| json!({ "if": name, "do": name });
    let pair = |a: &str, b: &str| json!({ "select": [option(a), option(b)] });
    let root = json!({ "select": [
        { "select": [
            pair("p000", "p001"), option("p01"), option("p02"),
            { "select": [{ "if": "p030", "sequence": [{ "do": "p030" }] }, option("p031")] },
            option("p04"),
        ]},
        pair("p10", "p11"),
    ]});
    let names = ["p000", "p001", "p01", "p02", "p030", "p031", "p04", "p10", "p11"];
    let facts = names.iter().map(|name| (name.to_string(), json!(*name == "p030"))).collect();
    let mut story = Story::new(serde_json::Value::Object(facts), root);
    story.run();
    story.set("p030", false);
    for later in &names[5..] {
        assert_eq!(story.set(later, true).run(), "p030()");
    }
    let told = story.set("p001", true).run();
    assert_eq!(told, "p030 stopped, plan stopped, plan [p001], start p001, p001()");
    assert_eq!(story.run(), "p001()");
}

#[test]
fn preconditions_are_checked_again_as_a_task_starts_and_not_after() {
    let root = json!({ "select": [
        { "sequence": [{ "if": "x", "do": "a" }, { "if": "x", "do": "b" }] },
        { "do": "c" },
    ]});
    let mut story = Story::new(json!({ "x": true }), root);
    story.run();
    assert_eq!(story.set("x", false).succeed(), "a(), a succeeded");
    assert_eq!(story.run(), "plan failed, plan [c], start c, c()");
}

#[test]
fn a_broken_executing_condition_stops_the_task_once_and_falls_to_a_lower_branch() {
    let root = json!({ "select": [{ "while": "x", "do": "a" }, { "do": "b" }] });
    let mut story = Story::new(json!({ "x": true }), root);
    story.run();
    assert_eq!(story.set("x", false).run(), "a stopped, plan failed, plan [b], start b, b()");
    assert_eq!(story.run(), "b()");
}

#[test]
fn a_compound_tasks_executing_condition_covers_its_own_actions_only() {
    let root = json!({ "sequence": [
        { "do": "a" }, { "while": "x", "sequence": [{ "do": "b" }, { "do": "c" }] }, { "do": "d" },
    ]});
    for (done, told) in ["a()", "b stopped", "c stopped", "d()"].into_iter().enumerate() {
        let mut story = Story::new(json!({ "x": true }), root.clone());
        (0..done).for_each(|_| drop(story.succeed()));
        story.run();
        assert!(story.set("x", false).run().starts_with(told));
    }
}

#[test]
fn having_no_plan_is_told_once() {
    let mut story = Story::new(json!({ "x": false, "n": 0 }), json!({ "while": "x", "do": "a" }));
    assert_eq!([story.run(), story.run(), story.set("n", 1).run()], ["no plan", "", ""]);
    story.set("x", true).run();
    assert_eq!(story.set("x", false).run(), "a stopped, plan failed, no plan");
}

#[test]
fn a_plan_that_undoes_itself_does_not_hold_up_the_tick() {
    let root =
        json!({ "if": "n >= 0", "while": "n != 1", "do": "a", "permanent_effects": "n = 1" });
    assert_eq!(Story::new(json!({ "n": 0 }), root).run(), "plan [a], plan failed, no plan");
}

#[test]
fn an_action_that_aborts_its_own_plan_is_stopped_and_has_no_effect() {
    let mut story = Story::new(json!({ "n": 0 }), json!({ "do": "a", "effects": "n = 1" }));
    story.run();
    story.agent.tick(0.25);
    assert_eq!(story.agent.poll(), Some(Event::Update));
    assert_eq!(story.agent.task_time(), 0.5);
    story.agent.abort();
    story.agent.report(Status::Success);
    assert_eq!(story.hear(Status::Success), "a stopped, plan stopped");
    assert_eq!(story.get("n"), 0.into());
}

#[test]
fn a_new_domain_keeps_the_facts_that_fit() {
    let mut story = Story::new(json!({ "a": 1, "b": 1, "c": "x" }), json!({ "do": "old" }));
    story.run();
    let facts = json!({ "a": 2, "b": true, "c": ["y"], "d": 2 });
    story.agent.set_domain(domain(facts, json!({ "do": "new" })));
    assert_eq!(story.run(), "old stopped, plan stopped, plan [new], start new, new()");
    let facts = ["a", "b", "c", "d"].map(|fact| story.get(fact));
    assert_eq!(facts, [1.into(), true.into(), "y".into(), 2.into()]);
}
