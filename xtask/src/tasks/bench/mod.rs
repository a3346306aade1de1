//! `cargo xtask bench`: how soon a miner is suspect, how well a throttle holds, and what the sensor
//! costs, and how it scales.

mod churn;
mod cost;
mod crowd;
mod fleet;
mod latency;
mod throttling;
mod usage;

use std::{io, time::Duration};

use anyhow::Result;

use super::{build_for_rig, build_static_sensor, corpus::ENGINES};
use crate::{
    install,
    paths::static_sensor,
    rig::{self, Sensor},
};

#[derive(clap::Args)]
pub struct Args {
    /// Run only this part; `churn`, which takes an hour, runs only when it is named
    #[arg(value_parser = ["latency", "throttling", "cost", "crowd", "fleet", "churn"])]
    part: Option<String>,
    /// Rounds of the cost measurement, each of 60 s
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

pub fn main(args: &Args) -> Result<()> {
    install::lab(&ENGINES)?;
    build_for_rig()?;
    build_static_sensor()?;
    minerguard_lab::build(&[])?;
    rig::ask_for_sudo()?;
    let wanted = |part: &str| args.part.as_ref().is_none_or(|only| only == part);
    if wanted("latency") {
        latency::report()?;
    }
    if wanted("throttling") {
        throttling::report()?;
    }
    if wanted("cost") {
        cost::report(args.rounds, Duration::from_secs(60))?;
    }
    if wanted("crowd") {
        crowd::report()?;
    }
    if wanted("fleet") {
        fleet::report()?;
    }
    if args.part.as_deref() == Some("churn") {
        churn::report()?;
    }
    Ok(())
}

/// The kernel times BPF programs for as long as a descriptor is held, so no sysctl changes.
pub fn time_bpf() -> Result<()> {
    let _timing = aya::sys::enable_stats(aya::sys::Stats::RunTime)?;
    eprintln!("timing");
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
}

/// The sensor as it is packaged. It only reports, so it may see every renderer.
fn start_sensor(settings: &str) -> Result<Sensor> {
    Sensor::configured(&static_sensor(), settings)
}

/// The median, and the range in brackets.
fn spread(values: impl IntoIterator<Item = f64>, decimals: usize) -> String {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    match values[..] {
        [] => "-".into(),
        [only] => format!("{only:.decimals$}"),
        [least, .., most] => {
            let median = (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0;
            format!("{median:.decimals$} ({least:.decimals$} to {most:.decimals$})")
        }
    }
}
