//! `minerguard-train sensor`: from exported feature tables to the sensor's model.

mod dataset;
mod learners;
mod network;
mod validation;

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::Result;
use minerguard_models::Model;

use self::{dataset::Dataset, learners::Learner};
use crate::output::Output;

#[derive(clap::Args)]
pub struct Sensor {
    /// CSV feature tables
    #[arg(required = true)]
    tables: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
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

pub fn train(args: &Sensor) -> Result<()> {
    crate::sys::multiply_on_one_thread()?;
    args.output.check()?;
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
    args.output.save(&bytes, &model)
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
        let graph = network.graph(data.features.len())?;
        let architectures = data.architectures.iter().cloned().collect();
        self.output.label(graph, &data.features, architectures)
    }
}
