//! Finds Godot, or gets it.

mod download;

use crate::paths;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

/// The oldest version of Godot that the addon runs in.
const MIN_MAJOR: u32 = 4;
const MIN_MINOR: u32 = 6;

/// Runs a program with a display of its own.
pub const XVFB: &str = "xvfb-run";
/// The software driver among those that `tools/install-godot` unpacks, from its prefix.
const DEBIAN_VULKAN_DRIVERS: &str = "root/usr/share/vulkan/icd.d/lvp_icd.json";

pub struct Godot {
    pub path: PathBuf,
}

/// Which physics to run. The project's settings pick it by these feature tags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Physics {
    Godot,
    Jolt,
}

impl Physics {
    pub fn feature(self) -> &'static str {
        match self {
            Self::Godot => "godot_physics",
            Self::Jolt => "jolt",
        }
    }
}

impl Godot {
    /// Takes `GODOT`, else the first on `PATH` that is new enough, else the cached one.
    pub fn locate() -> Result<Self> {
        if let Some(path) = env::var_os("GODOT").filter(|path| !path.is_empty()) {
            return Self::at(Path::new(&path)).context("GODOT is set, but not to a usable Godot");
        }
        if let Some(found) =
            ["godot", "godot4"].into_iter().find_map(|name| Self::at(Path::new(name)).ok())
        {
            return Ok(found);
        }
        let installed = install_alone(&paths::cache()?, |cache| {
            if is_debian() {
                install_from_debian(cache)
            } else {
                download::install(&download::Release::official()?, cache)
            }
        });
        Self::at(
            &installed.context(
                "cannot get Godot. Install 4.6 or later, and put it on PATH or in GODOT",
            )?,
        )
    }

    pub fn at_project(&self, project: &Path) -> Command {
        let mut command = Command::new(&self.path);
        command.arg("--path").arg(project);
        command
    }

    pub fn headless(&self) -> Command {
        let mut command = self.at_project(&paths::project());
        command.arg("--headless");
        command
    }

    /// Runs as fast as it goes, at a fixed frame rate, with these feature tags.
    pub fn simulate(&self, fps: u32, features: &str) -> Command {
        self.simulate_in(&paths::project(), fps, features)
    }

    pub fn simulate_in(&self, project: &Path, fps: u32, features: &str) -> Command {
        let mut command = self.at_project(project);
        command.args(["--headless", "--fixed-fps", &fps.to_string()]);
        command.env("GODOT_EDITOR_CUSTOM_FEATURES", features);
        command
    }

    /// The same as [`Self::simulate`], in a window that this renderer draws.
    pub fn simulate_drawn(&self, fps: u32, features: &str, renderer: &str) -> Command {
        let mut command = self.on_virtual_display(&self.path, renderer);
        command.arg("--path").arg(paths::project()).args(["--fixed-fps", &fps.to_string()]);
        command.env("GODOT_EDITOR_CUSTOM_FEATURES", features);
        command
    }

    /// Runs the engine or a game under [`XVFB`]. `renderer` is one of Godot's rendering methods.
    pub fn on_virtual_display(&self, program: &Path, renderer: &str) -> Command {
        let mut command = Command::new(XVFB);
        command.arg("--auto-servernum").arg(program);
        command.args(["--rendering-method", renderer, "--audio-driver", "Dummy"]);
        // A game that is exported from Debian's template needs the drivers that came with that.
        let drivers = self.path.ancestors().nth(2).map(|prefix| prefix.join(DEBIAN_VULKAN_DRIVERS));
        if let Some(drivers) = drivers.filter(|drivers| drivers.is_file()) {
            command.env("VK_DRIVER_FILES", drivers).env("GODOT_SILENCE_ROOT_WARNING", "1");
        }
        command
    }

    /// The `debug` or `release` export template, unless Godot is to use the one that it has installed.
    pub fn template(&self, kind: &str) -> Option<PathBuf> {
        let name = format!("root/usr/bin/godot-template-{kind}");
        let from_debian = || Some(self.path.parent()?.parent()?.join(name));
        env::var_os("GODOT_TEMPLATE")
            .map(PathBuf::from)
            .or_else(|| from_debian().filter(|path| path.is_file()))
    }

    fn at(path: &Path) -> Result<Self> {
        let output = Command::new(path)
            .args(["--headless", "--version"])
            .output()
            .with_context(|| format!("cannot start {}", path.display()))?;
        let printed = String::from_utf8_lossy(&output.stdout);
        let (major, minor) = parse_version(&printed)
            .with_context(|| format!("{} did not print a Godot version", path.display()))?;
        ensure!(
            (major, minor) >= (MIN_MAJOR, MIN_MINOR),
            "{} is Godot {major}.{minor}, and Skitter needs {MIN_MAJOR}.{MIN_MINOR} or later",
            path.display()
        );
        Ok(Self { path: path.to_owned() })
    }
}

/// The major and the minor version.
fn parse_version(printed: &str) -> Option<(u32, u32)> {
    printed.lines().find_map(|line| {
        let mut parts = line.trim().split('.');
        Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
    })
}

fn is_debian() -> bool {
    fs::read_to_string("/etc/os-release")
        .is_ok_and(|release| release.lines().any(|line| line == "ID=debian"))
}

/// A second xtask waits for the first one's install, and then finds it done.
fn install_alone(cache: &Path, install: impl FnOnce(&Path) -> Result<PathBuf>) -> Result<PathBuf> {
    let _lock = paths::lock(cache, "godot")?;
    install(cache)
}

fn install_from_debian(cache: &Path) -> Result<PathBuf> {
    let mut installer = Command::new("bash");
    installer.arg(paths::root().join("tools/install-godot")).arg(cache.join("godot-debian"));
    let output = installer.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "tools/install-godot ended with {}", output.status);
    Ok(String::from_utf8(output.stdout)?.trim().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_past_other_output() {
        assert_eq!(parse_version("4.6.3.stable.official.abc\n"), Some((4, 6)));
        assert_eq!(parse_version("WARNING: running as root.\r\n4.10.beta1\r\n"), Some((4, 10)));
        assert_eq!(parse_version("command not found"), None);
    }
}
