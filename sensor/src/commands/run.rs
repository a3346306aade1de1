//! `minerguard run`: the sensor as a service.

use std::{io, panic, pin::pin, process};

use anyhow::{Context, Result, bail};
use tokio::sync::mpsc;

use super::{flags, stop_signal};
use crate::{
    config::{Listen, Response},
    detect::Pace,
    report::{
        control::{self, Peer, Reply, Request},
        events, listener,
        metrics::Metrics,
        status::Status,
    },
    sensor::Sensor,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    file: flags::ConfigFile,
    /// Where to serve /metrics, /healthz and /readyz [default: 127.0.0.1:9747]
    #[arg(long, env = "MINERGUARD_LISTEN", value_name = "ADDR")]
    listen: Option<Listen>,
    #[command(flatten)]
    state_dir: flags::StateDir,
    #[command(flatten)]
    detection: flags::Detection,
    /// What to do about a miner, besides reporting it [default: none]
    #[arg(long, env = "MINERGUARD_ACTION")]
    action: Option<Response>,
}

pub async fn main(args: Args) -> Result<()> {
    let mut config = args.detection.over(args.state_dir.over(args.file.load()?));
    config.listen = args.listen.or(config.listen);
    config.action = args.action.or(config.action);
    let mut stop = pin!(stop_signal()?);
    let mut sensor = Sensor::start(&config, Pace::Rationed, Vec::new())?;
    abort_on_panic();
    let version = sensor.model.metadata().version.clone();

    let (queries, mut waiting) = mpsc::channel(16);
    let _control = control::Server::start(config.state_dir(), queries.clone())?;
    let (mut listener, address) = listener::spawn(config.listen(), queries)?;
    let mut metrics = Metrics::new(&version, listener.id().context("the HTTP listener ended")?)?;
    let confirm_after = humantime::format_duration(sensor.detector.policy.confirm_after);
    tracing::info!(
        "watching with model {version:?}, confirming after {confirm_after}; metrics at http://{address}/metrics"
    );

    loop {
        let (snapshot, decision) = sensor.step()?;
        metrics.count(&snapshot, &decision);
        events::write(&mut io::stdout(), &snapshot, &decision.events, &version)
            .context("cannot write an event to stdout")?;
        loop {
            tokio::select! {
                biased;
                () = &mut stop => return Ok(()),
                status = listener.wait() => bail!("the HTTP listener ended ({})", status?),
                () = sensor.due() => break,
                Some(query) = waiting.recv() => {
                    let reply = answer(query.request, query.peer, &mut sensor, &mut metrics)?;
                    let _ = query.reply.send(reply);
                }
            }
        }
    }
}

fn answer(
    request: Request,
    peer: Peer,
    sensor: &mut Sensor,
    metrics: &mut Metrics,
) -> Result<Reply> {
    let health = sensor.collector.health();
    let user = match (request, peer) {
        (Request::Metrics, _) => {
            return Ok(Reply::Metrics(metrics.render(&sensor.detector, &health)?));
        }
        (Request::Ready, _) => {
            return Ok(health
                .blindness()
                .map_or(Reply::Ready, |why| Reply::NotReady(why.into())));
        }
        (Request::Status, Peer::Network) => {
            return Ok(Reply::Refused("not over the network".into()));
        }
        (Request::Status, Peer::Administrator) => None,
        (Request::Status, Peer::User(uid)) => Some(uid),
    };
    let version = &sensor.model.metadata().version;
    Ok(Reply::Status(Box::new(Status::new(
        &sensor.detector,
        version,
        health.sources,
        user,
    ))))
}

/// The runtime would outlive a task that panics, and the sensor would then only look alive.
fn abort_on_panic() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report(panic);
        process::abort();
    }));
}
