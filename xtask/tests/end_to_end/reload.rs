//! SIGHUP, with good files and bad ones.

use std::fs;

use anyhow::Result;
use rustix::process::{Pid, Signal, kill_process};
use xtask::{
    paths::built_in_model,
    rig::{Sensor, held, stand_in, wait_until},
};

use crate::actions::settings;

const RELOADED: &str = "minerguard_config_last_reload_successful";

#[test]
fn a_reload_starts_changes_and_ends_an_action() -> Result<()> {
    let miner = stand_in::renderer("hash")?;
    let pid = miner.pid();
    let sensor = Sensor::acting_on(&[pid], "confirm-after = '24h'")?;
    sensor.wait_for_event(pid, "suspect")?;
    let hang_up = |settings: &str| {
        sensor.configure(settings)?;
        // As `pkill -HUP` would.
        for pid in sensor.pids()? {
            kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), Signal::HUP)?;
        }
        anyhow::Ok(())
    };
    hang_up(&settings("throttle"))?;
    sensor.wait_for_event(pid, "throttled")?;
    hang_up(&(settings("throttle") + "keep-incidents = '1d'"))?;
    held::check_throttled(pid)?;
    hang_up(&settings("freeze"))?;
    sensor.wait_for_event(pid, "frozen")?;
    hang_up(&settings("none"))?;
    sensor.wait_for_nth_event(pid, "released", 1)?;
    held::wait_until_free(pid)?;
    assert_eq!(
        sensor.actions(pid)?,
        "suspect confirmed throttled released frozen released"
    );
    Ok(())
}

#[test]
fn a_bad_file_keeps_the_old_one_and_shows_in_a_metric() -> Result<()> {
    let tab = stand_in::renderer("spin")?;
    let mut sensor = Sensor::acting_on(&[tab.pid()], "confirm-after = '11s'")?;
    let folder = sensor.state_dir.path().to_owned();
    let (model, version) = (
        fs::read(built_in_model())?,
        sensor.status()?["model_version"].take(),
    );
    fs::write(folder.join("cut.onnx"), &model[..model.len() / 2])?;
    fs::write(folder.join("bad.txt"), "a.test/page")?;
    for (line, message) in [
        ("action = 'none", "line 2"),
        ("model = 'cut.onnx'", "corrupt"),
        ("allow-list = 'bad.txt'", "line 1"),
        ("token-file = 'absent'", "No such file"),
        (
            "[[renderers]]\nbrowser = 'x'\nprogram = 'x'",
            "takes a restart",
        ),
    ] {
        sensor.configure(&format!("confirm-after = '22s'\n{line}"))?;
        let error = sensor.tell("reload").unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
        assert_eq!(sensor.metric(RELOADED)?, 0.0);
        assert_eq!(sensor.status()?["confirm_after_seconds"], 11.0);
    }

    // The same weights under another name.
    let version = version.as_str().unwrap();
    let (name, mut renamed) = ("x".repeat(version.len()), model.clone());
    let at = model
        .windows(version.len())
        .position(|it| it == version.as_bytes())
        .unwrap();
    renamed[at..at + name.len()].copy_from_slice(name.as_bytes());
    fs::write(folder.join("new.onnx"), renamed)?;
    sensor.configure("confirm-after = '22s'\nmodel = 'new.onnx'\nfleet-list = 'bad.txt'")?;
    sensor.process.signal(Signal::HUP)?;
    wait_until("the reload", || Ok(sensor.metric(RELOADED)? == 1.0))?;
    assert_eq!(sensor.status()?["confirm_after_seconds"], 22.0);
    let metrics = sensor.metrics()?;
    assert!(
        metrics.contains(&format!("model_version=\"{name}\""))
            && !metrics.contains(&format!("\"{version}\""))
    );
    let fleet_list = r#"minerguard_source_up{source="fleet_list"}"#;
    assert_eq!(sensor.metric(fleet_list)?, 0.0);
    fs::write(folder.join("bad.txt"), "a.test")?;
    assert_eq!(sensor.metric(fleet_list)?, 1.0);
    sensor.wait_for_windows(tab.pid(), 3).map(drop)
}
