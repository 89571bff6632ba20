//! Builds, runs, tests and measures Skitter. Run it as `cargo xtask`.

mod addon;
mod bench;
mod course;
mod cross;
mod export;
mod godot;
mod library;
mod log_scan;
mod package;
mod paths;
mod platform;
mod process;
mod test;

use anyhow::{Context, Result};
use clap::Parser;
use godot::Godot;
use library::Library;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Builds, runs, tests and measures Skitter")]
enum Task {
    /// Build the addon, and leave godot_project/ imported and ready to open
    Build {
        /// Also build the libraries that exported games use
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
        /// Fail if a figure misses its goal
        #[arg(long)]
        check: bool,
    },
    /// Write the demos' .glb models again from their generator
    Models,
    /// Write docs/reference.md again from the F1 help
    Reference,
    /// Record this version's API and sample files, which every later version must honour
    Freeze,
    /// Write the addon's zips and the demo project's to dist/
    Package(package::Options),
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
        Task::Package(options) => return package::run(options),
        Task::Demo { name: Some(name), .. } => Some(demo_scene(name)?),
        _ => None,
    };
    let godot = Godot::locate()?;
    let lock = paths::lock(&paths::root().join("target/xtask"), "godot_project")?;
    addon::install(Library::Editor)?;
    let script = |path: &str| {
        process::run(godot.headless().args([
            "--fixed-fps",
            "60",
            "--script",
            path,
            "--",
            package::VERSION,
        ]))
    };
    if let Task::Models = task {
        script("res://demos/models/generate.gd")?;
    }
    addon::import(&godot, &paths::project())?;
    drop(lock);
    match task {
        Task::Build { export } => {
            if export {
                addon::install(Library::Debug)?;
                addon::install(Library::Release)?;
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
        Task::Bench { filter, json, check } => {
            Ok(bench::run(&godot, &filter.unwrap_or_default(), json.as_deref())? || !check)
        }
        Task::Reference => script("res://tests/promises/write_reference.gd").map(|()| true),
        Task::Freeze => script("res://tests/promises/freeze.gd").map(|()| true),
        Task::Models | Task::Package(_) => Ok(true),
    }
}

fn demo_scene(name: &str) -> Result<String> {
    let mut demos = paths::demos()?;
    demos.remove(name).with_context(|| {
        let names = Vec::from_iter(demos.into_keys()).join(", ");
        format!("there is no demo called \"{name}\". The demos are: {names}")
    })
}
