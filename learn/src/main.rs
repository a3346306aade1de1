//! `minerguard-train`: turns exported feature tables into a model for the sensor.

mod dataset;
mod learners;
mod network;
mod onnx;
mod table;
mod validation;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use minerguard_models::{Metadata, Model};

use crate::{dataset::Dataset, learners::Learner};

/// Trains minerguard's models.
#[derive(Parser)]
#[command(name = "minerguard-train", version)]
enum Command {
    /// Train the sensor's model on tables from `minerguard export --label`
    Sensor(Sensor),
}

#[derive(clap::Args)]
struct Sensor {
    /// CSV feature tables
    #[arg(required = true)]
    tables: Vec<PathBuf>,
    /// The ONNX file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The name by which events and metrics know the model [default: a checksum of its weights]
    #[arg(long, value_name = "NAME")]
    model_version: Option<String>,
    /// What to train
    #[arg(long, value_enum, default_value = "ensemble")]
    learner: Learner,
    /// Use the columns that start with any of these [default: the learner's own]
    #[arg(long, value_delimiter = ',', value_name = "PREFIXES")]
    features: Option<Vec<String>>,
    /// First report errors on families left out of training, in this many folds
    #[arg(long, value_parser = clap::value_parser!(u8).range(2..))]
    folds: Option<u8>,
    /// The same tables and seed give the same model
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> ExitCode {
    let Command::Sensor(args) = Command::parse();
    match train(&args) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("minerguard-train: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn train(args: &Sensor) -> Result<()> {
    // A slip of the shell's wildcards must not put the model in a table's place.
    let is_onnx = args
        .out
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("onnx"));
    ensure!(
        is_onnx,
        "--out must end in .onnx, and {:?} does not",
        args.out
    );
    let usual = || {
        args.learner
            .features()
            .iter()
            .map(|&it| it.into())
            .collect()
    };
    let data = Dataset::read(&args.tables, &args.features.clone().unwrap_or_else(usual))?;
    let mut out = io::stdout();
    writeln!(out, "{}", data.summary())?;
    if let Some(folds) = args.folds {
        write!(
            out,
            "{}",
            validation::cross_validate(&data, folds.into(), args)?
        )?;
    }
    let (bytes, model) = args.fit(&data, |_| true)?;
    replace(&args.out, &bytes).with_context(|| format!("cannot write {:?}", args.out))?;
    writeln!(
        out,
        "Wrote model {:?} to {:?}.",
        model.metadata().version,
        args.out
    )?;
    Ok(())
}

impl Sensor {
    /// Trains on the families that `include` accepts, by their position. The result has been
    /// through the sensor's own loader.
    fn fit(&self, data: &Dataset, include: impl Fn(usize) -> bool) -> Result<(Vec<u8>, Model)> {
        let families = data.families.iter().enumerate();
        let families = families.filter_map(|(index, family)| include(index).then_some(family));
        let network = self
            .learner
            .train(&families.collect::<Vec<_>>(), self.seed)?;
        let graph = onnx::graph(&network, data.features.len())?;
        let version = self.model_version.clone();
        let metadata = Metadata {
            version: version.unwrap_or_else(|| minerguard_models::checksum(&graph)),
            features: data.features.clone(),
            architectures: data.architectures.iter().cloned().collect(),
        };
        let bytes = onnx::encode(graph, &metadata);
        let model = Model::from_bytes("that was just trained", &bytes, &data.features)?;
        Ok((bytes, model))
    }
}

/// Leaves either the old file or the new one, never a part.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let draft = path.with_extension(format!("{}.tmp", std::process::id()));
    let written = std::fs::File::create_new(&draft).and_then(|mut file| {
        file.write_all(bytes)?;
        file.sync_all()?;
        std::fs::rename(&draft, path)
    });
    if written.is_err() {
        let _ = std::fs::remove_file(&draft);
    }
    Ok(written?)
}
