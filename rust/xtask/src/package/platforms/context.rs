//! What the trial of one platform works with.

use crate::export::{Kind, Preset};
use crate::godot::Godot;
use crate::library::Library;
use crate::platform::Platform;
use crate::{addon, paths};
use anyhow::Result;
use std::fs;
use std::path::{Path, PathBuf};

/// The symbol that every library must export.
pub const ENTRY: &str = "gdext_rust_init";

pub struct Trial<'a> {
    pub platform: Platform,
    /// This machine's.
    pub godot: &'a Godot,
    /// The small game, with the addon unzipped in it and imported.
    pub game: &'a Path,
    /// The demo project, likewise.
    pub demos: &'a Path,
    /// For this platform's own files.
    pub folder: PathBuf,
}

impl Trial<'_> {
    pub fn library(&self, library: Library) -> PathBuf {
        self.game.join(addon::FOLDER).join("bin").join(self.platform.file_name(library))
    }

    pub fn libraries(&self) -> impl Iterator<Item = PathBuf> {
        self.platform.libraries().iter().map(|&library| self.library(library))
    }

    pub fn preset(&self, kind: Kind, template: Option<PathBuf>) -> Preset<'static> {
        Preset { platform: self.platform, kind, template, features: "", exclude: "" }
    }

    /// A copy of the demo project, in a folder of that `name`.
    pub fn demos_starting_with(&self, scene: &str, name: &str) -> Result<PathBuf> {
        let project = self.folder.join(name);
        paths::copy(self.demos, &project)?;
        let settings = project.join("project.godot");
        let text = fs::read_to_string(&settings)?;
        fs::write(settings, text.replace("res://demos/menu.tscn", scene))?;
        Ok(project)
    }
}
