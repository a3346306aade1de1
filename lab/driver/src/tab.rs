//! One open page and its renderer process.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use crate::protocol::{Order, Plan};
use crate::site::Site;

/// Dropping it leaves the tab as it is, until the browser ends.
pub struct Tab {
    pub(crate) site: Arc<Site>,
    pub(crate) plan: Option<Plan>,
    pub(crate) pid: u32,
}

impl Tab {
    /// The renderer process.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// The page's scheme, host and port, such as `http://127.0.0.2:8000`.
    pub fn origin(&self) -> String {
        self.site.origin()
    }

    /// Tells the page to import its workload, set it up and loop. Returns at once.
    pub fn start(&self) -> Result<()> {
        self.site.wait_loaded()?;
        if let Some(plan) = self.plan.clone() {
            self.site.send(Order::Start { plan });
        }
        Ok(())
    }

    /// Waits for the first step, if the page has a workload. Any error that the page has had so
    /// far is returned, so a later call tells whether it is still sound.
    pub fn wait_running(&self, timeout: Duration) -> Result<()> {
        match self.plan {
            Some(_) => self.site.wait_running(timeout),
            None => Ok(()),
        }
    }

    /// Tells the page to end its workload. Returns at once.
    pub fn stop(&self) {
        self.site.send(Order::Stop);
    }

    /// Steps finished on all threads, as reported about once a second.
    pub fn steps(&self) -> u64 {
        self.site.steps()
    }

    /// Tells the page to close its tab, after which the browser ends the renderer. Returns at once.
    pub fn close(&self) {
        self.stop();
        self.site.send(Order::Close);
    }
}
