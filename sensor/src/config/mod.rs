//! The settings, from flags, then `MINERGUARD_*` variables, then the TOML file, then defaults.

mod values;

use std::{
    fs::File,
    net::{Ipv4Addr, SocketAddr},
    num::NonZeroU32,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use minerguard_common::whole_file;
use minerguard_models::Model;
use serde::Deserialize;

pub use self::values::{ConfirmAfter, Lifetime, Listen, SuspectScore};
use self::values::{Percent, Version};
use crate::{
    collect::matcher::Matcher,
    detect::{Policy, features},
    respond::{Response, Settings},
};

const DEFAULT_FILE: &str = "/etc/minerguard/config.toml";
const DEFAULT_STATE_DIR: &str = "/var/lib/minerguard";
const DEFAULT_PORT: u16 = 9747;

/// What the file and the flags have given. Where both are silent, a method gives the default.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub version: Option<Version>,
    pub listen: Option<Listen>,
    pub tls_certificate: Option<PathBuf>,
    pub tls_key: Option<PathBuf>,
    pub tls_client_ca: Option<PathBuf>,
    pub token_file: Option<PathBuf>,
    pub public_site_names: Option<bool>,
    pub state_dir: Option<PathBuf>,
    pub model: Option<PathBuf>,
    pub confirm_after: Option<ConfirmAfter>,
    pub suspect_score: Option<SuspectScore>,
    pub action: Option<Response>,
    pub throttle_percent: Option<Percent>,
    pub action_expires: Option<Lifetime>,
    pub actions_per_hour: Option<NonZeroU32>,
    pub act_on_apps: Option<bool>,
    pub act_on_browser_pages: Option<bool>,
    pub allow_list: Option<PathBuf>,
    pub fleet_list: Option<PathBuf>,
    pub consent: Option<bool>,
    pub consent_expires: Option<Lifetime>,
    pub keep_incidents: Option<Lifetime>,
    pub built_in_renderers: Option<bool>,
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
        let read = || anyhow::Ok(toml::from_str(&whole_file::read(File::open(path)?, 1)?)?);
        let mut config: Self = read().with_context(|| format!("cannot use the config {path:?}"))?;
        ensure!(
            !config.matchers().is_empty(),
            "the config {path:?} would watch nothing: add [[renderers]], or keep built-in-renderers"
        );
        let folder = path.parent().unwrap_or(path);
        for setting in [
            &mut config.state_dir,
            &mut config.model,
            &mut config.allow_list,
            &mut config.fleet_list,
            &mut config.tls_certificate,
            &mut config.tls_key,
            &mut config.tls_client_ca,
            &mut config.token_file,
        ]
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

    pub fn responses(&self) -> Settings {
        let base = Settings::default();
        let time = |given: Option<Lifetime>, base| given.map_or(base, |time| time.0);
        Settings {
            action: self.action.unwrap_or(base.action),
            throttle_share: self
                .throttle_percent
                .map_or(base.throttle_share, |it| it.0 / 100.0),
            action_expires: time(self.action_expires, base.action_expires),
            actions_per_hour: self
                .actions_per_hour
                .map_or(base.actions_per_hour, u32::from),
            act_on_apps: self.act_on_apps.unwrap_or(base.act_on_apps),
            act_on_browser_pages: self
                .act_on_browser_pages
                .unwrap_or(base.act_on_browser_pages),
            consent: self.consent.unwrap_or(base.consent),
            consent_expires: time(self.consent_expires, base.consent_expires),
            keep_incidents: time(self.keep_incidents, base.keep_incidents),
        }
    }

    pub fn allow_list(&self) -> PathBuf {
        (self.allow_list.clone()).unwrap_or_else(|| self.state_dir().join("allow.txt"))
    }

    /// The file's come first, so that they can name a browser more exactly.
    pub fn matchers(&self) -> Vec<Matcher> {
        let built_in = self
            .built_in_renderers
            .unwrap_or(true)
            .then(Matcher::built_in);
        [self.renderers.clone(), built_in.unwrap_or_default()].concat()
    }

    pub fn load_model(&self) -> Result<Model> {
        Ok(Model::for_sensor(self.model.as_deref(), &features::NAMES)?)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const EXAMPLE: &str = include_str!("../../../deploy/config.toml");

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
        assert_eq!(example.responses(), defaults.responses());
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
            ("throttle-percent = 0.01", "from 0.5 to 50"),
            ("action-expires = \"1\"", "with its unit"),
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
    fn the_built_in_renderers_can_give_way_to_others_but_not_to_none() {
        let none = "built-in-renderers = false\n";
        let kiosk = format!("{none}[[renderers]]\nbrowser = 'kiosk'\nprogram = 'kiosk'");
        assert_eq!(load(&kiosk).unwrap().matchers().len(), 1);
        assert!(
            load(none)
                .unwrap_err()
                .to_string()
                .contains("would watch nothing")
        );
    }

    #[test]
    fn a_relative_path_starts_at_the_file() {
        let config = load("model = \"m.onnx\"").unwrap();
        assert_eq!(config.model, Some(std::env::temp_dir().join("m.onnx")));
    }
}
