//! Builds the libraries that are shipped, and zips the addon and the demo project.

mod notices;
mod trial;

use crate::addon;
use crate::paths;
use crate::platform::Platform;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Options {
    /// The platforms to build for, instead of this machine's. Each needs its Rust targets and linker
    #[arg(long, value_delimiter = ',', conflicts_with = "prebuilt")]
    platform: Vec<Platform>,
    /// Build nothing, and ship the libraries in this folder
    #[arg(long, value_name = "FOLDER")]
    prebuilt: Option<PathBuf>,
    /// Then try the zips, a fresh clone and the crates, as their users would
    #[arg(long)]
    test: bool,
}

pub fn run(options: &Options) -> Result<bool> {
    let dist = paths::root().join("dist");
    let libraries = match &options.prebuilt {
        Some(folder) => folder.clone(),
        None => build(&options.platform, &dist.join("bin"))?,
    };
    let names = paths::names_in(&libraries)?;
    ensure!(
        names.iter().any(|name| name.contains("skitter.")),
        "there are no libraries in {}",
        libraries.display()
    );

    let staged = paths::scratch("package")?;
    let (source, addon) = (paths::root().join("addons/skitter"), staged.join("addons/skitter"));
    for name in paths::names_in(&source)?.into_iter().filter(|name| name != "bin") {
        paths::copy(&source.join(&name), &addon.join(&name))?;
    }
    paths::copy(&libraries, &addon.join("bin"))?;
    fs::write(addon.join("THIRD_PARTY_NOTICES.txt"), notices::text()?)?;
    fs::create_dir_all(&dist)?;
    let zips = [format!("skitter-{VERSION}.zip"), format!("skitter-demo-{VERSION}.zip")]
        .map(|name| dist.join(name));
    zip_folder(&staged, "", &zips[0])?;

    paths::copy(&paths::project().join("demos"), &staged.join("demos"))?;
    let settings = fs::read_to_string(paths::project().join("project.godot"))?;
    let settings = settings.lines().filter(|line| !line.contains("res://bench"));
    fs::write(
        staged.join("project.godot"),
        settings.map(|line| format!("{line}\n")).collect::<String>(),
    )?;
    addon::list_extension(&staged)?;
    zip_folder(&staged, "skitter-demo/", &zips[1])?;
    zips.iter().for_each(|zip| println!("Wrote {}", zip.display()));
    if options.test {
        trial::run(&zips[0], &zips[1])?;
    }
    Ok(true)
}

fn build(platforms: &[Platform], folder: &Path) -> Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    let host = if platforms.is_empty() { Some(Platform::host()?) } else { None };
    for &platform in platforms.iter().chain(&host) {
        let targets = if host.is_some() { &[] } else { platform.targets() };
        for &library in platform.libraries() {
            addon::build_stripped(library, targets, &folder.join(platform.file_name(library)))?;
        }
    }
    Ok(folder.to_owned())
}

fn zip_folder(folder: &Path, prefix: &str, file: &Path) -> Result<()> {
    let file = File::create(file).with_context(|| format!("cannot write {}", file.display()))?;
    let (mut zip, mut open) = (ZipWriter::new(file), vec![(folder.to_owned(), prefix.to_owned())]);
    while let Some((folder, prefix)) = open.pop() {
        for name in paths::names_in(&folder)? {
            let path = folder.join(&name);
            if path.is_dir() {
                open.push((path, format!("{prefix}{name}/")));
            } else {
                zip.start_file(format!("{prefix}{name}"), SimpleFileOptions::default())?;
                zip.write_all(&fs::read(path)?)?;
            }
        }
    }
    zip.finish()?;
    Ok(())
}
