//! Each stage's time, as custom monitors in the debugger. A stage is timed only while they are read.

use super::call_count;
use super::ticking::is_editor;
use godot::classes::{Engine, Performance};
use godot::prelude::*;
use parking_lot::Mutex;
use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Timing stops this long after the last reading. The debugger reads once a second.
const PATIENCE: Duration = Duration::from_secs(3);
const CALLS: &str = "Skitter/engine_calls";
const NAMES: [&str; 10] = [
    "crawl",
    "gait",
    "body",
    "legs",
    "aim",
    "grounding",
    "whole_body",
    "swarm",
    "vehicles",
    "planning",
];

#[derive(Clone, Copy)]
pub enum Stage {
    Crawl,
    Gait,
    Body,
    Legs,
    Aim,
    Grounding,
    WholeBody,
    Swarm,
    Vehicles,
    Planning,
}

#[derive(Clone, Copy)]
struct Account {
    spent: Duration,
    /// When it was last read, and in which frame.
    read: Option<(Instant, u64)>,
}

static IS_WATCHED: [AtomicBool; NAMES.len()] = [const { AtomicBool::new(false) }; NAMES.len()];
static ACCOUNTS: Mutex<[Account; NAMES.len()]> =
    Mutex::new([Account { spent: Duration::ZERO, read: None }; NAMES.len()]);

thread_local! {
    static READER: RefCell<Option<Gd<SkitterMonitors>>> = const { RefCell::new(None) };
}

/// Adds the time until it is dropped to its stage.
pub struct Timer(Stage, Instant);

impl Stage {
    #[inline]
    pub fn time(self) -> Option<Timer> {
        IS_WATCHED[self as usize].load(Relaxed).then(|| Timer(self, Instant::now()))
    }
}

impl Drop for Timer {
    #[cold]
    fn drop(&mut self) {
        let account = &mut ACCOUNTS.lock()[self.0 as usize];
        account.spent += self.1.elapsed();
        if account.read.take_if(|read| read.0 + PATIENCE < self.1).is_some() {
            IS_WATCHED[self.0 as usize].store(false, Relaxed);
        }
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal)]
struct SkitterMonitors;

#[godot_api]
impl SkitterMonitors {
    #[func]
    fn read_calls(&self) -> f64 {
        call_count::calls().unwrap_or(0) as f64
    }

    /// The mean milliseconds in a frame since the last reading.
    #[func]
    fn read(&self, stage: u32) -> f64 {
        let (frame, mut accounts) = (Engine::singleton().get_process_frames(), ACCOUNTS.lock());
        let Some(account) = accounts.get_mut(stage as usize) else { return 0.0 };
        let last = std::mem::replace(
            account,
            Account { spent: Duration::ZERO, read: Some((Instant::now(), frame)) },
        );
        IS_WATCHED[stage as usize].store(true, Relaxed);
        last.read.map_or(0.0, |(_, since)| {
            1e3 * last.spent.as_secs_f64() / (frame - since).max(1) as f64
        })
    }
}

fn id(name: &str) -> String {
    format!("Skitter/{name}_ms")
}

pub fn register() {
    if is_editor() {
        return;
    }
    let reader = SkitterMonitors::new_gd();
    for (stage, name) in (0u32..).zip(NAMES) {
        Performance::singleton()
            .add_custom_monitor(&id(name), &reader.callable("read").bind(vslice![stage]));
    }
    if call_count::calls().is_some() {
        Performance::singleton().add_custom_monitor(CALLS, &reader.callable("read_calls"));
    }
    READER.set(Some(reader));
}

pub fn unregister() {
    let mut performance = Performance::singleton();
    if READER.take().is_some() {
        for id in NAMES.map(id).into_iter().chain([CALLS.into()]) {
            if performance.has_custom_monitor(&id) {
                performance.remove_custom_monitor(&id);
            }
        }
    }
}
