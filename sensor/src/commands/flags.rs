//! The flags that several subcommands share.

use std::path::PathBuf;

use anyhow::Result;

use crate::{
    config::{Config, ConfirmAfter, Listen, SuspectScore},
    respond::Response,
};

#[derive(clap::Args)]
pub struct ConfigFile {
    /// The TOML config [default: /etc/minerguard/config.toml, if it exists]
    #[arg(long, global = true, env = "MINERGUARD_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl ConfigFile {
    pub fn load(&self) -> Result<Config> {
        Config::load(self.config.as_deref())
    }
}

#[derive(Clone, clap::Args)]
pub struct Detection {
    /// An ONNX model from minerguard-train [default: the built-in one]
    #[arg(long, env = "MINERGUARD_MODEL", value_name = "FILE")]
    model: Option<PathBuf>,
    /// How long a tab must hash before it counts as mining [default: 120s]
    #[arg(long, env = "MINERGUARD_CONFIRM_AFTER", value_name = "TIME")]
    confirm_after: Option<ConfirmAfter>,
    /// The mean score of three windows from which a tab is suspect [default: 0.9]
    #[arg(long, env = "MINERGUARD_SUSPECT_SCORE", value_name = "SCORE")]
    suspect_score: Option<SuspectScore>,
}

impl Detection {
    pub fn over(self, config: Config) -> Config {
        Config {
            model: self.model.or(config.model),
            confirm_after: self.confirm_after.or(config.confirm_after),
            suspect_score: self.suspect_score.or(config.suspect_score),
            ..config
        }
    }
}

/// What `run` goes by, and so what `doctor` checks.
#[derive(clap::Args)]
pub struct Service {
    #[command(flatten)]
    pub file: ConfigFile,
    /// Where to serve /metrics, /healthz and /readyz [default: 127.0.0.1:9747]
    #[arg(long, env = "MINERGUARD_LISTEN", value_name = "ADDR")]
    listen: Option<Listen>,
    #[command(flatten)]
    state_dir: StateDir,
    #[command(flatten)]
    detection: Detection,
    /// What to do about a miner, besides reporting it [default: none]
    #[arg(long, env = "MINERGUARD_ACTION")]
    action: Option<Response>,
}

impl Service {
    pub fn over(&self, config: Config) -> Config {
        let config = self
            .detection
            .clone()
            .over(self.state_dir.clone().over(config));
        Config {
            listen: self.listen.or(config.listen),
            action: self.action.or(config.action),
            ..config
        }
    }
}

/// Where a command finds the sensor.
#[derive(clap::Args)]
pub struct Place {
    #[command(flatten)]
    file: ConfigFile,
    #[command(flatten)]
    state_dir: StateDir,
}

impl Place {
    /// The config is read only if it has to be.
    pub fn state_dir(&self) -> Result<PathBuf> {
        let given = self.state_dir.state_dir.clone();
        given.map_or_else(|| Ok(self.file.load()?.state_dir().into()), Ok)
    }

    pub fn config(self) -> Result<Config> {
        Ok(self.state_dir.over(self.file.load()?))
    }
}

#[derive(Clone, clap::Args)]
pub struct StateDir {
    /// The folder of the sensor's store and control socket [default: /var/lib/minerguard]
    #[arg(long, global = true, env = "MINERGUARD_STATE_DIR", value_name = "DIR")]
    state_dir: Option<PathBuf>,
}

impl StateDir {
    pub fn over(self, config: Config) -> Config {
        Config {
            state_dir: self.state_dir.or(config.state_dir),
            ..config
        }
    }
}
