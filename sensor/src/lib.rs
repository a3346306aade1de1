//! The sensor. Data flows one way: `collect` (or a `recording`) yields snapshots, `detect` turns
//! them into decisions, and `report` shows those. This library serves the `minerguard` program
//! and its tests, and is no stable interface.

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
compile_error!(
    "minerguard runs only on x86-64 Linux: its probes and model know no other processor"
);

pub mod collect;
pub mod commands;
pub mod config;
pub mod detect;
mod instruction;
mod profile;
pub mod recording;
pub mod report;
pub mod sensor;
pub mod snapshot;
mod sys;
mod timer;
