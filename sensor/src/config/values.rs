//! The kinds of value that settings take, each checked as it is read.

use std::{net::SocketAddr, str::FromStr, time::Duration};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;

use super::DEFAULT_PORT;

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
from_text!(Listen, ConfirmAfter, Lifetime);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Listen(pub SocketAddr);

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
pub struct ConfirmAfter(pub Duration);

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
pub struct SuspectScore(pub f32);

impl FromStr for SuspectScore {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse::<f32>()?.try_into()
    }
}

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

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Lifetime(pub Duration);

impl FromStr for Lifetime {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        match humantime::parse_duration(text) {
            Ok(time) if (1..=3653 * 86_400).contains(&time.as_secs()) => Ok(Self(time)),
            _ => bail!("give a time from 1s to 10 years with its unit, such as \"1h\" or \"30d\""),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f32")]
pub struct Percent(pub f32);

impl TryFrom<f32> for Percent {
    type Error = anyhow::Error;

    fn try_from(percent: f32) -> Result<Self> {
        ensure!(
            (0.5..=50.0).contains(&percent),
            "give a percentage of one core from 0.5 to 50"
        );
        Ok(Self(percent))
    }
}
