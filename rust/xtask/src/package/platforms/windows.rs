//! Windows, under Wine: the libraries load, and the engine-free crates pass their tests.

use super::context::{ENTRY, Trial};
use crate::cross::{Toolchain, tools};
use crate::{paths, process};
use anyhow::Result;
use std::process::Command;

pub fn run(trial: &Trial) -> Result<()> {
    let wine = tools::from_debian("wine")?.join("bin/wine");
    let toolchain = Toolchain::install(trial.platform)?;

    let loader = trial.game.with_file_name("load-library.exe");
    let mut zig = toolchain.command("python3")?;
    zig.args(["-m", "ziglang", "cc", "--target=x86_64-windows-gnu", "-O1", "tools/load-library.c"]);
    process::run(zig.arg("-o").arg(&loader))?;
    let mut load = Command::new(&wine);
    load.current_dir(loader.with_file_name("")).arg(&loader).arg(ENTRY).args(trial.libraries());
    process::run(&mut load)?;

    let mut tests = toolchain.cargo("test")?;
    tests
        .args(["--package=skitter-motion", "--package=skitter-htn", "--tests", "--no-fail-fast"])
        .args(["--", "--quiet"])
        .env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", wine)
        .env("WINE_SHARE", paths::root());
    process::run(&mut tests)
}
