//! `--action ask`, with a real notification daemon.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use anyhow::Result;
use minerguard_lab::{Browser, Engine, Page};
use serde_json::{Value, json};
use xshell::cmd;
use xtask::{
    install::is_root,
    paths::{built, shell},
    rig::{Desktop, Running, Sensor, held, stand_in, start_page},
};

use crate::actions::{MINER, settings};

fn notify(desktop: &Desktop, sensor: &Sensor) -> Result<Running> {
    let mut command = desktop.command(built("minerguard"));
    Running::start(
        command
            .args(["notify", "--state-dir"])
            .arg(sensor.state_dir.path()),
    )
}

#[test]
fn each_answer_has_its_effect() -> Result<()> {
    let (desktop, browser) = (Desktop::start()?, Browser::launch(Engine::Chromium)?);
    let miner = start_page(&browser, &Page::new(MINER))?;
    let pid = miner.pid();
    let mut sensor = Sensor::acting_on(&[pid], &settings("ask"))?;
    let _notify = notify(&desktop, &sensor)?;

    sensor.wait_for_event(pid, "throttled")?;
    desktop.press("Keep slow")?;
    assert!(
        desktop
            .shown()
            .contains(&miner.origin().replace("http://", "with ")),
        "{}",
        desktop.shown()
    );
    held::check_throttled(pid)?;

    sensor.process.stop()?;
    sensor.restart(&[pid], &settings("ask"))?;
    desktop.press("Allow")?;
    sensor.wait_for_event(pid, "allowed")?;
    held::wait_until_free(pid)?;

    sensor.process.stop()?;
    sensor.restart(&[pid], &settings("ask"))?;
    sensor.wait_for_event(pid, "allowed")?;
    assert_eq!(sensor.actions(pid)?, "suspect allowed");
    assert!(sensor.tell("allow consents")?.contains(&miner.origin()));

    sensor.tell(&format!("allow withdraw {}", miner.origin()))?;
    desktop.press("Close")?;
    sensor.wait_for_event(pid, "killed")?;
    assert!(!held::is_alive(pid));
    Ok(())
}

/// Sends one request as `uid`, and returns the first reply.
fn request(sensor: &Sensor, uid: u32, request: &Value) -> Result<Value> {
    let script = "const socket = require('net').connect(process.argv[1]); socket.write(process.argv[2] + '\\n');
        require('readline').createInterface(socket).on('line', line => { console.log(line); process.exit(); });";
    let (shell, socket) = (shell()?, sensor.state_dir.path().join("control.sock"));
    let (uid, request) = (uid.to_string(), request.to_string());
    shell.change_dir("/");
    let reply = cmd!(
        shell,
        "setpriv --reuid {uid} node -e {script} {socket} {request}"
    )
    .read()?;
    Ok(serde_json::from_str(&reply)?)
}

#[test]
fn users_see_and_decide_only_about_their_own_tabs_and_only_as_far_as_they_may() -> Result<()> {
    const OWNER: u32 = 54321;
    const OTHER: u32 = 54322;
    if !is_root() {
        eprintln!("SKIPPED: acting as another user needs root");
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let program = folder.path().join("stand-in");
    fs::copy(stand_in::program(), &program)?;
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755))?;
    let miner = stand_in::start(
        "setpriv",
        &[
            &format!("--reuid={OWNER}"),
            &program.to_string_lossy(),
            "--type=renderer",
            "hash",
        ],
    )?;
    let pid = miner.pid();
    let sensor = Sensor::acting_on(&[pid], &(settings("ask") + "consent = false"))?;
    fs::set_permissions(&sensor.state_dir, fs::Permissions::from_mode(0o755))?;
    let incident = sensor.wait_for_event(pid, "throttled")?["minerguard"]["incident"].take();
    let answer = |uid, choice| {
        request(
            &sensor,
            uid,
            &json!({ "answer": { "incident": incident, "choice": choice } }),
        )
    };

    assert_eq!(
        request(&sensor, OTHER, &json!("questions"))?,
        json!({ "questions": [] })
    );
    assert_eq!(
        request(&sensor, OTHER, &json!("status"))?["status"]["renderers"],
        json!([])
    );
    assert!(answer(OTHER, "close")?["refused"].is_string());
    let mut read = Command::new("setpriv");
    read.args([&format!("--reuid={OWNER}"), "cat"])
        .arg(sensor.state_dir.path().join("incidents.db"));
    assert!(crate::finish(&mut read)?.1.contains("ermission denied"));

    assert_eq!(
        request(&sensor, OWNER, &json!("questions"))?["questions"][0]["choices"],
        json!(["keep_slow", "close"])
    );
    assert!(answer(OWNER, "allow")?["refused"].is_string());
    assert!(request(&sensor, OWNER, &json!({ "release": pid }))?["refused"].is_string());
    held::check_throttled(pid)?;
    assert_eq!(answer(OWNER, "close")?, "answered");
    sensor.wait_for_event(pid, "killed").map(drop)
}
