//! Runs the Rust tests, the suites inside Godot, and a sample of the obstacle course.

use crate::godot::{Godot, XVFB};
use crate::library::Library;
use crate::log_scan::{self, Outcome};
use crate::{addon, course, paths, process};
use anyhow::{Result, ensure};
use std::path::PathBuf;
use std::time::{Duration, Instant};

const RELEASE_COPY: &str = "release-library";
/// The most failures that are printed for one test.
const MAX_PRINTED_FAILURES: usize = 10;

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    skipped: usize,
}

/// One Godot process: a suite, under one line of its `# run with:` comments.
struct SuiteRun {
    suite: String,
    /// Feature tags, and optionally `fps=N`, `renderer=METHOD`, `editor` or `release`.
    options: String,
}

pub fn run(godot: &Godot, filter: Option<&str>) -> Result<bool> {
    let mut tally = Tally::default();
    if filter.is_none() {
        rust_tests(&mut tally)?;
    }
    let runs = find_runs(filter.unwrap_or_default())?;
    if runs.iter().any(|run| run.options.contains("release")) {
        paths::scratch(RELEASE_COPY)?;
        paths::copy(&paths::project(), &release_copy())?;
        addon::install_as_editors(Library::Release, &release_copy())?;
    }
    let mut outcomes: Vec<Outcome> =
        process::in_parallel(&runs, |run| run_suite(godot, run))?.into_iter().flatten().collect();
    if filter.is_none() {
        outcomes.extend(course::sample(godot)?);
    }
    for Outcome { name, failures, skipped } in outcomes {
        if !failures.is_empty() {
            tally.failed += 1;
            println!("FAILED {name}");
            for failure in failures.iter().take(MAX_PRINTED_FAILURES) {
                println!("    {failure}");
            }
        } else if let Some(why) = skipped {
            tally.skipped += 1;
            println!("skipped {name}: {why}");
        } else {
            tally.passed += 1;
        }
    }
    let skipped =
        if tally.skipped > 0 { format!(", {} skipped", tally.skipped) } else { String::new() };
    println!("{} passed, {} failed{skipped}", tally.passed, tally.failed);
    Ok(tally.failed == 0)
}

/// A copy of the project in which the editor's binary loads the library of release exports.
fn release_copy() -> PathBuf {
    paths::root().join("target/xtask").join(RELEASE_COPY)
}

fn rust_tests(tally: &mut Tally) -> Result<()> {
    // Each package goes alone, so that it builds with the same features as it does elsewhere.
    for package in ["skitter-motion", "skitter-htn", "xtask"] {
        println!("Testing {package}");
        let mut cargo = process::cargo();
        cargo.args(["test", "--no-fail-fast", "--package", package]);
        let run = process::capture(cargo, Duration::from_secs(1800))?;
        let count = |ending: &str| {
            run.log
                .lines()
                .filter(|line| line.starts_with("test ") && line.ends_with(ending))
                .count()
        };
        tally.passed += count("... ok");
        if run.code != Some(0) {
            println!("{}", run.log);
            tally.failed += count("... FAILED").max(1);
        }
    }
    Ok(())
}

fn find_runs(filter: &str) -> Result<Vec<SuiteRun>> {
    let folder = paths::project().join("tests/suites");
    let mut runs = Vec::new();
    for file in paths::names_in(&folder)? {
        let Some(suite) = file.strip_suffix(".gd").filter(|suite| suite.contains(filter)) else {
            continue;
        };
        let source = std::fs::read_to_string(folder.join(&file))?;
        let mut variants: Vec<_> =
            source.lines().filter_map(|line| line.strip_prefix("# run with: ")).collect();
        if variants.is_empty() {
            variants.push("godot_physics");
        }
        runs.extend(
            variants
                .into_iter()
                .map(|options| SuiteRun { suite: suite.into(), options: options.trim().into() }),
        );
    }
    ensure!(!runs.is_empty(), "no suite in {} has \"{filter}\" in its name", folder.display());
    Ok(runs)
}

fn run_suite(godot: &Godot, SuiteRun { suite, options }: &SuiteRun) -> Result<Vec<Outcome>> {
    let fps = options
        .split(' ')
        .find_map(|option| option.strip_prefix("fps="))
        .map_or(Ok(60), str::parse)?;
    let mut command = godot.simulate(fps, &options.replace(' ', ","));
    if let Some(renderer) = options.split(' ').find_map(|option| option.strip_prefix("renderer=")) {
        if !process::is_installed(XVFB) {
            let name = format!("{suite} ({options})");
            let skipped = Some(format!("it draws frames, and needs {XVFB}"));
            return Ok(vec![Outcome { name, skipped, ..Outcome::default() }]);
        }
        command = godot.simulate_drawn(fps, &options.replace(' ', ","), renderer);
    }
    if options == "editor" {
        // On a copy, since the editor remembers which scenes were open.
        let copy = paths::scratch(&format!("editor-{suite}"))?;
        paths::copy(&paths::project(), &copy)?;
        command = godot.at_project(&copy);
        command.args(["--headless", "--editor"]);
    }
    if options.split(' ').any(|option| option == "release") {
        command = godot.simulate_in(&release_copy(), fps, &options.replace(' ', ","));
    }
    command.args(["res://tests/run.tscn", "--", &format!("res://tests/suites/{suite}.gd")]);
    let start = Instant::now();
    let run = process::capture(command, Duration::from_secs(900))?;
    let mut outcomes = log_scan::outcomes(&run.log, run.code);
    for outcome in &mut outcomes {
        outcome.name = format!("{suite} ({options}): {}", outcome.name);
    }
    println!(
        "Ran {suite} ({options}): {} tests in {:.0} s",
        outcomes.len(),
        start.elapsed().as_secs_f32()
    );
    Ok(outcomes)
}
