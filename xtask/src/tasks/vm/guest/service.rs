//! The installed service, driven through its config, `systemctl` and the journal.

use std::{fs, process::Command};

use anyhow::Result;
use serde_json::Value;

use super::run;
use crate::rig::{Running, get, wait_for};

pub const CONFIG: &str = "/etc/minerguard/config.toml";
const DROP_INS: &str = "/run/systemd/system/minerguard.service.d";

pub struct Service {
    journal: Running,
}

pub fn settings(action: &str) -> String {
    format!("confirm-after = '3s'\naction = '{action}'\n")
}

impl Service {
    pub fn follow() -> Result<Self> {
        let mut command = Command::new("journalctl");
        command.args([
            "--follow",
            "--identifier=minerguard",
            "--output=cat",
            "--lines=all",
        ]);
        Running::start(&mut command).map(|journal| Self { journal })
    }

    pub fn start(&self, settings: &str) -> Result<()> {
        self.start_with(settings, "")
    }

    /// `changes` are lines for the unit's `[Service]`.
    pub fn start_with(&self, settings: &str, changes: &str) -> Result<()> {
        fs::write(CONFIG, settings)?;
        let (file, text) = (
            format!("{DROP_INS}/check.conf"),
            format!("[Service]\n{changes}\n"),
        );
        if fs::read_to_string(&file).ok().as_ref() != Some(&text) {
            fs::create_dir_all(DROP_INS)?;
            fs::write(file, text)?;
            run("systemctl daemon-reload")?;
        }
        run("systemctl restart minerguard").map(drop)
    }

    pub fn property(&self, name: &str) -> Result<String> {
        run(&format!("systemctl show --value -p {name} minerguard"))
    }

    pub fn signal(&self, signal: &str) -> Result<()> {
        run(&format!(
            "systemctl kill --signal={signal} --kill-who=main minerguard"
        ))
        .map(drop)
    }

    pub fn events(&self, pid: u32) -> Vec<Value> {
        let lines = self.journal.stdout();
        let events = lines.iter().flat_map(|line| line.parse::<Value>());
        events.filter(|it| it["process"]["pid"] == pid).collect()
    }

    /// Counts from 0.
    pub fn event(&self, pid: u32, action: &str, n: usize) -> Result<Value> {
        wait_for(&format!("{action} event {n}"), || {
            let events = self.events(pid).into_iter();
            Ok(events.filter(|it| it["event"]["action"] == action).nth(n))
        })
    }

    pub fn wait_for_log(&self, text: &str) -> Result<()> {
        wait_for(text, || {
            Ok(self
                .journal
                .stdout()
                .iter()
                .any(|it| it.contains(text))
                .then_some(()))
        })
    }

    pub fn has_metric(&self, line: &str) -> Result<bool> {
        let (_, page) = get("127.0.0.1:9747".parse()?, "/metrics", &[])?;
        Ok(page.lines().any(|it| it == line))
    }

    /// What `status` says of one renderer, or null.
    pub fn row(&self, pid: u32) -> Result<Value> {
        let status: Value = run("minerguard status --json")?.parse()?;
        let mut rows = status["renderers"].as_array().into_iter().flatten();
        Ok(rows
            .find(|it| it["pid"] == pid)
            .cloned()
            .unwrap_or_default())
    }
}
