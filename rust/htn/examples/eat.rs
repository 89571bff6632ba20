//! Runs a domain for a few ticks with actions that succeed at once, and prints what happens.
//!
//! `cargo run -p skitter-htn --example eat [FILE]`

use skitter_htn::{Agent, Event, Status, json};
use std::process::ExitCode;
use std::sync::Arc;

const EAT: &str = r#"{
  "version": 1,
  "facts": { "hungry": true, "food": 0 },
  "root": {
    "name": "Live",
    "select": [{ "name": "Dine", "if": "hungry", "sequence": ["Get food", "Eat"] }, { "do": "nap" }]
  },
  "tasks": {
    "Get food": {
      "select": [{ "if": "food > 0", "do": "open_bag" }, { "do": "forage", "effects": "food += 2" }]
    },
    "Eat": { "if": "food > 0", "do": "eat", "effects": ["food -= 1", "not hungry"] }
  }
}"#;

fn run() -> Result<(), Box<dyn std::error::Error>> {
    let bytes = std::env::args_os().nth(1).map_or(Ok(EAT.into()), std::fs::read)?;
    let mut agent = Agent::new(Arc::new(json::compile(&bytes)?), 1);
    for tick in 1..=3 {
        agent.tick(1.0 / 60.0);
        while let Some(event) = agent.poll() {
            match (event, agent.task()) {
                (Event::Update, Some((task, _))) => {
                    println!("Tick {tick}: {}", task.name());
                    agent.report(Status::Success);
                }
                (Event::LimitReached(error), _) => return Err(error.into()),
                _ => {}
            }
        }
    }
    print!("{}", agent.explain());
    Ok(())
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
