//! How much slower a heavy honest page runs. A machine's speed drifts by more than the effect, so
//! the sensor is stopped and continued in short turns. Bursts that fall due while it is stopped
//! are taken in its next turn, which makes this an overestimate.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::Result;
use minerguard_lab::{Browser, Engine, Page, Tab};
use rustix::process::Signal;

use super::start_sensor;
use crate::rig::start_page;

const PAIRS: usize = 400;
const TURN: Duration = Duration::from_millis(300);

/// Steps a second, timed from one of the page's reports to another.
fn speed(tab: &Tab) -> f64 {
    let next_report = || {
        let steps = tab.steps();
        while tab.steps() == steps {
            sleep(Duration::from_micros(200));
        }
        (tab.steps(), Instant::now())
    };
    let (before, since) = next_report();
    sleep(TURN);
    let (after, until) = next_report();
    (after - before) as f64 / (until - since).as_secs_f64()
}

pub fn report() -> Result<()> {
    let (browser, mut sensor) = (Browser::launch(Engine::Chromium)?, start_sensor("")?);
    let tab = start_page(
        &browser,
        &Page::new("chess-perft").report_every(Duration::from_millis(20)),
    )?;
    sleep(Duration::from_secs(50));
    let mut losses = Vec::new();
    for _ in 0..PAIRS {
        let (mut speeds, first) = ([0.0; 2], usize::from(rand::random::<bool>()));
        for turn in [first, 1 - first] {
            sensor.process.signal([Signal::STOP, Signal::CONT][turn])?;
            speeds[turn] = speed(&tab);
        }
        losses.push((speeds[0] / speeds[1]).ln() * 100.0);
    }
    let count = PAIRS as f64;
    let mean = losses.iter().sum::<f64>() / count;
    let variance = losses.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0);
    let margin = 1.96 * (variance / count).sqrt();
    println!(
        "\nThe page is {mean:.2}% slower (95% interval {:.2} to {:.2}).",
        mean - margin,
        mean + margin
    );
    Ok(())
}
