//! An agent whose actions do as they are told, and whose ticks read as a line of text.

use serde_json::{Value as Json, json};
use skitter_htn::{Agent, Domain, Event, Status, Value};
use std::sync::Arc;

pub fn compile(facts: Json, root: Json, tasks: Json) -> Result<Arc<Domain>, String> {
    let text = json!({ "version": 1, "facts": facts, "root": root, "tasks": tasks }).to_string();
    skitter_htn::json::compile(text.as_bytes()).map(Arc::new).map_err(|error| error.to_string())
}

pub fn domain(facts: Json, root: Json) -> Arc<Domain> {
    compile(facts, root, json!({})).unwrap()
}

pub struct Story {
    pub agent: Agent,
    task: String,
}

impl Story {
    pub fn new(facts: Json, root: Json) -> Self {
        Self::of(domain(facts, root), 1)
    }

    pub fn of(domain: Arc<Domain>, seed: u64) -> Self {
        Self { agent: Agent::new(domain, seed), task: String::new() }
    }

    pub fn set(&mut self, fact: &str, value: impl Into<Value>) -> &mut Self {
        self.agent.set_fact(self.agent.domain().fact(fact).unwrap(), value).unwrap();
        self
    }

    pub fn get(&self, fact: &str) -> Value {
        self.agent.fact(self.agent.domain().fact(fact).unwrap()).clone()
    }

    pub fn plan(&self) -> String {
        self.agent.plan().map(|task| task.name()).collect::<Vec<_>>().join(" ")
    }

    /// A tick in which the action keeps running.
    pub fn run(&mut self) -> String {
        self.tick(Status::Running)
    }

    pub fn succeed(&mut self) -> String {
        self.tick(Status::Success)
    }

    pub fn tick(&mut self, status: Status) -> String {
        self.agent.tick(0.25);
        self.hear(status)
    }

    pub fn hear(&mut self, status: Status) -> String {
        let mut told = Vec::new();
        while let Some(event) = self.agent.poll() {
            told.push(match event {
                Event::PlanStarted => format!("plan [{}]", self.plan()),
                Event::PlanResumed => format!("resume [{}]", self.plan()),
                Event::PlanEnded(outcome) => format!("plan {outcome:?}").to_lowercase(),
                Event::PlanningFailed => "no plan".into(),
                Event::LimitReached(error) => error.to_string(),
                Event::TaskStarted => {
                    self.task = self.agent.task().unwrap().0.name().into();
                    format!("start {}", self.task)
                }
                Event::Update => {
                    self.agent.report(status);
                    format!("{}()", self.task)
                }
                Event::TaskEnded(outcome) => format!("{} {outcome:?}", self.task).to_lowercase(),
                event => panic!("{event:?}"),
            });
        }
        told.join(", ")
    }
}
