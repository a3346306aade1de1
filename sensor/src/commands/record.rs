//! `minerguard record`: watches as `run` does, and saves every snapshot.

use std::{future, io, path::PathBuf, pin::pin, time::Duration};

use anyhow::{Context, Result, bail};

use super::{flags, stop_signal};
use crate::{
    detect::Pace,
    recording::{Header, Writer},
    report::events,
    sensor::Sensor,
    snapshot::Pid,
    sys,
};

#[derive(clap::Args)]
pub struct Args {
    /// The file to create
    recording: PathBuf,
    /// Stop after this long [default: at Ctrl-C]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    duration: Option<Duration>,
    /// Record this renderer alone; may be repeated
    #[arg(long)]
    pid: Vec<Pid>,
    /// Sample busy renderers without a pause, to gather training data
    #[arg(long)]
    continuous: bool,
    /// Take a glance before each window, for the benchmark that compares them
    #[arg(long, hide = true, requires = "continuous")]
    glances: bool,
    #[command(flatten)]
    file: flags::ConfigFile,
    #[command(flatten)]
    detection: flags::Detection,
}

pub async fn main(args: Args) -> Result<()> {
    let config = args.detection.over(args.file.load()?);
    let mut stop = pin!(stop_signal()?);
    let pace = match (args.continuous, args.glances) {
        (true, true) => Pace::Paired,
        (true, false) => Pace::Continuous,
        (false, _) => Pace::Rationed,
    };
    let mut sensor = Sensor::start(&config, pace, args.pid.clone())?;
    let (mut snapshot, mut decision) = sensor.step()?;
    if let Some(pid) = args
        .pid
        .iter()
        .find(|pid| !sensor.detector.tabs.contains_key(pid))
    {
        bail!("process {pid} is not a renderer; `minerguard status` lists them");
    }
    let header = Header {
        architecture: std::env::consts::ARCH.into(),
        model_version: sensor.model.metadata().version.clone(),
        policy: sensor.detector.policy,
        continuous: args.continuous,
    };
    let mut writer = Writer::create(&args.recording, &header)?;
    sys::release_start_up_memory();
    tracing::info!("recording to {:?}", args.recording);
    let mut time_is_up = pin!(async {
        match args.duration {
            Some(duration) => tokio::time::sleep(duration).await,
            None => future::pending().await,
        }
    });
    loop {
        writer.write(&snapshot)?;
        events::write_all(
            &mut io::stdout(),
            &snapshot,
            &decision.events,
            &header.model_version,
        )
        .context("cannot write an event to stdout")?;
        if let Some(problem) = sensor.collector.health().blindness() {
            writer.finish()?;
            bail!("the recording stops here: {problem}");
        }
        tokio::select! {
            () = &mut stop => break,
            () = &mut time_is_up => break,
            () = sensor.due() => (snapshot, decision) = sensor.step()?,
        }
    }
    Ok(writer.finish()?)
}
