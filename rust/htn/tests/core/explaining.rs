use crate::json::SAMPLE;
use crate::story::Story;
use serde_json::json;
use std::sync::Arc;

#[test]
fn each_branch_has_its_reason() {
    let root = json!({ "name": "Live", "select": [
        { "slot": "toy" },
        { "name": "Hunt", "sequence": [
            { "do": "shoot", "effects": "ammo -= 1" }, { "if": "ammo > 0", "do": "finish" },
        ]},
        { "name": "Rest", "if": "tired", "sequence": [{ "do": "nap" }] },
        { "while": "not tired", "do": "idle" },
    ]});
    let mut story = Story::new(json!({ "ammo": 1, "tired": false }), root);
    story.run();
    let text = "\
Facts: ammo = 1, tired = true
Plan: idle
Live: running
  toy: rejected, slot `toy` is empty
  Hunt: rejected, `finish` cannot be planned
    shoot: undone
    finish: rejected, it needs `ammo > 0` (ammo = 0)
  Rest: chosen
    nap: chosen
  idle: skipped, it ranks lower
";
    assert_eq!(story.set("tired", true).agent.explain().to_string(), text);
    story.run();
    let text = story.set("tired", false).agent.explain().to_string();
    assert!(text.contains("Rest: running, though a new start needs `tired` (tired = false)"));
}

#[test]
fn it_says_why_the_last_plan_failed() {
    let mut story = Story::new(json!({ "x": true }), json!({ "while": "x", "do": "a" }));
    story.run();
    story.set("x", false).run();
    assert_eq!(story.agent.explain().setback.unwrap(), "`a` needed `x`");
}

#[test]
fn asking_changes_nothing() {
    let domain = Arc::new(skitter_htn::json::compile(SAMPLE.as_bytes()).unwrap());
    let [mut asked, mut left] = [(); 2].map(|()| Story::of(domain.clone(), 3));
    for _ in 0..50 {
        asked.agent.explain();
        assert_eq!(asked.succeed(), left.succeed());
    }
    assert_eq!(asked.agent.save(), left.agent.save());
}
