//! The sensor, driven as an operator would: by its flags, events, socket and port.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::{Running, get, privileged, wait_for};
use crate::paths::built;

/// An empty config, so that the machine's own does not apply.
const NO_CONFIG: [&str; 2] = ["--config", "/dev/null"];

/// That of a sensor which has settings, in its state folder.
const CONFIG: &str = "config.toml";

pub struct Sensor {
    pub process: Running,
    pub address: SocketAddr,
    pub state_dir: TempDir,
    program: PathBuf,
}

impl Sensor {
    /// `minerguard run` from this workspace.
    pub fn start(arguments: &[&str]) -> Result<Self> {
        let program = built("minerguard");
        Self::start_with(privileged(&program), &program, arguments)
    }

    /// `program` with `settings` as its config, which must not make it act.
    pub fn configured(program: &Path, settings: &str) -> Result<Self> {
        ensure!(
            !settings.contains("action"),
            "a test must act only on its own processes"
        );
        let state_dir = TempDir::new()?;
        let (process, address) = run_with(privileged(program), state_dir.path(), &[], settings)?;
        Ok(Self {
            process,
            address,
            state_dir,
            program: program.into(),
        })
    }

    /// A sensor that acts, and so may see no renderer but `pids`. `settings` is its config.
    pub fn acting_on(pids: &[u32], settings: &str) -> Result<Self> {
        Self::acting_with(
            privileged(built("minerguard")),
            TempDir::new()?,
            pids,
            settings,
        )
    }

    /// Like [`Self::acting_on`], by a `command` that ends in this workspace's sensor.
    pub fn acting_with(
        command: Command,
        state_dir: TempDir,
        pids: &[u32],
        settings: &str,
    ) -> Result<Self> {
        let (process, address) = run_acting(command, state_dir.path(), pids, settings)?;
        Ok(Self {
            process,
            address,
            state_dir,
            program: built("minerguard"),
        })
    }

    /// Starts the next sensor in the same folder, once this one has ended.
    pub fn restart(&mut self, pids: &[u32], settings: &str) -> Result<()> {
        self.process.wait()?;
        (self.process, self.address) = run_acting(
            privileged(&self.program),
            self.state_dir.path(),
            pids,
            settings,
        )?;
        Ok(())
    }

    /// `command` must end in `program`. It is run outside the workspace.
    pub fn start_with(command: Command, program: &Path, arguments: &[&str]) -> Result<Self> {
        let state_dir = TempDir::new()?;
        let (process, address) = run(command, state_dir.path(), arguments)?;
        Ok(Self {
            process,
            address,
            state_dir,
            program: program.into(),
        })
    }

    /// Replaces the config of a sensor that has one, without telling it.
    pub fn configure(&self, settings: &str) -> Result<()> {
        Ok(std::fs::write(
            self.state_dir.path().join(CONFIG),
            settings,
        )?)
    }

    /// How many descriptors its processes have open, and how many KiB of memory they have written.
    pub fn holdings(&self) -> Result<(usize, u64)> {
        let (mut descriptors, mut memory) = (0, 0);
        for pid in self.pids()? {
            let list = privileged("ls").arg(format!("/proc/{pid}/fd")).output()?;
            descriptors += String::from_utf8(list.stdout)?.lines().count();
            let status = procfs::process::Process::new(pid.cast_signed())?.status()?;
            memory += status.rssanon.context("no RssAnon")?;
        }
        Ok((descriptors, memory))
    }

