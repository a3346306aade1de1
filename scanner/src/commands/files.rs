//! `minerguard-scan files`: files, folders, standard input and captures.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;

use super::{
    ModelFlag,
    listing::{Line, Listing, Style},
};
use crate::{
    disk::{self, Found, Outcome},
    judge::Verdict,
};

/// Files that are scanned in parallel before their lines are printed in order.
pub const BATCH: usize = 1024;

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    model: ModelFlag,
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let (judge, found) = (args.model.judge()?, Found::in_paths(&args.paths));
    let mut listing = Listing::new(args.style, Some(found.files.len()));
    for batch in found.files.chunks(BATCH) {
        let scan = |bytes: &[u8], format| Ok(judge.verdict(bytes, format));
        let outcomes = disk::bodies(batch, &listing.progress, scan);
        listing.print(outcomes.into_iter().map(line))?;
    }
    Ok(listing.finish(&[(found.passed_over, "Passed over, as no browser runs them")]))
}

fn line(Outcome { path, url, value }: Outcome<Verdict>) -> Line {
    let (verdict, detail) =
        value.map_or_else(|(reason, detail)| (reason.into(), detail), |it| (it, None));
    Line {
        path: path.to_string_lossy().into(),
        url,
        verdict,
        detail,
    }
}
