//! `minerguard replay`: a recording's decisions. Nothing here can touch a process.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};

use super::{each_snapshot, flags};
use crate::{
    config::Config,
    detect::{Detector, Rationing},
    recording::Reader,
    report::events,
};

/// The recording's own settings apply, unless a flag or a config that you name gives others.
#[derive(clap::Args)]
pub struct Args {
    /// A file made by `minerguard record`
    recording: PathBuf,
    /// A TOML config whose settings replace the recording's
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use only those bursts of a continuous recording that `run` would have taken, at times that
    /// follow from this number
    #[arg(long, value_name = "SEED")]
    rationed: Option<u64>,
    #[command(flatten)]
    detection: flags::Detection,
}

pub fn main(args: Args) -> Result<()> {
    let named = args
        .config
        .as_deref()
        .map(|path| Config::load(Some(path)))
        .transpose()?;
    let config = args.detection.over(named.unwrap_or_default());
    let mut reader = Reader::open(&args.recording)?;
    ensure!(
        args.rationed.is_none() || reader.header.continuous,
        "{:?} is rationed already; --rationed is for recordings made with --continuous",
        args.recording
    );
    let mut rationing = args.rationed.map(Rationing::new);
    let model = config.load_model()?;
    let (version, recorded) = (&model.metadata().version, &reader.header.model_version);
    if version != recorded {
        tracing::warn!(
            "recorded with model {recorded:?} and replayed with {version:?}, so decisions may differ"
        );
    }
    let mut detector = Detector::new(config.policy(reader.header.policy));
    let mut out = io::BufWriter::new(io::stdout().lock());
    let mut unscored = 0;
    each_snapshot(&mut reader, |mut snapshot| {
        if let Some(rationing) = &mut rationing {
            rationing.thin(&mut snapshot);
        }
        let decision = detector.step(&snapshot, |features| model.score(&features.0));
        if let Some(rationing) = &mut rationing {
            rationing.plan(&snapshot, &detector);
        }
        unscored += decision
            .windows
            .iter()
            .filter(|window| window.score.is_none())
            .count();
        Ok(events::write_all(
            &mut out,
            &snapshot,
            &decision.events,
            version,
        )?)
    })?;
    if unscored > 0 {
        tracing::warn!(
            "{unscored} windows lack a feature that the model needs, and were not scored"
        );
    }
    Ok(out.flush()?)
}
