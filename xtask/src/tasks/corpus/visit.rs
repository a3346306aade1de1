//! What one tab does during a run.

use std::time::Duration;

use minerguard_lab::{Page, Workload};

use super::{Variant, pages::is_light};

/// The share of a core that a light page takes, roughly.
const LIGHT_SHARE: f64 = 0.02;
const COMPANION_SHARE: f64 = 0.25;
const COMPANION_LEAD: Duration = Duration::from_secs(40);

#[derive(Clone, Debug, PartialEq)]
pub struct Visit {
    pub workload: Workload,
    pub page: Page,
    /// When the workload is told to start, from the start of the run.
    pub at: Duration,
    pub duration: Duration,
    /// The mean share of a core that the tab should use from then on.
    pub share: f64,
}

impl Visit {
    /// `percent` is of a core, for all of the workload's threads together.
    pub(super) fn new(
        workload: &Workload,
        percent: u32,
        variant: &Variant,
        duration: Duration,
    ) -> Self {
        let mut share = f64::from(percent) / 100.0;
        let mut at = Duration::ZERO;
        let page = Page::new(&workload.name).share(share);
        let companion = |other: &Workload| Page::new(&other.name).share(COMPANION_SHARE);
        let page = match variant {
            Variant::MainThread => page.main_thread(),
            Variant::ServiceWorker => page.service_worker(),
            Variant::Frame => page.frame(),
            Variant::FourWorkers => page.workers(4).share(share / 4.0),
            Variant::ShortLived => page.short_lived(),
            Variant::Jittered => page.jittered(),
            Variant::Beside(other) | Variant::Late(other) => {
                share += COMPANION_SHARE;
                page.beside(companion(other))
            }
            Variant::Replacing(other) => page.replacing(companion(other)),
            &Variant::Pulsed { work, rest } => {
                share *= worked(work, rest, duration).div_duration_f64(duration);
                page.pulsed(work, rest)
            }
            _ => page,
        };
        if matches!(variant, Variant::Late(_) | Variant::Replacing(_)) {
            at = COMPANION_LEAD;
        }
        Self {
            workload: workload.clone(),
            page,
            at,
            duration,
            share: if is_light(workload) {
                LIGHT_SHARE
            } else {
                share
            },
        }
    }

    pub fn end(&self) -> Duration {
        self.at + self.duration
    }

    pub(super) fn cpu_time(&self, variant: &Variant) -> Duration {
        let lead = variant.companion().map_or(Duration::ZERO, |_| self.at);
        self.duration.mul_f64(self.share) + lead.mul_f64(COMPANION_SHARE)
    }
}

/// How much of `duration` falls within pulses.
fn worked(work: Duration, rest: Duration, duration: Duration) -> Duration {
    let periods = duration.div_duration_f64(work + rest) as u32;
    work * periods + work.min(duration - (work + rest) * periods)
}
