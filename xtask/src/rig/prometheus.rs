//! A real Prometheus and a real Alertmanager, on loopback.

use std::{
    fs,
    net::SocketAddr,
    process::Command,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Running, free_address, get, wait_until};
use crate::{install, paths::deploy};

/// Either of the two.
pub struct Server {
    pub process: Running,
    pub address: SocketAddr,
    _folder: TempDir,
}

impl Server {
    fn start(mut command: Command, flags: &[&str], config: &Value) -> Result<Self> {
        let (folder, address) = (TempDir::new()?, free_address()?);
        fs::write(folder.path().join("config.yml"), config.to_string())?;
        command
            .current_dir(&folder)
            .arg("--config.file=config.yml")
            .args(flags);
        let mut process = Running::start(command.arg(format!("--web.listen-address={address}")))?;
        wait_until("the server", || {
            ensure!(!process.has_ended()?, "{}", process.stderr());
            Ok(matches!(get(address, "/-/ready", &[]), Ok((200, _))))
        })?;
        Ok(Self {
            process,
            address,
            _folder: folder,
        })
    }

    /// It sends each alert to `webhook` at once.
    pub fn alertmanager(webhook: SocketAddr) -> Result<Self> {
        let program = install::unpacked("prometheus-alertmanager", &["prometheus-alertmanager"])?;
        let config = json!({
            "route": { "receiver": "hook", "group_by": ["..."], "group_wait": "0s" },
            "receivers": [{ "name": "hook", "webhook_configs": [{ "url": format!("http://{webhook}") }] }],
        });
        // Debian's build reads its templates from /usr/share, and it is only unpacked.
        let script = r#"mount --rbind "$(dirname "$0")/../share" /usr/share && exec "$0" "$@""#;
        let mut command = Command::new("unshare");
        command
            .args(["--map-root-user", "--mount", "sh", "-c", script])
            .arg(program);
        Self::start(
            command,
            &["--storage.path=data", "--cluster.listen-address="],
            &config,
        )
    }
}

pub struct Prometheus(pub Server);

impl Prometheus {
    pub fn scraping(targets: &[SocketAddr], every: Duration) -> Result<Self> {
        let job = json!({ "job_name": "rig", "static_configs": [{ "targets": targets }] });
        Self::start(every, json!({ "scrape_configs": [job] }))
    }

    /// With the shipped rules, which it evaluates as often as it scrapes.
    pub fn with_rules(every: Duration, mut config: Value) -> Result<Self> {
        config["rule_files"] = json!([deploy("prometheus/rules.yml")]);
        Self::start(every, config)
    }

    fn start(every: Duration, mut config: Value) -> Result<Self> {
        let every = format!("{}s", every.as_secs());
        config["global"] = json!({ "scrape_interval": every, "evaluation_interval": every });
        Server::start(
            Command::new(install::prometheus()?),
            &["--storage.tsdb.path=data"],
            &config,
        )
        .map(Self)
    }

    /// The `data` of an answer from its API.
    pub fn api(&self, path: &str, query: &[(&str, &str)]) -> Result<Value> {
        let (status, body) = get(self.0.address, &format!("/api/v1/{path}"), query)?;
        ensure!(status == 200, "{query:?} gave {status}: {body}");
        Ok(body.parse::<Value>()?["data"].take())
    }

    /// The value of an expression's first series, if it has any.
    pub fn query(&self, expression: &str) -> Result<Option<f64>> {
        let data = self.api("query", &[("query", expression)])?;
        Ok(data["result"][0]["value"][1]
            .as_str()
            .map(str::parse)
            .transpose()?)
    }

    /// How many series a panel gets for the last `range`, asked for as Grafana would.
    pub fn draw(&self, panel: &PanelQuery, range: Duration) -> Result<usize> {
        let expression = panel
            .expression
            .replace("$__range", &format!("{}s", range.as_secs()));
        let end = SystemTime::UNIX_EPOCH.elapsed()?;
        let [start, end, step] =
            [end - range, end, range / 1000].map(|it| it.as_secs_f64().to_string());
        let data = if panel.is_instant {
            self.api("query", &[("query", &expression)])?
        } else {
            let query = [
                ("query", expression.as_str()),
                ("start", &start),
                ("end", &end),
                ("step", &step),
            ];
            self.api("query_range", &query)?
        };
        Ok(data["result"].as_array().map_or(0, Vec::len))
    }
}

pub struct PanelQuery {
    pub title: String,
    expression: String,
    is_instant: bool,
}

impl PanelQuery {
    /// Those of the shipped dashboard.
    pub fn all() -> Result<Vec<Self>> {
        let dashboard: Value = fs::read_to_string(deploy("grafana/dashboard.json"))?.parse()?;
        let mut all = Vec::new();
        for panel in dashboard["panels"].as_array().context("no panels")? {
            for target in panel["targets"].as_array().context("no targets")? {
                all.push(Self {
                    title: panel["title"].as_str().context("no title")?.into(),
                    expression: target["expr"].as_str().context("no query")?.into(),
                    is_instant: target["instant"] == true,
                });
            }
        }
        Ok(all)
    }
}
