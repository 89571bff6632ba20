//! Plays exported games on minimal templates that are built from Debian's source of Godot.

use super::context::Trial;
use super::suites;
use crate::cross::{Toolchain, tools};
use crate::export::Kind;
use crate::package::game;
use crate::{log_scan, paths, process};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

const SPIDER: &str = "spider_bot";

pub fn web(trial: &Trial) -> Result<()> {
    let [game, spider, tests] = export_all(trial, "zip")?;
    let python = tools::playwright()?.join("bin/python");
    let browser = |page: &Path| {
        let mut command = Command::new(&python);
        command.arg(paths::root().join("tools/browse.py")).arg(page);
        command
    };
    game::play(browser(&game))?;
    println!("  The game works in Chromium");

    let picture = paths::root().join(format!("dist/{}-spider.png", trial.platform));
    let mut walk = browser(&spider);
    walk.arg("--screenshot").arg(&picture);
    let run = process::capture(walk, Duration::from_secs(900))?;
    ensure!(run.code == Some(0) && log_scan::is_clean(&run.log), "in Chromium:\n{}", run.log);
    println!("  The spider demo runs in Chromium: {}", picture.display());
    suites::run(|| browser(&tests))
}

pub fn windows(trial: &Trial) -> Result<()> {
    let [game, spider, tests] = export_all(trial, "exe")?;
    let wine = tools::from_debian("wine")?.join("bin/wine");
    let under_wine = |program: &Path| {
        let mut command = Command::new(&wine);
        command.current_dir(program.with_file_name("")).arg(program);
        command
    };
    game::play(under_wine(&game))?;
    game::run_cleanly(under_wine(&spider), &["--quit-after", "120"])?;
    println!("  The game works under Wine, and the spider demo runs");
    suites::run(|| under_wine(&tests))
}

/// The programs of the small game, the spider demo and the suites.
fn export_all(trial: &Trial, extension: &str) -> Result<[PathBuf; 3]> {
    let preset = trial.preset(Kind::Release, Some(template(trial, extension)?));
    let export = |project: &Path, name: &str| {
        preset.export(trial.godot, project, &trial.folder.join("exported").join(name))
    };
    Ok([
        export(trial.game, "game")?,
        export(&trial.demos_starting_with(&paths::demos()?[SPIDER], SPIDER)?, SPIDER)?,
        export(&suites::project(trial)?, "suites")?,
    ])
}

fn template(trial: &Trial, extension: &str) -> Result<PathBuf> {
    let cache = paths::cache()?.join("cross");
    let _lock = paths::lock(&cache, "templates")?;
    let folder = cache.join("templates");
    let file = folder.join(format!("{}.{extension}", trial.platform));
    if !file.exists() {
        let mut script = Toolchain::install(trial.platform)?.command("bash")?;
        script.arg("tools/build-template").arg(&folder).arg(trial.platform.to_string());
        process::run(&mut script)?;
    }
    Ok(file)
}
