//! `cargo xtask scripts`: builds the scanner's corpus, trains its model, and writes its card.

mod results;

use std::{env, path::PathBuf};

use anyhow::{Context, Result};
use xshell::cmd;

use super::{build_programs, cargo};
use crate::{
    card, install,
    paths::{built, cache, shell, workspace},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Compare the learners on the training projects, and make the winner the built-in model
    Train {
        /// Passed on to minerguard-train, such as `--learner boosting`
        #[arg(allow_hyphen_values = true)]
        options: Vec<String>,
    },
    /// Scan the held-out projects with the built-in model
    Eval,
    /// Compare the lexer with oxc on all honest files
    Lexer,
}

/// Fetches and makes what is missing, and returns the folder that has `training` and `test`.
pub fn corpus() -> Result<PathBuf> {
    let (shell, folder) = (shell()?, cache()?.join("scripts"));
    if !folder.join("complete").exists() {
        install::lab(&[])?;
        minerguard_lab::build(&[])?;
        eprintln!(
            "Fetching packages from apt and npm into {}, several gigabytes.",
            folder.display()
        );
        cmd!(shell, "npm --prefix lab run scripts -- {folder}").run()?;
        shell.write_file(folder.join("complete"), "")?;
    }
    Ok(folder)
}

pub fn main(args: &Args) -> Result<()> {
    let (shell, corpus, models) = (shell()?, corpus()?, workspace().join("models"));
    build_programs()?;
    match &args.step {
        Step::Train { options } => {
            let (trainer, model, roc) = (
                built("minerguard-train"),
                models.join("scanner.onnx"),
                models.join("scanner-roc.svg"),
            );
            shell.change_dir(corpus.join("training"));
            let report = cmd!(shell, "{trainer} scanner --good honest disguised twins --bad bad lab --output {model} --roc {roc} {options...}").read()?;
            println!("{report}");
            let (summary, _) = report.split_once(" wins, ").context("no winner is named")?;
            card::fill(
                &models.join("scanner.md"),
                "experiments",
                &format!("{summary} wins."),
            )
        }
        Step::Eval => {
            let (tables, errors) = results::of(&corpus.join("test"))?;
            println!("{tables}\n{errors}");
            card::fill(&models.join("scanner.md"), "results", &tables)
        }
        Step::Lexer => {
            let folders =
                env::join_paths(["training", "test"].map(|side| corpus.join(side).join("honest")))?;
            let test = cargo(&shell, "test")?.args(["--test", "oxc", "--", "--nocapture"]);
            Ok(test.env("MINERGUARD_CORPUS", folders).run()?)
        }
    }
}
