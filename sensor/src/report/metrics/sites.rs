//! The series that name the sites of confirmed miners.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::Result;
use prometheus::{Gauge, GaugeVec, Opts, Registry, TextEncoder};

use super::register;
use crate::site::Origin;

const MAX_SERIES: usize = 8;
/// A site's series outlasts its miner, which may have been killed between two scrapes.
const LINGER: Duration = Duration::from_secs(15 * 60);

/// A site, and the basis on which it is named.
pub type Key = (Origin, &'static str);

/// For each: its miners now, and when it last had one.
#[derive(Default)]
pub struct Sites(BTreeMap<Key, (u32, Instant)>);

impl Sites {
    /// `mining` has a key for each renderer and origin that mines now.
    pub fn update(&mut self, mining: impl Iterator<Item = Key>, now: Instant) {
        self.0.values_mut().for_each(|(miners, _)| *miners = 0);
        for key in mining {
            let (miners, seen) = self.0.entry(key).or_insert((0, now));
            (*miners, *seen) = (*miners + 1, now);
        }
        self.forget_old(now);
    }

    fn forget_old(&mut self, now: Instant) {
        self.0
            .retain(|_, (miners, seen)| *miners > 0 || now - *seen < LINGER);
    }

    pub fn render(&mut self, now: Instant) -> Result<String> {
        self.forget_old(now);
        let registry = Registry::new();
        let help = "Sites that mined in the last 15 minutes.";
        register(&registry, Gauge::new("minerguard_recent_sites", help)?)?.set(self.0.len() as f64);
        let help = "Renderers that mine for a site. It stays at zero for 15 minutes.";
        let miners = GaugeVec::new(
            Opts::new("minerguard_site_miners", help),
            &["site", "basis"],
        )?;
        let mut latest: Vec<_> = self.0.iter().collect();
        // Any user can make up sites, so those must not crowd out the rest.
        latest.sort_by_key(|((_, basis), (_, seen))| {
            (*basis == crate::respond::UNVERIFIED, now - *seen)
        });
        for ((site, basis), (count, _)) in latest.into_iter().take(MAX_SERIES) {
            miners
                .with_label_values(&[site.to_string().as_str(), basis])
                .set((*count).into());
        }
        register(&registry, miners)?;
        Ok(TextEncoder::new().encode_to_string(&registry.gather())?)
    }
}
