//! `minerguard release`: undoes a throttle or freeze, through the sensor or without it.

use std::{
    io::{self, Write},
    path::Path,
};

use anyhow::{Context, Result, bail};

use super::flags;
use crate::{
    report::control::{Reply, Request, client},
    respond::journal::Journal,
    snapshot::Pid,
};

/// A running sensor then spares the tab for `action-expires`.
#[derive(clap::Args)]
pub struct Args {
    /// The renderer, as `minerguard status` lists it
    #[arg(required_unless_present = "all")]
    pid: Option<Pid>,
    /// Release every renderer
    #[arg(long, conflicts_with = "pid")]
    all: bool,
    #[command(flatten)]
    place: flags::Place,
}

pub fn main(args: Args) -> Result<()> {
    let state_dir = args.place.state_dir()?;
    let released = match client::exchange(&state_dir, &Request::Release(args.pid)) {
        Ok(Reply::Released(pids)) => pids,
        Ok(reply) => bail!(reply.into_error()),
        Err(error) => {
            if !error.is::<client::NoSensor>() {
                tracing::warn!("{error:#}; going on without it");
            }
            sweep(&state_dir, args.pid)?
        }
    };
    let mut out = io::stdout().lock();
    match args.pid {
        _ if !released.is_empty() => {}
        Some(pid) => bail!("process {pid} is not throttled or frozen"),
        None => writeln!(out, "No tab is throttled or frozen.")?,
    }
    for pid in released {
        writeln!(out, "Released process {pid}.")?;
    }
    Ok(())
}

fn sweep(state_dir: &Path, only: Option<Pid>) -> Result<Vec<Pid>> {
    match Journal::open(state_dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            tracing::warn!("no sensor has ever run in {state_dir:?}; is that its --state-dir?");
            Ok(Vec::new())
        }
        journal => journal
            .with_context(|| format!("cannot use {state_dir:?} (run as root)"))?
            .sweep(only),
    }
}
