//! Plays exported games on minimal templates that are built from Debian's source of Godot.

use super::Trial;
use crate::addon::Library;
use crate::cross::{Toolchain, tools};
use crate::export::Kind;
use crate::package::game;
use crate::{log_scan, paths, process};
use anyhow::{Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const SPIDER: &str = "spider_bot";

pub fn web(trial: &Trial) -> Result<()> {
    let preset = trial.preset(Kind::Release, Some(build(trial, "web", "web.zip")?));
    let folder = trial.folder.join("game");
    preset.export(trial.godot, trial.game, &folder)?;
    browse(&folder, &["--until", "The game works"])?;
    println!("  The game works in Chromium");

    let (folder, picture) = (trial.folder.join(SPIDER), paths::root().join("dist/web-spider.png"));
    preset.export(trial.godot, &spider_demo(trial)?, &folder)?;
    browse(&folder, &["--walk", "10", &picture.to_string_lossy()])?;
    println!("  The spider demo runs in Chromium: {}", picture.display());
    Ok(())
}

pub fn windows(trial: &Trial) -> Result<()> {
    let preset = trial.preset(Kind::Release, Some(build(trial, "windows", "windows.exe")?));
    // The shipped library asks for every engine class as it loads, and this template lacks many.
    let lazy = trial.folder.join("lazy.dll");
    let features = ["--no-default-features", "--features=godot/lazy-function-tables"];
    Toolchain::install(trial.platform)?.build_with(Library::Debug, &features, &lazy)?;
    let wine = tools::from_debian("wine")?.join("bin/wine");
    let export = |project: &Path, name: &str| -> Result<Command> {
        let folder = trial.folder.join(name);
        let program = preset.export(trial.godot, project, &folder)?;
        paths::copy(&lazy, &folder.join(trial.platform.file_name(Library::Release)))?;
        let mut command = Command::new(&wine);
        command.current_dir(folder).arg(program);
        Ok(command)
    };
    game::play(export(trial.game, "game")?)?;
    game::run_cleanly(export(&spider_demo(trial)?, SPIDER)?, &["--quit-after", "120"])?;
    println!("  The game works under Wine, and the spider demo runs");
    Ok(())
}

fn build(trial: &Trial, platform: &str, file: &str) -> Result<PathBuf> {
    let cache = paths::cache()?.join("cross");
    let (folder, _lock) = (cache.join("templates"), paths::lock(&cache, "templates")?);
    if !folder.join(file).exists() {
        let mut script = Toolchain::install(trial.platform)?.command("bash")?;
        process::run(script.arg("tools/build-template").arg(&folder).arg(platform))?;
    }
    Ok(folder.join(file))
}

/// A copy of the demo project that starts with the spider.
fn spider_demo(trial: &Trial) -> Result<PathBuf> {
    let project = trial.folder.join("demos");
    paths::copy(trial.demos, &project)?;
    let settings = project.join("project.godot");
    let text = fs::read_to_string(&settings)?;
    fs::write(settings, text.replace("res://demos/menu.tscn", &paths::demos()?[SPIDER]))?;
    Ok(project)
}

fn browse(folder: &Path, goal: &[&str]) -> Result<()> {
    let mut python = Command::new(tools::playwright()?.join("bin/python"));
    python.arg(paths::root().join("tools/browse.py")).arg(folder).args(goal);
    let run = process::capture(python, Duration::from_secs(1800))?;
    ensure!(run.code == Some(0) && log_scan::is_clean(&run.log), "in Chromium:\n{}", run.log);
    Ok(())
}
