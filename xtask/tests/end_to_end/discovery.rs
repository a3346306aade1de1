//! Which processes are taken for renderers, and for how long.

use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt};

use anyhow::Result;
use rustix::process::Signal;
use xtask::rig::{
    Sensor,
    stand_in::{self, Crowd},
    wait_until,
};

#[test]
fn renderers_are_found_before_and_after_the_start_and_forgotten_when_they_end() -> Result<()> {
    let earlier = stand_in::renderer("idle")?;
    let sensor = Sensor::start(&[])?;
    let pid = earlier.pid();
    assert_eq!(sensor.wait_for_state(pid, "quiet")?["browser"], "chromium");
    drop(earlier);
    wait_until("it to be forgotten", || Ok(sensor.renderer(pid)?.is_null()))?;

    // With no renderer left, only the kernel can wake the sensor.
    let browser = stand_in::start(stand_in::program(), &["http://a.test/ --type=renderer"])?;
    let later = stand_in::start(stand_in::program(), &["-contentproc", "7", "tab"])?;
    assert_eq!(
        sensor.wait_for_state(later.pid(), "quiet")?["browser"],
        "firefox"
    );
    assert!(sensor.renderer(browser.pid())?.is_null());
    Ok(())
}

#[test]
fn a_renderer_with_a_hostile_name_and_a_deleted_executable_is_found() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let program = folder
        .path()
        .join(OsStr::from_bytes(b") \"a\nUid:\t7\xe2\x82"));
    fs::copy(stand_in::program(), &program)?;
    let renderer = stand_in::start(&program, &["--type=renderer", "hash"])?;
    fs::remove_file(program)?;
    let sensor = Sensor::start(&["--confirm-after", "2s"])?;
    let event = sensor.wait_for_event(renderer.pid(), "confirmed")?;
    assert_eq!(
        event["user"]["id"],
        rustix::process::getuid().as_raw().to_string()
    );
    let (shell, promtool) = (xtask::paths::shell()?, xtask::install::promtool()?);
    xshell::cmd!(shell, "{promtool} check metrics")
        .stdin(sensor.metrics()?)
        .run()?;
    let shown = sensor.tell("status")? + &sensor.tell("incidents")?;
    assert!(
        !shown.contains(|c: char| c.is_control() && c != '\n'),
        "{shown:?}"
    );
    Ok(())
}

#[test]
fn the_config_adds_kinds_of_renderer() -> Result<()> {
    let config = tempfile::NamedTempFile::new()?;
    fs::write(
        &config,
        "[[renderers]]\nbrowser = 'kiosk'\nprogram = 'stand-in'\nargument-prefix = '--kiosk='\n",
    )?;
    let sensor = Sensor::start(&["--config", &config.path().to_string_lossy()])?;
    let renderer = stand_in::start(stand_in::program(), &["--kiosk=1"])?;
    sensor.wait_for_state(renderer.pid(), "quiet")?;
    assert_eq!(
        sensor.metric(r#"minerguard_renderers{browser="kiosk",state="quiet"}"#)?,
        1.0
    );
    Ok(())
}

#[test]
fn a_renderer_is_found_even_when_the_kernels_queue_overflows() -> Result<()> {
    let mut sensor = Sensor::start(&[])?;
    sensor.status()?;
    sensor.process.signal(Signal::STOP)?;
    let crowd = Crowd::start(1030, &["idle"])?;
    let renderer = stand_in::renderer("idle")?;
    sensor.process.signal(Signal::CONT)?;
    sensor.wait_for_state(renderer.pid(), "quiet")?;
    drop(crowd);
    assert!(sensor.metric(r#"minerguard_lost_total{kind="process"}"#)? > 0.0);
    sensor
        .process
        .wait_for_log("no room to queue a new process")?;
    Ok(())
}
