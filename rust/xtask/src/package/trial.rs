//! Uses what is shipped as its users would, in a folder outside the checkout.

use super::game::{self, run_cleanly, unzip};
use super::platforms::Plan;
use super::zips::{self, Zips};
use crate::export::{self, Kind};
use crate::godot::Godot;
use crate::{addon, paths, process};
use anyhow::{Context, Result, bail, ensure};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

/// After a cross build, those platforms are tried in place of the source.
pub fn run(zips: &Zips, libraries: &Path, cross_built: Option<&Plan>) -> Result<()> {
    let godot = Godot::locate()?;
    let folder = std::env::temp_dir().join(format!("skitter trial {}", std::process::id()));
    let outcome = run_in(&folder, &godot, zips, libraries, cross_built);
    fs::remove_dir_all(&folder)?;
    outcome
}

fn run_in(
    folder: &Path,
    godot: &Godot,
    zips: &Zips,
    libraries: &Path,
    cross_built: Option<&Plan>,
) -> Result<()> {
    unzipped_by_hand(godot, &zips.addon, &folder.join("game"))?;
    from_the_asset_library(godot, &zips.asset_library, &folder.join("moved"))?;
    demos(godot, &zips.demo, folder)?;
    if let Some(plan) = cross_built {
        return plan.run(godot, folder);
    }
    fresh_clone(&folder.join("clone"), &std::path::absolute(libraries)?)?;
    git_dependencies(&folder.join("clone"), &folder.join("user"))?;
    println!("The packages, the clone and the crates all work");
    Ok(())
}

fn unzipped_by_hand(godot: &Godot, zip: &Path, folder: &Path) -> Result<()> {
    println!("Rigging a model in an empty project, and exporting that");
    let project = folder.join("project");
    unzip(zip, &project)?;
    holds_the_addon(&project)?;
    game::write(&project)?;
    addon::import(godot, &project)?;
    game::play(godot.at_project(&project))?;
    export_and_play(godot, &project, Kind::Release, folder)
}

fn from_the_asset_library(godot: &Godot, zip: &Path, folder: &Path) -> Result<()> {
    const ELSEWHERE: &str = "third party/legs";
    println!("Installing as the Asset Library does, and moving the addon to another folder");
    unzip(zip, folder)?;
    let project = match &paths::names_in(folder)?[..] {
        [top] => folder.join(top),
        names => bail!("the Asset Library would not strip {names:?}"),
    };
    holds_the_addon(&project)?;
    fs::create_dir_all(project.join(ELSEWHERE).with_file_name(""))?;
    fs::rename(project.join(addon::FOLDER), project.join(ELSEWHERE))?;
    addon::list_extension(&project, ELSEWHERE)?;
    game::write(&project)?;
    addon::import(godot, &project)?;
    export_and_play(godot, &project, Kind::Debug, folder)?;
    game::write_scene(&project, "editor")?;
    let log = run_cleanly(godot.at_project(&project), &["--editor", "res://editor.tscn"])?;
    ensure!(log.contains(&format!("The icon is res://{ELSEWHERE}/")), "an icon is lost:\n{log}");
    Ok(())
}

/// The project has the addon alone, which names exactly the libraries that it has.
fn holds_the_addon(project: &Path) -> Result<()> {
    ensure!(paths::names_in(project)? == ["addons"], "the zip has more than the addon");
    let addon = project.join(addon::FOLDER);
    let extension = fs::read_to_string(addon.join("skitter.gdextension"))?;
    let mut named: Vec<_> = extension.lines().filter_map(zips::library_in).collect();
    named.sort();
    let present = paths::names_in(&addon.join("bin"))?;
    ensure!(named == present, "skitter.gdextension names {named:?}, and the zip has {present:?}");
    Ok(())
}

fn export_and_play(godot: &Godot, project: &Path, kind: Kind, folder: &Path) -> Result<()> {
    let folder = folder.join(kind.name());
    let program = export::game(godot, project, kind, "", &folder)?;
    let has_checked = paths::names_in(&folder)?.iter().any(|file| file.contains("skitter.debug."));
    ensure!(
        has_checked == (kind == Kind::Debug) || cfg!(target_os = "macos"),
        "the {} export has the wrong library",
        kind.name()
    );
    game::play(Command::new(program))
}

