//! Runs the detector and the schedule together against simulated tabs.

use std::{collections::BTreeMap, time::Duration};

use super::{Action, Detector, Pace, Policy, Schedule, State};
use crate::{
    profile::Op,
    snapshot::{Burst, Pid, Renderer, Snapshot, Totals},
};

const STEP: Duration = Duration::from_millis(100);
const BURST_CPU: Duration = Duration::from_millis(200);

/// What a tab does: its share of a core, and whether that is hashing.
type Work = (f32, bool);
const IDLE: Work = (0.0, false);
const HONEST: Work = (1.0, false);
const HASH: Work = (1.0, true);

#[derive(Default)]
struct Host {
    now: Duration,
    totals: BTreeMap<Pid, Totals>,
    /// CPU time sampled so far by each armed burst, and how much of it was hashing.
    armed: BTreeMap<Pid, (Duration, Duration)>,
    last_snapshot: Duration,
    events: Vec<(f32, Pid, Action)>,
    bursts: BTreeMap<Pid, u32>,
    most_armed: usize,
    stolen: Duration,
}

struct Run {
    host: Host,
    detector: Detector,
    schedule: Schedule,
}

impl Run {
    fn new(tabs: u32, seed: u64) -> Self {
        let mut run = Self {
            host: Host {
                totals: (0..tabs).map(|pid| (pid, Totals::default())).collect(),
                ..Host::default()
            },
            detector: Detector::new(Policy::default()),
            schedule: Schedule::new(Pace::Rationed, seed),
        };
        let found = (0..tabs)
            .map(|pid| Renderer {
                pid,
                ..Renderer::default()
            })
            .collect();
        run.decide(Snapshot {
            found,
            ..Snapshot::default()
        });
        run
    }

    fn one(work: Work, seconds: u32) -> Self {
        let mut run = Self::new(1, 0);
        run.work(work, seconds);
        run
    }

    fn work(&mut self, work: Work, seconds: u32) {
        self.work_by(|_| work, seconds);
    }

    /// As live, a snapshot is taken each second and whenever a burst completes.
    fn work_by(&mut self, work: impl Fn(Pid) -> Work, seconds: u32) {
        for _ in 0..seconds * 10 {
            let host = &mut self.host;
            host.now += STEP;
            let mut bursts = Vec::new();
            for (&pid, totals) in &mut host.totals {
                let (load, hashing) = work(pid);
                totals.run += STEP.mul_f32(load);
                let Some((all, hashed)) = host.armed.get_mut(&pid) else {
                    continue;
                };
                *all += STEP.mul_f32(load);
                *hashed += STEP.mul_f32(load) * u32::from(hashing);
                if *all >= BURST_CPU {
                    let mut burst = Burst {
                        pid,
                        ..Burst::default()
                    };
                    burst.profile.samples = 200;
                    (burst.span, burst.totals.run) = (STEP, STEP.mul_f32(load));
                    burst.profile.ops[Op::Xor as usize] = hashed.as_millis() as u32;
                    burst.profile.ops[Op::Load as usize] = (*all - *hashed).as_millis() as u32;
                    bursts.push(burst);
                    host.armed.remove(&pid);
                    *host.bursts.entry(pid).or_default() += 1;
                }
            }
            if !bursts.is_empty() || host.now - host.last_snapshot >= Duration::from_secs(1) {
                self.decide(Snapshot {
                    bursts,
                    ..Snapshot::default()
                });
            }
        }
    }

    fn decide(&mut self, mut snapshot: Snapshot) {
        let host = &mut self.host;
        (snapshot.at, host.last_snapshot) = (host.now, host.now);
        snapshot.totals = host.totals.clone().into_iter().collect();
        let decision = self
            .detector
            .step(&snapshot, |features| features.get("code_xor"));
        let seconds = host.now.as_secs_f32();
        host.events.extend(
            decision
                .events
                .iter()
                .map(|e| (seconds, e.tab.renderer.pid, e.action)),
        );
        host.stolen += decision
            .windows
            .iter()
            .map(|window| window.stolen_cpu)
            .sum::<Duration>();
        let wanted = self.schedule.plan(&snapshot, &self.detector);
        host.most_armed = host.most_armed.max(wanted.len());
        host.armed = wanted
            .iter()
            .map(|&pid| (pid, host.armed.get(&pid).copied().unwrap_or_default()))
            .collect();
    }

    fn actions(&self) -> Vec<Action> {
        self.host
            .events
            .iter()
            .map(|&(.., action)| action)
            .collect()
    }

    fn first(&self, wanted: Action) -> f32 {
        self.host
            .events
            .iter()
            .find(|&&(.., action)| action == wanted)
            .unwrap()
            .0
    }

    fn state(&self) -> State {
        self.detector.tabs[&0].state()
    }
}

