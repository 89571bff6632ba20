//! Files as people write and editors save them.

use crate::seeded;
use proptest::prelude::*;
use skitter_htn::{Agent, json};
use std::sync::Arc;

/// It uses every key, laid out as the writer does it.
pub const SAMPLE: &str = r#"{
  "version": 1,
  "note": "Où est le café ?",
  "facts": { "hungry": true, "food": 0, "énergie": 1.0, "mood": ["calm", "cross"], "at": "" },
  "root": {
    "name": "Live",
    "select": [
      { "slot": "toy" },
      { "name": "Dine", "if": "hungry", "sequence": ["Shop", { "pause": true }, "Eat"] },
      {
        "while": ["not hungry", "mood == 'calm'"],
        "random": [{ "weight": 2.0, "do": "nap", "args": [1.5, "sofa", 2, true] }, "Shop"]
      },
      { "note": "A last resort", "use": "Shop" }
    ]
  },
  "tasks": {
    "Shop": { "do": "shop", "plan_effects": "food += 1", "permanent_effects": "at = 'café'" },
    "Eat": { "do": "eat", "effects": ["food -= 1", "not hungry"] }
  }
}
"#;

fn refusal(from: &str, to: &str) -> String {
    assert!(SAMPLE.contains(from), "{from}");
    let text = SAMPLE.replacen(from, to, 1);
    let error = json::compile(text.as_bytes()).unwrap_err();
    assert_eq!(json::compile(text.replace('\n', "\r\n").as_bytes()).unwrap_err(), error);
    error.to_string()
}

#[test]
fn what_is_read_is_written_the_same() {
    assert_eq!(json::write(&json::read(SAMPLE.as_bytes()).unwrap()), SAMPLE);
}

#[test]
fn any_editors_file_reads_the_same() {
    let marked = format!("\u{FEFF}{}", SAMPLE.replace('\n', "\r\n"));
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    };
    for bytes in [
        marked.clone().into_bytes(),
        SAMPLE.replace('\n', "\r").replace("  ", "\t").into_bytes(),
        SAMPLE.replace('é', "\\u00e9").replace("\"version\": 1", "\"version\": 1.0").into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
    ] {
        assert_eq!(json::read(&bytes), json::read(SAMPLE.as_bytes()));
    }
    let unmarked = json::read(&utf16(SAMPLE, u16::to_le_bytes)).unwrap_err();
    assert_eq!(unmarked.to_string(), "line 1: the text is not UTF-8. Save it as UTF-8.");
    let latin: Vec<_> = SAMPLE.chars().map(|letter| letter as u8).collect();
    let error = json::read(&latin).unwrap_err();
    assert_eq!(error.to_string(), "line 3: the text is not UTF-8. Save it as UTF-8.");
}