fn demos(godot: &Godot, zip: &Path, folder: &Path) -> Result<()> {
    println!("Running the demo project");
    unzip(zip, folder)?;
    let project = folder.join("skitter-demo");
    addon::import(godot, &project)?;
    run_cleanly(godot.at_project(&project), &["--quit-after", "5"])?;
    for (_, scene) in paths::demos()? {
        run_cleanly(godot.at_project(&project), &["--quit-after", "30", &scene])?;
    }
    Ok(())
}

/// It tries what is committed. Commands that run until they are closed, or that would lead back to
/// here, are cut short, and the `libraries` that ship are not built a second time.
fn fresh_clone(clone: &Path, libraries: &Path) -> Result<()> {
    println!("Running the README's commands in a clone");
    process::run(
        Command::new("git").args(["clone", "--quiet", &url_of(&paths::root())]).arg(clone),
    )?;
    // Other people's crates need not be built again. Ours are, since the clone's files are newer.
    let built = std::env::current_exe()?
        .ancestors()
        .nth(2)
        .context("xtask is in a build folder")?
        .to_owned();
    for part in ["debug/.fingerprint", "debug/build", "debug/deps"] {
        copy_dependencies(&built.join(part), &clone.join("target").join(part))?;
    }
    let libraries = libraries.to_string_lossy();
    let readme = fs::read_to_string(clone.join("README.md"))?;
    let commands = readme
        .lines()
        .filter_map(|line| line.split('#').next()?.trim().strip_prefix("cargo xtask "));
    let commands: Vec<&str> = commands.collect();
    ensure!(commands.contains(&"test"), "the README has no test command");
    for command in commands {
        let extra: &[&str] = match command {
            "demo" => &["--", "--headless", "--quit-after", "10"],
            "test" => &["rigging"],
            "package" => &["--prebuilt", &libraries],
            _ => &[],
        };
        let mut cargo = process::cargo();
        cargo
            .current_dir(clone)
            .env_remove("SKITTER_RIGS")
            .env("CARGO_TARGET_DIR", clone.join("target"));
        process::run(cargo.arg("xtask").args(command.split(' ')).args(extra))?;
    }
    Ok(())
}

fn git_dependencies(clone: &Path, user: &Path) -> Result<()> {
    println!("Running the crates' examples against git dependencies");
    let url = url_of(clone);
    paths::copy(&clone.join("rust/motion/examples/walk.rs"), &user.join("src/bin/walk.rs"))?;
    paths::copy(&clone.join("rust/htn/examples/eat.rs"), &user.join("src/bin/eat.rs"))?;
    let manifest = format!(
        "[package]\nname = \"user\"\nedition = \"2024\"\n[workspace]\n[profile.dev]\ndebug = false\n[dependencies]\n\
         skitter-motion = {{ git = \"{url}\" }}\nskitter-htn = {{ git = \"{url}\" }}\n"
    );
    fs::write(user.join("Cargo.toml"), manifest)?;
    for example in ["walk", "eat"] {
        let mut cargo = process::cargo();
        cargo.current_dir(user).env("CARGO_TARGET_DIR", user.join("target"));
        process::run(cargo.args(["run", "--quiet", "--bin", example]))?;
    }
    Ok(())
}

fn url_of(folder: &Path) -> String {
    let path = folder.display().to_string().replace('\\', "/").replace(' ', "%20");
    format!("file:///{}", path.trim_start_matches('/'))
}

/// Cargo goes by modification times, so those are kept.
fn copy_dependencies(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        fs::create_dir_all(to)?;
        let names = paths::names_in(from)?
            .into_iter()
            .filter(|name| !name.contains("skitter") && !name.ends_with(".o"));
        for name in names {
            copy_dependencies(&from.join(&name), &to.join(&name))?;
        }
    } else if from.is_file() {
        fs::copy(from, to)?;
        File::options().write(true).open(to)?.set_modified(from.metadata()?.modified()?)?;
    }
    Ok(())
}
