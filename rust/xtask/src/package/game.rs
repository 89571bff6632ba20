//! A small game that uses the addon, for trying a zip in.

use crate::{log_scan, paths, process};
use anyhow::{Result, ensure};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

/// Writes all of the game but the addon.
pub fn write(project: &Path) -> Result<()> {
    for file in ["demos/models/hexapod.glb", "demos/gunner/guard.htn.json"].map(Path::new) {
        let name = file.file_name().unwrap_or_default();
        paths::copy(&paths::project().join(file), &project.join(name))?;
    }
    write_scene(project, "game")?;
    let settings = "config_version=5\n[application]\nconfig/name=\"Skitter\"\nrun/main_scene=\"res://game.tscn\"\n";
    Ok(fs::write(project.join("project.godot"), settings)?)
}

/// Writes a scene of one node, with the script of that name in `tests/package`.
pub fn write_scene(project: &Path, name: &str) -> Result<()> {
    let script = format!("{name}.gd");
    paths::copy(&paths::project().join("tests/package").join(&script), &project.join(&script))?;
    let scene = format!(
        "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://{script}\" id=\"1\"]\n\
         [node name=\"Game\" type=\"Node3D\"]\nscript = ExtResource(\"1\")\n"
    );
    Ok(fs::write(project.join(format!("{name}.tscn")), scene)?)
}

/// Runs the game, which judges itself.
pub fn play(game: Command) -> Result<()> {
    let log = run_cleanly(game, &[])?;
    ensure!(log.contains("The game works"), "the game did not finish:\n{log}");
    Ok(())
}

pub fn run_cleanly(mut game: Command, arguments: &[&str]) -> Result<String> {
    game.args(["--headless", "--fixed-fps", "60"]).args(arguments);
    let run = process::capture(game, Duration::from_secs(300))?;
    ensure!(
        run.code == Some(0) && log_scan::is_clean(&run.log),
        "{arguments:?} did not run cleanly:\n{}",
        run.log
    );
    Ok(run.log)
}

pub fn unzip(zip: &Path, folder: &Path) -> Result<()> {
    Ok(zip::ZipArchive::new(File::open(zip)?)?.extract(folder)?)
}
