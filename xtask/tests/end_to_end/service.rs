//! The sensor as a service: its health, its privileges and its clients.

use std::{fs, io::Write, net::TcpStream, os::unix::fs::PermissionsExt, process::Command};

use anyhow::Result;
use procfs::process::Process;
use rustix::process::Signal;
use xshell::cmd;
use xtask::{
    install::is_root,
    paths::{built, shell},
    rig::{self, Sensor, privileged, stand_in, wait_until},
};

use crate::finish;

#[test]
fn doctor_tries_each_source() -> Result<()> {
    let (succeeded, output) =
        finish(privileged(built("minerguard")).args(["doctor", "--config", "/dev/null"]))?;
    assert!(succeeded, "{output}");
    for source in [
        "model",
        "probes",
        "discovery",
        "scheduler",
        "sampler",
        "software counters",
    ] {
        assert!(output.contains(&format!("ok       {source}")), "{output}");
    }
    assert!(
        output.contains("ok       hardware counters")
            || output.contains("missing  hardware counters")
    );
    Ok(())
}

#[test]
fn doctor_fails_where_the_sensor_could_not_start() -> Result<()> {
    let taken = std::net::TcpListener::bind("127.0.0.1:0")?;
    let mut doctor = privileged(built("minerguard"));
    doctor.args(["doctor", "--config", "/dev/null", "--action", "NONE"]);
    doctor.args(["--state-dir", "/dev/null/state", "--listen"]);
    let (succeeded, output) = finish(doctor.arg(taken.local_addr()?.to_string()))?;
    assert!(!succeeded, "{output}");
    for check in ["state folder", "port"] {
        assert!(output.contains(&format!("FAILED   {check}")), "{output}");
    }
    Ok(())
}

#[test]
fn missing_privileges_get_the_remedy() -> Result<()> {
    for subcommand in ["doctor", "run"] {
        let mut command = Command::new("setpriv");
        command
            .args(is_root().then_some("--bounding-set=-all"))
            .arg(built("minerguard"));
        let (succeeded, output) = finish(command.args([subcommand, "--config", "/dev/null"]))?;
        assert!(
            !succeeded && output.contains("Run as root (sudo), or grant CAP_BPF and CAP_PERFMON"),
            "{output}"
        );
    }
    Ok(())
}

#[test]
fn a_pid_namespace_is_refused_by_name() -> Result<()> {
    let mut command = privileged("unshare");
    command
        .args(["--pid", "--fork"])
        .arg(built("minerguard"))
        .args(["run", "--config", "/dev/null"]);
    let (succeeded, output) = finish(&mut command)?;
    assert!(
        !succeeded && output.contains("PID namespace") && output.contains("hostPID"),
        "{output}"
    );
    Ok(())
}

#[test]
fn a_sensor_that_cannot_sample_is_not_ready_until_it_can() -> Result<()> {
    let sensor = Sensor::start(&[])?;
    let renderer = stand_in::renderer("spin")?;
    sensor.wait_for_windows(renderer.pid(), 1)?;
    assert_eq!(
        rig::get(sensor.address, "/readyz", &[])?,
        (200, "ok\n".into())
    );

    let pid = sensor.process.pid().to_string();
    let limit_files = |limit: &str| {
        finish(privileged("prlimit").args(["--pid", &pid, &format!("--nofile={limit}:")]))
    };
    assert!(limit_files("8")?.0);
    let readiness = || rig::get(sensor.address, "/readyz", &[]);
    wait_until("the sensor to notice", || Ok(readiness()?.0 == 503))?;
    assert!(readiness()?.1.contains("limit of"), "{:?}", readiness());
    assert_eq!(rig::get(sensor.address, "/healthz", &[])?.0, 200);
    assert_eq!(sensor.metric("minerguard_ready")?, 0.0);

    assert!(limit_files("1024")?.0);
    wait_until("the sensor to recover", || Ok(readiness()?.0 == 200))
}

#[test]
fn a_sensor_that_hangs_is_not_healthy() -> Result<()> {
    let mut sensor = Sensor::start(&[])?;
    sensor.process.signal(Signal::STOP)?;
    assert_eq!(rig::get(sensor.address, "/healthz", &[])?.0, 503);
    sensor.process.signal(Signal::CONT)?;
    assert_eq!(sensor.metric("minerguard_ready")?, 1.0);
    Ok(())
}

#[test]
fn the_listener_has_no_privileges_and_shares_the_sensors_fate() -> Result<()> {
    let mut sensor = Sensor::start(&[])?;
    sensor.metrics()?;
    let listener = Process::new(sensor.pids()?[1] as i32)?;
    let status = listener.status()?;
    assert_eq!(
        (status.capprm, status.capamb, status.nonewprivs),
        (0, Some(0), Some(1))
    );
    assert_ne!(status.euid, 0);
    assert_eq!(status.seccomp, Some(2));
    sensor.process.signal(Signal::KILL)?;
    wait_until("the listener to end", || {
        Ok(listener.stat().map_or(true, |stat| stat.state == 'Z'))
    })?;

    let mut sensor = Sensor::start(&[])?;
    let listener = rustix::process::Pid::from_raw(sensor.pids()?[1] as i32).unwrap();
    rustix::process::kill_process(listener, Signal::KILL)?;
    assert!(!sensor.process.wait()?.success());
    assert!(sensor.process.stderr().contains("the HTTP listener ended"));
    Ok(())
}

