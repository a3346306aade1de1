//! The tools that the sensor is measured beside, each on the renderers that it is given.

use std::{fs, net::SocketAddr, process::Command};

use anyhow::Result;
use tempfile::TempDir;

use crate::{
    install,
    rig::{self, Running, privileged, stand_in},
};

pub struct Peer {
    pub process: Running,
    _folder: TempDir,
}

/// It also tries them, so that a long run does not fail halfway.
pub fn install() -> Result<()> {
    install::programs(&[("bpftrace", "bpftrace"), ("perf", "linux-perf")])?;
    let renderer = stand_in::renderer("idle")?;
    bpftrace(&[renderer.pid()])?;
    perf_record(&[renderer.pid()]).map(drop)
}

/// At its leanest: one group of all renderers, without threads, children or smaps.
pub fn exporter_command(folder: &TempDir, address: SocketAddr) -> Result<Command> {
    let (name, config) = (
        "prometheus-process-exporter",
        folder.path().join("exporter.yml"),
    );
    fs::write(
        &config,
        "process_names:\n- name: renderer\n  cmdline: ['--type=renderer']\n",
    )?;
    let mut command = Command::new(install::unpacked(name, &[name])?);
    command.args([
        "-threads=false",
        "-children=false",
        "-gather-smaps=false",
        "-config.path",
    ]);
    command
        .arg(config)
        .arg(format!("-web.listen-address={address}"));
    Ok(command)
}

pub fn exporter(address: SocketAddr) -> Result<Peer> {
    let folder = TempDir::new()?;
    let process = Running::start(&mut exporter_command(&folder, address)?)?;
    rig::wait_until("process-exporter", || {
        Ok(rig::get(address, "/metrics", &[]).is_ok())
    })?;
    Ok(Peer {
        process,
        _folder: folder,
    })
}

/// It keeps each renderer's run time, switches and wake-ups, and takes no samples.
pub fn bpftrace(pids: &[u32]) -> Result<Peer> {
    let watched: String = pids
        .iter()
        .map(|pid| format!("@watched[{pid}] = 1; "))
        .collect();
    let script = format!(
        r#"
        interval:s:1 /!@ready/ {{ {watched} @ready = 1; printf("ready\n"); }}
        tracepoint:sched:sched_switch {{
            $now = nsecs;
            if (@watched[(int64)pid]) {{
                @run[pid] = sum($now - @since[cpu]);
                @switches[pid] = count();
                if (args->prev_state & 3) {{ @wakeups[pid] = count(); }}
            }}
            @since[cpu] = $now;
        }}"#
    );
    // It needs tracefs, which is mounted for it alone.
    let start = r#"mount -t tracefs none /sys/kernel/tracing; exec bpftrace -e "$0" >&2"#;
    let mut command = privileged("unshare");
    let mut process = Running::start(command.args(["--mount", "sh", "-c", start, &script]))?;
    process.wait_for_log("ready")?;
    Ok(Peer {
        process,
        _folder: TempDir::new()?,
    })
}

/// It samples at the sensor's rate, all the time, and keeps only the instruction pointer.
pub fn perf_record(pids: &[u32]) -> Result<Peer> {
    let (folder, pids) = (
        TempDir::new()?,
        Vec::from_iter(pids.iter().map(u32::to_string)),
    );
    let mut command = privileged("perf");
    command.args([
        "record",
        "--no-bpf-event",
        "--no-buildid",
        "--output=perf.data",
        "--event=task-clock",
        "--count=1003009",
        "--pid",
        &pids.join(","),
    ]);
    let process = Running::start(command.current_dir(&folder))?;
    let has_begun = || fs::metadata(folder.path().join("perf.data")).is_ok_and(|it| it.len() > 0);
    rig::wait_until("perf", || Ok(has_begun()))?;
    Ok(Peer {
        process,
        _folder: folder,
    })
}
