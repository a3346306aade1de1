//! Makes one recording: opens its tabs, starts the sensor on them, and plays its visits.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant, SystemTime},
};

use anyhow::{Context, Result, anyhow};
use minerguard_lab::{Browser, Class, Tab};
use tempfile::TempDir;

use super::{browsers::Browsers, load::Load};
use crate::{
    install::as_root,
    paths::{shell, target},
    rig::{self, PATIENCE},
    tasks::corpus::{Run, Start, Variant, Visit},
};

/// The part of its intended share that a run must get.
const ENOUGH: f64 = 0.8;

pub enum Take {
    Good,
    /// In shares of a core. The recording is kept until a later one replaces it.
    Slow {
        got: f64,
        wanted: f64,
    },
}

pub struct Studio {
    /// Held while tabs open, which takes much of a core and so is done for one run at a time.
    browsers: Mutex<Browsers>,
    folder: PathBuf,
    /// A copy, so that the original can be rebuilt meanwhile.
    sensor: PathBuf,
    drafts: TempDir,
}

/// Closes its tabs however the run ends, since their browser goes on.
struct Tabs(Vec<Tab>);

impl Drop for Tabs {
    fn drop(&mut self) {
        self.0.iter().for_each(Tab::close);
    }
}

impl Studio {
    pub fn new(sensor: &Path, folder: PathBuf) -> Result<Self> {
        let drafts = TempDir::with_prefix_in("record-", target())?;
        let copy = drafts.path().join("minerguard");
        fs::copy(sensor, &copy).with_context(|| format!("cannot copy {}", sensor.display()))?;
        Ok(Self {
            browsers: Mutex::default(),
            folder,
            sensor: copy,
            drafts,
        })
    }

    pub fn record(&self, run: &Run) -> Result<Take> {
        let browser = match run.variant {
            Variant::Mixed(_) => Arc::new(Browser::launch(run.engine)?),
            _ => self.browsers().lend(run.engine)?,
        };
        // The fault may be the browser's.
        self.record_in(&browser, run)
            .inspect_err(|_| self.browsers().retire(&browser))
    }

    fn browsers(&self) -> MutexGuard<'_, Browsers> {
        self.browsers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record_in(&self, browser: &Browser, run: &Run) -> Result<Take> {
        let visits = run.visits();
        let mut tabs = Tabs(Vec::new());
        for visit in &visits {
            let _turn = self.browsers();
            tabs.0.push(browser.open(&visit.page)?);
        }
        let pids: Vec<_> = tabs.0.iter().map(Tab::pid).collect();
        let folder = TempDir::new_in(&self.drafts)?;
        let draft = folder.path().join("draft");
        let mut recorder = rig::record_with(&self.sensor, &draft, &pids, &["--continuous"])?;
        if run.percent < 100 && !matches!(run.variant, Variant::Mixed(_)) {
            run_unbroken(recorder.pid(), &pids)?;
        }
        let load = (run.variant == Variant::Loaded).then(Load::start);
        let played = play_all(run, &visits, &tabs.0)?;
        recorder.stop()?;
        drop((load, tabs));

        let (starts, takes): (Vec<_>, Vec<_>) = played.into_iter().unzip();
        let file = run.file_in(&self.folder);
        fs::create_dir_all(file.parent().context("a recording needs a folder")?)?;
        fs::write(&file, fs::read(draft)?)?;
        Start::write(&file, &starts)?;
        let has_share = !matches!(run.variant, Variant::Loaded | Variant::Mixed(_));
        let mut takes = takes.into_iter();
        let slow = takes.find(|take| has_share && matches!(take, Take::Slow { .. }));
        Ok(slow.unwrap_or(Take::Good))
    }
}

/// A page throttles itself by the wall clock, and so would count a wait for a core as work. With a
/// real-time priority it works unbroken and waits while it rests, as on an idle machine.
fn run_unbroken(sensor: u32, renderers: &[u32]) -> Result<()> {
    let shell = shell()?;
    let renderers = renderers.iter().map(|&pid| ("1", pid));
    for (priority, pid) in renderers.chain([("2", sensor)]) {
        let options = ["--all-tasks", "--rr", "--pid", priority, &pid.to_string()];
        as_root(&shell).arg("chrt").args(options).quiet().run()?;
    }
    Ok(())
}

fn play_all(run: &Run, visits: &[Visit], tabs: &[Tab]) -> Result<Vec<(Start, Take)>> {
    if let ([visit], [tab]) = (visits, tabs) {
        tab.start_companion()?;
        if !visit.at.is_zero() {
            tab.wait_companion_running(PATIENCE)?;
        }
        thread::sleep(visit.at);
        return Ok(vec![play(visit, tab, None)?]);
    }
    // Several visits keep to a timetable, whatever their set-up takes.
    let began = Instant::now();
    thread::scope(|scope| {
        let threads: Vec<_> = (visits.iter().zip(tabs))
            .map(|(visit, tab)| {
                scope.spawn(move || {
                    sleep_until(began + visit.at);
                    let played = play(visit, tab, Some(began + visit.end()));
                    if visit.end() < run.duration {
                        tab.close();
                    }
                    played.with_context(|| format!("in the tab of {}", visit.workload.name))
                })
            })
            .collect();
        let played = threads.into_iter().map(|thread| thread.join());
        let played = played
            .map(|played| played.map_err(|_| anyhow!("a tab's thread panicked"))?)
            .collect::<Result<_>>()?;
        sleep_until(began + run.duration);
        Ok(played)
    })
}

/// Without an `end`, the visit's time counts from its first step.
fn play(visit: &Visit, tab: &Tab, end: Option<Instant>) -> Result<(Start, Take)> {
    let ordered_unix_us = unix_us()?;
    tab.start()?;
    tab.wait_running(PATIENCE)?;
    let (first_step_unix_us, before) = (unix_us()?, tab.usage()?);
    sleep_until(end.unwrap_or_else(|| Instant::now() + visit.duration));
    let after = tab.usage()?;
    // A page that failed on the way would be mislabelled.
    tab.wait_running(Duration::ZERO)?;

    let (got, wanted) = (after.share_since(&before), visit.share);
    // Other pages may wait for frames or data, and then no quieter machine would help.
    let could = visit.workload.class == Class::Mining
        || got + after.wait_since(&before) >= ENOUGH * wanted && !visit.workload.main_thread;
    let start = Start {
        workload: visit.workload.name.clone(),
        pid: tab.pid(),
        ordered_unix_us,
        first_step_unix_us,
        share: (got * 1000.0).round() / 1000.0,
    };
    let is_slow = could && got < ENOUGH * wanted;
    Ok((
        start,
        if is_slow {
            Take::Slow { got, wanted }
        } else {
            Take::Good
        },
    ))
}

fn sleep_until(time: Instant) {
    thread::sleep(time.saturating_duration_since(Instant::now()));
}

fn unix_us() -> Result<u64> {
    Ok(SystemTime::UNIX_EPOCH.elapsed()?.as_micros().try_into()?)
}
