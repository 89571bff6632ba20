//! Exports a project.

use crate::godot::Godot;
use crate::platform::Platform;
use crate::{log_scan, process};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Debug,
    Release,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Release => "release",
        }
    }
}

pub struct Preset<'a> {
    pub platform: Platform,
    pub kind: Kind,
    /// Without one, Godot uses the one that it has installed.
    pub template: Option<PathBuf>,
    pub features: &'a str,
    /// A pattern of files to leave out.
    pub exclude: &'a str,
}

/// The names in one platform's export.
struct ExportNames {
    /// Godot's name for the platform.
    platform: &'static str,
    /// What Godot is asked to write.
    output: &'static str,
    /// The program in that.
    game: &'static str,
}

/// Exports for this machine. See [`Preset::export`].
pub fn game(
    godot: &Godot,
    project: &Path,
    kind: Kind,
    features: &str,
    folder: &Path,
) -> Result<PathBuf> {
    let template = godot.template(kind.name());
    Preset { platform: Platform::host()?, kind, template, features, exclude: "tests/*" }
        .export(godot, project, folder)
        .context("Install Godot's export templates, or set GODOT_TEMPLATE to the release one")
}

impl Preset<'_> {
    /// Replaces the project's export presets, and returns the game's executable, in `folder`.
    pub fn export(&self, godot: &Godot, project: &Path, folder: &Path) -> Result<PathBuf> {
        let ExportNames { output, game, .. } = self.names();
        fs::create_dir_all(folder)?;
        self.run(godot, project, self.kind.name(), &folder.join(output))?;
        ensure!(folder.join(game).is_file(), "the export has no {game}");
        Ok(folder.join(game))
    }

    /// Exports the data alone, which needs no template. It fails if Godot finds no library to use.
    pub fn export_pack(&self, godot: &Godot, project: &Path, file: &Path) -> Result<()> {
        self.run(godot, project, "pack", file)
    }

    fn names(&self) -> ExportNames {
        use Platform::*;
        match self.platform {
            LinuxX86 | LinuxArm64 => {
                ExportNames { platform: "Linux", output: "game", game: "game" }
            }
            WindowsX86 | WindowsArm64 => {
                ExportNames { platform: "Windows Desktop", output: "game.exe", game: "game.exe" }
            }
            Macos => ExportNames {
                platform: "macOS",
                output: "game.app",
                game: "game.app/Contents/MacOS/Skitter",
            },
            AndroidArm64 | AndroidX86 => {
                ExportNames { platform: "Android", output: "game.apk", game: "game.apk" }
            }
            Web | WebThreads => {
                ExportNames { platform: "Web", output: "index.html", game: "index.html" }
            }
        }
    }

    fn run(&self, godot: &Godot, project: &Path, what: &str, output: &Path) -> Result<()> {
        let platform = self.names().platform;
        let kind = self.kind.name();
        let Self { features, exclude, .. } = self;
        let architecture = self.platform.architecture();
        let template = self.template.clone().unwrap_or_default().display().to_string();
        let has_threads = self.platform == Platform::WebThreads;
        let preset = format!(
            "[preset.0]\nname=\"game\"\nrunnable=false\nplatform=\"{platform}\"\ncustom_features=\"{features}\"\n\
             export_filter=\"all_resources\"\ninclude_filter=\"\"\nexclude_filter=\"{exclude}\"\n\
             [preset.0.options]\ncustom_template/{kind}={template:?}\n\
             binary_format/architecture=\"{architecture}\"\napplication/bundle_identifier=\"skitter.game\"\n\
             variant/extensions_support=true\nvariant/thread_support={has_threads}\n"
        );
        fs::write(project.join("export_presets.cfg"), preset)?;
        let mut command = godot.at_project(project);
        command.args(["--headless", &format!("--export-{what}"), "game"]).arg(output);
        let run = process::capture(command, Duration::from_secs(600))?;
        ensure!(run.code == Some(0) && log_scan::is_clean(&run.log), "cannot export:\n{}", run.log);
        Ok(())
    }
}
