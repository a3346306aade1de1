//! `minerguard export`: the feature table of recordings, one window a row.

use std::{io, path::PathBuf};

use anyhow::Result;
use minerguard_models::Model;

use super::each_snapshot;
use crate::{
    detect::{Detector, features::NAMES},
    recording::Reader,
};

const LEADING: [&str; 8] = [
    "label",
    "family",
    "recording",
    "architecture",
    "browser",
    "pid",
    "seconds",
    "score",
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
    /// Fill the `score` column with this model [default: the built-in one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
}

pub fn main(args: Args) -> Result<()> {
    let model = match &args.model {
        Some(path) => Model::open(path, &NAMES)?,
        None => Model::embedded(&NAMES)?,
    };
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
        let mut detector = Detector::new(reader.header.policy);
        each_snapshot(&mut reader, |snapshot| {
            let seconds = snapshot.at.as_millis() as f64 / 1000.0;
            let decision = detector.step(&snapshot, |features| model.score(&features.0));
            for window in decision.windows {
                let place = (inert(&window.browser), window.pid, seconds);
                table.serialize((&source, place, window.score, window.features.0))?;
            }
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
