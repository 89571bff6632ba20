//! Installs compilers and emulators into the cache, each when it is first needed.

use crate::{paths, process};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const RUST: &str = "1.94.0";
const ZIG: &str = "0.15.2";
const ZIGBUILD: &str = "0.24.1";
/// Godot 4.6 is built with 4.0, and a side module must be of the same kind.
const EMSCRIPTEN: &str = "4.0.9";

/// The standard libraries that conda-forge has. The others are built from source.
pub const PACKAGED_TARGETS: [&str; 4] = [
    "x86_64-unknown-linux-gnu",
    "aarch64-unknown-linux-gnu",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
];

pub fn rust() -> Result<PathBuf> {
    let libraries = PACKAGED_TARGETS.map(|target| format!("rust-std-{target}"));
    let packages = ["rust", "rust-src"].map(String::from).into_iter().chain(libraries);
    install(&format!("rust-{RUST}"), |folder| {
        // Its dependencies are a C compiler, which the machine has.
        let packages = packages.map(|name| format!("{name}={RUST}"));
        process::run(micromamba(folder)?.arg("--no-deps").args(packages))
    })
}

/// Zig is the linker: it has stubs of every glibc, and of Windows' and macOS's own libraries.
pub fn zig() -> Result<PathBuf> {
    install(&format!("zig-{ZIG}"), |folder| {
        pip(folder, &[format!("ziglang=={ZIG}"), format!("cargo-zigbuild=={ZIGBUILD}")])
    })
}

/// It comes with Node.js.
pub fn emscripten() -> Result<PathBuf> {
    install(&format!("emscripten-{EMSCRIPTEN}"), |folder| {
        process::run(micromamba(folder)?.arg(format!("emscripten={EMSCRIPTEN}")))
    })
}

/// It drives the machine's own Chromium.
pub fn playwright() -> Result<PathBuf> {
    install("playwright", |folder| pip(folder, &["playwright==1.*".into()]))
}

/// What `tools/install-NAME` unpacks from Debian's packages.
pub fn from_debian(name: &str) -> Result<PathBuf> {
    let script = paths::root().join(format!("tools/install-{name}"));
    install(name, |folder| process::run(Command::new("bash").arg(script).arg(folder)))
}

/// Returns the tool's folder. What an interrupted install left there is thrown away.
fn install(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let cache = paths::cache()?.join("cross");
    let _lock = paths::lock(&cache, name)?;
    let folder = cache.join(name);
    let mark = folder.join("complete");
    if !mark.exists() {
        eprintln!("Installing {name} into {}", folder.display());
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fill(&folder).with_context(|| format!("cannot install {name}"))?;
        fs::write(mark, "")?;
    }
    Ok(folder)
}

fn pip(folder: &Path, packages: &[String]) -> Result<()> {
    process::run(Command::new("python3").args(["-m", "venv"]).arg(folder))
        .context("it needs Python 3 with its venv module")?;
    process::run(Command::new(folder.join("bin/pip")).arg("install").args(packages))
}

fn micromamba(folder: &Path) -> Result<Command> {
    ensure!(
        Command::new("micromamba").arg("--version").output().is_ok(),
        "it needs micromamba on PATH. To get that, see \
         https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
    );
    let mut command = Command::new("micromamba");
    command.args(["create", "--yes", "--override-channels", "--channel=conda-forge", "--prefix"]);
    command.arg(folder);
    Ok(command)
}
