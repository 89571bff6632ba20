//! macOS: nothing here runs its programs, so the libraries are only read.

use super::context::{ENTRY, Trial};
use anyhow::{Result, bail, ensure};
use goblin::mach::cputype::{CPU_TYPE_ARM64, CPU_TYPE_X86_64};
use goblin::mach::load_command::CommandVariant;
use goblin::mach::{MachO, MultiArch};
use std::fs;

pub fn run(trial: &Trial) -> Result<()> {
    for library in trial.libraries() {
        let bytes = fs::read(&library)?;
        let universal = MultiArch::new(&bytes)?;
        for (processor, name) in [(CPU_TYPE_X86_64, "x86-64"), (CPU_TYPE_ARM64, "ARM64")] {
            let Some(part) = universal.find_cputype(processor)? else {
                bail!("{} has no {name} part", library.display());
            };
            check(&MachO::parse(part.slice(&bytes), 0)?)
                .map_err(|error| error.context(format!("{} for {name}", library.display())))?;
        }
    }
    println!("  Each library has both architectures, the entry point and a relative install name");
    Ok(())
}

fn check(part: &MachO) -> Result<()> {
    let name = part.name.unwrap_or_default();
    ensure!(name.starts_with("@rpath/"), "its install name is \"{name}\"");
    let entry = format!("_{ENTRY}");
    ensure!(part.exports()?.iter().any(|export| export.name == entry), "it has no entry point");
    // The first is the library itself.
    let needed = &part.libs[1..];
    ensure!(needed.iter().all(|it| it.starts_with("/usr/lib/")), "it needs {needed:?}");
    let is_signed =
        part.load_commands.iter().any(|it| matches!(it.command, CommandVariant::CodeSignature(_)));
    ensure!(is_signed || part.header.cputype != CPU_TYPE_ARM64, "it lacks the linker's signature");
    Ok(())
}