#[test]
fn an_error_has_its_line_its_tasks_its_cause_and_a_fix() {
    assert_eq!(
        refusal("\"if\": \"hungry\"", "\"if\": \"hungy\""),
        "line 9, in Live > Dine: in `hungy`, there is no fact `hungy`. Did you mean `hungry`?"
    );
    assert_eq!(
        refusal("\"Eat\"]", "\"eat\"]"),
        "line 9, in Live > Dine: there is no task `eat`. Did you mean `Eat`?"
    );
    assert_eq!(
        refusal("\"effects\"", "\"efects\""),
        "line 19, in Eat: there is no key `efects`. Did you mean `effects`?"
    );
    for (from, to, line, cause) in [
        ("\"version\": 1,", "", 1, "there is no `version`"),
        ("\"version\": 1", "\"version\": 2, \"new\": 0", 2, "it has version 2"),
        ("\"facts\"", "\"Facts\"", 4, "Did you mean `facts`?"),
        ("\"food\": 0", "\"food\": null", 4, "the fact `food` is null"),
        ("\"food\": 0", "\"hungry\": 0", 4, "has `hungry` twice"),
        ("\"food\": 0", "\"my food\": 0", 4, "`my food` cannot name a fact"),
        ("[\"calm\", \"cross\"]", "[]", 4, "is an empty list"),
        ("\"toy\" }", "\"toy\", \"do\": \"a\" }", 8, "both `slot` and `do`"),
        ("\"toy\" }", "\"toy\", \"args\": 1 }", 8, "only a task with `do`"),
        ("\"toy\" }", "\"toy\", \"effects\": \"hungry\" }", 8, "only an action can have effects"),
        ("{ \"slot\": \"toy\" }", "{ \"pause\": true }", 8, "only directly within a sequence"),
        ("{ \"slot\": \"toy\" }", "{ \"name\": \"a\" }", 8, "it does nothing"),
        ("{ \"slot\": \"toy\" }", "{ \"select\": [] }", 8, "it has no subtasks"),
        ("{ \"slot\": \"toy\" }", "7", 8, "a task is 7"),
        ("'calm'", "1", 11, "`mood` is a name, and 1 is an int"),
        ("2.0", "\"2\"", 12, "`weight` is the text \"2\". Make it a number."),
        ("2.0", "0", 12, "`weight` is out of range"),
        ("\"Eat\": {", "\"Live\": {", 19, "`Live` names two"),
        ("\"Eat\"]", "\"Eat\",]", 9, "Remove the comma"),
        ("\"root\"", "// Start\n\"root\"", 5, "JSON has no comments"),
        ("\"root\"", "“root”", 5, "straight double quotes"),
        ("{", "```json\n{", 1, "Markdown fence"),
        ("1.0", "NaN", 4, "cannot be NaN"),
        ("  }\n}\n", "", 20, "Close every bracket"),
    ] {
        let message = refusal(from, to);
        assert!(
            message.starts_with(&format!("line {line}")) && message.contains(cause),
            "{message}"
        );
    }
    assert!(json::read(b" \n").unwrap_err().to_string().starts_with("it is empty"));
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn a_mangled_file_is_refused_or_runs(
        edits in prop::collection::vec((0..SAMPLE.len(), 0..12_usize, 0..SAMPLE.len(), 0..12_usize), 1..3),
        noise in prop::option::weighted(0.2, (0..500_usize, any::<u8>())),
    ) {
        let mut bytes = SAMPLE.as_bytes().to_vec();
        for (at, cut, from, count) in edits {
            let piece = SAMPLE.bytes().skip(from).take(count);
            bytes.splice(at.min(bytes.len())..(at + cut).min(bytes.len()), piece);
        }
        noise.inspect(|(at, byte)| bytes[*at] = *byte);
        match json::compile(&bytes) {
            Ok(domain) => drop(Agent::new(Arc::new(domain), 1).explain()),
            Err(error) => prop_assert!(error.line().is_some() && error.to_string().len() < 500),
        }
    }
}

#[test]
fn a_schema_key_is_kept_and_the_shipped_schema_has_every_key() {
    let text = r#"{"$schema": "a.json", "version": 1, "root": {"do": "rest"}}"#;
    let definition = json::read(text.as_bytes()).unwrap();
    assert_eq!(json::read(json::write(&definition).as_bytes()).unwrap().schema, "a.json");

    let schema = include_str!("../../../../addons/skitter/htn.schema.json");
    let schema: serde_json::Value = serde_json::from_str(schema).unwrap();
    let keys = |object: &serde_json::Value| {
        std::collections::BTreeSet::from_iter(
            object["properties"].as_object().unwrap().keys().cloned(),
        )
    };
    let offered = |text: &str| {
        let message = json::read(text.as_bytes()).unwrap_err().to_string();
        let (_, list) = message.split_once("Use one of: ").unwrap();
        list.trim_end_matches('.').split(", ").map(str::to_owned).collect()
    };
    assert_eq!(keys(&schema), offered(r#"{"version": 1, "zzzzzz": 1}"#));
    assert_eq!(
        keys(&schema["definitions"]["task"]),
        offered(r#"{"version": 1, "root": {"zzzzzz": 1}}"#)
    );
}
