//! The licences of the crates that are linked into the libraries.

use crate::{paths, process};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Stdio;

const HEADING: &str = "Skitter's libraries contain Rust's standard library (MIT OR Apache-2.0) and the crates below,\n\
    unchanged. Each one's source is at the address given. The text of the MPL-2.0 is at\n\
    https://mozilla.org/MPL/2.0/. The licence files that the crates come with follow the list.\n\n";

pub fn text() -> Result<String> {
    let linked = cargo(&[
        "tree",
        "--package=skitter",
        "--edges=normal,no-proc-macro",
        "--target=all",
        "--prefix=none",
        "--format={p}",
    ])?;
    let linked: BTreeSet<String> =
        linked.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect();
    let metadata: Value = serde_json::from_str(&cargo(&["metadata", "--format-version=1"])?)?;
    let mut text = HEADING.to_owned();
    let mut licences = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let title = format!("{} v{}", field("name"), field("version"));
        if package["source"].is_null() || !linked.contains(&title) {
            continue;
        }
        ensure!(!field("license").is_empty(), "{title} states no licence");
        writeln!(text, "{title}  ({})  {}", field("license"), field("repository"))?;
        let folder = Path::new(field("manifest_path")).with_file_name("");
        for name in paths::names_in(&folder)? {
            let is_licence = ["licen", "copying", "notice"]
                .iter()
                .any(|start| name.to_lowercase().starts_with(start));
            if is_licence && let Ok(licence) = fs::read_to_string(folder.join(name)) {
                licences.entry(licence.trim().replace('\r', "")).or_default().push(title.clone());
            }
        }
    }
    for (licence, crates) in licences {
        write!(text, "\n{}\n{}\n\n{licence}\n", "-".repeat(80), crates.join(", "))?;
    }
    Ok(text)
}

fn cargo(arguments: &[&str]) -> Result<String> {
    let output = process::cargo().args(arguments).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "cargo {} failed", arguments[0]);
    Ok(String::from_utf8(output.stdout)?)
}
