//! What is to be done about a miner, and within which bounds.

use std::time::Duration;

use rustix::thread::CapabilitySet;
use serde::Deserialize;

use crate::collect::host::{self, Fault};

/// What is done about a confirmed miner, besides reporting it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, clap::ValueEnum, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Response {
    None,
    Ask,
    Throttle,
    Freeze,
    Kill,
}

impl Response {
    pub fn holds(self) -> bool {
        matches!(self, Self::Ask | Self::Throttle | Self::Freeze)
    }

    /// Checks for what it takes to do this to any user's renderer.
    pub fn check(self) -> Result<(), Fault> {
        let needs = [
            self.holds().then_some(CapabilitySet::DAC_OVERRIDE),
            matches!(self, Self::Ask | Self::Kill).then_some(CapabilitySet::KILL),
        ];
        let needs: Vec<_> = needs.into_iter().flatten().collect();
        host::missing(&needs).map_or(Ok(()), |names| {
            let problem = format!("the action `{}` would fail", <&str>::from(self));
            Err(Fault::new(
                problem,
                format!("Run as root, or grant {names}."),
            ))
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub action: Response,
    /// Of a core.
    pub throttle_share: f32,
    pub action_expires: Duration,
    pub actions_per_hour: u32,
    pub act_on_apps: bool,
    pub act_on_browser_pages: bool,
    pub consent: bool,
    pub consent_expires: Duration,
    pub keep_incidents: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        const DAY: Duration = Duration::from_secs(86_400);
        Self {
            action: Response::None,
            throttle_share: 0.01,
            action_expires: Duration::from_secs(3600),
            actions_per_hour: 20,
            act_on_apps: false,
            act_on_browser_pages: false,
            consent: true,
            consent_expires: 30 * DAY,
            keep_incidents: 90 * DAY,
        }
    }
}

impl Settings {
    /// Whether a tab that is held under `other` would be held just so under these.
    pub fn treats_like(&self, other: &Self) -> bool {
        let way = |it: &Self| {
            (
                it.action,
                it.throttle_share,
                it.act_on_apps,
                it.act_on_browser_pages,
            )
        };
        way(self) == way(other)
    }

    pub fn honours_consent(&self) -> bool {
        self.action == Response::Ask && self.consent
    }
}
