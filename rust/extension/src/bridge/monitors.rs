//! Each stage's time, as custom monitors in the debugger. A stage is timed only while they are read.

use super::call_count;
use super::ticking::is_editor;
use godot::classes::{Engine, Performance};
use godot::prelude::*;
use parking_lot::Mutex;
use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Timing stops this long after the last reading. The debugger reads once a second.
const IDLE_TIMEOUT: Duration = Duration::from_secs(3);
const CALLS_MONITOR: &str = "Skitter/engine_calls";
/// One for each [`Stage`], in order.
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

/// A kind of work that has a monitor of its own.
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

/// The time that a stage has taken since its monitor was last read.
#[derive(Clone, Copy)]
struct StageTotal {
    spent: Duration,
    last_reading: Option<Reading>,
}

/// When a monitor was read.
#[derive(Clone, Copy)]
struct Reading {
    time: Instant,
    frame: u64,
}

static IS_WATCHED: [AtomicBool; NAMES.len()] = [const { AtomicBool::new(false) }; NAMES.len()];
static TOTALS: Mutex<[StageTotal; NAMES.len()]> =
    Mutex::new([StageTotal { spent: Duration::ZERO, last_reading: None }; NAMES.len()]);

thread_local! {
    static READER: RefCell<Option<Gd<SkitterMonitors>>> = const { RefCell::new(None) };
}

/// Adds the time until it is dropped to its stage.
pub struct Timer {
    stage: Stage,
    start: Instant,
}

impl Stage {
    /// Starts a timer, if the monitor is being read.
    #[inline]
    pub fn time(self) -> Option<Timer> {
        IS_WATCHED[self as usize]
            .load(Relaxed)
            .then(|| Timer { stage: self, start: Instant::now() })
    }
}

impl Drop for Timer {
    #[cold]
    fn drop(&mut self) {
        let total = &mut TOTALS.lock()[self.stage as usize];
        total.spent += self.start.elapsed();
        if total.last_reading.is_some_and(|reading| reading.time + IDLE_TIMEOUT < self.start) {
            total.last_reading = None;
            IS_WATCHED[self.stage as usize].store(false, Relaxed);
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
        let frame = Engine::singleton().get_process_frames();
        let mut totals = TOTALS.lock();
        let Some(total) = totals.get_mut(stage as usize) else { return 0.0 };
        let StageTotal { spent, last_reading } = *total;
        total.spent = Duration::ZERO;
        total.last_reading = Some(Reading { time: Instant::now(), frame });
        IS_WATCHED[stage as usize].store(true, Relaxed);
        let Some(last_reading) = last_reading else { return 0.0 };
        let frames = (frame - last_reading.frame).max(1);
        1e3 * spent.as_secs_f64() / frames as f64
    }
}

fn monitor_id(name: &str) -> String {
    format!("Skitter/{name}_ms")
}

/// Adds the monitors, except in the editor.
pub fn register() {
    if is_editor() {
        return;
    }
    let reader = SkitterMonitors::new_gd();
    for (stage, name) in (0u32..).zip(NAMES) {
        Performance::singleton()
            .add_custom_monitor(&monitor_id(name), &reader.callable("read").bind(vslice![stage]));
    }
    if call_count::calls().is_some() {
        Performance::singleton().add_custom_monitor(CALLS_MONITOR, &reader.callable("read_calls"));
    }
    READER.set(Some(reader));
}

/// Removes the monitors.
pub fn unregister() {
    let mut performance = Performance::singleton();
    if READER.take().is_some() {
        for id in NAMES.map(monitor_id).into_iter().chain([CALLS_MONITOR.into()]) {
            if performance.has_custom_monitor(&id) {
                performance.remove_custom_monitor(&id);
            }
        }
    }
}
