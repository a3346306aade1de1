//! `cargo xtask bench`: how soon a miner is suspect, how well a throttle holds, and what the sensor costs.

mod cost;
mod latency;
mod throttling;
mod usage;

use std::{io, time::Duration};

use anyhow::Result;

use super::{build_for_rig, corpus::ENGINES};
use crate::{install, rig};

#[derive(clap::Args)]
pub struct Args {
    /// Run only this part
    #[arg(value_parser = ["latency", "throttling", "cost"])]
    part: Option<String>,
    /// Rounds of the cost measurement, each of 60 s
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

pub fn main(args: &Args) -> Result<()> {
    install::lab(&ENGINES)?;
    build_for_rig()?;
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
    Ok(())
}

/// The kernel times BPF programs for as long as a descriptor is held, so no sysctl changes.
pub fn time_bpf() -> Result<()> {
    let _timing = aya::sys::enable_stats(aya::sys::Stats::RunTime)?;
    eprintln!("timing");
    io::copy(&mut io::stdin(), &mut io::sink())?;
    Ok(())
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
