//! Builds for other platforms on one Linux machine, with toolchains that are kept in the cache.

pub mod tools;

use crate::library::Library;
use crate::platform::Platform;
use crate::{addon, paths, process};
use anyhow::{Result, bail, ensure};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

pub const PLATFORMS: [Platform; 6] = [
    Platform::LinuxX86,
    Platform::LinuxArm64,
    Platform::WindowsX86,
    Platform::Web,
    Platform::WebThreads,
    Platform::Macos,
];

/// The oldest that Godot's own builds run on.
pub const GLIBC: &str = "2.28";
const MACOS: &str = "11.0";

/// Godot's web templates catch no exceptions, and supply the C library.
const WEB_FLAGS: &str = "-Cllvm-args=-enable-emscripten-cxx-exceptions=0 \
    -Zdefault-visibility=hidden -Zlink-native-libraries=no -Zemscripten-wasm-eh=false";
const WEB_THREAD_FLAGS: &str = "-Ctarget-feature=+atomics -Clink-arg=-pthread";

/// These save minutes a library. Little of the first two is used, and the third is mostly tables
/// that are filled once.
const QUICKER: [&str; 3] = [
    "godot-core.hint-mostly-unused=true",
    "parry3d.hint-mostly-unused=true",
    "godot-ffi.opt-level=\"z\"",
];

/// The editor's and the debug library share the release library's build of the core. gdext keeps
/// its safeguards if the first of these has debug assertions.
const SAFEGUARDED: [&str; 2] = ["godot-bindings.debug-assertions=true", "skitter.opt-level=1"];

pub struct Toolchain {
    platform: Platform,
    target: &'static str,
    rust: PathBuf,
    /// Zig's folder, or Emscripten's.
    linker: PathBuf,
}

impl Toolchain {
    pub fn install(platform: Platform) -> Result<Self> {
        ensure!(
            Platform::host()? == Platform::LinuxX86,
            "the cached toolchains run on Linux x86-64 only"
        );
        let target = match platform {
            Platform::WindowsX86 => "x86_64-pc-windows-gnu",
            Platform::Macos => "universal2-apple-darwin",
            _ if PLATFORMS.contains(&platform) => platform.targets()[0],
            _ => bail!("{platform} needs its maker's linker, so build it without --cross"),
        };
        let linker = if platform.is_web() { tools::emscripten()? } else { tools::zig()? };
        Ok(Self { platform, target, rust: tools::rust()?, linker })
    }

    pub fn build(&self, library: Library, file: &Path) -> Result<()> {
        let mut cargo = self.cargo("build")?;
        cargo.arg("--package=skitter").args(self.platform.features()).args(addon::STRIP);
        if !matches!(library, Library::Release) {
            cargo.args(library.arguments()).args(SAFEGUARDED.map(for_package));
        }
        process::run(&mut cargo)?;
        let name = match self.platform {
            Platform::WindowsX86 => "skitter.dll",
            Platform::Macos => "libskitter.dylib",
            Platform::Web | Platform::WebThreads => "skitter.wasm",
            _ => "libskitter.so",
        };
        paths::copy(&self.output().join(name), file)
    }

    pub fn output(&self) -> PathBuf {
        build_folder().join(self.target).join("release")
    }

    pub fn cargo(&self, task: &str) -> Result<Command> {
        let mut cargo;
        if self.platform.is_web() {
            cargo = self.command("cargo")?;
            let threads = if self.platform == Platform::WebThreads { WEB_THREAD_FLAGS } else { "" };
            let flags = format!("{WEB_FLAGS} {threads}");
            cargo.arg(task).env("CARGO_TARGET_WASM32_UNKNOWN_EMSCRIPTEN_RUSTFLAGS", flags);
            // Higher levels add only a pass of Binaryen, and conda-forge's is too old for that.
            cargo.env("EMCC_CFLAGS", "-O1");
        } else {
            cargo = self.command("cargo-zigbuild")?;
            cargo.arg(if task == "build" { "zigbuild" } else { task });
        }
        let is_linux = self.target.contains("linux");
        let floor = if is_linux { format!(".{GLIBC}") } else { String::new() };
        cargo.arg(format!("--target={}{floor}", self.target));
        if self.platform == Platform::Macos {
            cargo.env("MACOSX_DEPLOYMENT_TARGET", MACOS);
        } else if !tools::PACKAGED_TARGETS.contains(&self.target) {
            cargo.arg("-Zbuild-std");
        }
        cargo.args(["--release", "-Zprofile-hint-mostly-unused"]).args(QUICKER.map(for_package));
        Ok(cargo)
    }

    /// One of the toolchain's programs, cut off from the Rust that runs xtask.
    pub fn command(&self, program: &str) -> Result<Command> {
        let ours = [&self.rust, &self.linker].map(|folder| folder.join("bin"));
        let path = env::var_os("PATH").unwrap_or_default();
        let mut command = Command::new(program);
        command
            .current_dir(paths::root())
            .env("PATH", env::join_paths(ours.into_iter().chain(env::split_paths(&path)))?)
            .env("CARGO_TARGET_DIR", build_folder())
            // For the -Z options. The compiler's version is fixed, so they cannot change under us.
            .env("RUSTC_BOOTSTRAP", "1");
        for name in ["CARGO", "RUSTC", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "LD_LIBRARY_PATH"] {
            command.env_remove(name);
        }
        Ok(command)
    }
}

fn for_package(setting: &str) -> String {
    format!("--config=profile.release.package.{setting}")
}

/// Not the usual one, so that the two compilers do not undo each other's work.
fn build_folder() -> PathBuf {
    paths::root().join("target/cross")
}
