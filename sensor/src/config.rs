//! The settings, from flags, then `MINERGUARD_*` variables, then the TOML file, then defaults.

use std::{
    fs::File,
    io::Read,
    net::{Ipv4Addr, SocketAddr},
    path::{Path, PathBuf},
    str::FromStr,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use minerguard_models::Model;
use serde::Deserialize;

use crate::{
    collect::matcher::Matcher,
    detect::{Policy, features},
};

const DEFAULT_FILE: &str = "/etc/minerguard/config.toml";
const DEFAULT_STATE_DIR: &str = "/var/lib/minerguard";
const DEFAULT_PORT: u16 = 9747;
const MAX_BYTES: u64 = 1 << 20;

/// What the file and the flags have given. Where both are silent, a method gives the default.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub version: Option<Version>,
    pub listen: Option<Listen>,
    pub state_dir: Option<PathBuf>,
    pub model: Option<PathBuf>,
    pub confirm_after: Option<ConfirmAfter>,
    pub suspect_score: Option<SuspectScore>,
    pub action: Option<Response>,
    pub renderers: Vec<Matcher>,
}

impl Config {
    /// Without a `path`, reads the default file if there is one.
    pub fn load(path: Option<&Path>) -> Result<Self> {
        let default = Path::new(DEFAULT_FILE);
        // A file that may be there but cannot be seen is an error, not an absence.
        let Some(path) = path.or(default.try_exists().unwrap_or(true).then_some(default)) else {
            return Ok(Self::default());
        };
        let read = || {
            let mut text = String::new();
            File::open(path)?
                .take(MAX_BYTES + 1)
                .read_to_string(&mut text)?;
            ensure!(text.len() as u64 <= MAX_BYTES, "it is larger than 1 MiB");
            Ok(toml::from_str(&text)?)
        };
        let mut config: Self = read().with_context(|| format!("cannot use the config {path:?}"))?;
        let folder = path.parent().unwrap_or(path);
        for setting in [&mut config.state_dir, &mut config.model]
            .into_iter()
            .flatten()
        {
            *setting = folder.join(&*setting);
        }
        Ok(config)
    }

    pub fn listen(&self) -> SocketAddr {
        self.listen
            .map_or((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(), |listen| {
                listen.0
            })
    }

    pub fn state_dir(&self) -> &Path {
        self.state_dir
            .as_deref()
            .unwrap_or(Path::new(DEFAULT_STATE_DIR))
    }

    /// `base` with whatever is set here.
    pub fn policy(&self, base: Policy) -> Policy {
        Policy {
            confirm_after: self.confirm_after.map_or(base.confirm_after, |time| time.0),
            suspect_score: self
                .suspect_score
                .map_or(base.suspect_score, |score| score.0),
        }
    }

    /// The file's come first, so that they can name a browser more exactly.
    pub fn matchers(&self) -> Vec<Matcher> {
        [self.renderers.clone(), Matcher::built_in()].concat()
    }

    pub fn load_model(&self) -> Result<Model> {
        Ok(match &self.model {
            Some(path) => Model::open(path, &features::NAMES)?,
            None => Model::embedded(&features::NAMES)?,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "i64")]
pub struct Version;

impl TryFrom<i64> for Version {
    type Error = anyhow::Error;

    fn try_from(version: i64) -> Result<Self> {
        ensure!(version == 1, "this release reads version 1 of the config");
        Ok(Self)
    }
}

/// What is done about a confirmed miner, besides reporting it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Response {
    None,
}

/// Lets a type be read from the file as it is from a flag.
macro_rules! from_text {
    ($($type:ty),*) => {$(
        impl TryFrom<String> for $type {
            type Error = anyhow::Error;

            fn try_from(text: String) -> Result<Self> {
                text.parse()
            }
        }
    )*};
}
from_text!(Listen, ConfirmAfter);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Listen(SocketAddr);

impl FromStr for Listen {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.trim().parse() {
            Ok(address) => Ok(Self(address)),
            Err(_) => bail!(
                "give an IP address and a port, such as 127.0.0.1:{DEFAULT_PORT} or [::]:{DEFAULT_PORT}"
            ),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct ConfirmAfter(Duration);

impl FromStr for ConfirmAfter {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match humantime::parse_duration(text) {
            Ok(time) if (1..=86_400).contains(&time.as_secs()) => Ok(Self(time)),
            _ => bail!("give a time from 1s to 24h with its unit, such as \"90s\" or \"2m\""),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f32")]
pub struct SuspectScore(f32);

impl TryFrom<f32> for SuspectScore {
    type Error = anyhow::Error;

    fn try_from(score: f32) -> Result<Self> {
        ensure!(
            (0.5..1.0).contains(&score),
            "give a score of at least 0.5 and below 1"
        );
        Ok(Self(score))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EXAMPLE: &str = include_str!("../../deploy/config.toml");

    fn load(text: &str) -> Result<Config> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Config::load(Some(file.path()))
    }

    #[test]
    fn the_example_states_the_defaults() {
        let (example, defaults) = (load(EXAMPLE).unwrap(), Config::default());
        assert_eq!(example.listen(), defaults.listen());
        assert_eq!(example.state_dir(), defaults.state_dir());
        let other = Policy {
            confirm_after: Duration::ZERO,
            suspect_score: 0.0,
        };
        assert_eq!(example.policy(other), Policy::default());
    }

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let windows = format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n"));
        assert_eq!(load(&windows).unwrap(), load(EXAMPLE).unwrap());
    }

    #[test]
    fn a_mistake_is_reported_with_its_line() {
        for (line, message) in [
            ("confirm_after = \"5s\"", "unknown field `confirm_after`"),
            ("confirm-after = \"5\"", "with its unit"),
            ("confirm-after = \"0s\"", "from 1s"),
            ("suspect-score = nan", "at least 0.5"),
            ("listen = \"localhost\"", "IP address"),
            ("version = 2", "version 1"),
            ("[[renderers]]\nbrowser = \"x\"", "every process"),
            (
                "[[renderers]]\nbrowser = \"a b\"\nprogram = \"x\"",
                "letters",
            ),
        ] {
            let error = format!(
                "{:#}",
                load(&format!("# Settings\n\n{line}\n")).unwrap_err()
            );
            assert!(
                error.contains("line 3") && error.contains(message),
                "{error}"
            );
        }
    }

    #[test]
    fn a_relative_path_starts_at_the_file() {
        let config = load("model = \"m.onnx\"").unwrap();
        assert_eq!(config.model, Some(std::env::temp_dir().join("m.onnx")));
    }
}
