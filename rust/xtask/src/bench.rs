//! Exports the project with the release template, and runs the benchmarks in that export.

use crate::godot::{Godot, XVFB};
use crate::library::Library;
use crate::{addon, export, log_scan, paths, process};
use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};
use std::env::consts::OS;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// The library's entry points. The second counts its calls into the engine.
const ENTRY: &str = "gdext_rust_init";
const COUNTING_ENTRY: &str = "skitter_counting_init";

/// The range that a figure is meant to be in.
struct Goal {
    figure: &'static str,
    min: f64,
    max: f64,
}

const GOALS: &[Goal] = &[
    Goal { figure: "leg_ik_speedup", min: 3.5, max: f64::INFINITY },
    Goal { figure: "walker_speedup", min: 4.5, max: f64::INFINITY },
    Goal { figure: "walker_scaling", min: 1.0 / 1.3, max: 1.3 },
    Goal { figure: "walker_engine_calls", min: 0.0, max: 25.0 },
    Goal { figure: "walker_memory_kb", min: 0.0, max: 51.0 },
    Goal { figure: "horse_cost", min: 0.0, max: 0.7 },
    Goal { figure: "herd_cost", min: 0.0, max: 0.2 },
    Goal { figure: "rigging_ms", min: 0.0, max: 300.0 },
    Goal { figure: "aim_speedup", min: 1.8, max: f64::INFINITY },
    Goal { figure: "stride_cost", min: 0.0, max: 1.0 },
    Goal { figure: "full_body_cost", min: 0.0, max: 1.2 },
    Goal { figure: "htn_scaling", min: 1.0 / 1.5, max: 1.5 },
    Goal { figure: "map_bake_cost", min: 0.0, max: 2.0 },
    Goal { figure: "map_bake_scaling", min: 0.0, max: 12.0 },
    Goal { figure: "map_memory_scaling", min: 0.0, max: 12.0 },
    Goal { figure: "map_query_cost", min: 0.0, max: 4.0 },
    Goal { figure: "map_query_cost_large", min: 0.0, max: 2.0 },
    Goal { figure: "flow_field_cost", min: 0.0, max: 1.15 },
    Goal { figure: "tank_scroll_speedup_at_1000", min: 1.0, max: f64::INFINITY },
    Goal { figure: "tank_links_speedup_at_1000", min: 2.0, max: f64::INFINITY },
    Goal { figure: "swarm_speedup_on_one_thread", min: 22.0, max: f64::INFINITY },
    Goal { figure: "swarm_scaling", min: 1.0 / 1.5, max: 1.5 },
    Goal { figure: "swarm_memory_kb", min: 0.0, max: 4.0 },
    Goal { figure: "far_hunters_slowest_frame_ms", min: 0.0, max: HITCH_MS },
    Goal { figure: "stored_map_first_query_ms", min: 0.0, max: HITCH_MS },
    Goal { figure: "changing_max_drop_ms", min: 0.0, max: HITCH_MS },
    Goal { figure: "freeing_a_baking_map_ms", min: 0.0, max: HITCH_MS },
    Goal { figure: "first_frames_of_tanks_ms", min: 0.0, max: HITCH_MS },
    Goal { figure: "first_frames_of_linked_tanks_ms", min: 0.0, max: HITCH_MS },
    Goal { figure: "first_frames_of_swarm_ms", min: 0.0, max: HITCH_MS },
    Goal { figure: "rigging_again_ms", min: 0.0, max: HITCH_MS },
    Goal { figure: "pausing_20000_ms", min: 0.0, max: HITCH_MS },
];

/// A quarter of a frame at 60 Hz.
const HITCH_MS: f64 = 1000.0 / 60.0 / 4.0;

