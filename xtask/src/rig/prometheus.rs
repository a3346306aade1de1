//! A real Prometheus on loopback.

use std::{fs, net::SocketAddr, process::Command, time::Duration};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Running, free_address, get, wait_until};
use crate::install;

pub struct Prometheus {
    _process: Running,
    address: SocketAddr,
    _folder: TempDir,
}

impl Prometheus {
    pub fn scraping(targets: &[SocketAddr], every: Duration) -> Result<Self> {
        let (folder, address) = (TempDir::new()?, free_address()?);
        let config = json!({
            "global": { "scrape_interval": format!("{}s", every.as_secs()) },
            "scrape_configs": [{ "job_name": "rig", "static_configs": [{ "targets": targets }] }],
        });
        fs::write(folder.path().join("prometheus.yml"), config.to_string())?;
        let mut command = Command::new(install::prometheus()?);
        command
            .current_dir(&folder)
            .args(["--config.file=prometheus.yml", "--storage.tsdb.path=data"]);
        let process = Running::start(command.arg(format!("--web.listen-address={address}")))?;
        wait_until("Prometheus", || {
            Ok(matches!(get(address, "/-/ready", &[]), Ok((200, _))))
        })?;
        Ok(Self {
            _process: process,
            address,
            _folder: folder,
        })
    }

    /// The value of an expression's first series, if it has any.
    pub fn query(&self, expression: &str) -> Result<Option<f64>> {
        let (status, body) = get(self.address, "/api/v1/query", &[("query", expression)])?;
        ensure!(status == 200, "{expression} gave {status}: {body}");
        let answer: Value = serde_json::from_str(&body)?;
        Ok(answer["data"]["result"][0]["value"][1]
            .as_str()
            .map(str::parse)
            .transpose()?)
    }
}
