//! Exports a project for this machine.

use crate::godot::Godot;
use crate::platform::Platform;
use crate::{log_scan, process};
use anyhow::{Result, ensure};
use std::env::consts::OS;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Clone, Copy)]
pub enum Kind {
    Debug,
    Release,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Release => "release",
        }
    }
}

/// Replaces the project's export presets, and returns the game's executable, in `folder`.
pub fn game(
    godot: &Godot,
    project: &Path,
    kind: Kind,
    features: &str,
    folder: &Path,
) -> Result<PathBuf> {
    let kind = kind.name();
    let (platform, output, game) = match OS {
        "windows" => ("Windows Desktop", "game.exe", "game.exe"),
        "macos" => ("macOS", "game.app", "game.app/Contents/MacOS/Skitter"),
        _ => ("Linux", "game", "game"),
    };
    let architecture = Platform::host()?.architecture();
    let template = godot.template(kind).unwrap_or_default().display().to_string();
    let preset = format!(
        "[preset.0]\nname=\"game\"\nrunnable=false\nplatform=\"{platform}\"\ncustom_features=\"{features}\"\n\
         export_filter=\"all_resources\"\ninclude_filter=\"\"\nexclude_filter=\"tests/*\"\n\
         [preset.0.options]\ncustom_template/{kind}={template:?}\n\
         binary_format/architecture=\"{architecture}\"\napplication/bundle_identifier=\"skitter.game\"\n"
    );
    fs::write(project.join("export_presets.cfg"), preset)?;
    let mut command = godot.at_project(project);
    command.args(["--headless", &format!("--export-{kind}"), "game"]).arg(folder.join(output));
    let run = process::capture(command, Duration::from_secs(600))?;
    ensure!(
        run.code == Some(0) && folder.join(game).is_file() && log_scan::is_clean(&run.log),
        "cannot export. Install Godot's export templates, or set GODOT_TEMPLATE to the release one.\n{}",
        run.log
    );
    Ok(folder.join(game))
}
