//! Exports the project with the release template, and runs the benchmarks in that export.

use crate::addon::{self, Library};
use crate::godot::Godot;
use crate::{export, log_scan, paths, process};
use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};
use std::env::consts::OS;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// Figures, with the least and the most that they are meant to be.
const GOALS: [(&str, f64, f64); 7] = [
    ("leg_ik_speedup", 3.0, f64::INFINITY),
    ("walker_speedup", 2.0, f64::INFINITY),
    ("walker_scaling", 1.0 / 1.3, 1.3),
    ("aim_speedup", 1.5, f64::INFINITY),
    ("htn_scaling", 1.0 / 1.5, 1.5),
    ("swarm_speedup", 25.0, f64::INFINITY),
    ("swarm_scaling", 1.0 / 1.5, 1.5),
];

/// A missed goal is reported and does not fail the run, since timings depend on the machine.
pub fn run(godot: &Godot, filter: &str, json: Option<&Path>) -> Result<bool> {
    let files = paths::names_in(&paths::project().join("bench/parts"))?;
    let parts = files.iter().filter_map(|file| file.strip_suffix(".gd"));
    let parts: Vec<_> = parts.filter(|part| part.contains(filter)).collect();
    ensure!(!parts.is_empty(), "no benchmark has \"{filter}\" in its name");
    addon::install(Library::Release)?;
    let game = export_copy(godot, filter)?;
    let mut figures = Map::new();
    // Memory is measured in a process of its own, before anything has been freed for reuse.
    let measures: &[&str] = if OS == "linux" { &["speed", "memory"] } else { &["speed"] };
    for (part, measure) in parts.iter().flat_map(|part| measures.iter().map(move |it| (part, it))) {
        println!("Measuring {part}: {measure}");
        let mut command = Command::new(&game);
        command.args(["--headless", "--fixed-fps", "60", "--", part, measure]);
        let run = process::capture(command, Duration::from_secs(1800))?;
        let printed = run.log.lines().find_map(|line| line.strip_prefix("@figures "));
        let printed = printed.filter(|_| run.code == Some(0) && is_clean(&run.log));
        figures.extend(serde_json::from_str::<Map<_, _>>(
            printed.with_context(|| format!("the benchmark failed:\n{}", run.log))?,
        )?);
    }
    for (name, value) in &figures {
        let goal = GOALS.iter().find(|goal| goal.0 == name).zip(value.as_f64());
        let is_missed =
            goal.is_some_and(|((_, least, most), value)| value < *least || value > *most);
        println!("{name:<32} {value}{}", if is_missed { "  (misses its goal)" } else { "" });
    }
    if let Some(file) = json {
        fs::write(file, format!("{:#}\n", Value::Object(figures)))
            .with_context(|| format!("cannot write {}", file.display()))?;
    }
    Ok(true)
}

/// Debian's release template complains as any `BoneAttachment3D` leaves the tree, with or without Skitter.
fn is_clean(log: &str) -> bool {
    let is_theirs =
        |line: &str| line.contains("nonexistent connection") && line.contains("'skeleton_updated'");
    log.lines().filter(|line| !is_theirs(line)).all(log_scan::is_clean)
}

/// Exports a copy of the project, so that the user's own export presets are left alone.
fn export_copy(godot: &Godot, name: &str) -> Result<PathBuf> {
    let folder = paths::scratch(&format!("bench-{name}"))?;
    let project = folder.join("project");
    paths::copy(&paths::project(), &project)?;
    export::game(godot, &project, export::Kind::Release, "bench", &folder)
}
