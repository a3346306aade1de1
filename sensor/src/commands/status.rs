//! `minerguard status`: one look at the running sensor.

use std::io::{self, Write};

use anyhow::{Result, ensure};

use super::{doctor::describe, flags, printable};
use crate::report::{
    control::{self, client},
    status::Row,
};

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    place: flags::Place,
}

pub fn main(args: Args) -> Result<()> {
    let status = client::status(&args.place.state_dir()?)?;
    let mut out = io::BufWriter::new(io::stdout().lock());
    if args.json {
        out.write_all(&control::line(&status)?)?;
    } else {
        writeln!(out, "{}", printable(&status.headline()))?;
        for source in status.problems() {
            writeln!(out, "{}", describe(source))?;
        }
        if !status.renderers.is_empty() {
            writeln!(
                out,
                "\n{}",
                aligned(Row::COLUMNS.map(|(title, _)| title.into()))
            )?;
        }
        for row in &status.renderers {
            writeln!(out, "{}", aligned(row.cells()))?;
        }
    }
    out.flush()?;
    ensure!(status.ready, "the sensor is not ready");
    Ok(())
}

fn aligned(cells: [String; 9]) -> String {
    let padded = cells
        .iter()
        .zip(Row::COLUMNS)
        .map(|(cell, (_, width))| format!("{cell:0$} ", usize::from(width)));
    printable(&padded.collect::<String>())
}
