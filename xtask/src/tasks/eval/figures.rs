//! The figures by which detection is judged.

use std::{collections::BTreeMap, time::Duration};

use minerguard_lab::Class;

use super::{interval::interval, outcome::Outcome};
use crate::tasks::corpus::Variant;

pub type Test = fn(&Outcome) -> bool;

pub const SUSPECT: Test = |it| it.suspect.is_some();
const CONFIRMED: Test = |it| it.confirmed.is_some();

#[derive(Clone, Copy)]
pub enum Measure {
    /// Runs that should pass the test.
    Wanted(Test),
    /// Runs that should not.
    Unwanted(Test),
    /// A run that is never suspect counts as the slowest.
    MedianSeconds,
}

pub struct Figure {
    pub name: &'static str,
    pub target: &'static str,
    pub runs: Test,
    pub measure: Measure,
}

/// A miner that has a quiet tab to itself.
pub fn is_lone_miner(it: &Outcome) -> bool {
    it.is(Class::Mining) && it.run.variant.companion().is_none()
}

pub fn starts_in_busy_tab(it: &Outcome) -> bool {
    matches!(it.run.variant, Variant::Late(_) | Variant::Replacing(_))
}

fn is_long_miner(it: &Outcome, percent: u32) -> bool {
    it.is(Class::Mining) && it.run.variant == Variant::Long && it.run.percent == percent
}

fn could_be_confirmed(it: &Outcome, class: Class) -> bool {
    it.is(class) && it.run.duration >= Duration::from_secs(180)
}

const fn figure(name: &'static str, target: &'static str, runs: Test, measure: Measure) -> Figure {
    Figure {
        name,
        target,
        runs,
        measure,
    }
}

#[rustfmt::skip]
pub const FIGURES: [Figure; 14] = {
    use Class::{Hashing, Honest, Mining, Proving};
    use Measure::{MedianSeconds, Unwanted, Wanted};
    use Variant::{Mixed, Moving, Pulsed};
    [
        figure("Mining runs that reach `suspect`", "99%", |it| it.is(Mining), Wanted(SUSPECT)),
        figure("Honest runs that are ever `suspect`", "0.3%", |it| it.is(Honest), Unwanted(SUSPECT)),
        figure("Median seconds to `suspect` at 100%", "2", |it| is_lone_miner(it) && it.run.percent == 100, MedianSeconds),
        figure("Median seconds to `suspect` at 5%", "20", |it| is_lone_miner(it) && it.run.percent == 5, MedianSeconds),
        figure("Median seconds to `suspect` in a busy tab", "30", starts_in_busy_tab, MedianSeconds),
        figure("Long runs at 100% that reach `mining`", "all", |it| is_long_miner(it, 100), Wanted(CONFIRMED)),
        figure("Long runs at 5% that reach `mining`", "all", |it| is_long_miner(it, 5), Wanted(CONFIRMED)),
        figure("Pausing miners that reach `mining`", "all", |it| it.is(Mining) && matches!(it.run.variant, Pulsed { .. }), Wanted(CONFIRMED)),
        figure("Moving miners that reach `mining`", "all", |it| it.run.variant == Moving, Wanted(CONFIRMED)),
        figure("Long honest runs that reach `mining`", "none", |it| could_be_confirmed(it, Honest), Unwanted(CONFIRMED)),
        figure("Streamed hashing and encryption that reaches `mining`", "none", |it| it.is(Hashing) && it.run.variant == Variant::Long, Unwanted(CONFIRMED)),
        figure("Repeated captchas and logins that reach `mining`", "none", |it| it.is(Hashing) && matches!(it.run.variant, Pulsed { .. }), Unwanted(CONFIRMED)),
        figure("Hours of mixed browsing that reach `mining`", "none", |it| matches!(it.run.variant, Mixed(_)), Unwanted(CONFIRMED)),
        figure("Zero-knowledge provers that reach `mining`", "-", |it| could_be_confirmed(it, Proving), Unwanted(CONFIRMED)),
    ]
};

impl Figure {
    pub fn of<'a>(&self, outcomes: impl IntoIterator<Item = &'a Outcome>) -> Vec<&'a Outcome> {
        outcomes.into_iter().filter(|it| (self.runs)(it)).collect()
    }
}

impl Measure {
    /// A count of runs, or seconds.
    pub fn value(self, runs: &[&Outcome]) -> f64 {
        match self {
            Self::Wanted(test) | Self::Unwanted(test) => count(runs, test) as f64,
            Self::MedianSeconds => {
                let seconds = seconds(runs);
                seconds[(runs.len() - 1) / 2].midpoint(seconds[runs.len() / 2])
            }
        }
    }

    /// It starts with the value.
    pub fn cell(self, runs: &[&Outcome]) -> String {
        match self {
            _ if runs.is_empty() => "-".into(),
            Self::Wanted(test) | Self::Unwanted(test) => share(runs, test),
            Self::MedianSeconds => format!("{:.2}", self.value(runs)),
        }
    }

    pub fn is_wrong(self, run: &Outcome) -> bool {
        match self {
            Self::Wanted(test) => !test(run),
            Self::Unwanted(test) => test(run),
            Self::MedianSeconds => false,
        }
    }
}

pub fn count(runs: &[&Outcome], test: Test) -> usize {
    runs.iter().filter(|it| test(it)).count()
}

/// To `suspect`, in rising order.
pub fn seconds(runs: &[&Outcome]) -> Vec<f64> {
    let of_run = |it: &&Outcome| it.suspect.map_or(f64::INFINITY, |time| time.as_secs_f64());
    let mut seconds: Vec<_> = runs.iter().map(of_run).collect();
    seconds.sort_by(f64::total_cmp);
    seconds
}

pub fn fraction(runs: &[&Outcome], test: Test) -> String {
    format!("{} of {}", count(runs, test), runs.len())
}

/// With a percentage and its interval, where there are enough runs for them to mean something.
pub fn share(runs: &[&Outcome], test: Test) -> String {
    if runs.len() < 50 {
        return fraction(runs, test);
    }
    let mut families = BTreeMap::<_, (usize, usize)>::new();
    for it in runs {
        let (hits, all) = families.entry(it.run.family()).or_default();
        (*hits, *all) = (*hits + usize::from(test(it)), *all + 1);
    }
    let (low, high) = interval(&Vec::from_iter(families.into_values()));
    let percent = 100.0 * count(runs, test) as f64 / runs.len() as f64;
    let (fraction, low, high) = (fraction(runs, test), 100.0 * low, 100.0 * high);
    format!("{fraction}, {percent:.1}% ({low:.1} to {high:.1})")
}
