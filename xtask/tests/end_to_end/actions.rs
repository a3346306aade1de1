//! Each action, on a real page. A sensor that acts sees only the renderers of its own test.

use std::{fs, time::Duration};

use anyhow::Result;
use minerguard_lab::{Browser, Engine, PRIVATE, Page, Tab};
use rustix::process::Signal;
use serde_json::json;
use xtask::rig::{Sensor, held, start_page, wait_until};

pub const MINER: &str = "cryptonight-wasm";

pub fn settings(action: &str) -> String {
    format!("confirm-after = '3s'\naction = '{action}'\n")
}

struct Scene {
    sensor: Sensor,
    miner: Tab,
    honest: Tab,
    _browser: Browser,
}

impl Scene {
    fn new(engine: Engine, action: &str) -> Result<Self> {
        let browser = Browser::launch(engine)?;
        let honest = start_page(&browser, &Page::new("sqlite-queries").share(0.25))?;
        let miner = start_page(&browser, &Page::new(MINER))?;
        let sensor = Sensor::acting_on(&[miner.pid(), honest.pid()], &settings(action))?;
        Ok(Self {
            sensor,
            miner,
            honest,
            _browser: browser,
        })
    }

    fn check_honest_is_untouched(&self) -> Result<()> {
        let (pid, steps) = (self.honest.pid(), self.honest.steps());
        wait_until(
            "the honest tab to go on",
            || Ok(self.honest.steps() > steps),
        )?;
        wait_until("the honest tab to have its share", || {
            Ok(held::load(pid, Duration::from_secs(2))? > 0.15)
        })?;
        assert!(!held::is_nested(pid)?);
        assert_eq!(self.sensor.actions(pid)?, "");
        Ok(())
    }
}

#[test]
fn a_miner_is_named_throttled_stored_and_released() -> Result<()> {
    let mut scene = Scene::new(Engine::Chromium, "throttle")?;
    let (sensor, pid, origin) = (&scene.sensor, scene.miner.pid(), scene.miner.origin());
    let event = sensor.wait_for_event(pid, "throttled")?;
    assert_eq!(event["minerguard"]["origins"], json!([origin]));
    let url = &event["url"];
    assert_eq!(
        format!("http://{}:{}", url["domain"].as_str().unwrap(), url["port"]),
        origin
    );
    assert!(event["user"]["name"].is_string());
    held::check_throttled(pid)?;
    scene.check_honest_is_untouched()?;
    assert_eq!(sensor.renderer(pid)?["held"], "throttled");
    assert_eq!(
        sensor.metric("minerguard_actions_total{outcome=\"throttled\"}")?,
        1.0
    );
    // It has not been cleared, although it has done next to nothing for twice `confirm-after`.
    assert_eq!(sensor.actions(pid)?, "suspect confirmed throttled");

    let host = url["domain"].as_str().unwrap();
    let mut everything = String::new();
    for command in [
        "status",
        "status --json",
        "incidents",
        "incidents --json",
        &format!("incidents --csv --since 1h --site {host}"),
    ] {
        let output = sensor.tell(command)?;
        assert!(output.contains(&origin), "{output}");
        everything += &output;
    }
    assert_eq!(sensor.tell("incidents --json --site other.test")?, "");
    let nameless = sensor.tell("export --incidents --label mining")?
        + &sensor.metrics()?
        + &sensor.events(pid)?[0].to_string();
    assert!(nameless.contains("\nmining,mg-") && !nameless.contains(host));

    assert_eq!(
        sensor.tell(&format!("release {pid}"))?,
        format!("Released process {pid}.\n")
    );
    held::wait_until_free(pid)?;
    let windows = sensor.renderer(pid)?["scores"]
        .as_array()
        .map_or(0, Vec::len);
    sensor.wait_for_windows(pid, (windows + 4).min(24))?;
    assert!(!held::is_nested(pid)?, "a released tab is spared");

    scene.sensor.process.stop()?;
    let process = &scene.sensor.process;
    everything += &(nameless + &process.stdout().join("\n") + &process.stderr());
    for file in fs::read_dir(&scene.sensor.state_dir)? {
        everything += &String::from_utf8_lossy(&fs::read(file?.path()).unwrap_or_default());
    }
    assert!(!everything.contains(PRIVATE) && !everything.contains(&scene.honest.origin()));
    Ok(())
}

#[test]
fn a_firefox_miner_is_throttled_with_its_site_unknown() -> Result<()> {
    let scene = Scene::new(Engine::Firefox, "throttle")?;
    let event = scene
        .sensor
        .wait_for_event(scene.miner.pid(), "throttled")?;
    assert_eq!(
        (&event["minerguard"]["origins"], event.get("url")),
        (&json!([]), None)
    );
    held::check_throttled(scene.miner.pid())?;
    scene.check_honest_is_untouched()
}

#[test]
fn a_kill_ends_that_renderer_alone() -> Result<()> {
    let scene = Scene::new(Engine::Chromium, "kill")?;
    let pid = scene.miner.pid();
    scene.sensor.wait_for_event(pid, "ended")?;
    assert!(!held::is_alive(pid));
    assert_eq!(scene.sensor.actions(pid)?, "suspect confirmed killed ended");
    assert_eq!(scene.sensor.incidents()?[0]["state"], "ended");
    scene.check_honest_is_untouched()
}

#[test]
fn a_frozen_tab_is_thawed_when_the_sensor_hangs_or_dies_and_is_known_to_the_next() -> Result<()> {
    let mut scene = Scene::new(Engine::Chromium, "freeze")?;
    let (pid, home) = (scene.miner.pid(), held::cgroups(scene.honest.pid())?);
    scene.sensor.wait_for_event(pid, "frozen")?;
    assert_eq!(held::load(pid, Duration::from_secs(1))?, 0.0);
    scene.check_honest_is_untouched()?;

    let sensor = &mut scene.sensor;
    sensor.process.signal(Signal::STOP)?;
    held::wait_until_free(pid)?;
    sensor.process.signal(Signal::CONT)?;
    sensor.wait_for_event(pid, "released")?;
    sensor.wait_for_nth_event(pid, "frozen", 1)?;

    sensor.process.signal(Signal::KILL)?;
    held::wait_until_free(pid)?;
    assert_eq!(held::cgroups(pid)?, home);

    sensor.restart(&[pid], "confirm-after = '24h'\naction = 'freeze'")?;
    sensor.wait_for_event(pid, "frozen")?;
    assert_eq!(sensor.incidents()?[0]["state"], "interrupted");
    sensor.process.stop()?;
    assert_eq!(held::cgroups(pid)?, home);
    Ok(())
}

#[test]
fn the_allow_list_takes_effect_while_the_sensor_runs() -> Result<()> {
    let Scene {
        sensor,
        miner,
        _browser,
        ..
    } = Scene::new(Engine::Chromium, "throttle")?;
    let (pid, origin) = (miner.pid(), miner.origin());
    sensor.wait_for_event(pid, "throttled")?;
    sensor.tell(&format!("allow add {}/ other.test", origin.to_uppercase()))?;
    assert_eq!(
        sensor.tell("allow list")?,
        format!("{origin}\nhttps://other.test\n")
    );
    sensor.wait_for_event(pid, "released")?;
    held::wait_until_free(pid)?;
    assert_eq!(sensor.renderer(pid)?["state"], "allowed");
    sensor.tell(&format!("allow remove {origin}"))?;
    sensor.wait_for_nth_event(pid, "throttled", 1)?;
    assert!(
        sensor
            .actions(pid)?
            .starts_with("suspect confirmed throttled allowed released")
    );
    Ok(())
}
