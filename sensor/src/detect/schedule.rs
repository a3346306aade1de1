//! Decides which renderers to sample, and when. A sample costs the sampled core microseconds, so
//! bursts are rationed, and they come at times that a page cannot predict.

use std::{collections::BTreeMap, ops::Range, time::Duration};

use minerguard_ebpf::MAX_BURSTS;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::{Detector, Policy, Tab};
use crate::snapshot::{Length, Pid, Snapshot};

/// Seconds between the bursts of a suspect.
const SUSPECT_PAUSE: Range<f32> = 2.0..6.0;
/// The pause after an honest window doubles from the first of these to the second.
const HONEST_PAUSE: Range<Duration> = Duration::from_secs(1)..Duration::from_secs(24);
/// Once that pause is at its longest, this many glances may stand in for windows in a row.
const GLANCES: u32 = 7;
/// Bursts that may follow one another at once, to settle a change of verdict.
const FOLLOW_UPS: u32 = 4;
/// A change of scheduling brings a burst forward at most this often.
const CHANGE_PAUSE: Duration = Duration::from_secs(8);
/// The whole host's budget, once a reserve of `MAX_BURSTS` is spent.
const BURSTS_PER_SECOND: f32 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    Rationed,
    /// One burst after another for every busy renderer, to gather training data.
    Continuous,
    /// The same, with a glance before each window, to compare the two.
    Paired,
}

/// The sampling of one busy renderer.
struct Turn {
    /// `None` while a burst is armed.
    due: Option<Duration>,
    length: Length,
    /// Since the last window.
    glances: u32,
    honest_pause: Duration,
    follow_ups: u32,
    /// The load and wake-up rate when the last burst ended.
    last_seen: (f32, f32),
    changes_count_from: Duration,
}

pub struct Schedule {
    pace: Pace,
    turns: BTreeMap<Pid, Turn>,
    random: StdRng,
    budget: f32,
    now: Duration,
}

impl Schedule {
    pub fn new(pace: Pace, seed: u64) -> Self {
        Self {
            pace,
            turns: BTreeMap::new(),
            random: StdRng::seed_from_u64(seed),
            budget: MAX_BURSTS as f32,
            now: Duration::ZERO,
        }
    }

    /// The renderers that should be under sampling, once `detector` has seen `snapshot`.
    pub fn plan(&mut self, snapshot: &Snapshot, detector: &Detector) -> BTreeMap<Pid, Length> {
        let now = snapshot.at;
        let earned = now.saturating_sub(self.now).as_secs_f32() * BURSTS_PER_SECOND;
        self.budget = (self.budget + earned).min(MAX_BURSTS as f32);
        self.now = now;

        let is_busy = |pid: &Pid| {
            detector
                .tabs
                .get(pid)
                .is_some_and(|tab| tab.needs_sampling())
        };
        self.turns
            .retain(|pid, _| is_busy(pid) && !snapshot.ended.contains(pid));
        for (pid, tab) in detector.awake().filter(|(_, tab)| tab.needs_sampling()) {
            let turn = self.turns.entry(pid).or_insert_with(|| Turn::new(now));
            if let Some(burst) = snapshot.bursts.iter().find(|burst| burst.pid == pid) {
                turn.glances = if burst.length.is_window() {
                    0
                } else {
                    turn.glances + 1
                };
                let (pause, length) = match (self.pace, burst.length) {
                    (Pace::Rationed, _) => turn.next(tab, &detector.policy, &mut self.random),
                    (Pace::Paired, Length::Window) => (Duration::ZERO, Length::Glance),
                    _ => (Duration::ZERO, Length::Window),
                };
                (turn.due, turn.length) = (Some(now + pause), length);
                turn.last_seen = (tab.activity.load, tab.activity.wakeup_rate);
            } else {
                turn.hurry_if_changed(tab, now);
            }
        }
        self.arm_longest_waiting();
        self.turns
            .iter()
            .filter(|(_, turn)| turn.due.is_none())
            .map(|(&pid, turn)| (pid, turn.length))
            .collect()
    }

    fn arm_longest_waiting(&mut self) {
        let armed = self
            .turns
            .values()
            .filter(|turn| turn.due.is_none())
            .count();
        let room = (MAX_BURSTS as usize)
            .saturating_sub(armed)
            .min(self.budget as usize);
        let is_due = |turn: &&mut Turn| turn.due.is_some_and(|due| due <= self.now);
        let mut waiting: Vec<_> = self.turns.values_mut().filter(is_due).collect();
        waiting.sort_by_key(|turn| turn.due);
        for turn in waiting.into_iter().take(room) {
            turn.due = None;
            self.budget -= 1.0;
        }
    }
}

impl Turn {
    fn new(now: Duration) -> Self {
        Self {
            due: Some(now),
            length: Length::Window,
            glances: 0,
            honest_pause: HONEST_PAUSE.start,
            follow_ups: 0,
            last_seen: (0.0, 0.0),
            changes_count_from: now,
        }
    }

    /// How long to wait after a burst, and what to take then.
    fn next(&mut self, tab: &Tab, policy: &Policy, random: &mut StdRng) -> (Duration, Length) {
        if self.glances > 0 && !tab.looks_plain {
            return (Duration::ZERO, Length::Window);
        }
        let has_settled = self.honest_pause == HONEST_PAUSE.end && !tab.is_suspect();
        let length = if has_settled && tab.looks_plain && self.glances < GLANCES {
            Length::Glance
        } else {
            Length::Window
        };
        (self.pause(tab, policy, random), length)
    }

    fn pause(&mut self, tab: &Tab, policy: &Policy, random: &mut StdRng) -> Duration {
        if tab.is_unsettled() && self.follow_ups < FOLLOW_UPS {
            self.follow_ups += 1;
            return Duration::ZERO;
        }
        self.follow_ups = 0;
        if tab.is_suspect() || tab.is_unsettled() {
            self.honest_pause = HONEST_PAUSE.start;
            let pause = Duration::from_secs_f32(random.random_range(SUSPECT_PAUSE));
            return tab
                .until_confirmed(policy)
                .map_or(pause, |wait| pause.min(wait));
        }
        let pause = self.honest_pause.mul_f32(random.random_range(0.5..1.0));
        self.honest_pause = (self.honest_pause * 2).min(HONEST_PAUSE.end);
        pause
    }

    fn hurry_if_changed(&mut self, tab: &Tab, now: Duration) {
        let differs = |before: f32, after: f32, factor: f32, least: f32| {
            before.max(after) > before.min(after) * factor + least
        };
        let (load, wakeup_rate) = self.last_seen;
        if self.due.is_some_and(|due| due > now)
            && now >= self.changes_count_from
            && (differs(load, tab.activity.load, 1.3, 0.02)
                || differs(wakeup_rate, tab.activity.wakeup_rate, 3.0, 10.0))
        {
            (self.due, self.length) = (Some(now), Length::Window);
            self.changes_count_from = now + CHANGE_PAUSE;
        }
    }
}
