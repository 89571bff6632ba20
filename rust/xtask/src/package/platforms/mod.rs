//! Tries each cross-built platform's libraries, as far as a Linux machine can.

mod linux;
mod macos;
mod web;
mod windows;

use crate::addon::{self, Library};
use crate::export::{Kind, Preset};
use crate::godot::Godot;
use crate::platform::Platform;
use anyhow::{Result, bail, ensure};
use std::path::{Path, PathBuf};

const ENTRY: &str = "gdext_rust_init";

struct Trial<'a> {
    platform: Platform,
    /// This machine's.
    godot: &'a Godot,
    /// The small game, with the addon unzipped in it and imported.
    game: &'a Path,
    /// For this platform's own files.
    folder: PathBuf,
}

impl Trial<'_> {
    fn library(&self, library: Library) -> PathBuf {
        self.game.join(addon::FOLDER).join("bin").join(self.platform.file_name(library))
    }

    fn libraries(&self) -> impl Iterator<Item = PathBuf> {
        self.platform.libraries().iter().map(|&library| self.library(library))
    }

    fn preset(&self, kind: Kind, template: Option<PathBuf>) -> Preset<'static> {
        Preset { platform: self.platform, kind, template, features: "" }
    }

    fn run(&self) -> Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let pack = self.folder.join("game.pck");
        self.preset(Kind::Release, None).export_pack(self.godot, self.game, &pack)?;
        match self.platform {
            Platform::LinuxX86 | Platform::LinuxArm64 => linux::run(self),
            Platform::WindowsX86 => windows::run(self),
            Platform::Macos => macos::run(self),
            Platform::Web | Platform::WebThreads => web::run(self),
            other => bail!("{other} has no trial"),
        }
    }
}

/// One platform's failure does not keep the others from being tried.
pub fn try_all(godot: &Godot, platforms: &[Platform], game: &Path, folder: &Path) -> Result<()> {
    let mut failed = Vec::new();
    for &platform in platforms {
        println!("Trying {platform}");
        let trial = Trial { platform, godot, game, folder: folder.join(platform.to_string()) };
        match trial.run() {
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
