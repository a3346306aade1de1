//! `cargo xtask eval`: replays the lab's recordings through the product's own detector, each with a
//! model that never saw its family, and writes the results into the model card.

pub mod figures;
mod interval;
mod models;
pub mod outcome;
mod plots;
mod report;

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};

use self::{models::Models, outcome::Outcome};
use super::{build_programs, corpus::Run, train};
use crate::{
    parallel,
    paths::{target, workspace},
};

const BEGIN: &str = "<!-- From here to the next mark, `cargo xtask eval` writes. -->\n";
const END: &str = "<!-- End of what `cargo xtask eval` writes. -->";

#[derive(clap::Args)]
pub struct Args {
    /// Leave the final test and the card alone, and print the results of the training families
    /// that have been recorded. Every choice is to be made on these.
    #[arg(long)]
    tuning: bool,
    /// Passed on to minerguard-train, such as `--features flow_`
    #[arg(last = true, requires = "tuning")]
    options: Vec<String>,
}

pub fn card() -> PathBuf {
    workspace().join("models/README.md")
}

pub fn main(args: &Args) -> Result<()> {
    build_programs()?;
    let mut runs = Run::all()?;
    runs.retain(|run| !args.tuning || !run.is_final_test && run.file().exists());
    let folder = target().join("eval");
    let tables = train::export(&runs, &folder)?;
    eprintln!(
        "Training with families left out, and replaying {} runs.",
        runs.len()
    );
    let models = Models::train(&tables, &folder.join("ours"), &args.options)?;
    let ours = parallel::map(&runs, |run| Outcome::replay(run, models.for_run(run)))?;
    if args.tuning {
        print!("{}", report::tuning(&ours));
        return Ok(());
    }

    eprintln!("Doing the same for the baselines.");
    let baseline = |learner: &str, runs: &[Run]| {
        let options = ["--learner", learner].map(String::from);
        let models = Models::train_baseline(&tables, &folder.join(learner), &options)?;
        parallel::map(runs, |run| Outcome::of_baseline(run, &models))
    };
    let long: Vec<_> = runs
        .iter()
        .filter(|run| report::suits_minerguard(run))
        .cloned()
        .collect();
    let baselines = report::Baselines {
        threshold: baseline("threshold", &runs)?,
        minerguard: baseline("minerguard", &long)?,
    };
    let scores = parallel::map(&runs, |run| models.scores(run))?;
    plots::write(
        &workspace().join("models/plots"),
        &ours,
        &baselines,
        &scores,
    )?;

    let results = report::whole(&ours, &baselines);
    let old = fs::read_to_string(card())?;
    let marked = old.split_once(BEGIN).zip(old.split_once(END));
    let ((before, _), (_, after)) = marked.context("the model card has lost its marks")?;
    fs::write(
        card(),
        [before, BEGIN, "\n", &results, "\n", END, after].concat(),
    )?;
    print!("{results}");
    Ok(())
}
