//! Starts the `stand-in` program as a renderer.

use std::{ffi::OsStr, path::PathBuf, process::Command};

use anyhow::Result;

use super::Running;
use crate::paths::target;

pub fn program() -> PathBuf {
    target().join("debug/stand-in")
}

/// With Chromium's kind of command line.
pub fn renderer(behaviour: &str) -> Result<Running> {
    start(program(), &["--type=renderer", behaviour])
}

/// Returns once it has started its first thread.
pub fn start(program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<Running> {
    let mut process = Running::start(Command::new(program).args(arguments))?;
    process.wait_for_log("started")?;
    Ok(process)
}
