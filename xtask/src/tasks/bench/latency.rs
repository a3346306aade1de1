//! The time from a quiet tab's first order to mine until the `suspect` event, on pages that the
//! model never trained on. It includes the page's loading of its own code.

use std::{
    thread,
    time::{Duration, Instant},
};

use anyhow::Result;
use minerguard_lab::{Browser, Class, Page, Tab};

use super::{spread, start_sensor};
use crate::{
    rig::Sensor,
    tasks::corpus::{ENGINES, Run, Variant},
};

/// A miner that takes longer counts as missed.
const GIVE_UP: Duration = Duration::from_secs(30);

pub fn report() -> Result<()> {
    let mut runs = Run::all()?;
    runs.retain(|run| run.is_final_test && run.workload.class == Class::Mining);
    // One for each page and browser.
    runs.retain(|run| run.percent == 100 && run.variant == Variant::Plain);
    let sensor = start_sensor("")?;
    println!(
        "\n| Browser | Speed | Pages | Seconds to `suspect` | Not within {} s |",
        GIVE_UP.as_secs()
    );
    println!("|---|---|---|---|---|");
    for engine in ENGINES {
        for percent in [100, 10] {
            let browser = Browser::launch(engine)?;
            let runs = runs.iter().filter(|run| run.engine == engine);
            let open = |run: &Run| {
                browser.open(&Page::new(&run.workload.name).share(f64::from(percent) / 100.0))
            };
            let tabs: Vec<_> = runs.clone().map(open).collect::<Result<_>>()?;
            let (mut times, mut missed) = (Vec::new(), Vec::new());
            for (run, tab) in runs.zip(&tabs) {
                match time_to_suspect(&sensor, tab)? {
                    Some(time) => times.push(time.as_secs_f64()),
                    None => missed.push(run.workload.name.as_str()),
                }
            }
            let missed = if missed.is_empty() {
                "-".into()
            } else {
                missed.join(", ")
            };
            println!(
                "| {engine} | {percent}% | {} | {} | {missed} |",
                tabs.len(),
                spread(times, 2)
            );
        }
    }
    Ok(())
}

fn time_to_suspect(sensor: &Sensor, tab: &Tab) -> Result<Option<Duration>> {
    sensor.wait_for_state(tab.pid(), "quiet")?;
    // Otherwise each start would come at the same point in the sensor's tick.
    thread::sleep(Duration::from_millis(
        1000 + u64::from(tab.pid()) * 377 % 1000,
    ));
    let started = Instant::now();
    tab.start()?;
    while sensor.events(tab.pid())?.is_empty() && started.elapsed() < GIVE_UP {
        thread::sleep(Duration::from_millis(10));
    }
    let time = started.elapsed();
    tab.wait_running(GIVE_UP)?;
    tab.close();
    Ok((time < GIVE_UP).then_some(time))
}