#[test]
fn a_miner_is_suspect_in_two_seconds_and_confirmed_two_minutes_later() {
    let run = Run::one(HASH, 200);
    assert_eq!(run.actions(), [Action::Suspect, Action::Confirmed]);
    assert!(run.first(Action::Suspect) <= 2.0);
    let wait = run.first(Action::Confirmed) - run.first(Action::Suspect);
    assert!((120.0..122.0).contains(&wait), "{wait}");
    assert!(
        (190..200).contains(&run.host.stolen.as_secs()),
        "{:?}",
        run.host.stolen
    );
}

#[test]
fn a_miner_at_five_percent_is_confirmed_too() {
    let run = Run::one((0.05, true), 160);
    assert_eq!(run.actions(), [Action::Suspect, Action::Confirmed]);
    assert!(run.first(Action::Suspect) <= 20.0);
}

#[test]
fn a_quiet_tab_is_never_sampled_and_an_honest_one_rarely() {
    let quiet = Run::one((0.01, true), 600);
    assert_eq!((quiet.state(), quiet.host.most_armed), (State::Quiet, 0));
    let honest = Run::one(HONEST, 600);
    assert_eq!((honest.state(), honest.actions()), (State::Busy, vec![]));
    assert!(
        (20..45).contains(&honest.host.bursts[&0]),
        "{:?}",
        honest.host.bursts
    );
}

#[test]
fn a_busy_tab_that_turns_to_mining_is_suspect_within_thirty_seconds() {
    for seed in 0..50 {
        let mut run = Run::new(1, seed);
        run.work(HONEST, 200);
        run.work(HASH, 30);
        assert_eq!(run.state(), State::Suspect, "seed {seed}");
    }
}

#[test]
fn a_change_of_scheduling_brings_a_burst_at_once() {
    for seed in 0..20 {
        let mut run = Run::new(1, seed);
        run.work((0.3, false), 200);
        run.work(HASH, 3);
        assert_eq!(run.state(), State::Suspect, "seed {seed}");
    }
}

#[test]
fn hours_of_captchas_never_add_up() {
    for between in [IDLE, HONEST] {
        let mut run = Run::new(1, 0);
        for _ in 0..480 {
            run.work(HASH, 13);
            run.work(between, 17);
        }
        assert!(run.actions().contains(&Action::Suspect));
        assert!(!run.actions().contains(&Action::Confirmed));
    }
}

#[test]
fn light_work_between_captchas_is_a_pause() {
    let mut run = Run::new(1, 0);
    for _ in 0..100 {
        run.work(HASH, 13);
        for _ in 0..2 {
            run.work(IDLE, 7);
            run.work((0.06, false), 1);
        }
    }
    assert!(run.actions().contains(&Action::Suspect));
    assert!(!run.actions().contains(&Action::Confirmed));
}

#[test]
fn a_miner_that_works_in_pulses_is_confirmed() {
    let mut run = Run::new(1, 0);
    for _ in 0..25 {
        run.work(HASH, 2);
        run.work(IDLE, 5);
    }
    assert_eq!(run.actions(), [Action::Suspect, Action::Confirmed]);
}

#[test]
fn a_miner_that_pauses_is_confirmed_once_and_cleared_when_it_stops() {
    let mut run = Run::new(1, 0);
    for _ in 0..5 {
        run.work(HASH, 100);
        run.work(IDLE, 20);
    }
    assert_eq!(
        run.actions(),
        [
            Action::Suspect,
            Action::Cleared,
            Action::Suspect,
            Action::Confirmed
        ]
    );
    run.work(IDLE, 15);
    assert_eq!(
        (run.state(), run.actions().pop()),
        (State::Quiet, Some(Action::Cleared))
    );
}

#[test]
fn a_stop_of_the_sensor_is_not_mining_time() {
    let mut run = Run::one(HASH, 10);
    let stop = Duration::from_secs(600);
    run.host.now += stop;
    run.host.totals.get_mut(&0).unwrap().run += stop;
    run.work(HASH, 10);
    assert_eq!(run.actions(), [Action::Suspect]);
    let tab = &run.detector.tabs[&0];
    assert!(tab.hashing_cpu() < Duration::from_secs(20) && (tab.activity.load - 1.0).abs() < 0.01);
}

#[test]
fn a_new_process_with_a_miners_pid_starts_afresh() {
    let mut run = Run::one(HASH, 130);
    run.decide(Snapshot {
        ended: vec![0],
        found: vec![Renderer::default()],
        ..Snapshot::default()
    });
    assert_eq!(
        (run.state(), run.actions().pop()),
        (State::Quiet, Some(Action::Ended))
    );
}

#[test]
fn hundreds_of_busy_tabs_share_the_budget_and_every_miner_is_found() {
    let mut run = Run::new(300, 0);
    run.work_by(|pid| (1.0, pid % 30 == 29), 90);
    let suspects: Vec<_> = run
        .detector
        .tabs
        .iter()
        .filter(|(_, tab)| tab.is_suspect())
        .map(|(&pid, _)| pid)
        .collect();
    assert_eq!(suspects, (29..300).step_by(30).collect::<Vec<_>>());
    assert!(run.host.most_armed <= 32);
    assert!(run.host.bursts.values().sum::<u32>() <= 32 + 16 * 90);
}
