//! Actions under systemd and cgroup v2.

use std::{fs, path::Path, time::Duration};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::{
    AS_USER, miner, run,
    service::{Service, settings},
    users_miner,
};
use crate::rig::{held, wait_until};

fn reload() -> Result<()> {
    run("systemctl daemon-reload")?;
    run(&format!("{AS_USER} systemctl --user daemon-reload")).map(drop)
}

pub fn throttle(service: &Service) -> Result<()> {
    let miner = users_miner()?;
    let (pid, home) = (miner.pid(), held::cgroups(miner.pid())?);
    service.start(&settings("throttle"))?;
    let throttled = service.event(pid, "throttled", 0)?;
    let unit = throttled["minerguard"]["unit"]
        .as_str()
        .context("no unit")?;
    ensure!(
        home.trim().ends_with(unit) && throttled["user"]["name"] == "tester",
        "{throttled}"
    );
    ensure!(held::cgroups(pid)?.starts_with(&format!("{}/minerguard-", home.trim())));
    held::check_throttled(pid)?;
    reload()?;
    held::check_throttled(pid)?;
    service.start("confirm-after = '24h'\naction = 'throttle'")?;
    service.event(pid, "throttled", 1)?;
    held::check_throttled(pid)?;
    run("systemctl stop minerguard")?;
    ensure!(held::cgroups(pid)? == home);
    held::wait_until_free(pid)
}

pub fn freeze(service: &Service) -> Result<()> {
    let miner = users_miner()?;
    for (n, whom) in ["main", "all"].into_iter().enumerate() {
        service.start(&settings("freeze"))?;
        service.event(miner.pid(), "frozen", n)?;
        reload()?;
        ensure!(held::load(miner.pid(), Duration::from_secs(2))? == 0.0);
        run(&format!(
            "systemctl kill --signal=KILL --kill-who={whom} minerguard"
        ))?;
        held::wait_until_free(miner.pid())?;
    }
    Ok(())
}

pub fn quota(service: &Service) -> Result<()> {
    let miner = miner("systemd-run -p CPUWeight=50")?;
    let (pid, home) = (miner.pid(), held::cgroups(miner.pid())?);
    service.start_with(&settings("freeze"), "Environment=container=podman")?;
    ensure!(service.event(pid, "throttled", 0)?["minerguard"]["method"] == "cpu_quota");
    held::check_throttled(pid)?;
    reload()?;
    let scope = format!("/sys/fs/cgroup{}", home.trim().trim_start_matches("0::"));
    // Whether systemd takes the controller back depends on its version, so the check does it too.
    fs::write(format!("{scope}/cgroup.subtree_control"), "-cpu")?;
    service.event(pid, "action_failed", 0)?;
    service.event(pid, "throttled", 1)?;
    held::check_throttled(pid)?;
    run("systemctl stop minerguard")?;
    ensure!(fs::read_to_string(format!("{scope}/cgroup.type"))?.trim() == "domain");
    held::wait_until_free(pid)
}

pub fn snap(service: &Service) -> Result<()> {
    const SCOPE: &str = "snap.chromium.chromium-1.scope";
    let miner = miner(&format!("{AS_USER} systemd-run --user --unit={SCOPE}"))?;
    let (pid, home) = (miner.pid(), held::cgroups(miner.pid())?);
    service.start(&settings("throttle"))?;
    service.event(pid, "throttled", 0)?;
    ensure!(held::is_nested(pid)? && held::cgroups(pid)?.trim().ends_with(SCOPE));
    held::check_throttled(pid)?;
    run("systemctl stop minerguard")?;
    ensure!(held::cgroups(pid)? == home);
    Ok(())
}

pub fn kill(service: &Service) -> Result<()> {
    let (pod, container) = ("8c5f1e0a-3b7d-4c2e-9f61-0d4a7b9e2c13", "ab".repeat(32));
    fs::create_dir_all(format!("/var/log/pods/ci_crawler-7_{pod}"))?;
    // Only a module of the name service knows this user.
    run("systemd-run --quiet -p DynamicUser=yes -p User=roamer sleep infinity")?;
    let uid = crate::rig::wait_for("the user", || Ok(run("id -u roamer").ok()))?;
    let slice = format!("kubepods-pod{}.slice", pod.replace('-', "_"));
    let miner = miner(&format!(
        "systemd-run --uid={uid} --slice={slice} --unit=cri-containerd-{container}"
    ))?;
    service.start(&settings("kill"))?;
    let event = service.event(miner.pid(), "killed", 0)?;
    ensure!(!held::is_alive(miner.pid()));
    let resource = json!({ "type": "pod", "id": pod, "name": "crawler-7" });
    ensure!(
        event["orchestrator"]
            == json!({ "type": "kubernetes", "namespace": "ci", "resource": resource })
            && event["container"]["id"] == container
            && event["user"]["name"] == "roamer",
        "{event}"
    );
    ensure!(run("minerguard incidents --csv")?.contains("ci/crawler-7"));
    Ok(())
}

pub fn logout(service: &Service) -> Result<()> {
    let miner = users_miner()?;
    service.start(&settings("freeze"))?;
    service.event(miner.pid(), "frozen", 0)?;
    run("loginctl terminate-user tester")?;
    service.event(miner.pid(), "ended", 0)?;
    wait_until("the user's slice to go", || {
        Ok(!Path::new("/sys/fs/cgroup/user.slice/user-1000.slice").exists())
    })?;
    ensure!(
        !run("journalctl --no-pager")?.contains("timed out. Killing"),
        "the logout had to wait for the tab"
    );
    ensure!(fs::read_dir("/var/lib/minerguard/holds")?.count() == 0);
    Ok(())
}
