//! The platforms that have libraries, and what those are called in `skitter.gdextension`.

use crate::library::Library;
use anyhow::{Result, bail};
use clap::ValueEnum;
use std::env::consts::{ARCH, OS};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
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
    Web,
    WebThreads,
}

impl fmt::Display for Platform {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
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

    pub fn is_web(self) -> bool {
        matches!(self, Self::Web | Self::WebThreads)
    }

    /// Cargo's arguments for the features that it needs.
    pub fn features(self) -> &'static [&'static str] {
        match self {
            Self::Web => &["--no-default-features", "--features=web-nothreads"],
            _ => &[],
        }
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
            Self::Web | Self::WebThreads => &["wasm32-unknown-emscripten"],
        }
    }

    pub fn libraries(self) -> &'static [Library] {
        match self {
            Self::AndroidArm64 | Self::AndroidX86 => &[Library::Debug, Library::Release],
            // A panic ends a web game, so the safeguards would save nothing.
            Self::Web | Self::WebThreads => &[Library::Release],
            _ => &[Library::Editor, Library::Debug, Library::Release],
        }
    }

    /// As Godot names it.
    pub fn architecture(self) -> &'static str {
        match self {
            Self::LinuxX86 | Self::WindowsX86 | Self::AndroidX86 => "x86_64",
            Self::LinuxArm64 | Self::WindowsArm64 | Self::AndroidArm64 => "arm64",
            Self::Macos => "universal",
            Self::Web | Self::WebThreads => "wasm32",
        }
    }

    pub fn file_name(self, library: Library) -> String {
        // Android installs only libraries whose names start with `lib`.
        let (prefix, system, extension) = match self {
            Self::LinuxX86 | Self::LinuxArm64 => ("", "linux", "so"),
            Self::WindowsX86 | Self::WindowsArm64 => ("", "windows", "dll"),
            Self::Macos => ("", "macos", "dylib"),
            Self::AndroidArm64 | Self::AndroidX86 => ("lib", "android", "so"),
            Self::Web => ("", "web.nothreads", "wasm"),
            Self::WebThreads => ("", "web.threads", "wasm"),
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

    #[test]
    fn the_extension_file_and_the_release_workflow_name_every_library() {
        let extension = include_str!("../../../addons/skitter/skitter.gdextension");
        let workflow = include_str!("../../../.github/workflows/release.yml");
        let mut count = 0;
        for platform in Platform::value_variants() {
            assert!(workflow.contains(&platform.to_string()));
            for &library in platform.libraries() {
                assert!(extension.contains(&format!("\"bin/{}\"", platform.file_name(library))));
                count += 1;
            }
        }
        assert_eq!(extension.matches("\"bin/").count(), count);
        assert_eq!(extension.matches(".single = \"bin/").count(), count);
    }
}
