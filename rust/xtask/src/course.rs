//! Runs the obstacle course over a grid of creatures and conditions, and checks its figures.

use crate::godot::{Godot, Physics};
use crate::log_scan::{self, Outcome};
use crate::{paths, process};
use anyhow::{Context, Result};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

const ADAPTERS: [&str; 3] = ["spider_bot", "hexapod", "octopod"];
/// The same creatures as members of a swarm, which are judged from what is drawn.
const SWARM_ADAPTERS: [&str; 3] = ["swarm_spider_bot", "swarm_hexapod", "swarm_octopod"];
const SPEEDS: [f64; 3] = [0.5, 1.5, 6.0];
const FRAME_RATES: [u32; 3] = [30, 60, 144];
/// Above this speed, in L/s, the limits for running apply.
const MAX_WALKING_SPEED: f64 = 1.5;
/// Figures for one frame depend on the frame rate, so the limits apply only at this one.
const JUDGED_FPS: u32 = 60;
/// On these stages, a walking foot may slide by `ROUGH_SLIDE_SCALE` times the usual limit.
const ROUGH_STAGES: [&str; 3] = ["stairs", "rubble", "gap"];
const ROUGH_SLIDE_SCALE: f64 = 2.0;

/// Each option takes a comma-separated list. Every combination is run.
#[derive(clap::Args)]
pub struct Selection {
    /// Scripts in godot_project/tests/adapters/
    #[arg(long, value_delimiter = ',', default_values = ADAPTERS)]
    adapter: Vec<String>,
    /// Models of the menagerie in SKITTER_RIGS, to run instead of the adapters
    #[arg(long, value_delimiter = ',')]
    model: Vec<String>,
    /// In leg lengths per second
    #[arg(long, value_delimiter = ',', default_values_t = SPEEDS)]
    speed: Vec<f64>,
    /// 0 is head-on; the others vary the approach and the sizes
    #[arg(long, value_delimiter = ',', default_values_t = [0, 1, 2, 3, 4])]
    seed: Vec<u32>,
    /// Frames a second; physics runs at 60
    #[arg(long, value_delimiter = ',', default_values_t = FRAME_RATES)]
    fps: Vec<u32>,
    /// The physics engine
    #[arg(long, value_delimiter = ',', default_values = ["godot", "jolt"])]
    physics: Vec<Physics>,
    /// Run one stage instead of all
    #[arg(long, value_name = "STAGE")]
    only: Option<String>,
}

/// One run of the course, in one Godot process.
struct Lap<'a> {
    /// A colon may follow its name, and then the model that it is given.
    adapter: &'a str,
    speed: f64,
    seed: u32,
    fps: u32,
    physics: Physics,
    only: Option<&'a str>,
}

/// What the summary needs of a lap.
struct LapResult {
    has_passed: bool,
    speed: f64,
    /// Empty unless the limits apply at its frame rate.
    stages: Vec<StageReport>,
}

/// The file that the judge writes.
#[derive(Deserialize)]
struct LapReport {
    stages: BTreeMap<String, StageReport>,
}

#[derive(Deserialize)]
struct StageReport {
    completed: bool,
    faults: BTreeMap<String, f64>,
    #[serde(flatten)]
    figures: BTreeMap<String, serde_json::Value>,
}

/// A bound on one of the judge's figures, when walking and when running.
struct Limit {
    figure: &'static str,
    is_floor: bool,
    walking: f64,
    running: f64,
}

const LIMITS: [Limit; 8] = [
    Limit { figure: "slide_pct", is_floor: false, walking: 1.0, running: 3.0 },
    Limit { figure: "penetration_l", is_floor: false, walking: 0.02, running: 0.05 },
    Limit { figure: "support_pct", is_floor: true, walking: 90.0, running: 50.0 },
    Limit { figure: "rotation_deg", is_floor: false, walking: 8.0, running: f64::INFINITY },
    Limit { figure: "jump_l", is_floor: false, walking: 0.2, running: f64::INFINITY },
    Limit { figure: "knee_depth_l", is_floor: false, walking: 0.1, running: 0.2 },
    Limit { figure: "knee_inside_pct", is_floor: false, walking: 2.0, running: 5.0 },
    Limit { figure: "stretch_pct", is_floor: false, walking: 0.1, running: 0.1 },
];

impl Limit {
    fn is_broken(&self, value: f64, stage: &str, speed: f64) -> bool {
        let is_rough = self.figure == "slide_pct" && ROUGH_STAGES.contains(&stage);
        let bound = if speed > MAX_WALKING_SPEED {
            self.running
        } else {
            self.walking * if is_rough { ROUGH_SLIDE_SCALE } else { 1.0 }
        };
        value.is_nan() || if self.is_floor { value < bound } else { value > bound }
    }
}

impl StageReport {
    fn figure(&self, name: &str) -> f64 {
        self.figures.get(name).and_then(serde_json::Value::as_f64).unwrap_or(f64::NAN)
    }
}

