//! The platforms that have libraries, and what those are called in `skitter.gdextension`.

use crate::addon::Library;
use anyhow::{Result, bail};
use std::env::consts::{ARCH, OS};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Platform {
    #[value(name = "linux-x86_64")]
    LinuxX86,
    LinuxArm64,
    #[value(name = "windows-x86_64")]
    WindowsX86,
    WindowsArm64,
    Macos,
    AndroidArm64,
    #[value(name = "android-x86_64")]
    AndroidX86,
}

impl Platform {
    pub fn host() -> Result<Self> {
        Ok(match (OS, ARCH) {
            ("linux", "x86_64") => Self::LinuxX86,
            ("linux", "aarch64") => Self::LinuxArm64,
            ("windows", "x86_64") => Self::WindowsX86,
            ("windows", "aarch64") => Self::WindowsArm64,
            ("macos", _) => Self::Macos,
            _ => bail!("Skitter has no library for {OS} on {ARCH}"),
        })
    }

    /// Rust's names for it. Two are joined into one library.
    pub fn targets(self) -> &'static [&'static str] {
        match self {
            Self::LinuxX86 => &["x86_64-unknown-linux-gnu"],
            Self::LinuxArm64 => &["aarch64-unknown-linux-gnu"],
            Self::WindowsX86 => &["x86_64-pc-windows-msvc"],
            Self::WindowsArm64 => &["aarch64-pc-windows-msvc"],
            Self::Macos => &["x86_64-apple-darwin", "aarch64-apple-darwin"],
            Self::AndroidArm64 => &["aarch64-linux-android"],
            Self::AndroidX86 => &["x86_64-linux-android"],
        }
    }

    pub fn libraries(self) -> &'static [Library] {
        match self {
            Self::AndroidArm64 | Self::AndroidX86 => &[Library::Debug, Library::Release],
            _ => &[Library::Editor, Library::Debug, Library::Release],
        }
    }

    /// As Godot names it.
    pub fn architecture(self) -> &'static str {
        match self {
            Self::LinuxX86 | Self::WindowsX86 | Self::AndroidX86 => "x86_64",
            Self::LinuxArm64 | Self::WindowsArm64 | Self::AndroidArm64 => "arm64",
            Self::Macos => "universal",
        }
    }

    pub fn file_name(self, library: Library) -> String {
        // Android installs only libraries whose names start with `lib`.
        let (prefix, system, extension) = match self {
            Self::LinuxX86 | Self::LinuxArm64 => ("", "linux", "so"),
            Self::WindowsX86 | Self::WindowsArm64 => ("", "windows", "dll"),
            Self::Macos => ("", "macos", "dylib"),
            Self::AndroidArm64 | Self::AndroidX86 => ("lib", "android", "so"),
        };
        let infix = match library {
            Library::Editor => ".editor",
            Library::Debug => ".debug",
            Library::Release => "",
        };
        format!("{prefix}skitter{infix}.{system}.{}.{extension}", self.architecture())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::ValueEnum;

    #[test]
    fn the_extension_file_and_the_release_workflow_name_every_library() {
        let extension = include_str!("../../../addons/skitter/skitter.gdextension");
        let workflow = include_str!("../../../.github/workflows/release.yml");
        let mut count = 0;
        for platform in Platform::value_variants() {
            assert!(workflow.contains(platform.to_possible_value().unwrap().get_name()));
            for &library in platform.libraries() {
                assert!(extension.contains(&format!("\"bin/{}\"", platform.file_name(library))));
                count += 1;
            }
        }
        assert_eq!(extension.matches("\"bin/").count(), count);
    }
}
