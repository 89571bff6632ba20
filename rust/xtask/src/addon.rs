//! Builds the libraries, and puts the addon into the Godot project.

use crate::godot::Godot;
use crate::{log_scan, paths, process};
use anyhow::{Context, Result, ensure};
use std::env::consts::{ARCH, DLL_EXTENSION, OS};
use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

#[derive(Clone, Copy)]
pub enum Library {
    /// For the editor and for games run from it: with help pages and the binding's strict checks.
    Editor,
    /// For exported games.
    Export,
}

/// Builds one library into `addons/skitter/bin`, and copies the addon into the project.
pub fn install(library: Library) -> Result<()> {
    let (arguments, infix): (&[&str], _) = match library {
        Library::Editor => (&["--features", "editor-docs"], ".editor"),
        Library::Export => (&["--release"], ""),
    };
    let built = compile(arguments)?;
    let architecture = architecture();
    let addon = paths::root().join("addons/skitter");
    paths::copy(
        &built,
        &addon.join(format!("bin/skitter{infix}.{OS}.{architecture}.{DLL_EXTENSION}")),
    )?;
    paths::copy(&addon, &paths::project().join("addons/skitter"))
}

/// This machine's architecture, as Godot names it.
pub fn architecture() -> &'static str {
    match (OS, ARCH) {
        ("macos", _) => "universal",
        (_, "aarch64") => "arm64",
        _ => ARCH,
    }
}

pub fn import(godot: &Godot) -> Result<()> {
    // The first import crashes on exit unless the extension is listed already (godot#111048).
    let list = paths::project().join(".godot/extension_list.cfg");
    if !list.exists() {
        fs::create_dir_all(paths::project().join(".godot"))?;
        fs::write(list, "res://addons/skitter/skitter.gdextension\n")?;
    }
    let mut command = godot.headless();
    command.arg("--import");
    let run = process::capture(command, Duration::from_secs(600))?;
    ensure!(
        run.code == Some(0) && log_scan::is_clean(&run.log),
        "Godot could not import the project cleanly:\n{}",
        run.log
    );
    Ok(())
}

/// Returns the library's path, which Cargo reports wherever its build folder is.
fn compile(arguments: &[&str]) -> Result<PathBuf> {
    let mut cargo = process::cargo();
    cargo
        .args(["build", "--package", "skitter", "--message-format", "json-render-diagnostics"])
        .args(arguments);
    let output = cargo.stderr(Stdio::inherit()).output().context("cannot start cargo")?;
    ensure!(output.status.success(), "the library did not build");
    let messages = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<serde_json::Value>()
        .flatten();
    let mut ours = messages.filter(|message| message["target"]["name"] == "skitter");
    let library = ours.find_map(|message| {
        let files = message["filenames"].as_array()?.iter().filter_map(|file| file.as_str());
        files
            .map(PathBuf::from)
            .find(|file| file.extension().is_some_and(|extension| extension == DLL_EXTENSION))
    });
    library.context("cargo did not report the library that it built")
}
