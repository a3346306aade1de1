//! Real pages in real browsers.

use std::{fs, process::Command, time::Duration};

use anyhow::Result;
use minerguard_lab::{Browser, Engine, PRIVATE, Page};
use xshell::cmd;
use xtask::{
    install,
    paths::{built, shell},
    rig::{self, Prometheus, Running, Sensor, privileged, start_page, wait_until},
    tasks::demo,
};

const SOON: [&str; 2] = ["--confirm-after", "5s"];

/// The miner is confirmed and Prometheus sees it; the honest page is sampled and left alone.
fn catches(engine: Engine, name: &str, miner: &Page, honest: &Page) -> Result<()> {
    let mut sensor = Sensor::start(&SOON)?;
    let prometheus = Prometheus::scraping(&[sensor.address], Duration::from_secs(1))?;
    let browser = Browser::launch(engine)?;
    let (honest, miner) = (start_page(&browser, honest)?, start_page(&browser, miner)?);

    let event = sensor.wait_for_event(miner.pid(), "confirmed")?;
    assert_eq!(event["event"]["kind"], "alert");
    assert_eq!(event["minerguard"]["browser"], name);
    assert_eq!(
        event["user"]["id"],
        rustix::process::getuid().as_raw().to_string()
    );
    let origins = Vec::from_iter((engine == Engine::Chromium).then(|| miner.origin()));
    assert_eq!(event["minerguard"]["origins"], serde_json::json!(origins));
    assert!(event["minerguard"]["cpu_seconds"].as_f64() > Some(0.0));
    assert!(event["minerguard"]["evidence"]["os_page_fault_rate"].is_number());
    let own_series = format!("minerguard_miner_score{{pid='{}'}}", miner.pid());
    wait_until("Prometheus to see the miner", || {
        Ok(prometheus.query(&own_series)? > Some(0.5))
    })?;
    assert_eq!(
        prometheus.query("sum(minerguard_detections_total)")?,
        Some(1.0)
    );
    assert_eq!(
        prometheus.query(&format!(
            "minerguard_renderers{{browser='{name}',state='mining'}}"
        ))?,
        Some(1.0)
    );
    assert!(prometheus.query("sum(minerguard_stolen_cpu_seconds_total)")? > Some(0.0));
    let (shell, promtool) = (shell()?, install::promtool()?);
    cmd!(shell, "{promtool} check metrics")
        .stdin(sensor.metrics()?)
        .run()?;

    assert_eq!(sensor.wait_for_windows(honest.pid(), 4)?["state"], "busy");
    assert_eq!(sensor.events(honest.pid())?, [] as [serde_json::Value; 0]);

    drop(browser);
    sensor.wait_for_event(miner.pid(), "ended")?;
    wait_until("the miner's series to go", || {
        Ok(prometheus.query(&own_series)?.is_none())
    })?;
    sensor.process.stop()?;
    let everything = sensor.process.stdout().join("\n") + &sensor.process.stderr();
    let honest_site = honest.origin().replace("http://", "");
    assert!(!everything.contains(PRIVATE) && !everything.contains(&honest_site));
    Ok(())
}

#[test]
fn the_demo_succeeds() -> Result<()> {
    demo::show()
}

#[test]
fn a_miner_in_chromium_is_caught() -> Result<()> {
    catches(
        Engine::Chromium,
        "chromium",
        &Page::new("sha256d-js"),
        &Page::new("sqlite-queries"),
    )
}

#[test]
fn a_miner_throttled_to_a_tenth_is_caught() -> Result<()> {
    let miner = Page::new("cryptonight-wasm").share(0.1);
    catches(
        Engine::Chromium,
        "chromium",
        &miner,
        &Page::new("avif-encode"),
    )
}

#[test]
fn a_miner_in_firefox_is_caught() -> Result<()> {
    catches(
        Engine::Firefox,
        "firefox",
        &Page::new("cryptonight-wasm"),
        &Page::new("avif-encode"),
    )
}

#[test]
fn a_miner_in_epiphany_is_caught() -> Result<()> {
    catches(
        Engine::Epiphany,
        "webkit",
        &Page::new("sha256d-js"),
        &Page::new("sqlite-queries"),
    )
}

#[test]
fn a_replay_without_privileges_gives_the_live_events() -> Result<()> {
    let browser = Browser::launch(Engine::Chromium)?;
    let tab = start_page(&browser, &Page::new("sha256d-js"))?;
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("miner.rec");
    let mut recorder = rig::record(&file, tab.pid(), &SOON)?;
    let seen =
        |recorder: &Running, action| recorder.stdout().iter().any(|line| line.contains(action));
    wait_until("a confirmation", || Ok(seen(&recorder, "\"confirmed\"")))?;
    drop(browser);
    wait_until("the end", || Ok(seen(&recorder, "\"ended\"")))?;
    recorder.stop()?;

    let mut replay = Command::new("setpriv");
    replay.args(install::is_root().then_some("--bounding-set=-all"));
    let mut replay = Running::start(replay.arg(built("minerguard")).arg("replay").arg(&file))?;
    assert!(replay.wait()?.success(), "{}", replay.stderr());
    assert_eq!(replay.stdout(), recorder.stdout());
    assert_eq!(replay.stderr(), "");
    Ok(())
}

/// It installs the last commit, since that is what a git URL gives.
#[test]
fn a_sensor_installed_from_git_detects_outside_the_checkout() -> Result<()> {
    let programs = rig::install_from_git()?;
    assert_eq!(fs::read_dir(&programs)?.count(), 1);

    // The browser comes first, as it does when a sensor is installed on a machine in use.
    let browser = Browser::launch(Engine::Chromium)?;
    let miner = start_page(&browser, &Page::new("cryptonight-wasm"))?;
    let program = programs.join("minerguard");
    let sensor = Sensor::start_with(privileged(&program), &program, &SOON)?;
    assert_eq!(
        sensor.wait_for_event(miner.pid(), "confirmed")?["minerguard"]["state"],
        "mining"
    );
    Ok(())
}
