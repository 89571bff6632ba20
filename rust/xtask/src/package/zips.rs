//! Lays out the addon and the demo project, and zips them.

use super::notices;
use crate::{addon, paths};
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// The version in the zips' names.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The paths of the zips that are shipped.
pub struct Zips {
    /// For unzipping into a project.
    pub addon: PathBuf,
    /// The same under one more folder, since the Asset Library strips a zip's only top folder.
    pub asset_library: PathBuf,
    pub demo: PathBuf,
}

pub fn write(libraries: &Path, dist: &Path) -> Result<Zips> {
    fs::create_dir_all(dist)?;
    let [addon, asset_library, demo] = ["skitter", "skitter-asset-library", "skitter-demo"]
        .map(|name| dist.join(format!("{name}-{VERSION}.zip")));
    let staged = paths::scratch("package")?;
    stage_addon(libraries, &staged.join(addon::FOLDER))?;
    let mut zip = create(&addon)?;
    add_folder(&mut zip, &staged, "")?;
    zip.finish()?;

    wrap(&addon, &format!("skitter-{VERSION}/"), &asset_library)?.finish()?;

    let staged = paths::scratch("package")?;
    stage_demos(&staged)?;
    let mut zip = wrap(&addon, "skitter-demo/", &demo)?;
    add_folder(&mut zip, &staged, "skitter-demo/")?;
    zip.finish()?;

    for zip in [&addon, &asset_library, &demo] {
        println!("Wrote {}", zip.display());
    }
    Ok(Zips { addon, asset_library, demo })
}

/// The file in `bin/` that a line of `skitter.gdextension` names.
pub fn library_in(line: &str) -> Option<&str> {
    line.split_once("\"bin/")?.1.strip_suffix('"')
}

fn stage_addon(libraries: &Path, to: &Path) -> Result<()> {
    let source = paths::root().join(addon::FOLDER);
    for name in paths::names_in(&source)?.into_iter().filter(|name| name != "bin") {
        paths::copy(&source.join(&name), &to.join(&name))?;
    }
    // An export fails outright on a library that is named and missing.
    let extension = to.join("skitter.gdextension");
    let text = fs::read_to_string(&extension)?;
    let built = paths::names_in(libraries)?;
    let is_built = |name: &str| built.iter().any(|it| it == name);
    let text = keep_lines(&text, |line| library_in(line).is_none_or(is_built));
    let named: Vec<_> = text.lines().filter_map(library_in).collect();
    ensure!(!named.is_empty(), "there are no libraries in {}", libraries.display());
    for name in &built {
        if named.contains(&name.as_str()) {
            paths::copy(&libraries.join(name), &to.join("bin").join(name))?;
        } else {
            eprintln!("Left out {name}, which skitter.gdextension does not name");
        }
    }
    fs::write(extension, text)?;
    paths::copy(&paths::root().join("CHANGELOG.md"), &to.join("CHANGELOG.md"))?;
    Ok(fs::write(to.join("THIRD_PARTY_NOTICES.txt"), notices::text()?)?)
}

fn stage_demos(to: &Path) -> Result<()> {
    paths::copy(&paths::project().join("demos"), &to.join("demos"))?;
    let settings = fs::read_to_string(paths::project().join("project.godot"))?;
    fs::write(to.join("project.godot"), keep_lines(&settings, |it| !it.contains("res://bench")))?;
    addon::list_extension(to, addon::FOLDER)
}

fn keep_lines(text: &str, keep: impl Fn(&str) -> bool) -> String {
    text.lines().filter(|line| keep(line)).map(|line| format!("{line}\n")).collect()
}

fn create(file: &Path) -> Result<ZipWriter<File>> {
    File::create(file)
        .map(ZipWriter::new)
        .with_context(|| format!("cannot write {}", file.display()))
}

/// Starts a zip that has another's files under `prefix`, without compressing them again.
fn wrap(inner: &Path, prefix: &str, file: &Path) -> Result<ZipWriter<File>> {
    let mut inner = ZipArchive::new(File::open(inner)?)?;
    let mut zip = create(file)?;
    for index in 0..inner.len() {
        let entry = inner.by_index_raw(index)?;
        let name = format!("{prefix}{}", entry.name()?);
        zip.raw_copy_file_rename(entry, name)?;
    }
    Ok(zip)
}

fn add_folder(zip: &mut ZipWriter<File>, folder: &Path, prefix: &str) -> Result<()> {
    for name in paths::names_in(folder)? {
        let path = folder.join(&name);
        if path.is_dir() {
            add_folder(zip, &path, &format!("{prefix}{name}/"))?;
        } else {
            zip.start_file(format!("{prefix}{name}"), SimpleFileOptions::default())?;
            zip.write_all(&fs::read(path)?)?;
        }
    }
    Ok(())
}
