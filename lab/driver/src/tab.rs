//! One open page and the process that does its work.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use crate::Usage;
use crate::page::Plans;
use crate::protocol::{Order, Plan, Role};
use crate::site::Site;

/// Dropping it leaves the tab as it is, until the browser ends.
pub struct Tab {
    /// The page in the address bar.
    pub(crate) top: Arc<Site>,
    /// The same page, or its frame.
    pub(crate) site: Arc<Site>,
    pub(crate) plans: Plans,
    pub(crate) pid: u32,
}

impl Tab {
    /// The renderer that does the work, which for a frame or a service worker may not be the
    /// page's own.
    pub fn pid(&self) -> u32 {
        self.pid
    }

    /// The scheme, host and port of the page or frame that works, such as `http://127.0.0.2:8000`.
    pub fn origin(&self) -> String {
        self.site.origin()
    }

    /// Tells the page to import its workload, set it up and loop, and the same for a companion
    /// that is not running yet. Returns at once.
    pub fn start(&self) -> Result<()> {
        self.start_companion()?;
        self.order(self.plans.subject.as_ref())
    }

    /// Starts the companion alone, if there is one. Returns at once.
    pub fn start_companion(&self) -> Result<()> {
        self.order(self.plans.companion.as_ref())
    }

    fn order(&self, plan: Option<&Plan>) -> Result<()> {
        self.site.wait_loaded()?;
        if let Some(plan) = plan.cloned() {
            self.site.send(Order::Start { plan });
        }
        Ok(())
    }

    /// Waits for the first step, if the page has a workload. Any error that the page has had so
    /// far is returned, so a later call tells whether it is still sound.
    pub fn wait_running(&self, timeout: Duration) -> Result<()> {
        self.wait_for(self.plans.subject.as_ref(), timeout)
    }

    /// Like [`Self::wait_running`], for the companion.
    pub fn wait_companion_running(&self, timeout: Duration) -> Result<()> {
        self.wait_for(self.plans.companion.as_ref(), timeout)
    }

    fn wait_for(&self, plan: Option<&Plan>, timeout: Duration) -> Result<()> {
        plan.map_or(Ok(()), |plan| self.site.wait_running(plan.role, timeout))
    }

    /// Tells the page to end its workloads. Returns at once.
    pub fn stop(&self) {
        self.site.send(Order::Stop);
    }

    /// Steps finished on all threads, as last reported. A short-lived worker reports only its
    /// first few.
    pub fn steps(&self) -> u64 {
        self.site.steps(Role::Subject)
    }

    /// Like [`Self::steps`], for the companion.
    pub fn companion_steps(&self) -> u64 {
        self.site.steps(Role::Companion)
    }

    /// Fails once the renderer has ended.
    pub fn usage(&self) -> Result<Usage> {
        Usage::of(self.pid)
    }

    /// Tells the page to close its tab, after which the browser ends the renderer. Returns at once.
    pub fn close(&self) {
        self.stop();
        self.top.send(Order::Close);
    }
}
