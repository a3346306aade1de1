//! Chooses a learner's features and settings from training rows alone: a best-first wrapper (Kohavi
//! and John 1997), and then a grid. Each candidate is judged by cross-validation inside those rows.

use std::collections::BTreeSet;

use anyhow::Result;
use minerguard_scan::read::features::is_evidence;

use super::folds;
use crate::classic::{Classifier, Recipe, Row};

const INNER_FOLDS: usize = 3;
/// The search ends after this many steps in a row that bring nothing.
const PATIENCE: usize = 5;
/// The kernel matrix of this many rows takes 128 MB.
const MAX_SVM_ROWS: usize = 4000;
/// Each is kept in the model, and compared with every body.
const MAX_NEIGHBOURS: usize = 20_000;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Learner {
    NaiveBayes,
    /// With the RBF kernel
    Svm,
    /// The k nearest neighbours
    Knn,
    /// C4.5
    J48,
    /// Boosted rules, which choose from all features
    Boosting,
}

pub struct Choice {
    pub recipe: Recipe,
    pub columns: Vec<usize>,
    seed: u64,
}

impl Learner {
    pub fn title(self) -> &'static str {
        match self {
            Self::NaiveBayes => "Naive Bayes",
            Self::Svm => "SVM",
            Self::Knn => "k-NN",
            Self::J48 => "J48",
            Self::Boosting => "Boosting",
        }
    }

    pub fn choose(self, rows: &[&Row], seed: u64) -> Choice {
        let all: Vec<_> = (0..rows[0].values.len()).collect();
        let svm = |cost| [0.3, 3.0, 30.0].map(|gamma| Recipe::Svm { cost, gamma });
        // The settings under which features are tried, on how many rows, and the grid.
        let (first, most, grid) = match self {
            Self::NaiveBayes => (Recipe::Bayes, 2000, Vec::new()),
            Self::Svm => (
                Recipe::Svm {
                    cost: 10.0,
                    gamma: 3.0,
                },
                400,
                [1.0, 10.0, 100.0].map(svm).concat(),
            ),
            Self::Knn => (
                Recipe::Neighbours { k: 3 },
                800,
                [1, 3, 5, 9].map(|k| Recipe::Neighbours { k }).into(),
            ),
            Self::J48 => (Recipe::Tree, 2000, Vec::new()),
            Self::Boosting => {
                return Choice {
                    recipe: Recipe::Boosting { is_evidence },
                    columns: all,
                    seed,
                };
            }
        };
        let sample = folds::thin(rows, most, seed);
        let columns = best_first(all.len(), |columns| errors(first, columns, &sample, seed));
        let sample = folds::thin(rows, most * 5, seed);
        let best = grid
            .into_iter()
            .min_by_key(|&recipe| errors(recipe, &columns, &sample, seed));
        Choice {
            recipe: best.unwrap_or(first),
            columns,
            seed,
        }
    }
}

impl Choice {
    /// The classifier takes the chosen columns alone.
    pub fn fit(&self, rows: &[&Row]) -> Result<Box<dyn Classifier>> {
        let most = match self.recipe {
            Recipe::Svm { .. } => MAX_SVM_ROWS,
            Recipe::Neighbours { .. } => MAX_NEIGHBOURS,
            _ => usize::MAX,
        };
        let rows: Vec<_> = folds::thin(rows, most, self.seed)
            .iter()
            .map(|row| row.only(&self.columns))
            .collect();
        self.recipe.fit(&rows.iter().collect::<Vec<_>>())
    }
}

fn errors(recipe: Recipe, columns: &[usize], rows: &[&Row], seed: u64) -> usize {
    let rows: Vec<_> = rows.iter().map(|row| row.only(columns)).collect();
    let rows: Vec<_> = rows.iter().collect();
    let folds = folds::deal(&rows, INNER_FOLDS, seed);
    let in_fold = |held| {
        let [training, test] = folds::split(&rows, &folds, |fold| fold == held);
        let Ok(classifier) = recipe.fit(&training) else {
            return test.len();
        };
        test.iter()
            .filter(|row| (classifier.score(&row.values) >= 0.5) != row.is_positive)
            .count()
    };
    (0..INNER_FOLDS).map(in_fold).sum()
}

/// Adds one feature at a time to the best set that has not been added to yet.
fn best_first(features: usize, errors: impl Fn(&[usize]) -> usize) -> Vec<usize> {
    let mut best = (usize::MAX, 0, Vec::new());
    let (mut open, mut tried, mut stale) = (BTreeSet::from([best.clone()]), BTreeSet::new(), 0);
    while stale < PATIENCE
        && best.0 > 0
        && let Some((.., parent)) = open.pop_first()
    {
        stale += 1;
        for feature in (0..features).filter(|it| !parent.contains(it)) {
            let mut set = [&parent[..], &[feature]].concat();
            set.sort_unstable();
            if tried.insert(set.clone()) {
                let candidate = (errors(&set), set.len(), set);
                if candidate.0 < best.0 {
                    (best, stale) = (candidate.clone(), 0);
                }
                open.insert(candidate);
            }
        }
    }
    best.2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_gets_past_a_step_that_brings_nothing() {
        let errors = |set: &[usize]| match set {
            [4] => 10,
            [1, 4] => 11,
            [1, 4, 7] => 3,
            _ => 20,
        };
        assert_eq!(best_first(9, errors), [1, 4, 7]);
    }
}
