//! Scores each family with a model that never saw it.

use std::fmt::Write;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::sensor::{Sensor, dataset::Dataset};

/// A report of the share of windows on the wrong side of 0.5, and of each family that has any.
pub fn cross_validate(data: &Dataset, folds: usize, args: &Sensor) -> Result<String> {
    let fewest = data.count(true).min(data.count(false));
    ensure!(
        fewest >= folds,
        "{folds} folds need {folds} families of each class, and one class has {fewest}"
    );
    let mut errors = Vec::new();
    let fit = |fold| args.fit(data, |index| index % folds != fold);
    let fitted: Vec<_> = (0..folds).into_par_iter().map(fit).collect::<Result<_>>()?;
    for (fold, (_, model)) in fitted.iter().enumerate() {
        for family in data.families.iter().skip(fold).step_by(folds) {
            let is_wrong = |window: &&Vec<f32>| {
                let score = model.score(&window.iter().copied().map(Some).collect::<Vec<_>>());
                score.is_none_or(|score| (score >= 0.5) != family.is_mining)
            };
            let recordings = family.recordings.iter();
            let wrong =
                recordings.map(|it| it.iter().filter(is_wrong).count() as f32 / it.len() as f32);
            errors.push((family, wrong.sum::<f32>() / family.recordings.len() as f32));
        }
    }
    errors.sort_by(|(_, first), (_, second)| second.total_cmp(first));
    let mut report = format!(
        "With whole families left out, in {folds} folds, and each family weighing the same:\n"
    );
    for (is_mining, outcome) in [
        (true, "mining windows missed"),
        (false, "honest windows flagged"),
    ] {
        let class = errors
            .iter()
            .filter(|(family, _)| family.is_mining == is_mining);
        let mean =
            class.clone().map(|(_, error)| error).sum::<f32>() / data.count(is_mining) as f32;
        writeln!(report, "{:6.2}% of {outcome}", mean * 100.0)?;
        for (family, error) in class.filter(|(_, error)| *error > 0.0) {
            writeln!(
                report,
                "    {:6.2}% {}",
                error * 100.0,
                family.name.escape_debug()
            )?;
        }
    }
    Ok(report)
}
