//! What the driver and a page say to each other. The other side is `harness/protocol.ts`.

use serde::{Deserialize, Serialize};

/// A tab runs the workload under test, and perhaps a companion beside it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Role {
    Subject,
    Companion,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Pulse {
    pub work_ms: u128,
    pub rest_ms: u128,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Plan {
    pub workload: String,
    pub role: Role,
    pub share: f64,
    pub workers: usize,
    pub main_thread: bool,
    pub jittered: bool,
    pub lifetime_ms: Option<u128>,
    pub pulse: Option<Pulse>,
    pub replaces: bool,
    pub report_ms: u128,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Order {
    /// Ends a long poll before the browser gives up on it.
    Wait,
    Open {
        url: String,
        window: bool,
    },
    /// Adds a frame.
    Embed {
        url: String,
    },
    /// Registers a service worker, which from then on grows, shrinks, starts and stops instead.
    Delegate {
        url: String,
    },
    Grow {
        bytes: u64,
    },
    Shrink,
    Start {
        plan: Plan,
    },
    Stop,
    Close,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Report {
    /// The oldest open order has been carried out.
    Done,
    /// Steps finished since this thread's last report.
    Progress {
        role: Role,
        steps: u64,
    },
    Failed {
        error: String,
    },
}
