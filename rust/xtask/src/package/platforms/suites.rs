//! A sample of the in-engine suites, on the libraries that are shipped.

use super::context::Trial;
use crate::{addon, log_scan, paths, process};
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

/// Short ones, since an emulator is slow, that need no class which the minimal templates lack.
/// The last two start threads.
const SAMPLE: [&str; 9] = [
    "leg_ik",
    "walking",
    "state",
    "aiming_two_bone",
    "planning_agent",
    "vehicles_turret",
    "swarm_collision",
    "swarm_creatures",
    "paths_map",
];

/// A project that starts with the tests' runner.
pub fn project(trial: &Trial) -> Result<PathBuf> {
    let project = trial.demos_starting_with("res://tests/run.tscn", "suites")?;
    paths::copy(&paths::project().join("tests"), &project.join("tests"))?;
    addon::import(trial.godot, &project)?;
    Ok(project)
}

/// `start` gives a command that runs that project, and takes Godot's arguments.
pub fn run(start: impl Fn() -> Command) -> Result<()> {
    for suite in SAMPLE {
        let mut command = start();
        command.args(["--headless", "--fixed-fps", "60", "--"]);
        command.arg(format!("res://tests/suites/{suite}.gd"));
        let run = process::capture(command, Duration::from_secs(1800))?;
        let outcomes = log_scan::outcomes(&run.log, run.code);
        let failed: Vec<_> = outcomes.iter().filter(|it| !it.failures.is_empty()).collect();
        ensure!(failed.is_empty() && !outcomes.is_empty(), "{suite} failed: {failed:#?}");
        let passed = outcomes.iter().filter(|it| it.skipped.is_none()).count();
        println!("  {suite}: {passed} tests passed");
    }
    Ok(())
}
