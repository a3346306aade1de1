//! Faults that take a change to the machine.

use std::{fs, thread::sleep, time::Duration};

use anyhow::{Context, Result, ensure};
use procfs::Current;
use rustix::process::{Pid, Signal, kill_process};

use super::{
    attempt, miner, packages, renderer, run,
    service::{CONFIG, Service, settings},
};
use crate::rig::{held, wait_for, wait_until};

const CPU: &str = "/sys/devices/system/cpu/cpu1/online";
const PARANOID: &str = "/proc/sys/kernel/perf_event_paranoid";

/// The sensor is stopped with a hashing window on its way, and wakes with orders to kill.
pub fn pid_reuse(service: &Service) -> Result<()> {
    let miner = renderer("env", "slow-hash")?;
    let pid = miner.pid();
    service.start(&settings("none"))?;
    service.event(pid, "confirmed", 0)?;
    let sensor = Pid::from_raw(service.property("MainPID")?.parse()?);
    let signal = |signal| anyhow::Ok(kill_process(sensor.context("no sensor")?, signal)?);
    wait_until("a burst", || {
        Ok(!service.has_metric(r#"minerguard_map_fill_ratio{map="bursts"} 0"#)?)
    })?;
    signal(Signal::STOP)?;
    sleep(Duration::from_secs(3));
    drop(miner);
    let newcomer = wait_for("the same PID", || {
        fs::write("/proc/sys/kernel/ns_last_pid", (pid - 1).to_string())?;
        Ok(Some(renderer("env", "spin")?).filter(|it| it.pid() == pid))
    })?;
    fs::write(CONFIG, settings("kill"))?;
    signal(Signal::HUP)?;
    signal(Signal::CONT)?;
    service.event(pid, "ended", 0)?;
    wait_until("the newcomer to be judged afresh", || {
        let row = service.row(pid)?;
        Ok(row["state"] == "busy" && row["scores"][2].is_number())
    })?;
    ensure!(held::is_alive(newcomer.pid()));
    let last = service.events(pid).pop().unwrap_or_default();
    ensure!(last["event"]["action"] == "ended", "{last}");
    Ok(())
}

pub fn hotplug(service: &Service) -> Result<()> {
    let is_caught_on = |cpu: u32| {
        let miner = renderer(&format!("taskset --cpu-list {cpu}"), "hash")?;
        service.event(miner.pid(), "confirmed", 0).map(drop)
    };
    // It keeps the scheduler's probe attached throughout.
    let _tab = renderer("env", "idle")?;
    fs::write(CPU, "0")?;
    service.start(&settings("none"))?;
    fs::write(CPU, "1")?;
    is_caught_on(1)?;
    fs::write(CPU, "0")?;
    is_caught_on(0)?;
    fs::write(CPU, "1")?;
    is_caught_on(1)?;
    ensure!(service.property("NRestarts")? == "0");
    Ok(())
}

pub fn suspend(service: &Service) -> Result<()> {
    const GAP: f64 = 30.0;
    if !fs::read_to_string("/sys/power/state").is_ok_and(|it| it.contains("mem")) {
        println!("SKIPPED: this kernel cannot suspend");
        return Ok(());
    }
    let miner = renderer("env", "hash")?;
    service.start("")?;
    service.event(miner.pid(), "suspect", 0)?;
    let since_boot = || procfs::Uptime::current().map(|it| it.uptime);
    let asleep = since_boot()?;
    run(&format!("rtcwake --mode mem --seconds {GAP}"))?;
    ensure!(
        since_boot()? - asleep >= GAP - 2.0,
        "the guest did not sleep"
    );
    let windows = |row: &serde_json::Value| row["scores"].as_array().map_or(0, Vec::len);
    let before = windows(&service.row(miner.pid())?);
    let row = wait_for("a new window", || {
        Ok(Some(service.row(miner.pid())?).filter(|it| windows(it) > before))
    })?;
    let is_under = |field: &str, most: f64| row[field].as_f64().is_some_and(|it| it < most);
    ensure!(
        is_under("hashing_seconds", GAP)
            && is_under("hashing_cpu_seconds", GAP)
            && is_under("load", 1.5),
        "{row}"
    );
    Ok(())
}

pub fn privileges(service: &Service) -> Result<()> {
    let doctor = |locked_memory: &str, capabilities: &[&str]| {
        attempt(&format!(
            "systemd-run --quiet --pipe --uid=minerguard -p LimitMEMLOCK={locked_memory} \
             -p AmbientCapabilities={} minerguard doctor --action=ask",
            capabilities.join("\t")
        ))
    };
    let granted = service.property("AmbientCapabilities")?.to_uppercase();
    let granted: Vec<_> = granted.split(' ').collect();
    let without = |lacking: &str| {
        let rest = granted.iter().copied().filter(|&it| it != lacking);
        doctor(
            "infinity",
            &Vec::from_iter(rest.chain(["CAP_BPF", "CAP_PERFMON"])),
        )
    };
    for lacking in &granted {
        let (_, report) = without(lacking)?;
        ensure!(report.contains(lacking), "{report}");
    }
    for (level, works) in [("2", true), ("4", false), ("3", false)] {
        fs::write(PARANOID, level)?;
        let (worked, report) = without("CAP_SYS_ADMIN")?;
        let is_named = report.contains(&format!("perf_event_paranoid is {level}"));
        ensure!(worked == works && is_named != works, "{report}");
    }
    // Only Linux 5.10 counts maps against it.
    let (worked, report) = doctor("65536", &granted)?;
    ensure!(worked || report.contains("LimitMEMLOCK"), "{report}");

    let narrow = "CapabilityBoundingSet=\nCapabilityBoundingSet=CAP_BPF CAP_PERFMON\n\
                  AmbientCapabilities=\nAmbientCapabilities=CAP_BPF CAP_PERFMON";
    ensure!(
        service.start_with("", narrow).is_err(),
        "it was ready while blind"
    );
    service.wait_for_log("perf_event_paranoid is 3")
}

pub fn cgroup_namespace(service: &Service) -> Result<()> {
    let miner = miner("systemd-run -p CPUWeight=50")?;
    let home = held::cgroups(miner.pid())?;
    let changes = "RestrictNamespaces=no\nAmbientCapabilities=CAP_SYS_NICE\nCapabilityBoundingSet=CAP_SYS_NICE\n\
                   ExecStart=\nExecStart=unshare --cgroup minerguard run";
    service.start_with(&settings("throttle"), changes)?;
    let event = service.event(miner.pid(), "throttled", 0)?;
    ensure!(
        event["minerguard"]["method"] == "idle_scheduling",
        "{event}"
    );
    service.wait_for_log("in a cgroup namespace of its own")?;
    ensure!(held::nests().is_empty() && held::cgroups(miner.pid())? == home);
    Ok(())
}

/// It lasts until the guest is switched off.
pub fn lockdown(service: &Service) -> Result<()> {
    packages::install_rpm(service)?;
    fs::write("/sys/kernel/security/lockdown", "confidentiality")?;
    let miner = renderer("env", "hash")?;
    if service.start(&settings("none")).is_ok() {
        println!("It starts under lockdown=confidentiality.");
        service.event(miner.pid(), "confirmed", 0).map(drop)
    } else {
        service.wait_for_log("lockdown is set to confidentiality")
    }
}
