//! `minerguard run`: the sensor as a service.

use std::pin::pin;

use anyhow::{Result, bail};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc,
};

use super::{flags, stop_signal};
use crate::{
    config::{Config, Listen},
    service::Service,
    snapshot::Pid,
    systemd::Manager,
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

impl Args {
    fn config(&self) -> Result<Config> {
        let config = self.state_dir.clone().over(self.file.load()?);
        let config = self.detection.clone().over(config);
        Ok(Config {
            listen: self.listen.or(config.listen),
            ..self.action.clone().over(config)
        })
    }
}

pub async fn main(args: Args) -> Result<()> {
    let (mut stop, mut hangup) = (pin!(stop_signal()?), signal(SignalKind::hangup())?);
    let (queries, mut waiting) = mpsc::channel(16);
    let only = args.pid.clone();
    let mut service = Service::start(Box::new(move || args.config()), only, queries)?;
    let manager = Manager::new()?;
    service.step()?;
    manager.report(&service.summary())?;
    loop {
        tokio::select! {
            biased;
            () = &mut stop => return service.stop(),
            status = service.listener.ended() => {
                service.stop()?;
                bail!("the HTTP listener ended ({})", status?);
            }
            replaced = service.responder.guardian_replaced() => {
                replaced?;
                service.settle()?;
            }
            _ = hangup.recv() => {
                // A failure has been logged, and shows in a metric.
                let _ = service.reload();
                service.settle()?;
            }
            () = manager.due() => manager.report(&service.summary())?,
            () = service.sensor.due() => service.step()?,
            Some(query) = waiting.recv() => {
                let _ = query.reply.send(service.answer(query.request, query.peer)?);
            }
        }
    }
}
