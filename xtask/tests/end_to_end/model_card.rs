//! The shipped model does what its card says, and an operator can teach it a page.

use std::fs;

use anyhow::{Context, Result};
use xtask::{
    parallel,
    paths::built_in_model,
    tasks::{
        corpus::Run,
        eval::{
            card,
            figures::{FIGURES, Measure},
            outcome::Outcome,
        },
    },
};

#[test]
fn the_final_test_is_no_worse_than_the_card() -> Result<()> {
    let mut runs = Run::all()?;
    runs.retain(|run| run.is_final_test);
    let outcomes = parallel::map(&runs, |run| Outcome::replay(run, &built_in_model()))?;
    let card = fs::read_to_string(card())?;
    for figure in &FIGURES {
        let (name, runs) = (figure.name, figure.of(&outcomes));
        let row = card.split_once(&format!("| {name} | "));
        let (_, row) = row.with_context(|| format!("the card lacks {name:?}"))?;
        let words: Vec<_> = row.split([' ', ',']).take(3).collect();
        if runs.is_empty() {
            assert_eq!(words[0], "-", "{name}");
            continue;
        }
        let (stated, value) = (words[0].parse::<f64>()?, figure.measure.value(&runs));
        let is_same_runs = words[2] == runs.len().to_string();
        let holds = match figure.measure {
            Measure::Wanted(_) => is_same_runs && value >= stated,
            Measure::Unwanted(_) => is_same_runs && value <= stated,
            Measure::MedianSeconds => value <= stated + 0.005,
        };
        let cell = figure.measure.cell(&runs);
        assert!(holds, "{name}: {cell}, and the card has {words:?}");
    }
    Ok(())
}
