//! The built programs on the real kernel and with real browsers. `cargo xtask test` builds and installs what these need.

mod access;
mod actions;
mod annotations;
mod asking;
mod browsers;
mod crawling;
mod discovery;
mod faults;
mod fleet;
mod intercepting;
mod kubernetes;
mod measuring;
mod model_card;
mod packages;
mod reload;
mod safeguards;
mod scanning;
mod service;

use std::process::Command;

use anyhow::Result;
use xtask::rig::Running;

/// Runs to its end, and returns whether it succeeded and everything that it printed.
fn finish(command: &mut Command) -> Result<(bool, String)> {
    let mut process = Running::start(command)?;
    let succeeded = process.wait()?.success();
    Ok((
        succeeded,
        format!("{}\n{}", process.stdout().join("\n"), process.stderr()),
    ))
}
