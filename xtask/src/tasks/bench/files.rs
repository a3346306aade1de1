//! `replay` and `export` on the lab's hour of browsing, and on that hour ten times over.

use std::{fmt::Write, path::Path, time::Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use xshell::cmd;

use super::{header, median, spread};
use crate::{
    install,
    paths::{shell, static_sensor, workspace},
};

const HOUR: &str = "lab/recordings/hashing/browsing/browsing.chromium.20.mixed.rec";

/// Each hour finds its renderers anew.
fn repeat(hour: &Path, times: u64, out: &Path) -> Result<()> {
    let shell = shell()?;
    let text = cmd!(shell, "zstd --decompress --stdout {hour}").read()?;
    let (first, snapshots) = text.split_once('\n').context("it is empty")?;
    let snapshots: Vec<Value> = snapshots
        .lines()
        .map(str::parse)
        .collect::<Result<_, _>>()?;
    let time = |snapshot: &Value| snapshot["at_us"].as_u64().context("no time");
    let (length, mut text) = (
        time(snapshots.last().context("no snapshot")?)?,
        format!("{first}\n"),
    );
    for round in 0..times {
        for mut snapshot in snapshots.iter().cloned() {
            snapshot["at_us"] = json!(time(&snapshot)? + round * length);
            writeln!(text, "{snapshot}")?;
        }
    }
    Ok(cmd!(shell, "zstd -6 --quiet -o {out}")
        .stdin(text)
        .quiet()
        .run()?)
}

pub fn report() -> Result<()> {
    install::programs(&[("time", "time"), ("zstd", "zstd")])?;
    let (shell, sensor, folder) = (shell()?, static_sensor(), tempfile::tempdir()?);
    let (hour, ten) = (workspace().join(HOUR), folder.path().join("ten.rec"));
    repeat(&hour, 10, &ten)?;
    header(&["Command", "Hours", "Seconds", "Peak memory, MiB"]);
    for command in ["replay", "export"] {
        for (hours, file) in [(1, &hour), (10, &ten)] {
            let (mut times, mut peaks) = (Vec::new(), Vec::new());
            for _ in 0..5 {
                let started = Instant::now();
                let log = cmd!(shell, "time --format=%M {sensor} {command} {file}")
                    .ignore_stdout()
                    .read_stderr()?;
                times.push(started.elapsed().as_secs_f64());
                peaks.push(log.lines().last().context("no peak")?.parse::<f64>()? / 1024.0);
            }
            println!(
                "| `{command}` | {hours} | {} | {:.1} |",
                spread(times, 2),
                median(peaks)
            );
        }
    }
    Ok(())
}
