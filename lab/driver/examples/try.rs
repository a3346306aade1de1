//! `try ENGINE [NAME...]` runs each named workload, or all, for a few seconds in one browser and
//! prints its steps and its share of a core.

use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use minerguard_lab::{Browser, Page, Tab, build, catalogue};
use procfs::process::Process;

const RUN: Duration = Duration::from_secs(3);
const SETUP: Duration = Duration::from_secs(60);

fn main() -> Result<()> {
    let mut args = env::args().skip(1);
    let engine = args
        .next()
        .context("usage: try ENGINE [NAME...]")?
        .parse()?;
    let mut names: Vec<String> = args.collect();
    if names.is_empty() {
        names.extend(catalogue()?.into_iter().map(|workload| workload.name));
    }
    build(&names.iter().map(String::as_str).collect::<Vec<_>>())?;

    let browser = Browser::launch(engine)?;
    let mut failures = 0;
    for name in &names {
        let tab = browser.open(&Page::new(name))?;
        let outcome = measure(&tab).inspect_err(|_| failures += 1);
        println!(
            "{name:32} {}",
            outcome.unwrap_or_else(|error| format!("{error:#}"))
        );
        tab.close();
    }
    ensure!(failures == 0, "{failures} of {} failed", names.len());
    Ok(())
}

fn measure(tab: &Tab) -> Result<String> {
    let started = Instant::now();
    tab.start()?;
    tab.wait_running(SETUP)?;
    let setup = started.elapsed().as_secs_f64();

    let before = cpu_time(tab)?;
    thread::sleep(RUN);
    let percent = 100.0 * (cpu_time(tab)? - before).div_duration_f64(RUN);
    // A later step may have failed.
    tab.wait_running(Duration::ZERO)?;
    let steps = tab.steps();
    Ok(format!(
        "{steps:6} steps {percent:4.0}% of a core, first step after {setup:.1} s"
    ))
}

fn cpu_time(tab: &Tab) -> Result<Duration> {
    let stat = Process::new(tab.pid().cast_signed())?.stat()?;
    Ok(Duration::from_secs(stat.utime + stat.stime) / u32::try_from(procfs::ticks_per_second())?)
}
