//! Builds the libraries that are shipped, and has them zipped and tried.

mod game;
mod notices;
mod platforms;
mod trial;
mod zips;

use crate::cross::{self, Toolchain};
use crate::platform::Platform;
use crate::{addon, paths};
use anyhow::{Result, ensure};
use platforms::Plan;
use std::fs;
use std::path::{Path, PathBuf};

pub use zips::VERSION;

#[derive(clap::Args)]
pub struct Options {
    /// The platforms to build for, instead of this machine's. Each needs its Rust targets and linker
    #[arg(long, value_delimiter = ',')]
    platform: Vec<Platform>,
    /// Build those platforms on Linux, with toolchains that are installed into the cache
    #[arg(long, requires = "platform")]
    cross: bool,
    /// The same for Linux, Windows x86-64, macOS and the web
    #[arg(long, conflicts_with = "platform")]
    all_platforms: bool,
    /// Build nothing, and ship the libraries in this folder. With `--cross` or `--all-platforms`,
    /// `--test` tries those platforms' libraries
    #[arg(long, value_name = "FOLDER")]
    prebuilt: Option<PathBuf>,
    /// Then try the zips as their users would. Also try a fresh clone and the crates, or after a
    /// cross build, each platform's libraries
    #[arg(long)]
    test: bool,
    /// After a cross build, also build export templates from Debian's source of Godot, and play
    /// games in Chromium and under Wine. Each takes about half an hour of CPU the first time
    #[arg(long, requires = "test")]
    templates: bool,
}

impl Options {
    fn is_cross(&self) -> bool {
        self.cross || self.all_platforms
    }

    fn platforms(&self) -> Result<Vec<Platform>> {
        let mut platforms =
            if self.all_platforms { cross::PLATFORMS.to_vec() } else { self.platform.clone() };
        // It is this machine's editor that exports the games that are tried.
        let needs_host = platforms.is_empty() || (self.test && self.cross);
        if needs_host && !platforms.contains(&Platform::host()?) {
            platforms.push(Platform::host()?);
        }
        Ok(platforms)
    }
}

pub fn run(options: &Options) -> Result<bool> {
    ensure!(
        options.is_cross() || !options.templates,
        "--templates needs --cross or --all-platforms"
    );
    ensure!(
        options.cross || options.platform.is_empty() || options.prebuilt.is_none(),
        "--prebuilt builds nothing, so leave out --platform, or add --cross --test to try those"
    );
    let dist = paths::root().join("dist");
    let libraries = match &options.prebuilt {
        Some(folder) => folder.clone(),
        None => build(options, &dist.join("bin"))?,
    };
    let zips = zips::write(&libraries, &dist)?;
    if options.test {
        let cross = Plan { platforms: options.platforms()?, with_templates: options.templates };
        trial::run(&zips, &libraries, options.is_cross().then_some(&cross))?;
    }
    Ok(true)
}

fn build(options: &Options, folder: &Path) -> Result<PathBuf> {
    // The toolchains come first, so that a missing one is known before the long builds.
    let mut jobs = Vec::new();
    for platform in options.platforms()? {
        let is_cross = options.is_cross() || platform.is_web();
        jobs.push((platform, is_cross.then(|| Toolchain::install(platform)).transpose()?));
    }
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    let count: usize = jobs.iter().map(|(platform, _)| platform.libraries().len()).sum();
    let mut number = 0;
    for (platform, toolchain) in jobs {
        let targets = if options.platform.is_empty() { &[] } else { platform.targets() };
        for &library in platform.libraries() {
            let name = platform.file_name(library);
            number += 1;
            eprintln!("[{number}/{count}] Building {name}");
            match &toolchain {
                Some(toolchain) => toolchain.build(library, &folder.join(name))?,
                None => addon::build_stripped(library, targets, &folder.join(name))?,
            }
        }
    }
    Ok(folder.to_owned())
}
