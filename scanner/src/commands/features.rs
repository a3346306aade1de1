//! `minerguard-scan features`: the table that a model sees.

use std::{io, path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use minerguard_common::{program::FAILED, progress, text::inert};

use super::files::BATCH;
use crate::{
    disk::{self, Found},
    read::features::NAMES,
};

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders; `-` is standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn main(args: &Args) -> Result<ExitCode> {
    let found = Found::in_paths(&args.paths);
    ensure!(
        !found.files.is_empty(),
        "there is no script, page or module to read"
    );
    let (bar, mut code) = (progress::bar(found.files.len(), "files"), ExitCode::SUCCESS);
    let mut out = csv::Writer::from_writer(io::stdout());
    out.write_record(
        ["path", "unscanned"]
            .into_iter()
            .chain(NAMES.iter().map(String::as_str)),
    )?;
    for batch in found.files.chunks(BATCH) {
        for outcome in disk::features(batch, &bar) {
            let name = outcome.name();
            let (reason, cells) = match outcome.value {
                Ok(row) => ("", row.iter().map(f32::to_string).collect()),
                Err((reason, detail)) => {
                    code = FAILED.into();
                    let why = detail.unwrap_or_else(|| reason.to_string());
                    bar.suspend(|| tracing::warn!("{name:?} has no features: {why}"));
                    (reason.into(), vec![String::new(); NAMES.len()])
                }
            };
            out.write_record([inert(&name), reason.into()].into_iter().chain(cells))?;
        }
    }
    bar.finish_and_clear();
    out.flush()?;
    Ok(code)
}
