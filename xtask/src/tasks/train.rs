//! `cargo xtask train`: exports the training recordings, and trains the built-in model on them.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use minerguard_lab::Class;
use xshell::cmd;

use super::{build_programs, corpus::Run};
use crate::{
    parallel,
    paths::{built, built_in_model, shell, target},
};

/// The windows of one recording are much alike, so a long one is thinned to about this many.
const WINDOWS_PER_RUN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// Passed on to minerguard-train, such as `--folds 5`
    #[arg(allow_hyphen_values = true)]
    options: Vec<String>,
}

pub fn main(Args { options }: &Args) -> Result<()> {
    build_programs()?;
    let folder = target().join("tables");
    let tables = export(&Run::all()?, &folder)?;
    print!("{}", fit(tables.values(), &built_in_model(), options)?);
    println!("The tables are in {}.", folder.display());
    Ok(())
}

/// Each training family's table.
pub type Tables = BTreeMap<(Class, String), PathBuf>;

/// Exports those of `runs` that may be trained on, in place of whatever `folder` holds.
pub fn export(runs: &[Run], folder: &Path) -> Result<Tables> {
    let mut families = BTreeMap::<_, Vec<_>>::new();
    // Honest hashing and proving are neither class: only their length tells them from mining.
    for run in runs.iter().filter(|run| {
        matches!(run.workload.class, Class::Mining | Class::Honest)
            && !run.is_final_test
            && run.is_pure()
    }) {
        families.entry(run.family()).or_default().push(run);
    }
    shell()?.remove_path(folder)?;
    fs::create_dir_all(folder)?;
    let tables = parallel::map(&Vec::from_iter(families), |(family, runs)| {
        let path = folder.join(format!("{}-{}.csv", family.0, family.1));
        let mut table = csv::Writer::from_path(&path)?;
        for (position, run) in runs.iter().enumerate() {
            let (header, rows) = windows(run, &[])?;
            if position == 0 {
                table.write_record(&header)?;
            }
            // The last window is kept, since it has the longest history.
            let step = rows.len().div_ceil(WINDOWS_PER_RUN).max(1);
            for row in rows.iter().rev().step_by(step).rev() {
                table.write_record(row)?;
            }
        }
        table.flush()?;
        Ok((family.clone(), path))
    })?;
    Ok(tables.into_iter().collect())
}

/// The header and rows of a run's table. A miner's loading and setting up are left out.
pub fn windows(run: &Run, flags: &[&str]) -> Result<(csv::StringRecord, Vec<csv::StringRecord>)> {
    let (shell, sensor, file) = (shell()?, built("minerguard"), run.file());
    let (class, family) = run.family();
    let is_mining = class == Class::Mining;
    let label = if is_mining { "mining" } else { "honest" };
    let export = cmd!(shell, "{sensor} export --label {label} --family {family}");
    let text = export.args(flags).arg(file).read()?;
    let mut table = csv::Reader::from_reader(text.as_bytes());
    let header = table.headers()?.clone();
    let mut rows = table.records().collect::<Result<Vec<_>, _>>()?;
    if is_mining {
        let (seconds, set_up) = (column(&header, "seconds")?, run.starts()?[0].set_up());
        let is_early = |row: &csv::StringRecord| {
            (row[seconds].parse()).is_ok_and(|at: f64| at < set_up.as_secs_f64())
        };
        // The window after them began before the first step.
        rows.drain(..(rows.partition_point(is_early) + 1).min(rows.len()));
    }
    Ok((header, rows))
}

pub fn column(header: &csv::StringRecord, name: &str) -> Result<usize> {
    let position = header.iter().position(|column| column == name);
    position.with_context(|| format!("the export has no column {name}"))
}

/// Returns the trainer's report.
pub fn fit<'a>(
    tables: impl IntoIterator<Item = &'a PathBuf>,
    model: &Path,
    options: &[String],
) -> Result<String> {
    let (shell, trainer) = (shell()?, built("minerguard-train"));
    let train = cmd!(shell, "{trainer} sensor --output {model} {options...}");
    Ok(train.args(tables).read()? + "\n")
}
