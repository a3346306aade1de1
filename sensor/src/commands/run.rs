//! `minerguard run`: the sensor as a service.

use std::{panic, pin::pin, process};

use anyhow::{Result, bail};
use tokio::sync::{mpsc, watch};

use super::{flags, stop_signal};
use crate::{
    config::Listen,
    detect::Pace,
    report::{control::server::Server, listener, metrics::Metrics},
    respond::Responder,
    sensor::Sensor,
    service::Service,
    snapshot::Pid,
    sys,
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
    #[command(flatten)]
    action: flags::Action,
    /// Watch this renderer alone, to try an action out; may be repeated
    #[arg(long)]
    pid: Vec<Pid>,
}

pub async fn main(args: Args) -> Result<()> {
    let mut config = args
        .action
        .over(args.detection.over(args.state_dir.over(args.file.load()?)));
    config.listen = args.listen.or(config.listen);
    let mut stop = pin!(stop_signal()?);
    let sensor = Sensor::start(&config, Pace::Rationed, args.pid)?;
    abort_on_panic();
    let version = sensor.model.metadata().version.clone();

    let (queries, mut waiting) = mpsc::channel(16);
    let (questions, open_questions) = watch::channel(Vec::new());
    let _control = Server::start(config.state_dir(), queries.clone(), open_questions)?;
    let responder = Responder::start(
        config.responses(),
        config.state_dir(),
        config.allow_list(),
        questions,
    )?;
    let (mut listener, address) = listener::spawn(config.listen(), queries)?;
    let mut metrics = Metrics::new(&version)?;
    metrics.set_process("sensor", Some(process::id()));
    metrics.set_process("listener", listener.id());
    metrics.set_process("guardian", responder.guardian());
    let confirm_after = humantime::format_duration(sensor.detector.policy.confirm_after);
    let action: &str = config.responses().action.into();
    let mut service = Service {
        sensor,
        responder,
        metrics,
    };
    sys::release_start_up_memory();
    tracing::info!(
        "watching with model {version:?}, confirming after {confirm_after}, action {action}; metrics at http://{address}/metrics"
    );

    service.step()?;
    loop {
        tokio::select! {
            biased;
            () = &mut stop => return service.stop(),
            status = listener.wait() => {
                service.stop()?;
                bail!("the HTTP listener ended ({})", status?);
            }
            replaced = service.responder.guardian_replaced() => {
                replaced?;
                service.metrics.set_process("guardian", service.responder.guardian());
                service.settle()?;
            }
            () = service.sensor.due() => service.step()?,
            Some(query) = waiting.recv() => {
                let _ = query.reply.send(service.answer(query.request, query.peer)?);
            }
        }
    }
}

/// The runtime would outlive a task that panics, and the sensor would then only look alive.
fn abort_on_panic() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        report(panic);
        process::abort();
    }));
}
