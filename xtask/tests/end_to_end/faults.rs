//! Hosts and loads that break other agents. Those that change the machine run in the guests.

use std::{
    fs,
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::Result;
use rustix::process::Signal;
use tempfile::TempDir;
use xtask::{
    paths::built,
    rig::{
        self, Sensor, held, privileged,
        stand_in::{self, Crowd},
        wait_until,
    },
};

use crate::actions::settings;

fn fill(sensor: &Sensor, map: &str) -> Result<f64> {
    sensor.metric(&format!(r#"minerguard_map_fill_ratio{{map="{map}"}}"#))
}

#[test]
fn ten_thousand_short_lived_renderers_leave_nothing_behind() -> Result<()> {
    let sensor = Sensor::start(&[])?;
    sensor.status()?;
    let watched = fill(&sensor, "renderers")?;
    let come_and_go = || {
        let crowd = Crowd::start(1000, &["--type=renderer"])?;
        wait_until("all to be watched", || {
            Ok(fill(&sensor, "renderers")? >= watched + 1000.0 / 4096.0)
        })?;
        drop(crowd);
        wait_until("all to be forgotten", || {
            Ok(fill(&sensor, "renderers")? <= watched)
        })?;
        sensor.holdings()
    };
    let ((descriptors, memory), series) = (come_and_go()?, sensor.metrics()?.lines().count());
    let later: Vec<_> = (1..10).map(|_| come_and_go()).collect::<Result<_>>()?;
    assert!(sensor.metrics()?.lines().count() <= series);
    // A connection may be still closing at any one reading.
    assert!(later[6..].iter().any(|it| it.0 <= descriptors), "{later:?}");
    assert!(later[8].1 <= memory + 512, "{memory} KiB, then {later:?}");
    Ok(())
}

#[test]
fn a_full_table_shows_in_health_and_a_known_miner_is_still_handled() -> Result<()> {
    // The lowest numbers are watched first, so a miner's must not come just before they wrap.
    let (miner, crowd) = rig::wait_for("a miner below its crowd", || {
        let (miner, crowd) = (
            stand_in::renderer("hash")?,
            Crowd::start(4100, &["--type=renderer"])?,
        );
        let is_early = crowd.pids().filter(|&pid| pid > miner.pid()).count() > 10;
        Ok(is_early.then_some((miner, crowd)))
    })?;
    let pids: Vec<_> = crowd.pids().chain([miner.pid()]).collect();
    let sensor = Sensor::acting_on(&pids, &settings("throttle"))?;
    let (status, why) = rig::get(sensor.address, "/readyz", &[])?;
    assert!(
        status == 503 && why.contains("more than 4096 renderers"),
        "{why}"
    );
    assert_eq!(fill(&sensor, "renderers")?, 1.0);
    sensor.wait_for_event(miner.pid(), "throttled")?;
    held::check_throttled(miner.pid())?;
    drop(crowd);
    wait_until("it to recover", || {
        Ok(sensor.metric("minerguard_ready")? == 1.0)
    })
}

#[test]
fn a_stop_of_the_sensor_is_no_mining_time_and_a_full_ring_is_counted() -> Result<()> {
    const STOP: Duration = Duration::from_secs(12);
    let miner = stand_in::renderer("hash")?;
    let mut sensor = Sensor::start(&["--confirm-after", "24h"])?;
    let started = Instant::now();
    sensor.wait_for_event(miner.pid(), "suspect")?;
    let crowd = Crowd::start(16, &["--type=renderer", "spin"])?;
    let lost = r#"minerguard_lost_total{kind="sample"}"#;
    let hashed = |sensor: &Sensor| {
        anyhow::Ok(
            sensor.renderer(miner.pid())?["hashing_seconds"]
                .as_f64()
                .unwrap(),
        )
    };
    wait_until(
        "many bursts",
        || Ok(fill(&sensor, "bursts")? >= 12.0 / 32.0),
    )?;
    sensor.process.signal(Signal::STOP)?;
    sleep(STOP);
    drop(crowd);
    sensor.process.signal(Signal::CONT)?;
    let before = hashed(&sensor)?;
    wait_until("it to count again", || Ok(hashed(&sensor)? > before))?;
    assert!(sensor.metric(lost)? > 0.0);
    let row = sensor.renderer(miner.pid())?;
    let witnessed = started.elapsed() - STOP;
    assert!(
        hashed(&sensor)? <= witnessed.as_secs_f64() && row["load"].as_f64() < Some(1.2),
        "{row}"
    );
    Ok(())
}

#[test]
fn it_needs_no_btf_no_tracefs_and_no_proc_cgroups() -> Result<()> {
    let miner = stand_in::renderer("hash")?;
    let hide = r#"mount -t tmpfs none /sys/kernel && { mount --bind /dev/null /proc/cgroups; exec "$@"; }"#;
    let mut command = privileged("unshare");
    command
        .args(["--mount", "sh", "-c", hide, "sh"])
        .arg(built("minerguard"));
    let sensor = Sensor::acting_with(
        command,
        TempDir::new()?,
        &[miner.pid()],
        &settings("throttle"),
    )?;
    let event = sensor.wait_for_event(miner.pid(), "throttled")?;
    assert_eq!(event["minerguard"]["method"], "freezer");
    let cgroups = held::cgroups(miner.pid())?;
    let moved = cgroups.lines().filter(|it| it.contains("minerguard-"));
    assert!(moved.map(|it| &it[..3]).eq(["0::"]), "{cgroups}");
    if cgroups.lines().count() == 1 {
        eprintln!("SKIPPED: this host does not have hybrid cgroups");
    }
    Ok(())
}

#[test]
fn a_miners_name_does_not_make_a_miner() -> Result<()> {
    let folder = TempDir::new()?;
    let program = folder.path().join("CoinHive.Anonymous");
    fs::copy(stand_in::program(), &program)?;
    let honest = stand_in::start(
        program,
        &["--type=renderer", "cryptonight", "stratum+tcp", "spin"],
    )?;
    let sensor = Sensor::start(&["--confirm-after", "1s"])?;
    assert_eq!(sensor.wait_for_windows(honest.pid(), 4)?["state"], "busy");
    assert_eq!(sensor.actions(honest.pid())?, "");
    Ok(())
}

#[test]
fn the_sensor_makes_no_connection_and_no_dns_query() -> Result<()> {
    let (miner, folder) = (stand_in::renderer("hash")?, TempDir::new()?);
    let (trace, list) = (folder.path().join("trace"), folder.path().join("list"));
    fs::write(&list, "pool.example\n")?;
    // With -D the sensor keeps the process that was started, and so gets its signals.
    let mut command = privileged("strace");
    command
        .args(["-D", "-f", "--trace=%network", "-o"])
        .arg(&trace)
        .arg(built("minerguard"));
    let settings = settings("throttle") + &format!("fleet-list = {list:?}");
    let mut sensor = Sensor::acting_with(command, TempDir::new()?, &[miner.pid()], &settings)?;
    sensor.wait_for_event(miner.pid(), "throttled")?;
    sensor.metrics()?;
    sensor.process.stop()?;
    let trace = fs::read_to_string(trace)?;
    let count = |call: &str| {
        trace
            .lines()
            .filter(|it| it.contains(call) && it.contains("AF_INET"))
            .count()
    };
    assert_eq!(
        ["socket(", "bind(", "connect(", "sendto(", "sendm"].map(count),
        [1, 1, 0, 0, 0],
        "{trace}"
    );
    Ok(())
}
