//! When and where each workload of a recording started. It is kept in a file beside the recording.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// The times are comparable with a snapshot's `unix_us`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Start {
    pub workload: String,
    pub pid: u32,
    /// When the page was told to load and run it.
    pub ordered_unix_us: u64,
    /// When the page reported its first slice of work.
    pub first_step_unix_us: u64,
    /// The share of a core that the renderer used from then on.
    pub share: f64,
}

impl Start {
    /// How long the page took to its first slice of work.
    pub fn set_up(&self) -> Duration {
        Duration::from_micros(self.first_step_unix_us.saturating_sub(self.ordered_unix_us))
    }

    pub fn file(recording: &Path) -> PathBuf {
        recording.with_extension("json")
    }

    /// One for each tab, in the order of the run's visits.
    pub fn read(recording: &Path) -> Result<Vec<Self>> {
        let file = Self::file(recording);
        let read = || anyhow::Ok(serde_json::from_slice(&fs::read(&file)?)?);
        read().with_context(|| format!("cannot read {}; run `cargo xtask record`", file.display()))
    }

    pub fn write(recording: &Path, starts: &[Self]) -> Result<()> {
        let file = Self::file(recording);
        fs::write(&file, serde_json::to_string(starts)? + "\n")
            .with_context(|| format!("cannot write {}", file.display()))
    }
}
