//! `cargo xtask record`: makes the lab's missing recordings. Stopping it loses only the runs in
//! progress.

mod browsers;
mod budget;
mod load;
mod studio;

use std::{
    io::{self, Write},
    path::PathBuf,
    sync::mpsc,
    time::Duration,
};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use self::studio::{Studio, Take};
use super::{
    build_programs,
    corpus::{ENGINES, Run, Start},
};
use crate::{install, paths::built, rig};

/// The part of the budget that second attempts get, so that they find a quieter machine.
const RETRY_BUDGET: f64 = 0.7;

#[derive(clap::Args)]
pub struct Args {
    /// Only runs whose name, such as sha256d-js.firefox.100, holds one of these
    filters: Vec<String>,
    /// Start runs while the cores that they are expected to use add up to no more than this
    #[arg(long, default_value_t = 1.0)]
    cores: f64,
    /// List the missing runs in the order in which they would start, and record nothing
    #[arg(long)]
    list: bool,
    /// Record with a copy of this minerguard, and build neither it nor the pages
    #[arg(long, value_name = "PATH")]
    sensor: Option<PathBuf>,
    /// Keep the recordings here [default: lab/recordings]
    #[arg(long, value_name = "FOLDER")]
    into: Option<PathBuf>,
}

pub fn main(args: &Args) -> Result<()> {
    ensure!(args.cores > 0.0, "--cores must be above 0");
    let folder = args.into.clone().unwrap_or_else(Run::folder);
    let mut runs = Run::all()?;
    if !args.filters.is_empty() {
        runs.retain(|run| args.filters.iter().any(|part| run.name().contains(part)));
        ensure!(!runs.is_empty(), "no run has such a name; try --list");
    }
    runs.retain(|run| {
        let file = run.file_in(&folder);
        !(file.exists() && Start::file(&file).exists())
    });
    budget::sort(&mut runs);
    if args.list {
        return Ok(list(&runs, args.cores)?);
    }

    if args.sensor.is_none() {
        install::lab(&ENGINES)?;
        build_programs()?;
        minerguard_lab::build(&[])?;
    }
    rig::ask_for_sudo()?;
    let sensor = args.sensor.clone().unwrap_or_else(|| built("minerguard"));
    let studio = Studio::new(&sensor, folder)?;
    let (mut failed, slow) = record(&studio, &runs, args.cores)?;
    let mut again = [failed.clone(), slow].concat();
    budget::sort(&mut again);
    if !again.is_empty() {
        eprintln!("Trying {} runs once more.", again.len());
        let (failed_again, _) = record(&studio, &again, args.cores * RETRY_BUDGET)?;
        failed.retain(|run| failed_again.iter().any(|other| other.name() == run.name()));
    }
    let names: Vec<_> = failed.iter().map(Run::name).collect();
    ensure!(
        names.is_empty(),
        "{} of {} runs failed; run this again to retry them: {}",
        names.len(),
        runs.len(),
        names.join(", ")
    );
    Ok(())
}

fn list(runs: &[Run], cores: f64) -> io::Result<()> {
    let mut out = io::stdout().lock();
    for run in runs {
        let set = if run.is_final_test {
            "final-test"
        } else {
            "training"
        };
        let (name, class, seconds) = (run.name(), run.workload.class, run.length().as_secs());
        writeln!(
            out,
            "{name:60} {class:8} {set:10} {seconds:4} s {:5.2} cores",
            run.cost()
        )?;
    }
    let minutes =
        |time: fn(&Run) -> Duration| runs.iter().map(time).sum::<Duration>().as_secs_f64() / 60.0;
    writeln!(
        out,
        "{} runs, {:.1} tab-hours, {:.0} core-minutes; about {:.0} minutes with --cores {cores}",
        runs.len(),
        minutes(Run::length) / 60.0,
        minutes(Run::cpu_time),
        budget::estimate(runs, cores).as_secs_f64() / 60.0
    )
}

/// Returns the runs that failed, and those that were kept although they fell short of their share.
fn record(studio: &Studio, runs: &[Run], cores: f64) -> Result<(Vec<Run>, Vec<Run>)> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {elapsed_precise}  {msg}")?;
    let progress = ProgressBar::new(runs.len() as u64).with_style(style);
    let (failed, all_failed) = mpsc::channel();
    let (slow, all_slow) = mpsc::channel();
    budget::spend(runs, cores, |run| {
        let name = run.name();
        progress.set_message(name.clone());
        let problem = match studio.record(run) {
            Ok(Take::Good) => None,
            Ok(Take::Slow { got, wanted }) => {
                let (got, wanted) = (100.0 * got, 100.0 * wanted);
                Some((&slow, format!("got {got:.1}% of a core, not {wanted:.0}%")))
            }
            Err(error) => Some((&failed, format!("failed: {error:#}"))),
        };
        if let Some((list, problem)) = problem {
            progress.suspend(|| eprintln!("{name} {problem}"));
            list.send(run.clone()).ok();
        }
        progress.inc(1);
    });
    progress.finish();
    Ok((
        all_failed.try_iter().collect(),
        all_slow.try_iter().collect(),
    ))
}
