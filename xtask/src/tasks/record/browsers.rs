//! The browsers that runs share, because starting one costs more than most runs.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::Result;
use minerguard_lab::{Browser, Engine};

/// A browser is replaced after this many runs, before what they leave can pile up in it.
const RUNS_PER_BROWSER: usize = 60;

/// A browser that has been replaced ends with the last of its runs.
#[derive(Default)]
pub struct Browsers(BTreeMap<Engine, (Arc<Browser>, usize)>);

impl Browsers {
    pub fn lend(&mut self, engine: Engine) -> Result<Arc<Browser>> {
        let (browser, runs) = match self.0.remove(&engine) {
            Some((browser, runs)) if runs < RUNS_PER_BROWSER => (browser, runs),
            _ => (Browser::launch(engine)?.into(), 0),
        };
        self.0.insert(engine, (Arc::clone(&browser), runs + 1));
        Ok(browser)
    }

    /// Lends it no more.
    pub fn retire(&mut self, browser: &Arc<Browser>) {
        self.0.retain(|_, (other, _)| !Arc::ptr_eq(other, browser));
    }
}
