//! For each run, a model that never saw its family.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::Result;
use minerguard_lab::Class;

use crate::{
    parallel,
    paths::built_in_model,
    tasks::{
        corpus::Run,
        train::{self, Tables},
    },
};

/// The 16 mining families of the training set are left out two at a time.
const FOLDS: usize = 8;

pub struct Models {
    left_out: BTreeMap<(Class, String), PathBuf>,
    /// Trained on every table, for the families that have none.
    whole: PathBuf,
}

impl Models {
    /// The files' names start with `stem`.
    pub fn train(tables: &Tables, stem: &Path, options: &[String]) -> Result<Self> {
        let file = |fold: usize| stem.with_extension(format!("{fold}.onnx"));
        let folds = || tables.iter().zip((0..FOLDS).cycle());
        parallel::map(&Vec::from_iter(0..FOLDS), |&fold| {
            let others = folds().filter(|&(_, other)| other != fold);
            train::fit(others.map(|((_, table), _)| table), &file(fold), options)
        })?;
        let left_out = folds().map(|((family, _), fold)| (family.clone(), file(fold)));
        Ok(Self {
            left_out: left_out.collect(),
            whole: built_in_model(),
        })
    }

    /// With a model of its own in the place of the built-in one.
    pub fn train_baseline(tables: &Tables, stem: &Path, options: &[String]) -> Result<Self> {
        let whole = stem.with_extension("onnx");
        train::fit(tables.values(), &whole, options)?;
        Ok(Self {
            whole,
            ..Self::train(tables, stem, options)?
        })
    }

    pub fn for_run(&self, run: &Run) -> &Path {
        self.left_out.get(&run.family()).unwrap_or(&self.whole)
    }

    /// Of the run's windows, if they all show one workload.
    pub fn scores(&self, run: &Run) -> Result<Vec<f64>> {
        if !run.is_pure() {
            return Ok(Vec::new());
        }
        let model = self.for_run(run).to_string_lossy();
        let (header, rows) = train::windows(run, &["--model", &model])?;
        let score = train::column(&header, "score")?;
        Ok(rows.iter().flat_map(|row| row[score].parse()).collect())
    }
}
