//! Decides when each run starts, so that those in progress fit a number of cores.

use std::{cmp::Reverse, sync::mpsc, thread, time::Duration};

use crate::tasks::corpus::{Run, Variant};

/// A page at full speed takes what is left of a core, so two fit in a little under two.
const FULL_SPEED: f64 = 0.85;
/// A throttled page counts a wait for a core as work, so it needs room beyond its share.
const HEADROOM: f64 = 1.3;
/// Roughly what it takes to open a tab, start the sensor and set a workload up.
const OPENING: Duration = Duration::from_secs(2);
const LONG: Duration = Duration::from_secs(60);

fn reservation(run: &Run) -> f64 {
    match run.variant {
        Variant::Loaded => f64::INFINITY,
        // It has no share to keep.
        Variant::Mixed(_) => run.cost().min(0.2),
        _ => (run.cost() * HEADROOM).min(FULL_SPEED),
    }
}

/// A run that exceeds the budget goes alone.
fn fits(run: &Run, running: impl ExactSizeIterator<Item = f64>, cores: f64) -> bool {
    running.len() == 0 || running.sum::<f64>() + reservation(run) <= cores + 1e-6
}

/// The hour of browsing comes first, then what training needs, and last those that fill the machine.
pub fn sort(runs: &mut [Run]) {
    runs.sort_by_cached_key(|run| {
        let (is_long, reservation) = (run.length() > LONG, reservation(run));
        let stage = match (is_long, reservation < FULL_SPEED) {
            _ if run.variant == Variant::Loaded => 5,
            _ if matches!(run.variant, Variant::Mixed(_)) => 0,
            (false, _) if !run.is_final_test => 1,
            (true, true) => 2,
            (false, _) => 3,
            (true, false) => 4,
        };
        (stage, Reverse(run.length()), run.is_final_test)
    });
}

/// Calls `record` for each run, in order and each on its own thread.
pub fn spend(runs: &[Run], cores: f64, record: impl Fn(&Run) + Sync) {
    /// Frees a run's part of the budget, even after a panic.
    struct Ending(usize, mpsc::Sender<usize>);
    impl Drop for Ending {
        fn drop(&mut self) {
            self.1.send(self.0).ok();
        }
    }

    let (sender, ended) = mpsc::channel();
    let mut running: Vec<(usize, f64)> = Vec::new();
    thread::scope(|scope| {
        for (index, run) in runs.iter().enumerate() {
            while !fits(run, running.iter().map(|&(_, cost)| cost), cores)
                && let Ok(ended) = ended.recv()
            {
                running.retain(|&(index, _)| index != ended);
            }
            running.push((index, reservation(run)));
            let (ending, record) = (Ending(index, sender.clone()), &record);
            scope.spawn(move || {
                record(run);
                drop(ending);
            });
        }
    });
}

/// How long [`spend`] would take.
pub fn estimate(runs: &[Run], cores: f64) -> Duration {
    let mut now = Duration::ZERO;
    // The soonest to end is last.
    let mut running: Vec<(Duration, f64)> = Vec::new();
    for run in runs {
        while !fits(run, running.iter().map(|&(_, cost)| cost), cores)
            && let Some((end, _)) = running.pop()
        {
            now = end;
        }
        running.push((now + OPENING + run.length(), reservation(run)));
        running.sort_by_key(|&(end, _)| Reverse(end));
    }
    running.first().map_or(now, |&(end, _)| end)
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    #[test]
    fn runs_share_the_budget_and_loaded_ones_go_alone() {
        let mut runs = Run::all().unwrap();
        sort(&mut runs);
        let running = Mutex::new(Vec::new());
        let most = Mutex::new(0);
        spend(&runs, 1.9, |run| {
            let entry = (run.name(), reservation(run));
            {
                let (mut running, mut most) = (running.lock().unwrap(), most.lock().unwrap());
                running.push(entry.clone());
                let total: f64 = running.iter().map(|(_, cost)| cost).sum();
                assert!(total < 1.91 || running.len() == 1);
                *most = running.len().max(*most);
            }
            thread::sleep(Duration::from_millis(2));
            running.lock().unwrap().retain(|other| *other != entry);
        });
        assert!(*most.lock().unwrap() > 1);
    }
}
