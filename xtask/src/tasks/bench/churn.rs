//! An hour in which renderers and miners come and go, with scrapes and reloads between.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::{header, start_sensor};
use crate::rig::{
    stand_in::{self, Crowd},
    wait_until,
};

const READING_EVERY: Duration = Duration::from_secs(300);
const READINGS: u32 = 12;
const BATCH: usize = 100;
/// It and other sensors on the machine do not see each other's renderers.
const SETTINGS: &str = "confirm-after = '2s'\nbuilt-in-renderers = false\n[[renderers]]\nbrowser = 'churn'\nfirst-argument = '--churn'";

pub fn report() -> Result<()> {
    let sensor = start_sensor(SETTINGS)?;
    let watched = || {
        let page = sensor.metrics()?;
        let ours = page
            .lines()
            .filter(|it| it.starts_with(r#"minerguard_renderers{browser="churn""#));
        ours.map(|it| Ok(it.rsplit(' ').next().unwrap_or_default().parse::<usize>()?))
            .sum::<Result<usize>>()
    };
    header(&[
        "Minutes",
        "Renderers",
        "Miners",
        "Descriptors",
        "Written memory, KiB",
    ]);
    let (started, mut renderers, mut miners) = (Instant::now(), 0, 0);
    for reading in 1..=READINGS {
        while started.elapsed() < READING_EVERY * reading {
            let miner = stand_in::start(stand_in::program(), &["--churn", "slow-hash"])?;
            while !sensor.actions(miner.pid())?.ends_with("confirmed") {
                let crowd = Crowd::start(BATCH, &["--churn"])?;
                wait_until("all to be watched", || Ok(watched()? > BATCH))?;
                drop(crowd);
                wait_until("all to be forgotten", || Ok(watched()? == 1))?;
                renderers += BATCH;
            }
            drop(miner);
            wait_until("the miner to be forgotten", || Ok(watched()? == 0))?;
            sensor.tell("reload")?;
            miners += 1;
        }
        let (descriptors, memory) = sensor.holdings()?;
        println!(
            "| {} | {renderers} | {miners} | {descriptors} | {memory} |",
            started.elapsed().as_secs() / 60
        );
    }
    Ok(())
}