    /// Runs a command line, split at spaces, with this sensor's folder. Returns what it prints.
    pub fn tell(&self, words: &str) -> Result<String> {
        let mut command = privileged(&self.program);
        command
            .args(words.split(' '))
            .args(NO_CONFIG)
            .arg("--state-dir");
        let output = command.arg(self.state_dir.path()).output()?;
        ensure!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8(output.stdout)?)
    }

    pub fn incidents(&self) -> Result<Vec<Value>> {
        let lines = self.tell("incidents --json")?;
        Ok(lines
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()?)
    }

    /// A subcommand that talks to this sensor.
    pub fn client(&self, subcommand: &str) -> Command {
        let mut command = Command::new(&self.program);
        command
            .args([subcommand, "--state-dir"])
            .arg(self.state_dir.path());
        command
    }

    pub fn status(&self) -> Result<Value> {
        let output = self.client("status").arg("--json").output()?;
        serde_json::from_slice(&output.stdout).with_context(|| {
            format!(
                "{}\n{}",
                String::from_utf8_lossy(&output.stderr),
                self.process.stderr()
            )
        })
    }

    /// What `status` says of one renderer, or null.
    pub fn renderer(&self, pid: u32) -> Result<Value> {
        let status = self.status()?;
        let renderers = status["renderers"]
            .as_array()
            .context("status lists no renderers")?;
        Ok(renderers
            .iter()
            .find(|renderer| renderer["pid"] == pid)
            .cloned()
            .unwrap_or_default())
    }

    pub fn wait_for_state(&self, pid: u32, state: &str) -> Result<Value> {
        wait_for(&format!("process {pid} to be {state}"), || {
            Ok(Some(self.renderer(pid)?).filter(|renderer| renderer["state"] == state))
        })
        .with_context(|| {
            format!(
                "the sensor has it as {}",
                self.renderer(pid).unwrap_or_default()
            )
        })
    }

    /// Waits until the model has scored `count` of a renderer's windows.
    pub fn wait_for_windows(&self, pid: u32, count: usize) -> Result<Value> {
        let has_enough = |renderer: &Value| {
            renderer["scores"]
                .as_array()
                .is_some_and(|scores| scores.len() >= count)
        };
        wait_for(&format!("{count} windows of process {pid}"), || {
            Ok(Some(self.renderer(pid)?).filter(has_enough))
        })
    }

    /// The events about one process so far.
    pub fn events(&self, pid: u32) -> Result<Vec<Value>> {
        let events: Vec<Value> = self
            .process
            .stdout()
            .iter()
            .map(|line| serde_json::from_str(line))
            .collect::<Result<_, _>>()?;
        Ok(events
            .into_iter()
            .filter(|event| event["process"]["pid"] == pid)
            .collect())
    }

    /// Their `event.action`s, with spaces between.
    pub fn actions(&self, pid: u32) -> Result<String> {
        let events = self.events(pid)?;
        let actions: Vec<_> = events
            .iter()
            .filter_map(|it| it["event"]["action"].as_str())
            .collect();
        Ok(actions.join(" "))
    }

    pub fn wait_for_event(&self, pid: u32, action: &str) -> Result<Value> {
        self.wait_for_nth_event(pid, action, 0)
    }

    /// Counts from 0.
    pub fn wait_for_nth_event(&self, pid: u32, action: &str, n: usize) -> Result<Value> {
        wait_for(&format!("a {action} event for process {pid}"), || {
            let events = self.events(pid)?.into_iter();
            Ok(events
                .filter(|event| event["event"]["action"] == action)
                .nth(n))
        })
        .with_context(|| {
            let (renderer, events) = (
                self.renderer(pid).unwrap_or_default(),
                self.process.stdout(),
            );
            format!(
                "the sensor has it as {renderer}, after:\n{}\n{}",
                events.join("\n"),
                self.process.stderr()
            )
        })
    }

    pub fn metrics(&self) -> Result<String> {
        let (status, text) = get(self.address, "/metrics", &[])?;
        ensure!(status == 200, "/metrics gave {status}: {text}");
        Ok(text)
    }

    /// The value of one series, written as `/metrics` writes it.
    pub fn metric(&self, series: &str) -> Result<f64> {
        let metrics = self.metrics()?;
        let value = metrics
            .lines()
            .find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
        Ok(value
            .with_context(|| format!("no series {series} in:\n{metrics}"))?
            .parse()?)
    }

    /// The sensor's own process, and then its guardian's if it has one, and its listener's.
    pub fn pids(&self) -> Result<Vec<u32>> {
        let pid = self.process.pid();
        let children = procfs::process::all_processes()?
            .filter_map(|process| process.ok()?.stat().ok())
            .filter(|stat| stat.ppid == pid as i32);
        Ok([pid]
            .into_iter()
            .chain(children.map(|stat| stat.pid as u32))
            .collect())
    }
}

/// It is given the chance to release its tabs while its folder is still there.
impl Drop for Sensor {
    fn drop(&mut self) {
        let _ = self.process.stop();
    }
}

fn run(
    mut command: Command,
    state_dir: &Path,
    arguments: &[&str],
) -> Result<(Running, SocketAddr)> {
    command
        .args(["run", "--listen", "127.0.0.1:0", "--state-dir"])
        .arg(state_dir)
        .args(arguments);
    if !arguments.contains(&"--config") {
        command.args(NO_CONFIG);
    }
    let mut process = Running::start(command.current_dir("/"))?;
    let url = process
        .wait_for_log("metrics at ")
        .context("the sensor did not start")?;
    let address = url.split('/').nth(2).context("no address")?.parse()?;
    Ok((process, address))
}

fn run_acting(
    command: Command,
    state_dir: &Path,
    pids: &[u32],
    settings: &str,
) -> Result<(Running, SocketAddr)> {
    ensure!(
        !pids.is_empty(),
        "a test must act only on its own processes"
    );
    run_with(command, state_dir, pids, settings)
}

fn run_with(
    command: Command,
    state_dir: &Path,
    pids: &[u32],
    settings: &str,
) -> Result<(Running, SocketAddr)> {
    let config = state_dir.join(CONFIG);
    std::fs::write(&config, settings)?;
    let (config_path, pids) = (
        config.to_string_lossy(),
        pids.iter().map(|pid| format!("--pid={pid}")),
    );
    let pids: Vec<_> = pids.collect();
    let arguments = ["--config", &config_path]
        .into_iter()
        .chain(pids.iter().map(String::as_str));
    run(command, state_dir, &arguments.collect::<Vec<_>>())
}

/// Starts `minerguard record` on one renderer, and returns once it is recording.
pub fn record(file: &Path, pid: u32, arguments: &[&str]) -> Result<Running> {
    record_with(&built("minerguard"), file, &[pid], arguments)
}

/// Like [`record`], with any build of the sensor and on several renderers.
pub fn record_with(
    sensor: &Path,
    file: &Path,
    pids: &[u32],
    arguments: &[&str],
) -> Result<Running> {
    let mut command = privileged(sensor);
    command
        .arg("record")
        .arg(file)
        .args(pids.iter().map(|pid| format!("--pid={pid}")))
        .args(NO_CONFIG)
        .args(arguments);
    let mut recorder = Running::start(&mut command)?;
    recorder.wait_for_log("recording to")?;
    Ok(recorder)
}
