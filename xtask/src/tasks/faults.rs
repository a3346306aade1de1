//! `cargo xtask faults`: kills an acting sensor again and again, and each time looks at what it
//! has left, before another starts.

use std::{
    collections::BTreeMap,
    fs,
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use indicatif::ProgressIterator;
use minerguard_lab::{Browser, Engine, Page};
use rand::random_range;
use rustix::process::Signal;
use serde_json::Value;

use super::build_for_rig;
use crate::{
    install,
    rig::{self, Sensor, held, start_page},
};

const MINER: &str = "cryptonight-wasm";
/// For a tab to be free again.
const DEADLINE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 200)]
    kills: usize,
}

pub fn main(args: &Args) -> Result<()> {
    install::lab(&[Engine::Chromium])?;
    build_for_rig()?;
    minerguard_lab::build(&[MINER])?;
    rig::ask_for_sudo()?;
    let browser = Browser::launch(Engine::Chromium)?;
    let pid = start_page(&browser, &Page::new(MINER))?.pid();
    let (home, nests) = (held::cgroups(pid)?, held::nests());
    let settings = |round: usize| {
        let action = ["freeze", "throttle"][round % 2];
        format!(
            "confirm-after = '1s'\naction = '{action}'\naction-expires = '2s'\nactions-per-hour = 100000"
        )
    };
    let mut sensor = Sensor::acting_on(&[pid], &settings(1))?;
    let (mut caught, mut slowest, mut events) = (BTreeMap::<_, u32>::new(), Duration::ZERO, 0);
    for round in (0..args.kills).progress() {
        let aim = wait_for_a_moment(round, sensor.state_dir.path())?;
        let was_held = held::is_nested(pid)?;
        sensor.process.signal(Signal::KILL)?;
        let killed = Instant::now();
        sensor.process.wait()?;
        let is_clean = || {
            anyhow::Ok(
                held::cgroups(pid)? == home
                    && held::nests() == nests
                    && notes(sensor.state_dir.path()) == 0,
            )
        };
        while !is_clean()? {
            ensure!(
                killed.elapsed() < DEADLINE,
                "kill {round}, {aim}, left {:?}",
                held::nests()
            );
            sleep(Duration::from_millis(1));
        }
        slowest = slowest.max(killed.elapsed());
        ensure!(
            held::load(pid, Duration::from_millis(200))? > 0.0,
            "kill {round}, {aim}, left the tab frozen"
        );
        events += check_store(&sensor, pid).with_context(|| format!("kill {round}, {aim}"))?;
        *caught.entry((aim, was_held)).or_default() += 1;
        sensor.restart(&[pid], &settings(round))?;
    }
    for ((aim, was_held), count) in caught {
        println!(
            "{count:4} kills {aim}, with the tab {}",
            if was_held { "held" } else { "free" }
        );
    }
    println!(
        "No frozen tab or stray cgroup; the slowest clean-up took at most {slowest:.2?}. All {events} events of incidents were in the store."
    );
    Ok(())
}

fn notes(state_dir: &Path) -> usize {
    let files = fs::read_dir(state_dir.join("holds"))
        .into_iter()
        .flatten()
        .flatten();
    files
        .filter(|file| file.path().extension().is_some())
        .count()
}

/// An action or a write takes milliseconds, so moments that were all evenly drawn would miss them.
fn wait_for_a_moment(round: usize, state_dir: &Path) -> Result<&'static str> {
    let soon_after = |has_begun: &dyn Fn() -> bool, most_micros| {
        let started = Instant::now();
        while !has_begun() {
            ensure!(started.elapsed() < rig::PATIENCE, "the sensor never acted");
            sleep(Duration::from_micros(100));
        }
        sleep(Duration::from_micros(random_range(0..most_micros)));
        Ok(())
    };
    let is_acting = || notes(state_dir) > 0;
    match round / 2 % 4 {
        0 => soon_after(&|| true, 6_000_000).map(|()| "in the first 6 s"),
        1 => soon_after(&is_acting, 3000).map(|()| "within 3 ms of the start of an action"),
        2 => soon_after(&is_acting, 3_000_000).map(|()| "within 3 s of the start of an action"),
        _ => soon_after(&|| state_dir.join("incidents.db-journal").exists(), 3000)
            .map(|()| "within 3 ms of the start of a write"),
    }
}

/// Every event that names an incident must be in the store. Returns their number.
fn check_store(sensor: &Sensor, pid: u32) -> Result<usize> {
    let (incidents, mut events) = (sensor.incidents()?, sensor.events(pid)?);
    events.retain(|event| event["minerguard"]["incident"].is_string());
    for event in &events {
        let incident = incidents
            .iter()
            .find(|it| it["id"] == event["minerguard"]["incident"]);
        let steps = incident.and_then(|it| it["actions"].as_array());
        let is_it = |step: &Value| {
            step["at"] == event["@timestamp"] && step["action"] == event["event"]["action"]
        };
        ensure!(
            steps.is_some_and(|steps| steps.iter().any(is_it)),
            "the store has lost {event}"
        );
    }
    Ok(events.len())
}
