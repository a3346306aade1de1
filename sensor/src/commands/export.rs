//! `minerguard export`: the feature table of recordings, one window a row.

use std::{collections::HashMap, io, path::PathBuf};

use anyhow::Result;

use super::each_snapshot;
use crate::{
    detect::features::{Features, NAMES},
    recording::Reader,
};

const LEADING: [&str; 7] = [
    "label",
    "family",
    "recording",
    "architecture",
    "browser",
    "pid",
    "seconds",
];

#[derive(clap::Args)]
pub struct Args {
    /// Files made by `minerguard record`
    #[arg(required = true)]
    recordings: Vec<PathBuf>,
    /// What the recorded renderers were doing, for minerguard-train
    #[arg(long, value_parser = ["mining", "honest"])]
    label: Option<String>,
    /// The algorithm or program; training keeps a family's rows together [default: the file's name]
    #[arg(long)]
    family: Option<String>,
}

pub fn main(args: Args) -> Result<()> {
    let mut table = csv::WriterBuilder::new()
        .has_headers(false)
        .from_writer(io::stdout().lock());
    for (index, path) in args.recordings.iter().enumerate() {
        let mut reader = Reader::open(path)?;
        if index == 0 {
            table.write_record(LEADING.into_iter().chain(NAMES.iter().map(String::as_str)))?;
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let label = args.label.as_deref().unwrap_or_default();
        let source = [
            label,
            args.family.as_deref().unwrap_or(&name),
            &name,
            &reader.header.architecture,
        ]
        .map(inert);
        let mut browsers = HashMap::new();
        each_snapshot(&mut reader, |snapshot| {
            for burst in &snapshot.bursts {
                if let Some(features) = Features::of(burst) {
                    let seconds = snapshot.at.as_millis() as f64 / 1000.0;
                    table.serialize((
                        &source,
                        browsers.get(&burst.pid),
                        burst.pid,
                        seconds,
                        features.0,
                    ))?;
                }
            }
            for pid in &snapshot.ended {
                browsers.remove(pid);
            }
            browsers.extend(
                snapshot
                    .found
                    .iter()
                    .map(|renderer| (renderer.pid, inert(&renderer.browser))),
            );
            Ok(())
        })?;
    }
    Ok(table.flush()?)
}

/// Keeps a spreadsheet from running the text as a formula, and a terminal from obeying it.
fn inert(text: &str) -> String {
    let quote = if text.trim_start().starts_with(['=', '+', '-', '@']) {
        "'"
    } else {
        ""
    };
    format!("{quote}{}", text.replace(char::is_control, "\u{fffd}"))
}
