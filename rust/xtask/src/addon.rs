//! Builds the libraries, and puts the addon into the Godot project.

use crate::godot::Godot;
use crate::library::Library;
use crate::platform::Platform;
use crate::{log_scan, paths, process};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

/// Where the addon is, in the checkout and in a project.
pub const FOLDER: &str = "addons/skitter";

/// Cargo's arguments for a library without symbols.
pub const STRIP: [&str; 2] = [
    "--config=profile.dev.package.skitter.strip=true",
    "--config=profile.release.package.skitter.strip=true",
];

/// Builds one library into `addons/skitter/bin`, and copies the addon into the project.
pub fn install(library: Library) -> Result<()> {
    let addon = paths::root().join("addons/skitter");
    let file = addon.join("bin").join(Platform::host()?.file_name(library));
    paths::copy(&compile(library.arguments())?, &file)?;
    paths::copy(&addon, &paths::project().join("addons/skitter"))
}

/// Builds one library, and puts it where `project` has the editor's.
pub fn install_as_editors(library: Library, project: &Path) -> Result<()> {
    let name = Platform::host()?.file_name(Library::Editor);
    paths::copy(&compile(library.arguments())?, &project.join("addons/skitter/bin").join(name))
}

/// Builds a library to ship, for this machine if there are no `targets`.
pub fn build_stripped(library: Library, targets: &[&str], file: &Path) -> Result<()> {
    let build = |target: &[&str]| compile(&[library.arguments(), &STRIP, target].concat());
    match targets {
        [] => paths::copy(&build(&[])?, file),
        [target] => paths::copy(&build(&["--target", target])?, file),
        _ => {
            let parts = targets
                .iter()
                .map(|target| build(&["--target", target]))
                .collect::<Result<Vec<_>>>()?;
            fs::create_dir_all(file.with_file_name(""))?;
            process::run(Command::new("lipo").arg("-create").args(parts).arg("-output").arg(file))
        }
    }
}

/// The first import crashes on exit unless the extension is listed already (godot#111048).
pub fn list_extension(project: &Path, folder: &str) -> Result<()> {
    let list = project.join(".godot/extension_list.cfg");
    if !list.exists() {
        fs::create_dir_all(project.join(".godot"))?;
        fs::write(list, format!("res://{folder}/skitter.gdextension\n"))?;
    }
    Ok(())
}

/// Has Godot import the project, and fails on any complaint in its log.
pub fn import(godot: &Godot, project: &Path) -> Result<()> {
    eprintln!("Importing the project");
    list_extension(project, FOLDER)?;
    let mut command = godot.at_project(project);
    command.args(["--headless", "--import"]);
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
        files.map(PathBuf::from).find(|file| is_shared_library(file))
    });
    library.context("cargo did not report the library that it built")
}

fn is_shared_library(file: &Path) -> bool {
    let extension = file.extension().and_then(|extension| extension.to_str());
    matches!(extension, Some("so" | "dll" | "dylib"))
}