#[test]
fn idle_and_slow_clients_do_not_stop_a_scrape() -> Result<()> {
    let sensor = Sensor::start(&[])?;
    let mut clients = Vec::new();
    for _ in 0..300 {
        let mut client = TcpStream::connect(sensor.address)?;
        client.write_all(b"GET /metr")?;
        clients.push(client);
    }
    assert_eq!(sensor.metric("minerguard_ready")?, 1.0);
    assert_eq!(rig::get(sensor.address, "/status", &[])?.0, 404);
    Ok(())
}

#[test]
fn a_second_sensor_leaves_the_first_ones_folder_alone() -> Result<()> {
    let sensor = Sensor::start(&[])?;
    let mut second = privileged(built("minerguard"));
    second.args([
        "run",
        "--config",
        "/dev/null",
        "--listen",
        "127.0.0.1:0",
        "--state-dir",
    ]);
    let (succeeded, output) = finish(second.arg(sensor.state_dir.path()))?;
    assert!(!succeeded && output.contains("another sensor"), "{output}");
    assert_eq!(sensor.status()?["pid"], sensor.process.pid());
    Ok(())
}

#[test]
fn flags_override_variables_which_override_the_file() -> Result<()> {
    let config = tempfile::NamedTempFile::new()?;
    fs::write(&config, "confirm-after = '11s'")?;
    let (program, config) = (built("minerguard"), config.path().to_string_lossy());
    let variable = "MINERGUARD_CONFIRM_AFTER=22s";
    for (variable, flag, seconds) in [
        (None, None, 11.0),
        (Some(variable), None, 22.0),
        (Some(variable), Some("--confirm-after=33s"), 33.0),
    ] {
        let mut command = privileged("env");
        command.args(variable).arg(&program);
        let arguments: Vec<_> = ["--config", &config].into_iter().chain(flag).collect();
        assert_eq!(
            Sensor::start_with(command, &program, &arguments)?.status()?["confirm_after_seconds"],
            seconds
        );
    }
    Ok(())
}

#[test]
fn a_user_sees_only_their_own_renderers() -> Result<()> {
    if !is_root() {
        eprintln!("SKIPPED: acting as another user needs root");
        return Ok(());
    }
    let sensor = Sensor::start(&[])?;
    let folder = sensor.state_dir.path();
    fs::set_permissions(folder, fs::Permissions::from_mode(0o755))?;
    let (client, program) = (folder.join("minerguard"), folder.join("stand-in"));
    fs::copy(built("minerguard"), &client)?;
    fs::copy(stand_in::program(), &program)?;
    let roots = stand_in::renderer("idle")?;
    let theirs = stand_in::start(
        "setpriv",
        &[
            "--reuid=54321",
            &program.to_string_lossy(),
            "--type=renderer",
        ],
    )?;
    sensor.wait_for_state(roots.pid(), "quiet")?;
    sensor.wait_for_state(theirs.pid(), "quiet")?;
    let shell = shell()?;
    let status = cmd!(
        shell,
        "setpriv --reuid=54321 {client} status --json --state-dir {folder}"
    )
    .read()?;
    let renderers = serde_json::from_str::<serde_json::Value>(&status)?["renderers"].take();
    assert_eq!(
        (renderers.as_array().map(Vec::len), &renderers[0]["pid"]),
        (Some(1), &theirs.pid().into())
    );
    Ok(())
}

#[test]
fn top_shows_a_live_table_and_says_when_the_sensor_has_gone() -> Result<()> {
    let mut sensor = Sensor::start(&[])?;
    let (shell, program, folder) = (
        shell()?,
        built("minerguard"),
        sensor.state_dir.path().to_owned(),
    );
    let socket = folder.join("tmux");
    let tmux = |arguments: &str| {
        cmd!(shell, "tmux -u -f /dev/null -S {socket}")
            .args(arguments.split(' '))
            .quiet()
    };
    let _server = rig::Running::start(
        Command::new("tmux")
            .args(["-u", "-D", "-f", "/dev/null", "-S"])
            .arg(&socket),
    )?;
    wait_until("tmux", || Ok(socket.exists()))?;
    tmux("new-session -d -x 100 -y 50")
        .arg(program)
        .args(["top", "--state-dir"])
        .arg(&folder)
        .run()?;

    let renderer = stand_in::renderer("spin")?;
    let is_row = |line: &str| {
        line.starts_with(&renderer.pid().to_string())
            && line.contains(" chromium ")
            && line.contains(|c| ('▁'..='█').contains(&c))
    };
    wait_until("the row", || {
        Ok(tmux("capture-pane -p").read()?.lines().any(is_row))
    })?;
    sensor.process.stop()?;
    wait_until("the notice", || {
        Ok(tmux("capture-pane -p")
            .read()?
            .contains("no sensor is running"))
    })?;
    tmux("send-keys q").run()?;
    wait_until("top to quit", || {
        Ok(tmux("has-session").ignore_stderr().run().is_err())
    })
}
