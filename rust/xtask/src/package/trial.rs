//! Uses what is shipped as its users would, in a folder outside the checkout.

use crate::godot::Godot;
use crate::{addon, export, log_scan, paths, process};
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

pub fn run(zips: &super::zips::Zips) -> Result<()> {
    let (addon_zip, demo_zip) = (&zips.addon, &zips.demo);
    let godot = Godot::locate()?;
    let folder = std::env::temp_dir().join(format!("skitter trial {}", std::process::id()));
    let outcome = new_game(&godot, addon_zip, &folder.join("game"))
        .and_then(|()| demos(&godot, demo_zip, &folder))
        .and_then(|()| fresh_clone(&folder.join("clone")))
        .and_then(|()| git_dependencies(&folder.join("clone"), &folder.join("user")));
    fs::remove_dir_all(&folder)?;
    outcome.inspect(|()| println!("The packages, the clone and the crates all work"))
}

fn new_game(godot: &Godot, zip: &Path, folder: &Path) -> Result<()> {
    println!("Rigging a model in an empty project, and exporting that");
    let project = folder.join("project");
    unzip(zip, &project)?;
    paths::copy(&paths::project().join("demos/models/hexapod.glb"), &project.join("hexapod.glb"))?;
    paths::copy(
        &paths::project().join("demos/gunner/guard.htn.json"),
        &project.join("guard.htn.json"),
    )?;
    paths::copy(&paths::project().join("tests/package/game.gd"), &project.join("game.gd"))?;
    let scene = "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://game.gd\" id=\"1\"]\n\
        [node name=\"Game\" type=\"Node3D\"]\nscript = ExtResource(\"1\")\n";
    fs::write(project.join("game.tscn"), scene)?;
    fs::write(
        project.join("project.godot"),
        "config_version=5\n[application]\nconfig/name=\"Skitter\"\nrun/main_scene=\"res://game.tscn\"\n",
    )?;
    addon::import(godot, &project)?;
    let mut commands = vec![godot.at_project(&project)];
    for (kind, name) in [(export::Kind::Debug, "debug"), (export::Kind::Release, "release")] {
        let folder = folder.join(name);
        fs::create_dir_all(&folder)?;
        commands.push(Command::new(export::game(godot, &project, kind, "", &folder)?));
        let has_checked =
            paths::names_in(&folder)?.iter().any(|file| file.contains("skitter.debug."));
        ensure!(
            has_checked == (name == "debug") || cfg!(target_os = "macos"),
            "the {name} export has the wrong library"
        );
    }
    for command in commands {
        let log = run_cleanly(command, &[])?;
        ensure!(log.contains("The game works"), "the game did not finish:\n{log}");
    }
    Ok(())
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
/// here, are cut short.
fn fresh_clone(clone: &Path) -> Result<()> {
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
    for part in [
        "debug/.fingerprint",
        "debug/build",
        "debug/deps",
        "release/.fingerprint",
        "release/build",
        "release/deps",
    ] {
        copy_dependencies(&built.join(part), &clone.join("target").join(part))?;
    }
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

fn run_cleanly(mut game: Command, arguments: &[&str]) -> Result<String> {
    game.args(["--headless", "--fixed-fps", "60"]).args(arguments);
    let run = process::capture(game, Duration::from_secs(300))?;
    ensure!(
        run.code == Some(0) && log_scan::is_clean(&run.log),
        "{arguments:?} did not run cleanly:\n{}",
        run.log
    );
    Ok(run.log)
}

fn unzip(zip: &Path, folder: &Path) -> Result<()> {
    Ok(zip::ZipArchive::new(File::open(zip)?)?.extract(folder)?)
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