pub fn run(godot: &Godot, selection: &Selection) -> Result<bool> {
    let mut laps = Vec::new();
    let models: Vec<String> = selection.model.iter().map(|it| format!("menagerie:{it}")).collect();
    for adapter in if models.is_empty() { &selection.adapter } else { &models } {
        for &speed in &selection.speed {
            for &seed in &selection.seed {
                for &fps in &selection.fps {
                    let only = selection.only.as_deref();
                    laps.extend(selection.physics.iter().map(|&physics| Lap {
                        adapter,
                        speed,
                        seed,
                        fps,
                        physics,
                        only,
                    }));
                }
            }
        }
    }
    let folder = paths::scratch("course")?;
    let results = process::in_parallel(&laps, |lap| {
        let (outcome, stages) = lap.run(godot, &folder)?;
        let failures: String =
            outcome.failures.iter().map(|failure| format!("\n    {failure}")).collect();
        println!(
            "{} {}{failures}",
            if failures.is_empty() { "ok    " } else { "FAILED" },
            outcome.name
        );
        Ok(LapResult {
            has_passed: outcome.failures.is_empty(),
            speed: lap.speed,
            stages: if lap.fps == JUDGED_FPS { stages } else { Vec::new() },
        })
    })?;

    println!("\nThe worst stage at {JUDGED_FPS} fps:");
    for &speed in &selection.speed {
        let at_speed = results.iter().filter(|result| result.speed == speed);
        let stages = at_speed.flat_map(|result| &result.stages);
        let worst = LIMITS.iter().filter_map(|Limit { figure, is_floor, .. }| {
            let worse = if *is_floor { f64::min } else { f64::max };
            let worst = stages.clone().map(|stage| stage.figure(figure)).reduce(worse)?;
            Some(format!("{figure} {worst:.3}"))
        });
        println!("{speed:>4} L/s: {}", worst.collect::<Vec<_>>().join(", "));
    }
    let passed = results.iter().filter(|result| result.has_passed).count();
    println!("{passed} passed, {} failed", results.len() - passed);
    Ok(passed == results.len())
}

/// Every creature at every speed on both engines, the other frame rates once each, and in a swarm.
pub fn sample(godot: &Godot) -> Result<Vec<Outcome>> {
    let mut laps = Vec::new();
    for (index, adapter) in ADAPTERS.into_iter().enumerate() {
        for physics in [Physics::Godot, Physics::Jolt] {
            for speed in SPEEDS {
                laps.push(Lap {
                    adapter,
                    speed,
                    seed: laps.len() as u32 % 5,
                    fps: JUDGED_FPS,
                    physics,
                    only: None,
                });
            }
        }
        for (fps, physics) in [(30, Physics::Jolt), (144, Physics::Godot)] {
            laps.push(Lap {
                adapter,
                speed: SPEEDS[1 + index % 2],
                seed: 1,
                fps,
                physics,
                only: None,
            });
        }
    }
    for (seed, adapter) in (0..).zip(SWARM_ADAPTERS) {
        let physics = Physics::Godot;
        laps.push(Lap {
            adapter,
            speed: MAX_WALKING_SPEED,
            seed,
            fps: JUDGED_FPS,
            physics,
            only: None,
        });
    }
    println!("Running {} laps of the obstacle course", laps.len());
    let folder = paths::scratch("course-sample")?;
    process::in_parallel(&laps, |lap| lap.run(godot, &folder).map(|(outcome, _)| outcome))
}

impl Lap<'_> {
    fn run(&self, godot: &Godot, folder: &Path) -> Result<(Outcome, Vec<StageReport>)> {
        let Self { adapter, speed, seed, fps, physics, only } = *self;
        let name = format!("course --adapter {adapter} --speed {speed} --seed {seed} --fps {fps} --physics {physics:?}").to_lowercase();
        let file = folder
            .join(format!("{adapter}-{speed}-{seed}-{fps}-{physics:?}.json").replace(':', "-"));
        let (adapter, model) = adapter.split_once(':').unwrap_or((adapter, ""));
        let mut command = godot.simulate(fps, physics.feature());
        command.args(["--script", "res://tests/course/run.gd", "--"]);
        command
            .arg(format!("--adapter=res://tests/adapters/{adapter}.gd"))
            .arg(format!("--model={model}"))
            .arg(format!("--json={}", file.display()));
        command
            .args([format!("--seed={seed}"), format!("--speed={speed}")])
            .args(only.map(|stage| format!("--only={stage}")));
        let run = process::capture(command, Duration::from_secs(900))?;
        let mut outcome = Outcome { name, ..Outcome::default() };
        if !matches!(run.code, Some(0 | 1)) || !log_scan::is_clean(&run.log) {
            outcome.failures.push(run.log);
            return Ok((outcome, Vec::new()));
        }
        let report: LapReport = serde_json::from_slice(&std::fs::read(&file)?)
            .with_context(|| format!("cannot read {}", file.display()))?;
        for (name, stage) in &report.stages {
            if !stage.completed {
                outcome.failures.push(format!("{name}: {:?}", stage.faults));
            }
            for limit in &LIMITS {
                let value = stage.figure(limit.figure);
                if fps == JUDGED_FPS && limit.is_broken(value, name, speed) {
                    outcome.failures.push(format!("{name}: {} is {value:.3}", limit.figure));
                }
            }
        }
        Ok((outcome, report.stages.into_values().collect()))
    }
}
