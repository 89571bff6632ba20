//! Tries each cross-built platform's libraries, as far as a Linux machine can.

mod context;
mod linux;
mod macos;
mod suites;
mod templates;
mod web;
mod windows;

use crate::export::Kind;
use crate::godot::Godot;
use crate::platform::Platform;
use anyhow::{Result, bail, ensure};
use context::Trial;
use std::fs;
use std::path::Path;

/// Which platforms to try, and whether to play exported games on them.
pub struct Plan {
    pub platforms: Vec<Platform>,
    pub with_templates: bool,
}

impl Plan {
    /// `folder` has what the trial of the zips has left. One platform's failure stops no other.
    pub fn run(&self, godot: &Godot, folder: &Path) -> Result<()> {
        let game = &folder.join("game/project");
        let demos = &folder.join("skitter-demo");
        let mut failed = Vec::new();
        for &platform in &self.platforms {
            println!("Trying {platform}");
            let folder = folder.join(platform.to_string());
            let trial = Trial { platform, godot, game, demos, folder };
            match try_platform(&trial, self.with_templates) {
                Ok(()) => println!("Passed {platform}"),
                Err(error) => {
                    println!("FAILED {platform}: {error:#}");
                    failed.push(platform.to_string());
                }
            }
        }
        ensure!(failed.is_empty(), "these platforms failed: {}", failed.join(", "));
        Ok(())
    }
}

fn try_platform(trial: &Trial, with_templates: bool) -> Result<()> {
    fs::create_dir_all(&trial.folder)?;
    let pack = trial.folder.join("game.pck");
    trial.preset(Kind::Release, None).export_pack(trial.godot, trial.game, &pack)?;
    match trial.platform {
        Platform::LinuxX86 | Platform::LinuxArm64 => linux::run(trial),
        Platform::WindowsX86 => windows::run(trial),
        Platform::Macos => macos::run(trial),
        Platform::Web | Platform::WebThreads => web::run(trial),
        other => bail!("{other} has no trial"),
    }?;
    match trial.platform {
        Platform::Web | Platform::WebThreads if with_templates => templates::web(trial),
        Platform::WindowsX86 if with_templates => templates::windows(trial),
        _ => Ok(()),
    }
}
