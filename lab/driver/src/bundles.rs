//! Runs the lab's npm build, which bundles pages into `lab/dist`.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::root;

pub(crate) fn dist() -> PathBuf {
    root().join("dist")
}

/// Bundles the harness and the named workloads, or all of them if none is named. What is up to
/// date is skipped, and callers in other processes wait their turn.
pub fn build(names: &[&str]) -> Result<()> {
    let path = dist().join(".lock");
    let lock = fs::create_dir_all(dist())
        .and_then(|()| File::create(&path))
        .with_context(|| format!("creating {}", path.display()))?;
    lock.lock()?;

    let modified = |file| fs::metadata(root().join(file)).and_then(|meta| meta.modified());
    if modified("node_modules/.package-lock.json").ok() < modified("package-lock.json").ok() {
        npm(&["ci", "--ignore-scripts", "--include=dev"])?;
    }
    npm(&[&["run", "--silent", "build", "--"], names].concat())
}

fn npm(args: &[&str]) -> Result<()> {
    let output = Command::new("npm")
        .args(args)
        .current_dir(root())
        .output()
        .context("running npm: install Node.js 26 or later, with npm")?;
    ensure!(
        output.status.success(),
        "`npm {}` failed in {}:\n{}",
        args.join(" "),
        root().display(),
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}
