//! `minerguard run`: the sensor as a service.

use std::pin::pin;

use anyhow::{Result, bail};
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc,
};

use super::{flags, stop_signal};
use crate::{service::Service, snapshot::Pid, systemd::Manager};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    flags: flags::Service,
    /// Watch this renderer alone, to try an action out; may be repeated
    #[arg(long)]
    pid: Vec<Pid>,
}

pub async fn main(args: Args) -> Result<()> {
    let (mut stop, mut hangup) = (pin!(stop_signal()?), signal(SignalKind::hangup())?);
    let (queries, mut waiting) = mpsc::channel(16);
    let Args { flags, pid } = args;
    let load = move || Ok(flags.over(flags.file.load()?));
    let mut service = Service::start(Box::new(load), pid, queries)?;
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
