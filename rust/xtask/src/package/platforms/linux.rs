//! Linux: the oldest glibc, and then Godot itself, under qemu for ARM64.

use super::context::Trial;
use super::suites;
use crate::cross::{GLIBC, tools};
use crate::export::Kind;
use crate::godot::Godot;
use crate::package::game;
use crate::platform::Platform;
use anyhow::{Context, Result, ensure};
use goblin::elf::Elf;
use std::fs;
use std::path::Path;
use std::process::Command;

pub fn run(trial: &Trial) -> Result<()> {
    for library in trial.libraries() {
        let needed = glibc_of(&library)?;
        ensure!(needed <= numbers(GLIBC), "{} needs glibc {needed:?}", library.display());
    }
    println!("  The libraries need no glibc after {GLIBC}");
    let tests = suites::project(trial)?;
    if trial.platform == Platform::LinuxX86 {
        return suites::run(|| trial.godot.at_project(&tests));
    }
    let prefix = tools::from_debian("arm64-godot")?;
    let emulated = Godot { path: prefix.join("bin/godot") };
    game::play(emulated.at_project(trial.game))?;
    for kind in [Kind::Debug, Kind::Release] {
        let template = prefix.join(format!("root/usr/bin/godot-template-{}", kind.name()));
        let preset = trial.preset(kind, Some(template));
        let folder = trial.folder.join(kind.name());
        let mut command = Command::new(prefix.join("bin/emulate"));
        command.arg(preset.export(trial.godot, trial.game, &folder)?);
        game::play(command)?;
    }
    println!("  The game works in the editor's binary, and in a debug and a release export");
    suites::run(|| emulated.at_project(&tests))
}

fn glibc_of(library: &Path) -> Result<Vec<u32>> {
    let bytes = fs::read(library)?;
    let elf = Elf::parse(&bytes)?;
    let mut versions = Vec::new();
    for file in elf.verneed.iter().flatten() {
        let names = file.iter().filter_map(|version| elf.dynstrtab.get_at(version.vna_name));
        versions.extend(names.filter_map(|name| name.strip_prefix("GLIBC_")).map(numbers));
    }
    versions.into_iter().max().context("the library names no glibc")
}

/// What is not a number, as in `GLIBC_ABI_DT_RELR`, counts as too new.
fn numbers(version: &str) -> Vec<u32> {
    version.split('.').map(|part| part.parse().unwrap_or(u32::MAX)).collect()
}
