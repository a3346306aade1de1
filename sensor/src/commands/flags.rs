//! The flags that several subcommands share.

use std::path::PathBuf;

use anyhow::Result;

use crate::config::{Config, ConfirmAfter};

#[derive(clap::Args)]
pub struct ConfigFile {
    /// The TOML config [default: /etc/minerguard/config.toml, if it exists]
    #[arg(long, env = "MINERGUARD_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl ConfigFile {
    pub fn load(&self) -> Result<Config> {
        Config::load(self.config.as_deref())
    }
}

#[derive(clap::Args)]
pub struct Detection {
    /// An ONNX model from minerguard-train [default: the built-in one]
    #[arg(long, env = "MINERGUARD_MODEL", value_name = "FILE")]
    model: Option<PathBuf>,
    /// How long a tab must hash before it counts as mining [default: 120s]
    #[arg(long, env = "MINERGUARD_CONFIRM_AFTER", value_name = "TIME")]
    confirm_after: Option<ConfirmAfter>,
}

impl Detection {
    pub fn over(self, config: Config) -> Config {
        Config {
            model: self.model.or(config.model),
            confirm_after: self.confirm_after.or(config.confirm_after),
            ..config
        }
    }
}

#[derive(clap::Args)]
pub struct StateDir {
    /// The folder of the sensor's control socket [default: /var/lib/minerguard]
    #[arg(long, env = "MINERGUARD_STATE_DIR", value_name = "DIR")]
    state_dir: Option<PathBuf>,
}

impl StateDir {
    pub fn over(self, config: Config) -> Config {
        Config {
            state_dir: self.state_dir.or(config.state_dir),
            ..config
        }
    }

    /// For a client, which reads the config only if it has to.
    pub fn resolve(self, file: &ConfigFile) -> Result<PathBuf> {
        self.state_dir
            .map_or_else(|| Ok(file.load()?.state_dir().into()), Ok)
    }
}
