use crate::json::SAMPLE;
use crate::seeded;
use crate::story::{Story, domain};
use proptest::prelude::*;
use serde_json::json;
use std::sync::Arc;

fn sample(seed: u64) -> Story {
    Story::of(Arc::new(skitter_htn::json::compile(SAMPLE.as_bytes()).unwrap()), seed)
}

#[test]
fn a_second_agent_goes_on_as_the_first_does() {
    for ticks in 0..6 {
        let (mut first, mut second) = (sample(1), sample(2));
        (0..ticks).for_each(|_| drop(first.succeed()));
        first.run();
        second.agent.restore(&first.agent.save()).unwrap();
        let (old, new) = (first.run(), second.run());
        assert!(new.starts_with("plan [") && new.ends_with(&old), "{new}");
        assert_eq!(second.agent.task_time(), 0.5);
        (0..50).for_each(|_| assert_eq!(first.succeed(), second.succeed()));
        assert_eq!(first.agent.save(), second.agent.save());
    }
}

#[test]
fn a_plan_in_a_slot_comes_back_if_the_slot_is_filled_as_it_was() {
    let root = json!({ "select": [{ "slot": "a" }, { "slot": "b" }, { "do": "idle" }] });
    let shut = domain(json!({}), json!({ "if": "false", "do": "never" }));
    let open = domain(json!({}), json!({ "sequence": [{ "do": "one" }, { "do": "two" }] }));
    let with = |slots: &[(&str, &Arc<skitter_htn::Domain>)]| {
        let mut story = Story::new(json!({}), root.clone());
        slots.iter().for_each(|it| story.agent.set_slot(it.0, Some(it.1.clone())).unwrap());
        story
    };
    let mut first = with(&[("a", &shut), ("b", &open)]);
    first.succeed();
    for (mut story, plan) in [(with(&[("b", &open), ("a", &shut)]), "two"), (with(&[]), "idle")] {
        story.agent.restore(&first.agent.save()).unwrap();
        story.run();
        assert_eq!(story.plan(), plan);
    }
}

#[test]
fn a_changed_domain_takes_the_facts_that_fit_and_an_unrelated_one_refuses() {
    let mut old = sample(1);
    old.set("food", 7).run();
    let mut new = Story::new(json!({ "food": 0, "gold": 2 }), json!({ "do": "a" }));
    new.set("gold", 3).agent.restore(&old.agent.save()).unwrap();
    assert_eq!((new.get("food"), new.get("gold"), new.plan()), (7.into(), 2.into(), "".into()));
    let mut other = Story::new(json!({ "gold": 2 }), json!({ "do": "a" }));
    assert!(other.agent.restore(&old.agent.save()).unwrap_err().to_string().contains("none of"));
}

#[test]
fn damage_is_refused_and_changes_nothing() {
    let mut story = sample(1);
    story.run();
    let bytes = story.agent.save();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 2;
        assert!(
            story.agent.restore(&flipped).is_err() && story.agent.restore(&bytes[..at]).is_err()
        );
    }
    assert!(story.agent.restore(b"SKHT\x02").unwrap_err().to_string().contains("has format 2"));
    assert_eq!(story.run(), "Shop()");
}

#[test]
fn the_first_releases_bytes_are_still_read() {
    let mut story =
        Story::new(json!({ "n": 0 }), json!({ "sequence": [{ "do": "a" }, { "do": "b" }] }));
    story.agent.restore(FIRST_FORMAT).unwrap();
    assert_eq!((story.get("n"), story.plan()), (5.into(), "b".into()));
}

/// Saved with `n` at 5, after `a` had succeeded.
const FIRST_FORMAT: &[u8] =
    b"SKHT\x01\x01\x01\x6e\x01\x0a\x87\xd6\xd4\xda\x0d\0\x01\0\x02\0\0\0\x01\0\0\x81\x4f\x4c\x15";

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn altered_bytes_with_a_good_checksum_are_refused_or_run(
        edits in prop::collection::vec((0..45_usize, prop_oneof![0..12_u8, any::<u8>()]), 1..4),
    ) {
        let mut story = sample(1);
        story.run();
        let mut bytes = story.agent.save();
        bytes.truncate(bytes.len() - 4);
        for (from_end, byte) in edits {
            *bytes.iter_mut().nth_back(from_end).unwrap() = byte;
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        if story.agent.restore(&bytes).is_ok() {
            story.agent.explain();
            (0..5).for_each(|_| drop(story.succeed()));
        }
    }
}
