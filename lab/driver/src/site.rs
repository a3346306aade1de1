//! The mailbox between the driver and one page. Each page has a loopback address of its own,
//! which makes it a site of its own to the browser.

use std::collections::VecDeque;
use std::net::SocketAddrV4;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

use crate::protocol::{Order, Report, Role};

/// How long a page may take over something quick, on a machine that is badly overloaded.
const PATIENCE: Duration = Duration::from_secs(90);
/// Firefox abandons a request after five minutes.
const LONGEST_POLL: Duration = Duration::from_secs(240);

pub(crate) struct Site {
    address: SocketAddrV4,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    orders: VecDeque<Order>,
    sent: u64,
    done: u64,
    /// By role.
    steps: [u64; 2],
    loaded: bool,
    abandoned: bool,
    error: Option<String>,
}

impl Site {
    pub fn new(address: SocketAddrV4) -> Self {
        Self {
            address,
            state: Mutex::default(),
            changed: Condvar::new(),
        }
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn steps(&self, role: Role) -> u64 {
        self.state().steps[role as usize]
    }

    /// Queues an order and returns its number.
    pub fn send(&self, order: Order) -> u64 {
        let mut state = self.state();
        state.orders.push_back(order);
        state.sent += 1;
        self.changed.notify_all();
        state.sent
    }

    /// Sends an order and waits until it has been carried out.
    pub fn demand(&self, order: Order) -> Result<()> {
        let number = self.send(order);
        self.wait("answer", PATIENCE, |state| state.done >= number)
    }

    pub fn wait_loaded(&self) -> Result<()> {
        self.wait("load", PATIENCE, |state| state.loaded)
    }

    /// Like [`Self::wait_loaded`], but gives up as soon as the browser has `ended`.
    pub fn wait_launched(&self, ended: impl Fn() -> bool) -> Result<()> {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let outcome = self.wait("load", Duration::from_millis(200), |state| state.loaded);
            if outcome.is_ok() {
                return outcome;
            }
            ensure!(!ended(), "it exited");
            ensure!(
                Instant::now() < deadline,
                "it showed no page within {PATIENCE:?}"
            );
        }
    }

    pub fn wait_running(&self, role: Role, timeout: Duration) -> Result<()> {
        self.wait("finish a step", timeout, |state| {
            state.steps[role as usize] > 0
        })
    }

    /// The page's long poll. `None` once the browser has gone.
    pub fn next_order(&self) -> Option<Order> {
        self.state().loaded = true;
        self.changed.notify_all();
        let mut state = self.state_when(LONGEST_POLL, |state| !state.orders.is_empty());
        (!state.abandoned).then(|| state.orders.pop_front().unwrap_or(Order::Wait))
    }

    pub fn receive(&self, report: Report) {
        let mut state = self.state();
        match report {
            Report::Done => state.done += 1,
            Report::Progress { role, steps } => state.steps[role as usize] += steps,
            Report::Failed { error } => drop(state.error.get_or_insert(error)),
        }
        self.changed.notify_all();
    }

    /// Releases everything that waits on this page.
    pub fn abandon(&self) {
        self.state().abandoned = true;
        self.changed.notify_all();
    }

    fn wait(&self, what: &str, timeout: Duration, ready: impl Fn(&State) -> bool) -> Result<()> {
        let origin = self.origin();
        let state = self.state_when(timeout, |state| ready(state) || state.error.is_some());
        if let Some(error) = &state.error {
            bail!("the page at {origin} failed: {error}");
        }
        ensure!(!state.abandoned, "the browser of {origin} has ended");
        ensure!(
            ready(&state),
            "the page at {origin} did not {what} within {timeout:?}"
        );
        Ok(())
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn state_when(
        &self,
        timeout: Duration,
        ready: impl Fn(&State) -> bool,
    ) -> MutexGuard<'_, State> {
        self.changed
            .wait_timeout_while(self.state(), timeout, |state| {
                !ready(state) && !state.abandoned
            })
            .unwrap_or_else(PoisonError::into_inner)
            .0
    }
}
