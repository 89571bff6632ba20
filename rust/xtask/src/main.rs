//! Builds, runs, tests and measures Skitter. Run it as `cargo xtask`.

mod addon;
mod bench;
mod course;
mod godot;
mod log_scan;
mod paths;
mod process;
mod test;

use anyhow::{Result, bail};
use clap::Parser;
use godot::Godot;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Builds, runs, tests and measures Skitter")]
enum Task {
    /// Build the addon, and leave godot_project/ imported and ready to open
    Build {
        /// Also build the library that exported games use
        #[arg(long)]
        export: bool,
    },
    /// Build, then open the menu of demos, or one of them
    Demo {
        /// A folder in godot_project/demos/, such as spider_bot
        name: Option<String>,
        /// Passed on to Godot
        #[arg(last = true, value_name = "GODOT ARGS")]
        godot_arguments: Vec<String>,
    },
    /// Run the Rust tests and the tests inside Godot
    Test {
        /// Run only the in-engine suites whose names contain this
        filter: Option<String>,
    },
    /// Run creatures over the obstacle course, and hold them to its limits
    Course(course::Selection),
    /// Measure speed and memory on a release export
    Bench {
        /// Run only the scripts in godot_project/bench/parts/ whose names contain this
        filter: Option<String>,
        /// Also write the figures to this file
        #[arg(long, value_name = "FILE")]
        json: Option<PathBuf>,
    },
    /// Write the demos' .glb models again from their generator
    Models,
}

fn main() -> ExitCode {
    match run(Task::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Returns whether everything that was checked held.
fn run(task: Task) -> Result<bool> {
    let scene = match &task {
        Task::Demo { name: Some(name), .. } => Some(demo_scene(name)?),
        _ => None,
    };
    let godot = Godot::locate()?;
    addon::install(addon::Library::Editor)?;
    if let Task::Models = task {
        process::run(godot.headless().args(["--script", "res://demos/models/generate.gd"]))?;
    }
    addon::import(&godot)?;
    match task {
        Task::Build { export } => {
            if export {
                addon::install(addon::Library::Export)?;
            }
            println!(
                "Ready. Open it with: {} --editor --path {}",
                godot.path.display(),
                paths::project().display()
            );
            Ok(true)
        }
        Task::Demo { godot_arguments, .. } => Ok(godot
            .at_project(&paths::project())
            .args(scene)
            .args(godot_arguments)
            .status()?
            .success()),
        Task::Test { filter } => test::run(&godot, filter.as_deref()),
        Task::Course(selection) => course::run(&godot, &selection),
        Task::Bench { filter, json } => {
            bench::run(&godot, &filter.unwrap_or_default(), json.as_deref())
        }
        Task::Models => Ok(true),
    }
}

fn demo_scene(name: &str) -> Result<String> {
    let demos = paths::project().join("demos");
    // A level takes the suffix where the plain name is its subject's, as with the tank.
    let scene = |name: &str| {
        [format!("{name}/{name}_demo.tscn"), format!("{name}/{name}.tscn")]
            .into_iter()
            .find(|scene| demos.join(scene).is_file())
    };
    let mut names = paths::names_in(&demos)?;
    names.retain(|name| scene(name).is_some());
    match scene(name) {
        Some(scene) => Ok(format!("res://demos/{scene}")),
        None => bail!("there is no demo called \"{name}\". The demos are: {}", names.join(", ")),
    }
}
