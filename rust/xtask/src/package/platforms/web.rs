//! The web: under Node.js, the library loads as a side module, and the core walks a creature.

use super::context::{ENTRY, Trial};
use crate::cross::Toolchain;
use crate::library::Library;
use crate::process;
use anyhow::Result;

const HAS_EXPORT: &str = "const [, name, file] = process.argv;
    const exported = WebAssembly.Module.exports(new WebAssembly.Module(fs.readFileSync(file)));
    assert(exported.some(it => it.name == name), `${file} has no entry point`)";

pub fn run(trial: &Trial) -> Result<()> {
    let toolchain = Toolchain::install(trial.platform)?;
    let mut cargo = toolchain.cargo("rustc")?;
    cargo.args(["--package=skitter-motion", "--no-default-features", "--example=walk", "--"]);
    // The program loads the library before it starts, and does not link unless it can supply
    // every symbol that the library needs.
    let library = toolchain.output().join("examples/skitter.wasm");
    crate::paths::copy(&trial.library(Library::Release), &library)?;
    let options = ["-sMAIN_MODULE=2", "-sASSERTIONS", "-sALLOW_MEMORY_GROWTH", "-sEXIT_RUNTIME"];
    cargo.args(options.map(|option| format!("-Clink-arg={option}")));
    cargo.arg(format!("-Clink-arg={}", library.display()));
    process::run(&mut cargo)?;
    process::run(toolchain.command("node")?.args(["--eval", HAS_EXPORT, ENTRY]).arg(&library))?;
    process::run(toolchain.command("node")?.arg(toolchain.output().join("examples/walk.js")))
}
