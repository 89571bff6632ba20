//! Everything that could grow without end stops, with a message.

use crate::story::{Story, compile};
use serde_json::{Map, Value as Json, json};
use skitter_htn::limits::{MAX_BYTES, MAX_LIST, MAX_NESTING, MAX_PLAN, MAX_SLOTS};

fn first_tick(root: Json, tasks: Json) -> String {
    let mut story = Story::of(compile(json!({ "n": 0 }), root, tasks).unwrap(), 1);
    let told = story.run();
    assert_eq!(story.get("n"), 0.into());
    told
}

#[test]
fn endless_recursion_is_too_deep() {
    let root = json!({ "name": "Loop", "sequence": [{ "do": "a", "effects": "n += 1" }, "Loop"] });
    assert!(first_tick(root, json!({})).starts_with("planning went more than 128 tasks deep at"));
    let told = first_tick(json!("A"), json!({ "A": "B", "B": "A" }));
    assert!(told.starts_with("planning went more than 128 tasks deep at"));
}

#[test]
fn a_search_that_doubles_at_each_level_is_too_much_work() {
    let level = |it: u32| (format!("L{it}"), json!({ "select": vec![format!("L{}", it + 1); 2] }));
    let mut tasks: Map<_, _> = (0..60).map(level).collect();
    tasks.insert("L60".into(), json!({ "if": "false", "do": "a" }));
    assert!(first_tick(json!("L0"), tasks.into()).starts_with("planning took more than 20000"));
}

#[test]
fn the_longest_plan_is_made_and_a_longer_one_is_not() {
    let tasks = json!({ "A": { "do": "a" }, "All": { "sequence": vec!["A"; MAX_PLAN] } });
    assert!(first_tick(json!("All"), tasks.clone()).ends_with("A()"));
    assert!(first_tick(json!({ "sequence": ["All", "A"] }), tasks).contains("than 256 actions"));
}

#[test]
fn the_last_of_the_most_subtasks_is_ranked_rightly() {
    let mut options = vec![json!({ "if": "n == 1", "do": "early" }); MAX_LIST - 1];
    options.push(json!({ "do": "last" }));
    let mut story = Story::new(json!({ "n": 0 }), json!({ "select": options }));
    assert!(story.run().ends_with("last()") && story.set("n", 1).run().ends_with("early()"));
}

#[test]
fn oversized_domains_are_refused() {
    let refusal = |root| compile(json!({}), root, json!({})).unwrap_err();
    let nest = |depth| (1..depth).fold(json!({ "do": "a" }), |it, _| json!({ "select": [it] }));
    assert!(compile(json!({}), nest(MAX_NESTING), json!({})).is_ok());
    assert!(refusal(nest(MAX_NESTING + 1)).contains("nested more than 32 deep"));
    let wide = |count, task| json!({ "select": vec![task; count] });
    assert!(refusal(wide(257, json!({ "do": "a" }))).contains("more than 256 entries"));
    assert!(refusal(wide(70, wide(70, json!({ "do": "a" })))).contains("more than 4096 tasks"));
    assert!(refusal(json!({ "do": "a".repeat(300) })).contains("more than 256 bytes"));
    assert!(refusal(json!({ "do": "a", "if": "(".repeat(9999) })).contains("more than 256 bytes"));
    let raw = |bytes: &[u8]| skitter_htn::json::read(bytes).unwrap_err().to_string();
    assert!(raw(&vec![b' '; MAX_BYTES + 1]).contains("more than 1048576 bytes"));
    assert!(raw(&vec![b'['; MAX_BYTES]).contains("nested too deeply"));
}

#[test]
fn only_so_many_slots_are_filled() {
    let slots: Vec<_> = (0..=MAX_SLOTS).map(|it| json!({ "slot": it.to_string() })).collect();
    let mut agent = Story::new(json!({}), json!({ "select": slots })).agent;
    let mut fill = |it: usize| agent.set_slot(&it.to_string(), Some(agent.domain().clone()));
    (0..MAX_SLOTS).for_each(|it| fill(it).unwrap());
    assert!(fill(MAX_SLOTS).unwrap_err().to_string().contains("64 slots are full"));
}
