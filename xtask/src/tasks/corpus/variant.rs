//! The ways in which a run can differ from one worker that works steadily.

use std::time::Duration;

use minerguard_lab::Workload;

use super::Visit;

#[derive(Clone, Debug, PartialEq)]
pub enum Variant {
    /// In one worker, or on the main thread if the page needs the DOM.
    Plain,
    /// The same, for minutes.
    Long,
    MainThread,
    ServiceWorker,
    Frame,
    FourWorkers,
    ShortLived,
    Jittered,
    /// With two spinning threads elsewhere on the machine.
    Loaded,
    /// With an honest page in the same tab from the start.
    Beside(Workload),
    /// Joins an honest page that has been busy for a while.
    Late(Workload),
    /// Takes over from such a page with no gap.
    Replacing(Workload),
    Pulsed {
        work: Duration,
        rest: Duration,
    },
    /// Moves to a new tab on a new site every 100 s.
    Moving,
    /// Many pages, one tab each.
    Mixed(Vec<Visit>),
}

impl Variant {
    /// The last part of a run's name.
    pub fn label(&self) -> Option<String> {
        let label = match self {
            Self::Plain => return None,
            Self::Long => "long",
            Self::MainThread => "main-thread",
            Self::ServiceWorker => "service-worker",
            Self::Frame => "frame",
            Self::FourWorkers => "four-workers",
            Self::ShortLived => "short-lived",
            Self::Jittered => "jittered",
            Self::Loaded => "loaded",
            Self::Beside(_) => "beside",
            Self::Late(_) => "late",
            Self::Replacing(_) => "replacing",
            Self::Pulsed { work, rest } => &format!("pulsed-{}-{}", work.as_secs(), rest.as_secs()),
            Self::Moving => "moving",
            Self::Mixed(_) => "mixed",
        };
        Some(label.into())
    }

    pub fn companion(&self) -> Option<&Workload> {
        match self {
            Self::Beside(page) | Self::Late(page) | Self::Replacing(page) => Some(page),
            _ => None,
        }
    }
}
