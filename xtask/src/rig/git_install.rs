//! The sensor as `cargo install --git` gives it.

use std::path::PathBuf;

use anyhow::Result;
use xshell::cmd;

use crate::paths::{cache, shell, target, workspace};

/// Installs the last commit unless it is there already, and returns the folder of its programs.
pub fn install_from_git() -> Result<PathBuf> {
    let (shell, url) = (shell()?, format!("file://{}", workspace().display()));
    // Cargo would take an earlier commit's build of these for fresh.
    let build = target().join("install");
    if build.exists() {
        cmd!(shell, "cargo clean --quiet --target-dir {build} -p minerguard -p minerguard-common -p minerguard-ebpf -p minerguard-models").run()?;
    }
    let root = shell.create_dir(cache()?.join("install"))?;
    shell.change_dir(&root);
    // Optimising it would take ten minutes more.
    cmd!(shell, "cargo install --quiet --debug --locked --git {url} minerguard --root {root} --target-dir {build}").run()?;
    Ok(root.join("bin"))
}
