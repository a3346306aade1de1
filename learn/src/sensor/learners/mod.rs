//! The ways to fit a network to labelled windows.

mod ensemble;
mod minerguard;
mod threshold;

use anyhow::Result;
use rand::{SeedableRng, rngs::StdRng};

use crate::sensor::{dataset::Family, network::Network};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Learner {
    /// That of the built-in model, on what a tab computes
    Ensemble,
    /// A baseline: the network of the MinerGuard paper, on three minutes of CPU use
    Minerguard,
    /// A baseline: a threshold at half a core
    Threshold,
}

impl Learner {
    /// The prefixes of the columns that it reads, unless it is told others.
    pub fn features(self) -> &'static [&'static str] {
        match self {
            Self::Ensemble => &["flow_", "churn_"],
            Self::Minerguard => &["history_"],
            Self::Threshold => &["sched_load"],
        }
    }

    /// `families` must hold both classes.
    pub fn train(self, families: &[&Family], seed: u64) -> Result<Network> {
        let random = StdRng::seed_from_u64(seed);
        match self {
            Self::Ensemble => ensemble::train(families, random),
            Self::Minerguard => minerguard::train(families, random),
            Self::Threshold => threshold::train(families),
        }
    }
}
