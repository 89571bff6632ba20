//! Where things are, and a few file operations.

use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

pub fn root() -> PathBuf {
    // The value at run time is right even if the build folder is shared between checkouts.
    let manifest = env::var_os("CARGO_MANIFEST_DIR")
        .map_or_else(|| env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
    manifest.ancestors().nth(2).expect("xtask lies two folders below the root").to_owned()
}

pub fn project() -> PathBuf {
    root().join("godot_project")
}

/// Each demo's name and scene. A level takes a suffix where the plain name is its subject's.
pub fn demos() -> Result<BTreeMap<String, String>> {
    let scene = |name: String| {
        let scenes = ["_demo", ""].map(|suffix| format!("demos/{name}/{name}{suffix}.tscn"));
        let scene = scenes.into_iter().find(|scene| project().join(scene).is_file())?;
        Some((name, format!("res://{scene}")))
    };
    Ok(names_in(&project().join("demos"))?.into_iter().filter_map(scene).collect())
}

/// An empty folder for a task's own files, in the build folder.
pub fn scratch(name: &str) -> Result<PathBuf> {
    let folder = root().join("target/xtask").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// The user's cache, where Godot is kept between checkouts.
pub fn cache() -> Result<PathBuf> {
    let named =
        ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().find_map(env::var_os).map(PathBuf::from);
    let base = named.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(base
        .context("there is no home folder to keep Godot in. Set GODOT to its executable")?
        .join("skitter"))
}

/// Waits until no other xtask holds the lock called `name` in `folder`. Dropping the file unlocks it.
pub fn lock(folder: &Path, name: &str) -> Result<fs::File> {
    fs::create_dir_all(folder)?;
    let file = fs::File::create(folder.join(format!("{name}.lock")))?;
    if file.try_lock().is_err() {
        eprintln!("Waiting for another xtask to finish with {name}");
        file.lock()?;
    }
    Ok(file)
}

/// The names of a folder's entries, sorted.
pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut names = entries
        .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()))
        .collect::<Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

/// Copies a file or a folder. A file is replaced by renaming, since a running Godot may have it
/// mapped, and is left alone if it is the same.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        return names_in(from)?.iter().try_for_each(|name| copy(&from.join(name), &to.join(name)));
    }
    let contents = fs::read(from).with_context(|| format!("cannot read {}", from.display()))?;
    if fs::read(to).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    fs::create_dir_all(to.parent().context("a file has a folder")?)?;
    let staged = to.with_extension(format!("staged{}", std::process::id()));
    fs::copy(from, &staged)?;
    fs::rename(&staged, to)
        .with_context(|| format!("cannot replace {}. Close Godot and try again", to.display()))
}
