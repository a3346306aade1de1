//! 1,000 renderers, of which 50 are busy and 10 of those mine. The settings are the defaults.

use std::{
    collections::BTreeMap,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

use super::{header, spread, start_sensor};
use crate::rig::stand_in::Crowd;

const LENGTH: Duration = Duration::from_secs(200);
const SAMPLES: &str = "minerguard_samples_total";

pub fn report() -> Result<()> {
    let sensor = start_sensor("")?;
    let _quiet = Crowd::start(950, &["--type=renderer"])?;
    let started = Instant::now();
    let honest = Crowd::start(40, &["--type=renderer", "spin"])?;
    let miners = Crowd::start(10, &["--type=renderer", "hash"])?;
    let (mut suspect, mut confirmed) = (BTreeMap::new(), BTreeMap::new());
    let (mut last, mut rates) = ((started, 0.0), Vec::new());
    while started.elapsed() < LENGTH {
        sleep(Duration::from_millis(500));
        for pid in miners.pids() {
            let actions = sensor.actions(pid)?;
            for (action, times) in [("suspect", &mut suspect), ("confirmed", &mut confirmed)] {
                if actions.contains(action) {
                    times.entry(pid).or_insert(started.elapsed().as_secs_f64());
                }
            }
        }
        let (then, before) = last;
        if then.elapsed() >= Duration::from_secs(10) {
            let count = sensor.metric(SAMPLES)?;
            rates.push((count - before) / then.elapsed().as_secs_f64());
            last = (Instant::now(), count);
        }
    }
    for pid in honest.pids() {
        ensure!(
            sensor.actions(pid)?.is_empty(),
            "an honest stand-in was flagged"
        );
    }
    header(&[
        "Miners confirmed",
        "Seconds to `suspect`",
        "To `mining`",
        "Samples a second, over 10 s",
        "Lost",
    ]);
    println!(
        "| {} of 10 | {} | {} | {} | {} |",
        confirmed.len(),
        spread(suspect.into_values(), 0),
        spread(confirmed.into_values(), 0),
        spread(rates, 0),
        sensor.metric(r#"minerguard_lost_total{kind="sample"}"#)?,
    );
    Ok(())
}
