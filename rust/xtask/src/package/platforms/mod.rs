//! Tries each cross-built platform's libraries, as far as a Linux machine can.

mod linux;
mod macos;
mod suites;
mod templates;
mod web;
mod windows;

use crate::addon::{self, Library};
use crate::export::{Kind, Preset};
use crate::godot::Godot;
use crate::paths;
use crate::platform::Platform;
use anyhow::{Result, bail, ensure};
use std::fs;
use std::path::{Path, PathBuf};

const ENTRY: &str = "gdext_rust_init";

pub struct Plan {
    pub platforms: Vec<Platform>,
    pub with_templates: bool,
}

struct Trial<'a> {
    platform: Platform,
    /// This machine's.
    godot: &'a Godot,
    /// The small game, with the addon unzipped in it and imported.
    game: &'a Path,
    /// The demo project, likewise.
    demos: &'a Path,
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
        Preset { platform: self.platform, kind, template, features: "", exclude: "" }
    }

    /// A copy of the demo project, in a folder of that `name`.
    fn demos_starting_with(&self, scene: &str, name: &str) -> Result<PathBuf> {
        let project = self.folder.join(name);
        paths::copy(self.demos, &project)?;
        let settings = project.join("project.godot");
        let text = fs::read_to_string(&settings)?;
        fs::write(settings, text.replace("res://demos/menu.tscn", scene))?;
        Ok(project)
    }

    fn run(&self, with_templates: bool) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        let pack = self.folder.join("game.pck");
        self.preset(Kind::Release, None).export_pack(self.godot, self.game, &pack)?;
        match self.platform {
            Platform::LinuxX86 | Platform::LinuxArm64 => linux::run(self),
            Platform::WindowsX86 => windows::run(self),
            Platform::Macos => macos::run(self),
            Platform::Web | Platform::WebThreads => web::run(self),
            other => bail!("{other} has no trial"),
        }?;
        match self.platform {
            Platform::Web | Platform::WebThreads if with_templates => templates::web(self),
            Platform::WindowsX86 if with_templates => templates::windows(self),
            _ => Ok(()),
        }
    }
}

impl Plan {
    /// `folder` has what the trial of the zips has left. One platform's failure stops no other.
    pub fn run(&self, godot: &Godot, folder: &Path) -> Result<()> {
        let (game, demos) = (&folder.join("game/project"), &folder.join("skitter-demo"));
        let mut failed = Vec::new();
        for &platform in &self.platforms {
            println!("Trying {platform}");
            let folder = folder.join(platform.to_string());
            match (Trial { platform, godot, game, demos, folder }).run(self.with_templates) {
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
