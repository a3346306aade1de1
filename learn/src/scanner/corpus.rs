//! The features of labelled files, grouped by project.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Result, bail, ensure};
use minerguard_common::{progress, text::one_line};
use minerguard_scan::disk::{self, Found, Outcome};

use super::folds::{self, FOLDS};
use crate::classic::Row;

const MAX_FILES: usize = 1_000_000;

#[derive(Default)]
pub struct Corpus {
    rows: Vec<Row>,
    pub paths: Vec<PathBuf>,
    /// A name that is both good and bad is one project.
    projects: BTreeMap<String, usize>,
    unscanned: usize,
}

impl Corpus {
    pub fn read(good: &[PathBuf], bad: &[PathBuf]) -> Result<Self> {
        let mut corpus = Self::default();
        for (folders, is_positive) in [(good, false), (bad, true)] {
            folders
                .iter()
                .try_for_each(|folder| corpus.add(folder, is_positive))?;
        }
        let mut labels = BTreeMap::new();
        for (path, row) in corpus.paths.iter().zip(&corpus.rows) {
            let earlier = labels.insert(path.canonicalize()?, row.is_positive);
            ensure!(
                earlier != Some(!row.is_positive),
                "{path:?} is both good and bad"
            );
        }
        let fewest = folds::groups(&corpus.rows()).into_iter().min();
        ensure!(
            fewest >= Some(FOLDS),
            "each class needs {FOLDS} projects, which are the folders or files directly inside the given ones. {}",
            corpus.summary()
        );
        Ok(corpus)
    }

    fn add(&mut self, folder: &PathBuf, is_positive: bool) -> Result<()> {
        ensure!(folder.is_dir(), "{folder:?} is no folder");
        let files = Found::in_paths(&[folder]).files;
        ensure!(
            self.rows.len() + files.len() <= MAX_FILES,
            "there are more than {MAX_FILES} files"
        );
        let bar = progress::bar(files.len(), "files");
        let outcomes = disk::features(&files, &bar);
        bar.finish_and_clear();
        for outcome in outcomes {
            let name = one_line(&outcome.name());
            let Outcome { path, url, value } = outcome;
            match value {
                Ok(values) => {
                    let project = path.strip_prefix(folder)?.iter().next().unwrap_or_default();
                    let next = self.projects.len();
                    let group = *self
                        .projects
                        .entry(project.to_string_lossy().to_lowercase())
                        .or_insert(next);
                    self.rows.push(Row {
                        values,
                        is_positive,
                        group,
                    });
                    self.paths.push(path);
                }
                Err((_, Some(cause))) if url.is_none() => bail!("cannot read {path:?}: {cause}"),
                Err((reason, cause)) => {
                    let why = cause.unwrap_or_else(|| reason.to_string());
                    eprintln!("Leaving out {name}: {why}.");
                    self.unscanned += 1;
                }
            }
        }
        Ok(())
    }

    pub fn rows(&self) -> Vec<&Row> {
        self.rows.iter().collect()
    }

    pub fn summary(&self) -> String {
        let [good, bad] = folds::groups(&self.rows());
        let positives = self.rows.iter().filter(|row| row.is_positive).count();
        format!(
            "Read {} good files of {good} projects, and {positives} bad files of {bad}. Left out {} that cannot be scanned.",
            self.rows.len() - positives,
            self.unscanned,
        )
    }
}