/// Returns whether every figure that was measured meets its goal.
pub fn run(godot: &Godot, filter: &str, json: Option<&Path>) -> Result<bool> {
    let files = paths::names_in(&paths::project().join("bench/parts"))?;
    let parts = files.iter().filter_map(|file| file.strip_suffix(".gd"));
    let parts: Vec<_> = parts.filter(|part| part.contains(filter)).collect();
    ensure!(!parts.is_empty(), "no benchmark has \"{filter}\" in its name");
    addon::install(Library::Release)?;
    let game = export_copy(godot, filter, ENTRY)?;
    let counting = export_copy(godot, &format!("{filter}-calls"), COUNTING_ENTRY)?;
    let mut measures = vec![("speed", &game), ("calls", &counting)];
    // Memory is measured in a process of its own, before anything has been freed for reuse.
    if OS == "linux" {
        measures.push(("memory", &game));
    }
    let can_count = process::is_installed("valgrind");
    let can_draw = process::is_installed(XVFB);
    if !can_count {
        println!("No instructions are counted, since valgrind is not installed.");
    }
    if !can_draw {
        println!("Nothing is timed under Forward+, since {XVFB} is not installed.");
    }
    let mut figures = Map::new();
    for part in parts {
        for (measure, game) in &measures {
            figures.extend(figures_of(headless(Command::new(game)), part, measure)?);
        }
        let source = fs::read_to_string(paths::project().join(format!("bench/parts/{part}.gd")))?;
        if can_count && source.contains("func counted_crowds") {
            figures.extend(instructions_of(&game, part)?);
        }
        if can_draw && source.contains("func drawn_crowds") {
            let mut command = godot.on_virtual_display(&game, "forward_plus");
            command.args(["--resolution", "320x180"]);
            figures.extend(figures_of(command, part, "drawn")?);
        }
    }
    let mut meets_all = true;
    for (name, value) in &figures {
        let miss = value.as_f64().and_then(|value| missed_goal(name, value));
        meets_all &= miss.is_none();
        let note = miss.map(|goal| format!("  (misses its goal of {goal})")).unwrap_or_default();
        println!("{name:<32} {value}{note}");
    }
    if let Some(file) = json {
        fs::write(file, format!("{:#}\n", Value::Object(figures)))
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(meets_all)
}

/// The bound that a figure is beyond.
fn missed_goal(name: &str, value: f64) -> Option<f64> {
    let goal = GOALS.iter().find(|goal| goal.figure == name)?;
    let nearest = value.clamp(goal.min, goal.max);
    (nearest != value).then_some(nearest)
}

fn headless(mut game: Command) -> Command {
    game.arg("--headless");
    game
}

/// The instructions for each member and frame of a part's crowds, on all threads.
fn instructions_of(game: &Path, part: &str) -> Result<Map<String, Value>> {
    let counts = paths::scratch(&format!("bench-{part}-instructions"))?.join("count");
    let mut command = Command::new("valgrind");
    command.args(["--tool=callgrind", "--quiet", "--instr-atstart=no", "--dump-before=chmod"]);
    command.arg(format!("--callgrind-out-file={}", counts.display())).arg(game);
    let mut figures = Map::new();
    for (key, divisor) in figures_of(headless(command), part, "instructions")? {
        let (index, name) = key.split_once(' ').context("a crowd has no number")?;
        let file = counts.with_extension((2 * index.parse::<usize>()? + 2).to_string());
        let count = fs::read_to_string(&file)?;
        let total = count.lines().find_map(|line| line.strip_prefix("totals: "));
        let total: f64 = total.context("callgrind wrote no total")?.trim().parse()?;
        let each = total / divisor.as_f64().context("a crowd has no size")?;
        figures.insert(name.into(), (each.round() as u64).into());
    }
    Ok(figures)
}

fn figures_of(mut command: Command, part: &str, measure: &str) -> Result<Map<String, Value>> {
    println!("Measuring {part}: {measure}");
    command.args(["--fixed-fps", "60", "--", part, measure]);
    let run = process::capture(command, Duration::from_secs(1800))?;
    let printed = run.log.lines().find_map(|line| line.strip_prefix("@figures "));
    let printed = printed.filter(|_| run.code == Some(0) && is_clean(&run.log));
    let printed = printed.with_context(|| format!("the benchmark failed:\n{}", run.log))?;
    Ok(serde_json::from_str(printed)?)
}

/// Debian's release template complains as any `BoneAttachment3D` leaves the tree, with or without Skitter.
fn is_clean(log: &str) -> bool {
    let is_theirs =
        |line: &str| line.contains("nonexistent connection") && line.contains("'skeleton_updated'");
    log.lines().filter(|line| !is_theirs(line)).all(log_scan::is_clean)
}

/// Exports a copy of the project, so that the user's own export presets are left alone.
fn export_copy(godot: &Godot, name: &str, entry: &str) -> Result<PathBuf> {
    let folder = paths::scratch(&format!("bench-{name}"))?;
    let project = folder.join("project");
    paths::copy(&paths::project(), &project)?;
    let extension = project.join("addons/skitter/skitter.gdextension");
    fs::write(&extension, fs::read_to_string(&extension)?.replace(ENTRY, entry))?;
    export::game(godot, &project, export::Kind::Release, "bench", &folder)
}

#[cfg(test)]
mod tests {
    use super::missed_goal;

    #[test]
    fn a_goal_is_missed_on_either_side_and_other_figures_have_none() {
        assert_eq!(missed_goal("walker_speedup", 2.4), Some(4.5));
        assert_eq!(missed_goal("walker_speedup", 4.5), None);
        assert_eq!(missed_goal("rigging_ms", 301.0), Some(300.0));
        assert_eq!(missed_goal("swarm_us", 1e9), None);
    }
}
