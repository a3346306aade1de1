//! `try ENGINE [NAME...]` runs each named workload, or all, for a few seconds in one browser and
//! prints its steps and its share of a core.

use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use minerguard_lab::{Browser, Page, Tab, build, catalogue};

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
        let tab = browser.open(&Page::new(name).report_every(RUN / 6))?;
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

    let before = tab.usage()?;
    thread::sleep(RUN);
    let percent = 100.0 * tab.usage()?.share_since(&before);
    // A later step may have failed.
    tab.wait_running(Duration::ZERO)?;
    let steps = tab.steps();
    Ok(format!(
        "{steps:6} steps {percent:4.0}% of a core, first step after {setup:.1} s"
    ))
}
