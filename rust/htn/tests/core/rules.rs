//! The text of conditions and effects.

use crate::story::{Story, compile};
use serde_json::{Value as Json, json};
use skitter_htn::Value;

fn facts() -> Json {
    json!({
        "yes": true, "no": false, "ammo": 3, "health": 0.5, "mood": ["calm", "angry"],
        "at": "café", "goal": "café", "énergie": 1,
    })
}

#[test]
fn conditions_mean_what_they_say() {
    for (text, holds) in [
        ("yes", true),
        ("not yes", false),
        ("!no && yes", true),
        ("yes or no and no", true),
        ("(yes || no) and no", false),
        ("not ammo == 3 or no", false),
        ("yes != no", true),
        ("yes == True and no == FALSE", true),
        ("ammo>=3 and ammo<=3 and ammo>2 and ammo<4", true),
        ("ammo < 3 or ammo > 3 or ammo != 3", false),
        ("health < ammo and health == .5 and -1e-3 < health and ammo == 3.0", true),
        ("mood == 'calm' and mood != \"angry\"", true),
        ("at == goal and 'café' == at and énergie > 0", true),
        ("9007199254740993 > 9007199254740992", true),
    ] {
        let mut story = Story::new(facts(), json!({ "if": text, "do": "a" }));
        assert_eq!(story.run() != "no plan", holds, "{text}");
    }
}

#[test]
fn effects_mean_what_they_say() {
    for (text, fact, value) in [
        ("no", "no", Value::from(true)),
        ("not yes", "yes", false.into()),
        ("no = yes", "no", true.into()),
        ("ammo-=1", "ammo", 2.into()),
        ("ammo += 9223372036854775807", "ammo", i64::MAX.into()),
        ("health = ammo", "health", 3.0.into()),
        ("health -= -0.25", "health", 0.75.into()),
        ("at = mood", "at", "calm".into()),
        ("mood = 'angry'", "mood", "angry".into()),
    ] {
        let mut story = Story::new(facts(), json!({ "do": "a", "effects": text }));
        story.succeed();
        assert_eq!(story.get(fact), value, "{text}");
    }
}

#[test]
fn mistakes_are_named_with_their_fix() {
    for (key, text, message) in [
        ("if", "amo > 0", "there is no fact `amo`. Did you mean `ammo`?"),
        ("if", "mood == calm", "there is no fact `calm`. If it is a name, write 'calm'."),
        (
            "if",
            "mood == 'clam'",
            "'clam' is not one of the choices of `mood`. Did you mean `calm`?",
        ),
        ("if", "ammo", "`ammo` is an int, not a bool"),
        ("if", "ammo = 1", "Compare with `==`"),
        ("if", "yes > no", "which has no order"),
        ("if", "ammo == yes", "`ammo` is an int, and `yes` is a bool"),
        ("if", "health < 0,5", "`0,5` is not a number"),
        ("if", "health < 1e999", "is not a number"),
        ("if", "(yes", "`)` is missing at the end"),
        ("if", "yes no", "`no` stands where the end should be"),
        ("if", "at == 'x", "a quote is not closed"),
        ("if", "at == ‘x’", "straight quotes"),
        ("effects", "ammo = 0.5", "`ammo` is an int, and 0.5 is a float"),
        ("effects", "ammo = health", "`ammo` is an int, and `health` is a float"),
        ("effects", "ammo == 1", "`==` stands where `=`, `+=` or `-=` should be"),
        ("effects", "yes += 1", "not a number"),
        ("effects", "mood = at", "`at` can hold names that `mood` cannot"),
        ("effects", "not ammo", "lone bool"),
        ("effects", "1 = 2", "no fact to change"),
    ] {
        let error = compile(facts(), json!({ key: text, "do": "a" }), json!({})).unwrap_err();
        assert!(error.contains(text) && error.contains(message), "{error}");
    }
}

#[test]
fn a_fact_refuses_what_it_cannot_hold() {
    let mut agent = Story::new(facts(), json!({ "do": "a" })).agent;
    for (name, value) in [
        ("yes", Value::from(1)),
        ("ammo", 1.5.into()),
        ("health", f64::NAN.into()),
        ("mood", "sad".into()),
        ("at", "x".repeat(257).as_str().into()),
    ] {
        let fact = agent.domain().fact(name).unwrap();
        let before = agent.fact(fact).clone();
        assert!(agent.set_fact(fact, value).unwrap_err().to_string().contains(name));
        assert_eq!(*agent.fact(fact), before);
    }
}

#[test]
fn a_task_with_only_conditions_is_already_done() {
    let fetch = json!({ "select": [{ "if": "ammo > 5" }, { "do": "fetch" }] });
    let root = json!({ "sequence": [fetch, { "do": "fire" }] });
    let actions = |ammo: f64| {
        let mut story = Story::new(facts(), root.clone());
        let told = [story.set("ammo", ammo).succeed(), story.succeed()].join(" ");
        assert_eq!(story.get("ammo"), Value::Int(ammo as i64));
        ["fetch", "fire"].map(|action| told.contains(action))
    };
    assert_eq!((actions(3.0), actions(12.0)), ([true, true], [false, true]));
}
