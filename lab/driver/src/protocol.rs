//! What the driver and a page say to each other. The other side is `harness/protocol.ts`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Plan {
    pub workload: String,
    pub share: f64,
    pub workers: usize,
    pub main_thread: bool,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Order {
    /// Ends a long poll before the browser gives up on it.
    Wait,
    Open {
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
        steps: u64,
    },
    Failed {
        error: String,
    },
}
