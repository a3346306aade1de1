//! `cargo xtask record`: makes the lab's missing recordings. Stopping it loses only the run in
//! progress.

use std::{fs, sync::Mutex, thread, time::Duration};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use minerguard_lab::{Browser, Engine, Page};

use super::{
    build_programs,
    corpus::{ENGINES, Run},
};
use crate::{install, rig};

/// A browser is replaced after this many pages, before they can pile up in it.
const RUNS_PER_BROWSER: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// Only runs whose name, such as sha256d-js.firefox.100, holds one of these
    filters: Vec<String>,
    /// Browsers to run at once
    #[arg(long, default_value_t = 1)]
    jobs: usize,
}

pub fn main(args: &Args) -> Result<()> {
    let mut runs = Run::all()?;
    runs.retain(|run| !run.file().exists());
    runs.retain(|run| {
        args.filters.is_empty()
            || args
                .filters
                .iter()
                .any(|filter| run.name().contains(filter))
    });
    runs.sort_by_key(|run| run.engine);
    install::lab(&ENGINES)?;
    build_programs()?;
    minerguard_lab::build(&[])?;
    rig::ask_for_sudo()?;

    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left  {msg}")?;
    let progress = ProgressBar::new(runs.len() as u64).with_style(style);
    let by_engine = runs.chunk_by(|first, second| first.engine == second.engine);
    let batches = Mutex::new(by_engine.flat_map(|runs| runs.chunks(RUNS_PER_BROWSER)));
    let next_batch = || batches.lock().ok()?.next();
    thread::scope(|scope| {
        for _ in 0..args.jobs {
            scope.spawn(|| {
                while let Some(batch) = next_batch() {
                    record_batch(batch, &progress);
                }
            });
        }
    });
    progress.finish();
    let failed = runs.iter().filter(|run| !run.file().exists()).count();
    ensure!(
        failed == 0,
        "{failed} of {} runs failed; run this again to retry them",
        runs.len()
    );
    Ok(())
}

fn record_batch(runs: &[Run], progress: &ProgressBar) {
    let mut browser = None;
    for run in runs {
        progress.set_message(run.name());
        if let Err(error) =
            launched(&mut browser, run.engine).and_then(|browser| record(browser, run))
        {
            progress.suspend(|| eprintln!("{} failed: {error:#}", run.name()));
            // Its page may still be running.
            browser = None;
        }
        progress.inc(1);
    }
}

fn launched(browser: &mut Option<Browser>, engine: Engine) -> Result<&Browser> {
    Ok(match browser {
        Some(browser) => browser,
        None => browser.insert(Browser::launch(engine)?),
    })
}

fn record(browser: &Browser, run: &Run) -> Result<()> {
    let (file, draft) = (run.file(), tempfile::tempdir()?);
    let draft = draft.path().join("draft");
    let tab = browser.open(&Page::new(&run.workload.name).share(f64::from(run.percent) / 100.0))?;
    let mut recorder = rig::record(&draft, tab.pid(), &["--continuous"])?;
    tab.start()?;
    tab.wait_running(rig::PATIENCE)?;
    thread::sleep(run.duration());
    recorder.stop()?;
    // A page that failed on the way would be mislabelled.
    tab.wait_running(Duration::ZERO)?;
    tab.close();
    fs::create_dir_all(file.parent().context("a recording needs a folder")?)?;
    Ok(fs::write(file, fs::read(draft)?)?)
}
